"""A robot's file of trades, through the same reader as prices."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tradebandit.data.options import DATE_ORDERS, DEFAULTS, ReadOptions
from tradebandit.data.prices import Prices
from tradebandit.data.reading import dates, names, numbers, tickers
from tradebandit.data.reading.columns import dated_rows
from tradebandit.data.reading.files import read_table
from tradebandit.data.reading.table import Table, first_where
from tradebandit.workspace import typed_path

_LONG = "long buy bought b l compra largo kauf achat kupno dluga"
_SHORT = "short sell sold s venta corto verkauf vente sprzedaz krotka"
SIDES = dict.fromkeys(_LONG.split(), 1) | dict.fromkeys(_SHORT.split(), -1)
FLAGS = {"isshort": -1, "islong": 1}
"""Columns of true and false, and the side that true stands for."""
_TRUTHS = {"true": 1, "1": 1, "yes": 1, "false": -1, "0": -1, "no": -1}


def read_trades(
    path: str | Path, prices: Prices, options: ReadOptions = DEFAULTS
) -> tuple[pd.DataFrame, list[str]]:
    """Notes, and by entry the `entry_time`, `exit_time`, `side` (1 or -1) and `profit` of each closed trade.

    Times are on the clock of `prices`.
    """
    table = read_table(typed_path(path), options)
    (entry, entry_clock), (exit_, exit_clock) = _time_columns(table)
    profit = _profit_column(table)
    table = _of_one_symbol(table, profit, options.ticker, prices.name)
    order = options.date_order or _shared_order(table, entry, exit_)
    options, notes = replace(options, date_order=order), []
    entered, left = (
        ~np.isnat(dates.read_times(table, *columns, order).wall)
        for columns in ((entry, entry_clock), (exit_, exit_clock))
    )
    if (row := first_where(left & ~entered)) is not None:
        raise table.error(f"the entry {table.quote(entry, row)} is no date. Mend or remove that trade.")
    if unfinished := (entered & ~left).sum():
        notes.append(f"Trades without an exit were left out, as still open: {unfinished:,}.")
    if (repeats := table.cells.duplicated().to_numpy() & left).any():
        notes.append(f"Rows that repeat another trade exactly were dropped: {repeats.sum():,}.")
    table, _, _ = dated_rows(table.where(~repeats), entry, entry_clock, profit, options)
    table, exits, _ = dated_rows(table, exit_, exit_clock, profit, options)
    times = [dates.read_times(table, entry, entry_clock, order), exits]
    entry_time, exit_time = (prices.on_own_clock(one.wall, one.offset) for one in times)
    if exits.offset is not None and not prices.knows_zone:
        notes.append(
            "The trades state a time zone and the prices do not, so their times are taken as written."
        )
    (profits,), _ = numbers.read_numbers(table, [profit], options.decimal)
    if (row := first_where(np.isnan(profits))) is not None:
        raise table.error(f"the profit {table.quote(profit, row)} is no number. Mend or remove that trade.")
    if (row := first_where(exit_time < entry_time)) is not None:
        raise table.error(f"the exit {table.quote(exit_, row)} is before its entry. Mend that trade.")
    sides, origin = _sides(table)
    notes.append(f"Profits are from the column {table.label(profit)}, and {origin}.")
    trades = pd.DataFrame(
        {"entry_time": entry_time, "exit_time": exit_time, "side": sides, "profit": profits}
    )
    return trades.sort_values("entry_time", kind="stable", ignore_index=True), notes


def _time_columns(table: Table) -> list[tuple[int, int | None]]:
    """For the entry and the exit: the column of dates, and the one of times of day if they are apart."""

    def dated(role: str) -> list[int]:
        return [one for one in names.matches(role, table.names) if dates.is_dated(table, one, named=True)]

    plain = dated("date")
    found = []
    for place, role in enumerate(("entry_time", "exit_time")):
        twins = len(plain) == 2 and table.names[plain[0]] == table.names[plain[1]]
        if not (candidates := dated(role) or (plain[place:] if twins else [])):
            raise _missing(table, role)
        others = (column for column in names.matches(role, table.names) if column != candidates[0])
        found.append(
            (candidates[0], next((c for c in others if dates.is_clock(table, c, named=False)), None))
        )
    return found


def _profit_column(table: Table) -> int:
    if not (found := names.matches("profit", table.names)):
        raise _missing(table, "profit")
    return min(found, key=lambda column: "%" in table.names[column])


def _missing(table: Table, role: str) -> Exception:
    return table.error(f"no column is called {role} ({table.listing()}). Name the column so.")


def _of_one_symbol(table: Table, profit: int, ticker: str | None, name: str) -> Table:
    for column in names.matches("ticker", table.names):
        if names.key(table.names[column]) not in ("name", "nazwa", "code"):  # those may label the trade
            parts = tickers.by_label(table, column, profit)
            wanted = ticker or (name if name.upper() in map(str.upper, parts) else None)
            return parts[tickers.the_one(table.source, list(parts), wanted)] if parts else table
    return table


def _shared_order(table: Table, entry: int, exit_: int) -> str | None:
    """One day past the twelfth, in either column, settles both."""
    both = pd.concat([table.cells[entry], table.cells[exit_]]).to_frame(0)
    order = dates.read_times(replace(table, cells=both), 0, None, None).order
    return order if order in DATE_ORDERS else None


def _cells(table: Table, column: int) -> list[str]:
    return [cell.strip() for cell in table.text(column).fill_null("").to_pylist()]


def _sides(table: Table) -> tuple[np.ndarray, str]:
    """Each trade's side, and in a clause where that was found."""
    found = next(_side_readings(table), None)
    if found is None:
        return np.ones(len(table.cells), int), "no column tells sides, so every trade counts as long"
    column, sides = found
    if None in sides:
        raise table.error(
            f"the side {table.quote(column, sides.index(None))} is unknown. Write long or short."
        )
    return np.array(sides), f"sides from {table.label(column)}"


def _side_readings(table: Table) -> Iterator[tuple[int, list[int | None]]]:
    """The columns that tell sides, the surest first, each with what it says of every trade."""
    named = {column: _cells(table, column) for column in names.matches("side", table.names)}
    for column, cells in named.items():
        if _mostly_sides(words := [SIDES.get(names.plain(cell)) for cell in cells]):
            yield column, words
    for column, name in enumerate(table.names):
        if true := FLAGS.get(names.key(name)):
            words_of_truth = map(names.plain, _cells(table, column))
            yield column, [_TRUTHS[word] * true if word in _TRUTHS else None for word in words_of_truth]
    for column, cells in named.items():
        if -1 in (signs := list(map(_sign, cells))):
            yield column, signs
    for column in table.cells:
        # Under an unknown heading, a single letter may as well be a ticker.
        words = [SIDES.get(names.plain(cell)) if len(cell) > 1 else None for cell in _cells(table, column)]
        if _mostly_sides(words):
            yield column, words
    for column, cells in named.items():
        # Never negative, so any number but 1 is a code that we cannot know.
        yield column, [None if numbers.looks_like(c) and c.strip("+0.,") != "1" else _sign(c) for c in cells]
    for column in names.matches("size", table.names)[:1]:
        if -1 in (signs := list(map(_sign, _cells(table, column)))):
            yield column, signs


def _mostly_sides(sides: list[int | None]) -> bool:
    return 2 * sides.count(None) < len(sides)


def _sign(cell: str) -> int | None:
    if numbers.looks_like(cell) and cell.strip("+-0., "):
        return -1 if cell.startswith(("-", "−", "(")) else 1
    return SIDES.get(names.plain(cell))
