"""The one reader of prices, for files and DataFrames."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tradebandit.data.bars import to_prices
from tradebandit.data.checks import PRICES
from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import Prices
from tradebandit.data.reading import names, numbers
from tradebandit.data.reading.columns import (
    choose_ticker,
    date_columns,
    dated_rows,
    holds_numbers,
    listing,
    rows_of_one_ticker,
    some,
)
from tradebandit.data.reading.table import Table
from tradebandit.data.timeline import arrange, utc_offsets

ROLES = ["close", "open", "high", "low", "adj_close", "volume"]


def read_prices(table: Table, name: str, options: ReadOptions, end: pd.Timestamp | None) -> Prices:
    date, time = date_columns(table)
    free = [column for column in range(len(table.names)) if column not in (date, time)]
    has_header = any(table.names[column] and not table.names[column].isdigit() for column in free)
    free, tag = _columns_of_one_ticker(table, free, options.ticker)
    roles = _by_name(table, free, options.ticker) if has_header else _by_place(table, free, date)
    unnamed = [column for column in range(date) if not (has_header and table.names[column])]
    labels = [*names.matches("ticker", table.names), *unnamed]
    label = next((column for column in labels if column in free and column not in roles.values()), None)
    table, ticker = rows_of_one_ticker(table, label, roles["close"], options.ticker)
    table, times, notes = dated_rows(table, date, time, roles["close"], options)
    values, decimal = numbers.read_numbers(table, list(roles.values()), options.decimal, times.order == "dmy")
    order, index, moved = arrange(times.wall, times.offset)
    rows = pd.DataFrame(
        {role: each[order] for role, each in zip(roles, values, strict=True)}, index, copy=False
    )
    del values
    if not has_header and "open" in roles:
        rows, roles = _confirmed(table, rows, roles)
    chosen = options.ticker if ticker or tag or options.ticker == table.names[roles["close"]] else None
    prices = to_prices(chosen or name, rows, options, end)
    used = {"date": date, "time": time, **{role: roles[role] for role in ROLES if role in roles}}
    reading = {
        "columns": {role: table.label(column) for role, column in used.items() if column is not None},
        "date_order": times.order,
        "decimal": decimal,
        "separator": table.separator,
    }
    return replace(
        prices,
        currency=options.currency or numbers.currency_in(str(table.cells[roles["close"]].iloc[0])),
        offsets=utc_offsets(times.wall, times.offset, order, index, prices.intraday),
        notes=(*notes, *moved, *_unrecognised(table, [c for c in free if c != label], roles), *prices.notes),
        reading={**reading, **prices.reading},
    )


def _columns_of_one_ticker(table: Table, free: list[int], wanted: str | None) -> tuple[list[int], str | None]:
    closes = [column for role in ("close", "adj_close") for column in names.matches(role, table.names)]
    tags = list(dict.fromkeys(table.tags[column] for column in closes if column in free))
    if len(tags) < 2:
        return free, None
    tag = choose_ticker(table, [tag for tag in tags if tag], wanted)
    return [column for column in free if table.tags[column] == tag], tag


def _by_name(table: Table, free: list[int], wanted: str | None) -> dict[str, int]:
    roles = {}
    for role in ROLES:
        found = [column for column in names.matches(role, table.names) if column in free]
        if len(found) > 1:
            found = [column for column in found if _has_values(table, column)] or found
        for twin in found[1:]:
            same_name = names.key(table.names[twin]) == names.key(table.names[found[0]])
            if same_name and role != "volume" and not table.cells[twin].equals(table.cells[found[0]]):
                raise table.error(f"two different columns are called {table.names[twin]}. Remove one.")
        if found:
            roles[role] = found[0]
    if "close" in roles:
        _require_no_unknown_adjustment(table, free, roles)
        return roles
    if "adj_close" in roles:  # The other prices may be on either scale.
        return {"close": roles["adj_close"], **{role: roles[role] for role in roles.keys() & {"volume"}}}
    # A table of closes has a ticker at the head of each column.
    tickers = {table.names[column]: column for column in free if table.names[column]}
    like_tickers = all(re.fullmatch(r"[A-Z0-9^][A-Z0-9.=&_-]{0,11}", name) for name in tickers)
    if tickers and (wanted in tickers or (like_tickers and not roles.keys() & {*PRICES, "volume"})):
        return {"close": tickers[choose_ticker(table, list(tickers), wanted)]}
    raise table.error(f"no column holds closing prices ({listing(table)}). Name that column Close.")


def _unrecognised(table: Table, free: list[int], roles: dict[str, int]) -> list[str]:
    """A note, where a missing column may be there under a name that is not known."""
    missing = [role for role in ("open", "high", "low", "volume") if role not in roles]
    unknown = [
        table.names[column]
        for column in free
        if column not in roles.values()
        and names.key(table.names[column])
        and not names.known([table.names[column]])
        and holds_numbers(table, column)
    ]
    if not (missing and unknown and names.matches("close", table.names)):
        return []
    return [f"No column was recognised as {' or '.join(missing)}. These were not used: {some(unknown)}."]


def _require_no_unknown_adjustment(table: Table, free: list[int], roles: dict[str, int]) -> None:
    if "adj_close" in roles:
        return
    for column in free:
        name = names.plain(table.names[column])
        if re.search("adj|ajust|bereinig|berichtig|angepass|skoryg", name) and re.search(
            "clo|last|cierre|schlu|zamk", name
        ):
            raise table.error(f"{table.names[column]} may be the adjusted close. Name it Adj Close.")


def _has_values(table: Table, column: int) -> bool:
    return bool(pc.any(pc.match_substring_regex(table.text(column), "[1-9]")).as_py())


def _by_place(table: Table, free: list[int], date: int) -> dict[str, int]:
    """The numbers after the date are the close alone, or open, high, low, close and more."""
    found = [column for column in free if column > date and holds_numbers(table, column)]
    if len(found) == 1:
        return {"close": found[0]}
    if len(found) < 4:
        raise _needs_header(table)
    roles = dict(zip([*PRICES, "fifth", "sixth"], found, strict=False))
    return {"close": roles.pop("close"), **roles}


def _confirmed(
    table: Table, rows: pd.DataFrame, roles: dict[str, int]
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Check that columns taken by their place behave as their roles do, and name those after the close."""
    open_, high, low, close = (rows[role] for role in PRICES)
    outside = (high < np.maximum(open_, close)) | (low > np.minimum(open_, close))
    forwards, backwards = (open_ - close.shift()).abs().mean(), (close - open_.shift()).abs().mean()
    if outside.mean() > 0.05 or forwards > backwards:
        raise _needs_header(table)
    found: dict[str, str] = {}
    for extra in (role for role in ("fifth", "sixth") if role in roles):
        # An adjusted close keeps one ratio to the close, except on the day of an event.
        ratio = rows[extra] / close
        drift, moves = ((values / values.shift() - 1).abs().dropna().median() for values in (ratio, close))
        found.setdefault("adj_close" if drift < 0.2 * moves and ratio.min() > 0 else "volume", extra)
    found |= {role: role for role in PRICES}
    renamed = pd.DataFrame({role: rows[was].to_numpy() for role, was in found.items()}, rows.index)
    return renamed, {role: roles[was] for role, was in found.items()}


def _needs_header(table: Table) -> Exception:
    return table.error(
        "there is no header, and the numbers are not open, high, low and close in that order. "
        "Add a first row that names the columns."
    )
