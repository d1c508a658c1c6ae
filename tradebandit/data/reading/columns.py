"""Which column is which, and which rows are data: shared by the readers of prices, rates and trades."""

import re
from itertools import chain, filterfalse, islice

import numpy as np

from tradebandit.data.options import ReadOptions
from tradebandit.data.reading import dates, names, numbers
from tradebandit.data.reading.dates import Times
from tradebandit.data.reading.table import Table

_EARLIEST, _LATEST = np.array(["1680", "2260"], "M8[ns]")


def date_columns(table: Table) -> tuple[int, int | None]:
    """The column of dates, and the one of times of day if they are apart."""
    everything, named = table.columns, table.matches("date")
    typed = (column for column in everything if table.cells[column].dtype.kind == "M")
    candidates = named if "date" in table.given else chain(named, everything[:3], typed)
    date = next((column for column in candidates if dates.is_dated(table, column, column in named)), None)
    if date is None and named and len(table.cells):
        raise table.error(
            f"cannot read {table.quote(named[0], 0)} ({table.label(named[0])}) as a date. "
            "Write dates as 2024-01-31."
        )
    if date is None:
        raise table.error(f"no column holds dates ({table.listing()}). Name it with --columns date=NAME.")
    named = table.matches("time")
    beside = [date + 1] if date + 1 in everything and not names.known([table.names[date + 1]]) else []
    clocks = (c for c in named + beside if c != date and dates.is_clock(table, c, c in named))
    if (time := next(clocks, None)) is not None and "time" not in table.given:
        # Beside dates that have their own times of day, an Hour is only another column.
        written = table.text(date).drop_null()[:50].to_pylist()
        time = None if len(set(re.findall(r"[ T](\d\d?:\d\d)", "|".join(written)))) > 1 else time
    return date, time


def dated_rows(
    table: Table, date: int, time: int | None, value: int, options: ReadOptions
) -> tuple[Table, Times, list[str]]:
    """The rows that have a date. One with a `value` and a date that cannot be read is an error."""
    times = dates.read_times(table, date, time, options.date_order)
    undated = ~((times.wall > _EARLIEST) & (times.wall < _LATEST))
    skipped = list(table.skipped)
    if undated.any():
        rest = table.where(undated)
        cells = [rest.text(column).fill_null("").to_pylist() for column in (date, value)]
        for row, (when, amount) in enumerate(zip(*cells, strict=True)):
            # "Average 2024" is a footer, and "2024-13-01" a mistake.
            words = sum(map(str.isalpha, when))
            if numbers.looks_like(amount) and sum(map(str.isdigit, when)) > max(words - 3, 0):
                clock = f", with its {table.label(time)}," if time is not None else ""
                raise table.error(
                    f"{rest.quote(date, row)}{clock} is not a date like the others. "
                    "Mend it, or set --date-order."
                )
            if when.strip() or amount.strip():
                skipped.append(when or amount)
        table = table.where(~undated)
        times = Times(
            times.wall[~undated], None if times.offset is None else times.offset[~undated], times.order
        )
    if not len(table.cells):
        raise table.error("no row has a date. Check the file.")
    notes = (
        [f"Rows without a date were dropped: {len(skipped):,}, such as {skipped[0][:40]!r}."]
        if skipped
        else []
    )
    return table, times, notes


def holds_numbers(table: Table, column: int) -> bool:
    cells = table.cells[column]
    if cells.dtype.kind in "iufmM":
        return cells.dtype.kind in "iuf"
    written = (str(cell) for cell in table.text(column).drop_null()[:5000].to_pylist())
    head = list(islice(filterfalse(numbers.is_blank, written), 20))
    return 2 * sum(map(numbers.looks_like, head)) > len(head)
