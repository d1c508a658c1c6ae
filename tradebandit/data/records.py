"""Files of interest rates and of trades, through the same reader as prices."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tradebandit.data import dates, names, numbers
from tradebandit.data.columns import date_columns, dated_rows, holds_numbers, listing
from tradebandit.data.files import read_table
from tradebandit.data.options import DATE_ORDERS, DEFAULTS, ReadOptions
from tradebandit.data.table import Table
from tradebandit.formats import stamp

_LONG = "long buy bought b l compra largo kauf achat kupno dluga"
_SHORT = "short sell sold s venta corto verkauf vente sprzedaz krotka"
SIDES = dict.fromkeys(_LONG.split(), 1) | dict.fromkeys(_SHORT.split(), -1)


def read_rates(path: str | Path, options: ReadOptions = DEFAULTS) -> pd.Series:
    """Yearly rates as fractions, by rising date, from a file that has them in percent."""
    table = read_table(Path(path).expanduser(), options)
    date, time = date_columns(table)
    others = [column for column in table.cells if column not in (date, time) and holds_numbers(table, column)]
    named = [*names.matches("rate", table.names), *names.matches("close", table.names)]
    candidates = [column for column in named if column in others][:1] or others
    if len(candidates) != 1:
        raise table.error(f"cannot tell which column holds the rate ({listing(table)}). Name it Rate.")
    table, times, _ = dated_rows(table, date, time, candidates[0], options)
    (percent,), _ = numbers.read_numbers(table, candidates, options.decimal)
    rows = pd.DataFrame({"date": times.wall, "rate": percent / 100}).dropna().drop_duplicates()
    rates = rows.set_index("date")["rate"].sort_index()
    if rates.empty:
        raise table.error("no row has a rate. Check the file.")
    for day in rates.index[rates.index.duplicated()][:1]:
        raise table.error(f"there are two different rates for {stamp(day)}. Remove one.")
    for day in rates.index[(rates < -0.2) | (rates > 2)][:1]:
        raise table.error(
            f"{100 * rates[day]:g} on {stamp(day)} is no yearly rate in percent. Check the file."
        )
    return rates


def read_trades(path: str | Path, options: ReadOptions = DEFAULTS) -> pd.DataFrame:
    """`entry_time`, `exit_time`, `side` (1 or -1) and `profit` of each closed trade, by entry.

    Times are as written, as those of bars are.
    """
    table = read_table(Path(path).expanduser(), options)
    roles = ("entry_time", "exit_time", "side", "profit")
    entry, exit_, side, profit = (_column(table, role) for role in roles)
    entry_clock, exit_clock = _clock_beside(table, entry, roles[0]), _clock_beside(table, exit_, roles[1])
    options = replace(options, date_order=options.date_order or _shared_order(table, entry, exit_))
    table, _, _ = dated_rows(table, entry, entry_clock, profit, options)
    table, exits, _ = dated_rows(table, exit_, exit_clock, profit, options)
    entries = dates.read_times(table, entry, entry_clock, options.date_order)
    (profits,), _ = numbers.read_numbers(table, [profit], options.decimal)
    for row in np.flatnonzero(np.isnan(profits))[:1]:
        raise table.error(f"the profit {table.quote(profit, row)} is no number. Mend or remove that trade.")
    for row in np.flatnonzero(exits.wall < entries.wall)[:1]:
        raise table.error(f"the exit {table.quote(exit_, row)} is before its entry. Mend that trade.")
    trades = {"entry_time": entries.wall, "exit_time": exits.wall, "side": _sides(table, side)}
    return pd.DataFrame({**trades, "profit": profits}).sort_values(
        "entry_time", kind="stable", ignore_index=True
    )


def _column(table: Table, role: str) -> int:
    for column in names.matches(role, table.names):
        if not role.endswith("time") or dates.is_dated(table, column, named=True):
            return column
    raise table.error(f"no column is called {role} ({listing(table)}). Name the column so.")


def _clock_beside(table: Table, date: int, role: str) -> int | None:
    others = (column for column in names.matches(role, table.names) if column != date)
    return next((column for column in others if dates.is_clock(table, column, named=False)), None)


def _shared_order(table: Table, entry: int, exit_: int) -> str | None:
    """One day past the twelfth, in either column, settles both."""
    both = pd.concat([table.cells[entry], table.cells[exit_]]).to_frame(0)
    order = dates.read_times(replace(table, cells=both), 0, None, None).order
    return order if order in DATE_ORDERS else None


def _sides(table: Table, column: int) -> np.ndarray:
    sides = []
    for row, cell in enumerate(table.text(column).fill_null("").to_pylist()):
        side = SIDES.get(names.plain(cell).strip())
        if side is None and numbers.looks_like(cell) and cell.strip("+-0., "):
            side = -1 if cell.strip().startswith(("-", "−", "(")) else 1
        if side is None:
            raise table.error(f"the side {table.quote(column, row)} is unknown. Write long or short.")
        sides.append(side)
    return np.array(sides)
