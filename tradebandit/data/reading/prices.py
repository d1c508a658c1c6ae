"""The one reader of prices, for files and DataFrames."""

import keyword
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.data.adjustment import Rows
from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import COLUMNS
from tradebandit.data.reading import names, numbers, shapes
from tradebandit.data.reading.columns import date_columns, dated_rows, holds_numbers
from tradebandit.data.reading.table import Table, some
from tradebandit.data.timeline import arrange, pace_of, utc_offsets
from tradebandit.errors import TradebanditError

ROLES = ["close", "open", "high", "low", "adj_close", "volume"]


@dataclass(frozen=True, eq=False)
class Reading:
    """What a table says, before any check or adjustment."""

    rows: Rows
    extra: Rows
    currency: str | None
    offsets: pd.Series | None
    notes: list[str]
    how: dict[str, Any]


def read_prices(table: Table, options: ReadOptions) -> Reading:
    """Read a table of one ticker. Names settle its columns, and their numbers settle the rest."""
    date, time = date_columns(table)
    free = [column for column in table.columns if column not in (date, time, *table.matches("ticker")[:1])]
    by_place = all(table.names[column].isdigit() or not table.names[column] for column in free)
    roles = _by_name(table, free)
    others = [c for c in free if c not in roles.values() and (c > date or names.key(table.names[c]))]
    others = [c for c in others if holds_numbers(table, c) or numbers.holds_truths(table, c)]
    unknown = [c for c in others if not names.known([table.names[c]]) and holds_numbers(table, c)]
    unknown = unknown[: shapes.MOST_COLUMNS]
    if "close" not in roles:
        unknown = unknown or [column for column in others if column in table.matches("rate")]
    sure = list(roles.values()) + ([] if "close" in roles else unknown)
    if not sure:
        raise _no_close(table)
    table, times, notes = dated_rows(table, date, time, sure[0], options)
    found, decimal = numbers.read_numbers(table, sure, options.decimal, times.order == "dmy")
    values = dict(zip(sure, found, strict=True))
    values |= _other_numbers(table, [column for column in others if column not in sure], decimal, notes)
    order, index, moved = arrange(times.wall, times.offset)
    values = {column: each[order] for column, each in values.items()}
    told = _by_numbers(values, roles, [column for column in unknown if column in values], by_place)
    if roles.get("close") in table.matches("adj_close"):
        # Beside an adjusted close alone, the other prices count only if they are on its scale.
        bar = {role: c for role in shapes.BAR for c in table.matches(role) if c in values} | roles
        roles |= shapes.find_bar({c: values[c] for c in bar.values()}, bar, by_place=False) or {}
    if "close" not in (roles := roles | told):
        raise _no_close(table)
    if not by_place:
        notes += _unnamed(table, roles, told, unknown)
    rows = {role: values[column] for role, column in roles.items()} | {"date": index.to_numpy()}
    rows |= _events(table, values, rows["date"])
    used = {"date": date, "time": time, **{role: roles.get(role) for role in ROLES}}
    # A volume that only its numbers told may be some other count, and stays under its own name too.
    spent = [column for role, column in roles.items() if by_place or not (role == "volume" and role in told)]
    extra = _tidied(
        table,
        table.tags[roles["close"]],
        {column: values[column] for column in others if column in values.keys() - spent},
    )
    how = {
        "columns": {role: table.label(column) for role, column in used.items() if column is not None},
        "extra": list(extra),
        "date_order": times.order,
        "decimal": decimal,
        "separator": table.separator,
    }
    currency = numbers.currency_in(str(table.cells[roles["close"]].array[0]))
    return Reading(
        rows, extra, currency, utc_offsets(times.wall, times.offset, order, index), notes + moved, how
    )


def _events(table: Table, values: dict[int, np.ndarray], dates: np.ndarray) -> Rows:
    """Splits, and the dividends by which an adjusted close can be checked. They stay among the extras too."""
    found = {
        role: values[c] for role in ("split", "dividend", "gain") for c in table.matches(role) if c in values
    }
    events = {"stated_split": found["split"]} if "split" in found else {}
    # A column that is mostly filled holds a yearly rate, and a long bar hides the fall on an ex-date.
    if (
        "dividend" in found
        and (found["dividend"] > 0).mean() < 0.3
        and pace_of(pd.Index(dates)).name == "1 day"
    ):
        events["gain"] = np.nan_to_num(found.get("gain", np.zeros(len(dates))))
        events["dividend"] = np.nan_to_num(found["dividend"]) + events["gain"]
    return events


