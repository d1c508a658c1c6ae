"""Strategies' records, from files, DataFrames and prices, on one calendar."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from tradebandit.data.finding import Source, members_of
from tradebandit.data.options import DEFAULTS, ReadOptions
from tradebandit.data.reading.files import frame_table, read_tables
from tradebandit.data.reading.records import Sheet, holds_bars, numbered, read_records, require_few
from tradebandit.data.reading.table import Table
from tradebandit.data.sources import load_many
from tradebandit.data.timeline import DAILY, Pace, pace_of
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.workspace import typed_path

HOLIDAY = pd.Timedelta(days=5)
"""A daily record that has been silent for longer than this has stopped."""
PERIODS = {"1 day": "D", "1 week": "W", "1 month": "M"}


@dataclass(frozen=True, eq=False)
class Records:
    returns: pd.DataFrame
    """A column a record, by rising date; NaN where it has none."""
    opened: pd.Timestamp
    """The date from which the first returns are counted."""
    pace: Pace
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return list(self.returns.columns)

    @cached_property
    def dates(self) -> pd.DatetimeIndex:
        """One more than there are returns."""
        return pd.DatetimeIndex([self.opened]).as_unit("ns").append(self.returns.index)

    def bars_per_year(self, first: int, last: int) -> float:
        """From one of `dates` to another. Where weekends come and go, the days are counted."""
        dates = self.dates
        if self.pace.name != "1 day" or last - first < 60:
            return self.pace.bars_per_year
        counted = (last - first) / ((dates[last] - dates[first]) / pd.Timedelta(days=365.25))
        return next((usual for usual in (252.0, 365.0) if abs(counted / usual - 1) < 0.06), round(counted))

    def through_holidays(self) -> np.ndarray:
        """The returns, with 0 on the first days of a silence, which may yet be a holiday or an end."""
        returns = self.returns.to_numpy(float)
        missing = np.isnan(returns)
        if self.pace.bars_per_year < DAILY or not missing.any():
            return returns
        times = self.returns.index.to_numpy().view("i8")[:, None]
        latest = np.maximum.accumulate(np.where(missing, times[0] - 2 * HOLIDAY.value, times), axis=0)
        return np.where(missing & (times - latest <= HOLIDAY.value), 0.0, returns)

    def until(self, end: pd.Timestamp) -> "Records":
        returns = self.returns.loc[:end].dropna(axis=1, how="all")
        if len(returns) < 2:
            raise TradebanditError(f"The records begin on {stamp(self.dates[1])}. Pass a later --end.", "end")
        return replace(self, returns=returns)

    def beside(self, sheet: Sheet) -> np.ndarray:
        """The returns of another source's first record, from each of these dates to the next."""
        own = sheet.returns.iloc[:, 0].dropna()
        if sheet.pace.bars_per_year < self.pace.bars_per_year / 2:
            raise TradebanditError(
                f"{sheet.name} has a date every {sheet.pace.name}, and the records every {self.pace.name}. "
                "Give a benchmark with as many dates."
            )
        ends, days = _period_ends(self.dates, self.pace), pd.DatetimeIndex(own.index)
        growth = np.append(1, np.cumprod(1 + own.to_numpy()))[days.searchsorted(ends, "right")]
        known = (ends[:-1] >= (sheet.opened or _date_before(days, sheet.pace))) & (ends[:-1] < days[-1])
        return (
            np.divide(growth[1:], growth[:-1], np.full(len(known), np.nan), where=known & (growth[:-1] > 0))
            - 1
        )


def read_sheets(
    source: Source, holds: str | None = None, options: ReadOptions = DEFAULTS, offline: bool = False
) -> list[Sheet]:
    """Tables of records, or else any source of prices, whose closes are a record."""
    if (files := members_of(source, options))[0] is not source:
        return [sheet for file in files for sheet in read_sheets(file, holds, options, offline)]
    if isinstance(source, pd.DataFrame | pd.Series):
        tables = {str(source.attrs.get("symbol", "strategy")): _frame_table(source)}
    elif isinstance(source, str | Path) and (path := typed_path(source)).is_file():
        tables = read_tables(path, options)
        if len(tables) == 1:
            tables = {path.name.removesuffix(".gz").rsplit(".", 1)[0]: tables.popitem()[1]}
    else:
        return _closes(source, options, offline)
    if any(map(holds_bars, tables.values())):
        return _closes(source, options, offline)
    roles = options.named_columns()
    return [read_records(one.with_roles(roles), name, holds, options) for name, one in tables.items()]


def _frame_table(source: pd.DataFrame | pd.Series) -> Table:
    frame = (
        source.to_frame(source.attrs.get("symbol", source.name or 0))
        if isinstance(source, pd.Series)
        else source
    )
    table = frame_table(source.attrs.get("symbol", "The DataFrame"), frame)
    if frame.columns.nlevels == 1 or holds_bars(table):
        return table
    return frame_table(
        table.source, frame.set_axis([" ".join(map(str, key)) for key in frame.columns], axis=1)
    )


