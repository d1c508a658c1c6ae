"""Which column is which, and which rows are data: shared by the readers of prices, rates and trades."""

import numpy as np
import pyarrow.compute as pc

from tradebandit.data.options import ReadOptions
from tradebandit.data.reading import dates, names, numbers
from tradebandit.data.reading.dates import Times
from tradebandit.data.reading.table import Table


def date_columns(table: Table) -> tuple[int, int | None]:
    """The column of dates, and the one of times of day if they are apart."""
    everything = range(len(table.names))
    candidates = [(column, True) for column in names.matches("date", table.names)]
    candidates += [(column, False) for column in everything[:3]]
    candidates += [(column, False) for column in everything if table.cells[column].dtype.kind == "M"]
    date = next((column for column, named in candidates if dates.is_dated(table, column, named)), None)
    if date is None:
        for column in names.matches("date", table.names)[:1] if len(table.cells) else []:
            raise table.error(
                f"cannot read {table.quote(column, 0)} ({table.label(column)}) as a date. "
                "Write dates as 2024-01-31."
            )
        raise table.error(f"no column holds dates ({listing(table)}). Add one named Date.")
    clocks = [(column, True) for column in names.matches("time", table.names)]
    clocks += [(column, False) for column in everything[date + 1 : date + 2] if not table.names[column]]
    usable = (column for column, named in clocks if column != date and dates.is_clock(table, column, named))
    return date, next(usable, None)


def dated_rows(
    table: Table, date: int, time: int | None, value: int, options: ReadOptions
) -> tuple[Table, Times, list[str]]:
    """The rows that have a date. One with a `value` and a date that cannot be read is an error."""
    times = dates.read_times(table, date, time, options.date_order)
    undated = np.isnat(times.wall)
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


def choose_ticker(table: Table, tickers: list[str], wanted: str | None) -> str:
    if wanted is None and len(tickers) == 1:
        return tickers[0]
    for ticker in tickers:
        if wanted and ticker.upper() == wanted.strip().upper():
            return ticker
    problem = f"there is no {wanted}, only" if wanted else "there are several tickers:"
    raise table.error(f"{problem} {some(tickers)}. Name one with --ticker.")


def rows_of_one_ticker(
    table: Table, label: int | None, close: int, wanted: str | None
) -> tuple[Table, str | None]:
    if label is None:
        return table, None
    labels = pc.utf8_trim_whitespace(table.text(label))
    priced = labels.filter(pc.match_substring_regex(table.text(close), r"\d"))
    tickers = [ticker for ticker in priced.unique().to_pylist() if ticker]
    is_counter = not table.names[label] and all(map(str.isdigit, tickers[:9]))
    if not tickers or is_counter or (len(tickers) == 1 and wanted is None):
        return table, None
    ticker = choose_ticker(table, tickers, wanted)
    return table.where(pc.equal(labels, ticker).fill_null(False).to_numpy(zero_copy_only=False)), ticker


def holds_numbers(table: Table, column: int) -> bool:
    return any(numbers.looks_like(str(cell)) for cell in table.cells[column].dropna().iloc[:20])


def listing(table: Table) -> str:
    named = [name[:24] for name in table.names if name]
    return f"the columns are {some(named)}" if named else "there is no header"


def some(words: list[str]) -> str:
    return ", ".join(words[:12]) + (", ..." if len(words) > 12 else "")
