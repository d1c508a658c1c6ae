"""Calendar dates in text. The order of day and month is decided over the whole column."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tradebandit.data import clock
from tradebandit.data.options import DATE_ORDERS
from tradebandit.data.reading import names
from tradebandit.data.reading.table import Table, first_where

_MONTHS = [
    "jan ene sty", "feb fev lut", "mar mrz maer", "apr abr avr kwi", "may mai maj", "jun juin cze",
    "jul juil lip", "aug ago aou sie", "sep set wrz", "oct okt paz pay", "nov lis", "dec dic dez gru",
]  # fmt: skip
_WORD = r"[a-zà-ÿąćęłńśźż]{3,12}"
_ORDINAL = "(?:st|nd|rd|th|er)?"
_DAY = (
    rf"^(?:{_WORD}\.?,? )??(?P<a>\d{{1,4}}|{_WORD}){_ORDINAL}(?:\.? de |[-/., ]+)"
    rf"(?P<b>\d{{1,2}}|{_WORD}){_ORDINAL}(?:\.? de |[-/., ]+)(?P<c>\d{{1,4}})\.?(?: ?r\.?)?$"
)
_SHORT_MONTH = rf"^({_WORD})\.?[-/ ']+(\d\d)$"
_RESPELLINGS = [
    (rf"^(\d\d?)({_WORD})(\d{{2,4}})$", r"\1 \2 \3"),
    (r"^((?:19|20)\d\d)(0\d|1[0-2])(\d\d)$", r"\1 \2 \3"),
    (r"^([0-3]\d)([0-3]\d)((?:19|20)\d\d)$", r"\1 \2 \3"),
    (r"^((?:19|20)\d\d)[-/m]?(0[1-9]|1[0-2])$", r"\1 \2 1"),
    (rf"^((?:19|20)\d\d)[-/ ]({_WORD})\.?$", r"\1 \2 1"),
    (_SHORT_MONTH, r"\1 1 \2"),
    (rf"^({_WORD}|\d\d?)(?:\.? |[-/])((?:19|20)\d\d)$", r"\2 \1 1"),
]


def is_day(text: str) -> bool:
    if not (parts := re.match(_DAY, text)):
        for pattern, spelling in _RESPELLINGS:
            text = re.sub(pattern, spelling, text)
        parts = re.match(_DAY, text)
    return parts is not None and all(part.isdigit() or _month(part) for part in parts.groups())


def distinct(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The different values, and each row's place among them: bars share their days and their times."""
    encoded = text.fill_null("").dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def _month(word: str) -> int:
    word = names.plain(word)
    return next((n for n, starts in enumerate(_MONTHS, 1) if word.startswith(tuple(starts.split()))), 0)


def read_days(table: Table, column: int, text: pa.Array, order: str | None) -> tuple[np.ndarray, str]:
    values, places = distinct(text)
    parts = pc.extract_regex(values, _DAY)
    short_months = (
        pc.any(pc.match_substring_regex(values, _SHORT_MONTH)).as_py() and parts.null_count > len(parts) / 2
    )
    if parts.null_count:
        for pattern, spelling in _RESPELLINGS:
            values = pc.replace_substring_regex(values, pattern, spelling)
        parts = pc.extract_regex(values, _DAY)
    fields = np.stack([_field(part) for part in parts.flatten()], axis=1)
    readings = {each: _read_as(each, *fields) for each in ([order] if order else DATE_ORDERS)}
    likely = _likeliest(readings)
    (order, days), *others = likely.items()
    for other, rival in others:
        if (place := first_where(days.view("i8") != rival.view("i8"))) is not None:
            raise table.error(
                f"the date {table.quote(column, int(np.argmax(places == place)))} may be {days[place]} or "
                f"{rival[place]}. Pass --date-order {order} or --date-order {other}."
            )
    if short_months and not _is_sorted(days):
        raise table.error(
            f"dates such as {table.quote(column, 0)} are no months in order. Give each its year."
        )
    year_first = fields[1, 0][~np.isnat(days)] == 4
    if year_first.any() and not year_first.all() and not _is_sorted(days):
        raise table.error(
            "the dates are in two forms and out of order, as when a spreadsheet swaps some days and months. "
            "Write them all as 2024-01-31."
        )
    return days.astype("M8[ns]")[places], "ymd" if year_first.all() else order


def _field(part: pa.Array) -> np.ndarray:
    """For each date, one field's value and its number of digits, which is 0 for a month's name."""
    words, places = distinct(part)
    read = [(int(word), len(word)) if word.isdigit() else (_month(word), 0) for word in words.to_pylist()]
    return np.array(read, int).reshape(-1, 2)[places].T


def _read_as(order: str, values: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """The dates that this order gives. A month's name, or a leading four-digit year, overrides it."""
    layouts = np.array([[each.index(field) for field in "ymd"] for each in (order, "ymd", "mdy", "dmy")])
    named_middle = (digits[1] == 0) & ((digits[2] == 4) | (order != "ymd"))
    where = layouts[np.select([digits[0] == 4, digits[0] == 0, named_middle], [1, 2, 3])].T
    year, month, day = np.take_along_axis(values, where, 0)
    year_digits, _, day_digits = np.take_along_axis(digits, where, 0)
    if (short := year_digits == 2).any():
        year = np.where(short, _with_century(year, np.unique(year[short])), year)
    first = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = first.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid = (year > 1677) & (year < 2262) & (month >= 1) & (month <= 12) & (day_digits > 0)
    return np.where(valid & (days.astype("M8[M]") == first), days, np.datetime64("NaT", "D"))


def _with_century(years: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Two-digit years as the shortest run that they can make, ending no later than ten years from now."""
    last = seen[np.argmax(np.diff(seen, append=seen[0] + 100))]
    limit = clock.now().year + 10
    return limit - (limit - last) % 100 - (last - years) % 100


def _is_sorted(days: np.ndarray) -> bool:
    steps = np.diff(days[~np.isnat(days)].view("i8"))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _likeliest(readings: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The orders that give the most real dates; of those, the sorted; of those, the evenly spaced."""

    def merit(days: np.ndarray) -> tuple[int, bool, bool]:
        known = days[~np.isnat(days)]
        steps = np.abs(np.diff(known.view("i8")))
        even = len(steps) >= 12 and steps.max() <= 20 * np.median(steps) < 2000
        return len(known), _is_sorted(known), _is_sorted(known) and bool(even)

    merits = {order: merit(days) for order, days in readings.items()}
    return {order: days for order, days in readings.items() if merits[order] == max(merits.values())}