def _closes(source: Source, options: ReadOptions, offline: bool) -> list[Sheet]:
    sheets = []
    for prices in load_many([source], options, offline=offline):
        if isinstance(prices, TradebanditError):
            raise prices
        # No record is traded at an open.
        notes = tuple(note for note in prices.notes if " fills " not in note)
        sheets.append(Sheet.of_equity(prices.name, prices.bars["close"].to_frame(prices.name), notes))
    return sheets


def merge(sheets: Sequence[Sheet]) -> Records:
    """On the calendar of the source with the fewest dates a year, where they differ. A ruin ends a record."""
    pace = min((sheet.pace for sheet in sheets), key=lambda pace: pace.bars_per_year)
    notes = [
        note if len(sheets) == 1 else f"{sheet.name}: {note}" for sheet in sheets for note in sheet.notes
    ]
    frames = [sheet.returns for sheet in sheets]
    if len(sheets) > 1 and not pace.intraday:
        calendars = [sheet.returns.index for sheet in sheets if sheet.pace.name == pace.name]
        dates = calendars[0].append(calendars[1:]).unique().sort_values()
        ends = _period_ends(dates, pace)
        latest = ~ends.duplicated(keep="last")
        frames = [_compounded(frame, dates[latest], ends[latest], pace) for frame in frames]
        if any(sheet.pace.name != pace.name for sheet in sheets):
            # A period that only the frequent records have begun would make the others seem to have stopped.
            frames = [frame.iloc[:-1] if frame.index.max() > dates[-1] else frame for frame in frames]
            notes.append(f"Returns that come more often were compounded to periods of {pace.name}.")
    dates = frames[0].index.append([frame.index for frame in frames[1:]]).unique()
    require_few("Together", sum(frame.shape[1] for frame in frames), len(dates))
    returns = pd.concat(frames, axis=1, sort=True).set_axis(_names(sheets), axis=1)
    if (ruins := returns <= -1).any(axis=None):
        returns = returns.mask(ruins.cummax().shift(fill_value=False))
        first = ruins.any().idxmax()
        notes.append(f"{first} lost everything on {stamp(ruins[first].idxmax())}. A record ends at its ruin.")
    returns = returns.dropna(how="all").dropna(axis=1, how="all")
    _require_overlap(returns)
    if (unreal := np.log1p(returns.where(returns > -1)).cumsum().abs().max() > 200).any():
        raise TradebanditError(f"{unreal.idxmax()} compounds past any real sum. Check --holds.", "holds")
    first = returns.index[0]
    known = [sheet.opened for sheet in sheets if sheet.opened is not None and sheet.opened < first]
    opened = max(known) if known else _date_before(returns.index, pace)
    return Records(returns, opened, pace if len(sheets) == 1 else pace_of(returns.index), tuple(notes))


def _require_overlap(returns: pd.DataFrame) -> None:
    shared = int((returns.notna().sum(axis=1) >= min(2, returns.shape[1])).sum())
    if shared < 2:
        spans = (
            f"{name} runs from {stamp(own.first_valid_index())} to {stamp(own.last_valid_index())}"
            for name, own in returns.iloc[:, :2].items()
        )
        raise TradebanditError(
            f"The records have {'one date' if shared else 'no dates'} in common, too few to compare them: "
            f"{', and '.join(spans)}."
        )


def _names(sheets: Sequence[Sheet]) -> list[str]:
    """Where two sources use one name, each gets its source's before it, and if need be a number."""
    uses = Counter(name for sheet in sheets for name in sheet.returns)
    names = []
    for sheet in sheets:
        source = sheet.name.partition(".")[0]
        for name in sheet.returns:
            names.append(name if uses[name] == 1 or name == source else f"{source}: {name}")
    return numbered(names)


def _period_ends(dates: pd.DatetimeIndex, pace: Pace) -> pd.DatetimeIndex:
    """A month's return is the month's, whichever of its days it is dated on."""
    if pace.name not in PERIODS:
        return dates
    return dates.to_period(PERIODS[pace.name]).end_time.as_unit("ns")


def _compounded(
    returns: pd.DataFrame, dates: pd.DatetimeIndex, ends: pd.DatetimeIndex, pace: Pace
) -> pd.DataFrame:
    """A row for each period of `ends`, under its date. One that is not there gets its last day."""
    if pace.name in PERIODS:
        own = _period_ends(pd.DatetimeIndex(returns.index), pace)
        labels = pd.Series(dates, ends).reindex(own).fillna(pd.Series(own.normalize(), own)).to_numpy()
    else:
        places = ends.searchsorted(returns.index)
        inside = (places < len(ends)) & (returns.index > _date_before(dates, pace))
        returns, labels = returns[inside], dates[places[inside]].to_numpy()
    if len(np.unique(labels)) == len(labels):
        return returns.set_axis(pd.DatetimeIndex(labels))
    return (returns + 1).groupby(labels).prod(min_count=1) - 1


def _date_before(dates: pd.DatetimeIndex, pace: Pace) -> pd.Timestamp:
    if pace.name == "1 month":
        return dates[0] - (pd.offsets.MonthEnd() if dates[0].is_month_end else pd.DateOffset(months=1))
    if pace.name == "1 day" and pace.bars_per_year < 365:
        return dates[0] - pd.offsets.BDay()
    return dates[0] - (dates[1:] - dates[:-1]).median()
