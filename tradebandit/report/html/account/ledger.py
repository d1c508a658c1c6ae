"""An account's fills, and the rules under which they were made."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from tradebandit.formats import stamp
from tradebandit.report import terms
from tradebandit.report.figures import count, number, position, price, shares, spacing
from tradebandit.report.html.page import Row, Table, facts, spell

MOST_ROWS = 300


FORMS: dict[str, Callable[[Any], str]] = {
    "shares": shares,
    "price": price,
    "fee": number,
    "position": position,
    "target": position,
}


def fills(table: pd.DataFrame, name: str) -> Table:
    return newest("Fills", f"{count(len(table), 'fill')} by {name}", table, "trades.csv")


def newest(title: str, caption: str, table: pd.DataFrame, file: str, **forms: Callable[[Any], str]) -> Table:
    """The latest rows of a saved table. `forms` spell its columns."""
    latest = table.sort_values("date", kind="stable").tail(MOST_ROWS)[::-1]
    columns = {}
    for key in sorted(latest, key=lambda key: (key != "date", key != "symbol")):
        form = (FORMS | forms).get(key, stamp if latest[key].dtype.kind == "M" else spell)
        values = latest[key].tolist()
        columns[key.replace("_", " ").capitalize()] = ["" if pd.isna(one) else form(one) for one in values]
    rest = f" These are the latest {MOST_ROWS}; {file} has them all." if len(table) > MOST_ROWS else ""
    rows = [Row(cells) for cells in zip(*columns.values(), strict=True)]
    return Table(title, f"{caption}, the newest first.{rest}", list(columns), rows, sortable=True)


def rules(settings: dict[str, Any], money: str, **more: str) -> Table:
    when = f"every {spacing(settings['spacing'])}" if settings["spacing"] else "every bar"
    filled = (
        "at that same close, which is optimistic" if settings.get("fill") == "close" else "on the next bar"
    )
    values = {
        "Decisions": f"At the close, {when}; filled {filled}",
        "Starting cash": f"{settings['cash']:,.2f} {money}",
        "Deposits": terms.deposits(settings),
        "Shares": "Whole ones" if settings.get("whole_shares") else "Fractions too",
        "Fee on each fill": terms.fee(settings) or "None",
        "Slippage": f"{settings['slippage_bps']:g} bps",
        "Short selling": f"Allowed, at {settings['borrow_bps']:g} bps a year" if settings["short"] else "No",
        "Interest on cash": terms.interest(settings) or "None",
    }
    if (leverage := settings.get("leverage", 1)) > 1:
        values["Leverage"] = (
            f"Up to {leverage:g}, at {settings['margin_bps']:g} bps a year above the interest"
        )
    values["Not modelled"] = "Taxes, margin calls, and the effect of an order on the price"
    return facts("Costs and rules", values | more)
