"""What pages say about the prices behind a run. `data` is a result's list of symbols."""

from typing import Any

import pandas as pd

from tradebandit.report.figures import count
from tradebandit.report.html.page import Row, Table

MOST_TABS = 12
"""How many symbols get charts of their own."""


def title(data: list[dict[str, Any]]) -> str:
    return ", ".join(part["symbol"] for part in data) if len(data) <= 6 else count(len(data), "symbol")


def dates(data: list[dict[str, Any]]) -> str:
    return f"from {min(part['start'] for part in data)} to {max(part['end'] for part in data)}"


def money(data: list[dict[str, Any]]) -> str:
    currencies = {part["currency"] for part in data}
    return (currencies.pop() if len(currencies) == 1 else None) or "cash units"


def notes(data: list[dict[str, Any]]) -> list[str]:
    about: dict[str, list[str]] = {}
    for part in data:
        for note in part["notes"]:
            about.setdefault(note, []).append(part["symbol"])
    return [f"{_some(symbols)}: {note}" if len(data) > 1 else note for note, symbols in about.items()]


def _some(symbols: list[str]) -> str:
    return (
        ", ".join(symbols) if len(symbols) <= 8 else f"{', '.join(symbols[:6])} and {len(symbols) - 6:,} more"
    )


def table(data: list[dict[str, Any]]) -> Table:
    form = "{source} ({kind}): {bars:,} bars from {start} to {end}, {bars_per_year:,.0f} a year. "
    rows = [
        Row([part["symbol"], f"{form.format(**part)}Fingerprint {part['fingerprint']}."]) for part in data
    ]
    return Table("Data", "", (), rows)


def by_symbol(rows: pd.DataFrame, symbols: list[str]) -> dict[str, pd.DataFrame]:
    """A table's rows for each tab. A table of one symbol need not name it."""
    if "symbol" not in rows:
        return {symbols[0]: rows}
    shown = symbols[:MOST_TABS]
    rows = rows[rows["symbol"].isin(shown)]
    return {symbol: rows[rows["symbol"] == symbol] for symbol in shown}


def tabs_note(symbols: list[str]) -> str:
    return f" {MOST_TABS} of the {len(symbols):,} symbols have a tab." if len(symbols) > MOST_TABS else ""
