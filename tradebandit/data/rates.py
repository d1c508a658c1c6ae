"""A file of interest rates, through the same reader as prices."""

from pathlib import Path

import pandas as pd

from tradebandit.data.options import DEFAULTS, ReadOptions
from tradebandit.data.reading import names, numbers
from tradebandit.data.reading.columns import date_columns, dated_rows, holds_numbers, listing
from tradebandit.data.reading.files import read_table
from tradebandit.formats import stamp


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
