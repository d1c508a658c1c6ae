"""Moments as people and programs write them: dates with or without a time and a zone, and epochs."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tradebandit.data.reading.days import distinct, is_day, read_days
from tradebandit.data.reading.table import Table

_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]\.? ?m\.?)? ?"
    r"(?P<zone>z|[a-z]{2,4}|[a-z]+/[a-z_]+)? ?(?:(?P<hours>[-+]\d\d?):?(?P<minutes>\d\d)?)?$"
)
_MOMENT = r"^(?P<day>.*?)(?:(?:[ t_,;-]+|, | at )(?P<clock>\d\d?:\d\d.*))?$"
_COMPACT_MOMENT = (r"^((?:19|20)\d\d[01]\d[0-3]\d)[ t_]?([0-2]\d)([0-5]\d)([0-5]\d)?(z?)$", r"\1 \2:\3:\4\5")
_PARTS = ("year", "month", "day", "hour", "minute")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_EPOCH = r"^(?:\d{9,19}(?:\.\d*)?|\d\.\d+e\+?(?:0?[89]|1\d))$"
_SERIAL = r"^(?:[2-6]\d{4}(?:\.\d*)?|[2-6]\.\d+e\+04)$"


@dataclass(frozen=True, eq=False)
class Times:
    wall: np.ndarray
    """The time as written, or NaT."""
    offset: np.ndarray | None
    """How far that is ahead of UTC, where the column says."""
    order: str


def looks_like(cell: str) -> bool:
    if _ISO_DAY.fullmatch(cell):
        return True
    cell = cell[:60].lower().strip("\"' ")
    if re.match(_EPOCH, cell):
        return 1e8 < float(cell) / _epoch_unit(float(cell)) < 4e9
    found = re.match(_MOMENT, re.sub(*_COMPACT_MOMENT, cell))
    return found is not None and is_day(found["day"])


def is_day_number(cell: str) -> bool:
    """Whether `cell` may be a date as a spreadsheet counts it. Only its column's name can tell."""
    return bool(re.match(_SERIAL, cell))


def is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(?:1[89]|20)\d\d", cell))


def with_joined_date(table: Table) -> Table:
    """With one column of dates in place of a year, a month and a day that have columns of their own."""
    parts = {part: found[0] for part in _PARTS if (found := table.matches(part))}
    if not {"year", "month"} <= parts.keys() or any(
        is_dated(table, c, False) for c in table.matches("date") + table.columns[:1]
    ):
        return table
    texts = {
        part: pc.utf8_trim_whitespace(table.text(column)).cast(pa.string()) for part, column in parts.items()
    }
    joined = pc.binary_join_element_wise(texts["year"], texts["month"], texts.get("day", "1"), "-")
    if "hour" in texts:
        minutes = pc.utf8_lpad(texts["minute"], 2, "0") if "minute" in texts else "00"
        clocks = pc.binary_join_element_wise(texts["hour"], minutes, ":")
        clocks = pc.if_else(pc.match_substring(texts["hour"], ":"), texts["hour"], clocks)
        joined = pc.binary_join_element_wise(joined, clocks, " ")
    year, *others = parts.values()
    cells = table.cells.drop(columns=others)
    cells[year] = pd.arrays.ArrowExtensionArray(joined)
    return replace(
        table, cells=cells, names=["date" if c == year else name for c, name in enumerate(table.names)]
    )


def is_clock(table: Table, column: int, named: bool) -> bool:
    """Whether a column holds times of day. One that is `named` so may leave out the colons."""
    if not named and table.cells[column].dtype.kind in "iufM":
        return False
    cells = [cell.strip().lower() for cell in table.text(column).drop_null()[:9].to_pylist() if cell.strip()]
    pattern = rf"{_CLOCK}|\d{{1,6}}$" if named else _CLOCK
    return 2 * sum(bool(re.match(pattern, cell)) for cell in cells) > len(cells)


def is_dated(table: Table, column: int, named: bool) -> bool:
    """Whether a column holds dates. One that is `named` so may hold a spreadsheet's day numbers."""
    cells = table.cells[column]
    if cells.dtype.kind == "M" or isinstance(cells.dtype, pd.PeriodDtype):
        return True
    head = replace(table, cells=cells.iloc[:200].to_frame())
    texts = [cell for cell in head.text(column).drop_null()[:21].to_pylist() if re.search(r"\d", cell)]
    return 2 * sum(looks_like(cell) or (named and is_day_number(cell)) for cell in texts) > len(texts)


def read_times(table: Table, column: int, clock_column: int | None, order: str | None) -> Times:
    cells = table.cells[column]
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    times = _typed(cells) if cells.dtype.kind == "M" else _from_text(table, column, order)
    if clock_column is None:
        return times
    text = pc.utf8_trim_whitespace(table.text(clock_column))
    if not pc.any(pc.match_substring(text, ":")).as_py():
        width = 6 if (pc.max(pc.utf8_length(text)).as_py() or 0) > 4 else 4
        text = pc.replace_substring_regex(pc.utf8_lpad(text, width, "0"), r"^(\d\d)(\d\d)(\d*)$", r"\1:\2:\3")
    time_of_day, offset = _clocks(pc.utf8_lower(text))
    return _at(times.wall.astype("M8[D]"), time_of_day, offset, times.order)