def _by_name(table: Table, free: list[int]) -> dict[str, int]:
    roles = {}
    for role in ROLES:
        found = [column for column in table.matches(role) if column in free]
        if len(found) > 1:
            found = [one for one in found if numbers.contains(table.text(one), "[1-9]").any()] or found
        for twin in found[1:]:
            same_name = names.key(table.names[twin]) == names.key(table.names[found[0]])
            if same_name and role != "volume" and not table.cells[twin].equals(table.cells[found[0]]):
                raise table.error(
                    f"two different columns are called {table.names[twin]}. "
                    f"Choose one, as in --columns {role}={found[0] + 1}."
                )
        if found:
            roles[role] = found[0]
    if "close" not in roles and "adj_close" in roles:
        return {"close": roles["adj_close"], **{role: roles[role] for role in roles.keys() & {"volume"}}}
    return roles


def _by_numbers(
    values: dict[int, np.ndarray], roles: dict[str, int], unknown: list[int], by_place: bool
) -> dict[str, int]:
    """The roles that no name settles, as far as the numbers of the `unknown` columns do."""
    told: dict[str, int] = {}

    def left() -> dict[int, np.ndarray]:
        return {column: values[column] for column in unknown if column not in told.values()}

    known = {role: roles[role] for role in shapes.BAR if role in roles}
    if unknown and len(known) < 4:
        bar = shapes.find_bar({column: values[column] for column in known.values()} | left(), known, by_place)
        told = {role: column for role, column in (bar or {}).items() if role not in known}
    if not (known or told) and (column := shapes.find_close(left())) is not None:
        told["close"] = column
    if (close := (roles | told).get("close")) is not None:
        for role, find in (("adj_close", shapes.find_adjusted), ("volume", shapes.find_volume)):
            if role not in roles and left() and (column := find(left(), values[close], by_place)) is not None:
                told[role] = column
    return told


def _unnamed(table: Table, roles: dict[str, int], told: dict[str, int], unknown: list[int]) -> list[str]:
    """Say what the numbers settled, and what they could not."""
    unused = [table.label(column) for column in unknown if column not in roles.values()]
    for name in unused if "adj_close" not in roles else []:
        adjusted = re.search("adj|ajust|bereinig|berichtig|angepass|skoryg", names.plain(name))
        if adjusted and re.search("clo|last|cierre|schlu|zamk", names.plain(name)):
            raise table.error(f'{name} may be the adjusted close. If so, pass --columns "adj_close={name}".')
    notes = []
    if told and (unused or len(roles) > 1):
        reading = ", ".join(f"{role} = {table.label(column)}" for role, column in told.items())
        notes.append(f"The numbers tell these columns: {reading}. --columns overrules that.")
    if unused and (missing := [role for role in shapes.BAR if role not in roles]):
        notes.append(
            f"No column was recognised as {' or '.join(missing)}. If one of {some(unused)} is, "
            f"pass --columns {missing[0]}=NAME."
        )
    return notes


def _other_numbers(table: Table, columns: list[int], decimal: str, notes: list[str]) -> dict[int, np.ndarray]:
    """Columns that the prices do not need, and so are no reason to refuse them."""
    values = {}
    for column in columns:
        try:
            values[column] = numbers.read_numbers(table, [column], decimal)[0][0]
        except TradebanditError as error:
            with suppress(TradebanditError):  # Whole prices leave the decimal mark open.
                values[column] = numbers.read_numbers(table, [column], None)[0][0]
            if column not in values:
                notes.append(f"A column was left out:{str(error).removeprefix(table.source + ':')}")
    return values


def _tidied(table: Table, ticker: str, values: dict[int, np.ndarray]) -> Rows:
    """Under names that can follow a dot: `Change %` becomes `change`, and `52W High` `_52w_high`."""
    extra: Rows = {}
    for column, each in values.items():
        # A tag that the close has too is its ticker. Any other is part of the name, as in `Close MA`.
        heading = table.names[column] if table.tags[column] == ticker else table.headings[column]
        stem = re.sub(r"\W+", "_", heading[:80].lower()).strip("_")
        stem = f"_{stem}" if stem[:1].isdigit() else f"{stem}_" if keyword.iskeyword(stem) else stem
        stem = stem if stem.isidentifier() else f"column_{column + 1}"
        if stem not in COLUMNS and not stem.startswith("unnamed_"):
            extra[f"{stem}_{column + 1}" if stem in extra else stem] = each
    return extra


def _no_close(table: Table) -> TradebanditError:
    cure = "close=NAME" if any(table.names) else "open=2,high=3,low=4,close=5"
    return table.error(
        f"cannot tell which column holds closing prices ({table.listing()}). Pass --columns {cure}."
    )
