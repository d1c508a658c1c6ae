"""From a table to the returns of the strategies in it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tradebandit.data.options import ReadOptions
from tradebandit.data.reading import names, numbers
from tradebandit.data.reading.columns import date_columns, dated_rows, holds_numbers
from tradebandit.data.reading.returns import are_curves, what_they_hold
from tradebandit.data.reading.table import Table, first_where, some
from tradebandit.data.timeline import Pace, arrange, pace_of
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp

MOST_RECORDS, MOST_CELLS = 5000, 20_000_000
MISSING = (-99.99, -999.0)
"""How Kenneth French's files write that there is no return."""
_ANY_RECORD = re.compile(
    r"(\w+\.|(daily|monthly|net|portfolio|total|adj)[ _]?)?(equity|returns?|value|nav|close|price)\W*"
    r"|0|column \d",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Sheet:
    """What one source holds."""

    name: str
    returns: pd.DataFrame
    """A column a record, by rising date; NaN where it has none."""
    opened: pd.Timestamp | None
    """The date from which the first returns are counted, where the source says."""
    holds: str
    pace: Pace
    notes: tuple[str, ...] = ()

    @classmethod
    def of_equity(cls, name: str, equity: pd.DataFrame, notes: tuple[str, ...] = ()) -> "Sheet":
        if (wrong := (equity.bfill().iloc[0] <= 0) | ((equity <= 0).cummax() & (equity > 0)).any()).any():
            raise TradebanditError(
                f"{name}: {wrong.idxmax()} is at or below zero before its end, so it is no equity curve. "
                "Add the starting capital to a profit, or set --holds.",
                "holds",
            )
        returns = (equity.clip(lower=0) / equity.ffill().shift() - 1).iloc[1:]
        return cls(name, returns, equity.index[0], "equity", pace_of(equity.index), notes)


def holds_bars(table: Table) -> bool:
    """Whether it is a file of prices, whose open, high and low are no strategies."""
    words = [name for name in table.names if names.known([name])]
    others = sum(bool(names.matches(role, words)) for role in ("open", "high", "low", "volume", "adj_close"))
    return bool(names.matches("close", words)) and others >= (1 if len(words) == len(table.names) else 3)


def read_records(table: Table, name: str, holds: str | None, options: ReadOptions) -> Sheet:
    """`name` is given to a lone column that is called only Equity or Return."""
    require_few(table.source, len(table.names) - 1, len(table.cells))
    values, in_percent, notes = _numbers(table, options)
    if len(values) < 3:
        raise table.error(f"there are only {len(values)} dates. A record needs at least 3.")
    _require_one_pace(table, values)
    own = [column for column in values if names.key(column) == "equity"]
    if own and holds in (None, "equity") and (curves := are_curves(values))[own[0]] and not curves.all():
        notes.append(f"Only {own[0]} is read, since {some(list(curves.index[~curves]))} is no curve.")
        values = values[own[:1]]
    pace, marked = pace_of(values.index), values.columns.isin(in_percent)
    if values.shape[1] == 1 and _ANY_RECORD.fullmatch(values.columns[0]):
        values.columns = [name]
    returns = values.mask(values.isin(MISSING))
    if not holds and not marked.all():
        holds = what_they_hold(table.source, returns.loc[:, ~marked], pace.bars_per_year)
    if holds == "equity":
        if marked.any():
            raise table.error(f"{values.columns[marked.argmax()]} is in percent, so it is no equity curve.")
        return Sheet.of_equity(table.source, values, tuple(notes))

    holds = "percent" if marked.all() or not holds else holds
    returns = returns / np.where(marked | (holds == "percent"), 100, 1)
    if len(impossible := np.argwhere(returns.to_numpy() < -1)):
        row, column = impossible[0]
        cure = "Mend it" if holds == "percent" else "Mend it, or pass --holds percent"
        raise table.error(
            f"{returns.columns[column]} has a return of {returns.iat[row, column]:.1%} on "
            f"{stamp(returns.index[row])}, and nothing can lose more than 100%. {cure}."
        )
    if pace.name == "1 month" and (returns.index.day == 1).all():
        returns.index += pd.offsets.MonthEnd()  # a return that is dated by its month is made by the end of it
    return Sheet(table.source, returns, None, holds, pace, tuple(notes))


def require_few(source: str, records: int, dates: int) -> None:
    if records > MOST_RECORDS or records * dates > MOST_CELLS:
        raise TradebanditError(
            f"{source}: {records:,} records of {dates:,} dates are past the limit of {MOST_RECORDS:,} "
            f"records and {MOST_CELLS:,} numbers. Use fewer, or weekly returns."
        )


def _require_one_pace(table: Table, values: pd.DataFrame) -> None:
    for name, present in values.notna().items():
        if len(steps := np.diff(np.flatnonzero(present))) >= 6 and steps.min() >= 3:
            raise table.error(
                f"{name} has a number only about every {np.median(steps):.0f} rows. Put it in a file of its "
                "own, and the others will be compounded to its dates."
            )


def _numbers(table: Table, options: ReadOptions) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The table's numbers by date and by record; the records that are marked as percent; and notes."""
    date, time = date_columns(table)
    others = [column for column in table.columns if column not in (date, time)]
    columns = [column for column in others if _is_record(table, column)]
    if not columns:
        raise table.error(f"no column holds numbers ({table.listing()}). Give each strategy a column.")
    table, notes = _first_section(table, date, columns[0])
    table, times, dropped = dated_rows(table, date, time, _fullest(table, columns), options)
    found, mark = numbers.read_numbers(table, columns, options.decimal, times.order == "dmy")
    for column, own in zip(columns, found, strict=True):
        if np.isnan(own).any() and (np.isnan(own) & numbers.is_written(table, column)).any():
            # This raises, and names the cell, now that its column is the first.
            numbers.read_numbers(table, [column], mark)
    order, index, moved = arrange(times.wall, times.offset)
    headings = _headings(table, columns)
    values = pd.DataFrame(np.column_stack(found)[order], index, headings, copy=False)
    in_percent = [name for name, column in zip(headings, columns, strict=True) if _is_percent(table, column)]
    unread = [column for column in sorted({*others} - {*columns}) if table.names[column]]
    if len(columns) == 1 and unread and index.has_duplicates:
        labels = table.text(unread.pop(0)).fill_null("").to_numpy(zero_copy_only=False)[order]
        values = _widened(table, values.iloc[:, 0], labels)
        in_percent = list(values) if in_percent else []
    if empty := [*map(table.label, unread), *values.columns[values.isna().all()]]:
        notes.append(f"These columns hold no numbers, and were left out: {some(empty)}.")
    if values.index.has_duplicates:
        values = values[~values.reset_index(names="\0").duplicated().to_numpy()]
        if len(twice := values.index[values.index.duplicated()]):
            raise table.error(f"there are two different rows for {stamp(twice[0])}. Remove one.")
    return values.dropna(how="all").dropna(axis=1, how="all"), in_percent, [*notes, *dropped, *moved]


def _is_record(table: Table, column: int) -> bool:
    """Whether it has a number in it, and is not a count of the rows."""
    cells = table.cells[column]
    if not table.names[column] or table.names[column].lower().startswith(("unnamed", "index", "#")):
        steps = pd.to_numeric(cells.iloc[:20], errors="coerce").astype(float).diff().abs()
        if (steps.iloc[1:] == 1).all():
            return False
    return holds_numbers(table, column)


def _fullest(table: Table, columns: list[int]) -> int:
    return max(columns[:20], key=lambda column: numbers.is_written(table, column).sum())


def _is_percent(table: Table, column: int) -> bool:
    if re.search(r"[(\[]%[)\]]", table.headings[column]):
        return True
    if table.cells[column].dtype.kind in "iuf":
        return False
    text = table.text(column)
    signed = numbers.contains(text, "%")
    if signed.any() and (bare := first_where(numbers.contains(text, "[1-9]") & ~signed)) is not None:
        raise table.error(
            f"{table.quote(column, bare)} ({table.label(column)}) has no percent sign, "
            "unlike the rest. Write them all one way."
        )
    return bool(signed.any())


def _headings(table: Table, columns: list[int]) -> list[str]:
    return numbered(table.headings[one].strip().removesuffix(" -") or table.label(one) for one in columns)


def numbered(given: Iterable[str]) -> list[str]:
    """A name that comes again gets a number."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in given:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _first_section(table: Table, date: int, column: int) -> tuple[Table, list[str]]:
    """Kenneth French's files go on, under the same header, with yearly figures or the same dates again."""
    if table.cells[column].dtype.kind in "iuf" or not table.names[column]:
        return table, []
    cells, days = (pc.utf8_trim_whitespace(table.text(one)).fill_null("") for one in (column, date))
    for row in np.flatnonzero(pc.equal(cells[:-1], table.headings[column]).to_numpy(zero_copy_only=False)):
        following, earlier = days[row + 1].as_py(), days[:row].to_pylist()
        if len(following) == 4 or following in earlier:
            note = f"Another table begins in row {table.cells.index[row]:,}; only the first is read."
            return replace(table, cells=table.cells.iloc[:row], skipped=()), [note]
    return table, []


def _widened(table: Table, values: pd.Series, labels: np.ndarray) -> pd.DataFrame:
    """From a row for each date and strategy to a column for each strategy."""
    rows = pd.DataFrame({"date": values.index, "record": labels, "value": values.array}).drop_duplicates()
    require_few(table.source, rows["record"].nunique(), rows["date"].nunique())
    if len(twice := rows[rows.duplicated(["date", "record"])]):
        day, record, _ = twice.iloc[0]
        raise table.error(f"{record} has two different rows for {stamp(day)}. Remove one.")
    return rows.pivot(index="date", columns="record", values="value")[rows["record"].unique()]