def _typed(cells: pd.Series) -> Times:
    moments = pd.DatetimeIndex(cells, copy=False)
    if moments.unit != "ns":
        moments = moments.where((moments.year > 1677) & (moments.year < 2262)).as_unit("ns")
    if moments.tz is None:
        return Times(moments.to_numpy(), None, "ymd")
    wall = moments.tz_localize(None).to_numpy()
    return Times(wall, wall - moments.tz_convert(None).to_numpy(), "ymd")


def _from_text(table: Table, column: int, order: str | None) -> Times:
    text = table.text(column)
    # A cast that fails is slow, so each is tried on the first rows first.
    with suppress(pa.ArrowInvalid):
        text[:9].cast(pa.timestamp("ns"))
        return Times(_array(text.cast(pa.timestamp("ns"))), None, "ymd")
    with suppress(pa.ArrowInvalid):
        text[:9].cast(pa.timestamp("ns", "UTC"))
        utc = _array(text.cast(pa.timestamp("ns", "UTC")))
        seconds = _array(pc.utf8_slice_codeunits(text, 0, 19).cast(pa.timestamp("ns")))
        offset = seconds - utc.astype("M8[s]")
        return Times(utc + offset, offset, "ymd")
    text = pc.utf8_lower(pc.utf8_trim(text, "\"' \t\u00a0"))
    sample = text[:: len(text) // 1000 + 1]

    def count(pattern: str) -> int:
        return pc.sum(pc.match_substring_regex(sample, pattern)).as_py() or 0

    def mostly(pattern: str, share: float) -> bool:
        return count(pattern) > share * count(r"\d")

    if mostly(_COMPACT_MOMENT[0], 0.95):
        text = pc.replace_substring_regex(text, *_COMPACT_MOMENT)
    elif mostly(_EPOCH, 0.5):
        return _from_epochs(_matching(text, _EPOCH))
    elif mostly(_SERIAL, 0.5):
        seconds = np.rint((_matching(text, _SERIAL) - 25569) * 86400)  # Day 25569 is 1970-01-01.
        return Times(_nanoseconds(seconds).view("M8[ns]"), None, "spreadsheet day numbers")
    if not pc.any(pc.match_substring(text, ":")).as_py():
        days, order = read_days(table, column, text, order)
        return Times(days, None, order)
    day, time = pc.extract_regex(text, _MOMENT).flatten()
    days, order = read_days(table, column, day, order)
    time_of_day, offset = _clocks(pc.if_else(pc.equal(time, ""), "0:00", time))
    return _at(days, time_of_day, offset, order)


def _at(days: np.ndarray, time_of_day: np.ndarray, offset: np.ndarray, order: str) -> Times:
    wall = days + time_of_day
    return Times(wall, None if np.isnat(offset[~np.isnat(wall)]).any() else offset, order)


def _array(values: pa.Array) -> np.ndarray:
    return values.to_numpy(zero_copy_only=False)


def _matching(text: pa.Array, pattern: str) -> np.ndarray:
    return _array(pc.if_else(pc.match_substring_regex(text, pattern), text, None).cast(pa.float64()))


def _nanoseconds(seconds: np.ndarray) -> np.ndarray:
    """To the microsecond, which is all that a float holds of an epoch. NaN becomes NaT."""
    known = np.abs(seconds) < 9e9
    return np.where(known, np.rint(np.where(known, seconds, 0) * 1e6).astype("i8") * 1000, np.iinfo("i8").min)


def _epoch_unit(value: float | np.ndarray) -> np.ndarray:
    """Ticks a second. Between 1973 and 2286 the number of digits tells, even where the unit changes."""
    return 1000.0 ** np.digitize(value, [1e10, 1e13, 1e16])


def _from_epochs(values: np.ndarray) -> Times:
    wall = _nanoseconds(values / _epoch_unit(values)).view("M8[ns]")
    return Times(wall, np.zeros(len(wall), "m8[ns]"), "epoch")


def _clocks(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    values, places = distinct(text)
    seconds, offsets = np.full((2, len(values)), np.nan)
    for place, value in enumerate(values.to_pylist()):
        if not (found := re.match(_CLOCK, re.sub(r":(?=z?$)", "", value))):
            continue
        hour, minute, second = int(found["hour"]), int(found["minute"]), found["second"] or "0"
        if found["half"]:
            hour = hour % 12 + 12 * found["half"].startswith("p")
        if hour <= 24 and minute < 60:
            seconds[place] = 3600 * hour + 60 * minute + float(second.replace(",", "."))
        if hours := found["hours"]:
            offsets[place] = 3600 * int(hours) + 60 * int(hours[0] + (found["minutes"] or "0"))
        elif found["zone"] in ("z", "utc", "gmt"):
            offsets[place] = 0
    return _nanoseconds(seconds).view("m8[ns]")[places], _nanoseconds(offsets).view("m8[ns]")[places]
