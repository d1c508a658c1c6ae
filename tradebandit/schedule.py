"""On which bars decisions fall."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tradebandit.data import calendars
from tradebandit.engine import Ints
from tradebandit.errors import TradebanditError, shown

Item = TypeVar("Item")
DAY = 86_400 * 10**9
NANOSECONDS = {"d": DAY, "h": DAY // 24, "min": DAY // 1440}
UNITS = {
    **dict.fromkeys(["", "d", "day", "days"], "d"),
    **dict.fromkeys(["h", "hour", "hours"], "h"),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], "min"),
    **dict.fromkeys(["bar", "bars"], "bars"),
}
PERIODS = {"week-end": 52, "month-end": 12, "quarter-end": 4, "year-end": 1}
"""How many there are in a year."""
WEEKLY = 60
"""Bars a year, up to which a bar is not a day's and may be dated on a weekend."""
NEW_YORK = "XNYS"
LONGEST_HOLIDAY = 3
"""Weekdays. With more than these left, a period is not over, and no calendar need be loaded."""
MOST_STEPS = 36_500
MOST_START_DAYS = 20


@dataclass(frozen=True, order=True)
class Spacing:
    """The step between decisions: calendar days, hours, minutes or bars, or the last bar of each period.

    >>> Spacing.parse("4h"), Spacing.parse(18).label, Spacing.parse("10 bars").label
    (Spacing(unit='h', steps=4), 18, '10bars')
    """

    unit: str
    steps: int

    @classmethod
    def parse(cls, value: Any) -> "Spacing":
        if isinstance(value, Spacing):
            return value
        if (period := re.sub(r"[ _]", "-", str(value).strip().lower())) in PERIODS:
            return cls(period, 1)
        if isinstance(value, timedelta):
            unit = next(
                (u for u, size in NANOSECONDS.items() if value.total_seconds() * 1e9 % size == 0), "min"
            )
            value = f"{value.total_seconds() * 1e9 / NANOSECONDS[unit]}{unit}"
        elif weeks := re.fullmatch(r"(\d{1,4})\s*w(eeks?)?", str(value).strip().lower()):
            value = 7 * int(weeks[1])
        match = re.fullmatch(r"(\d{1,9})(?:\.0*)?\s*([a-z]*)", str(value).strip().lower())
        if not match or match[2] not in UNITS or not 1 <= int(match[1]) <= MOST_STEPS:
            raise TradebanditError(
                f"The spacing must be a whole number from 1 to {MOST_STEPS:,}, of days (18), bars (10bars), "
                f"hours (4h) or minutes (30min), or {', '.join(PERIODS)}; not {shown(value)}."
            )
        return cls(UNITS[match[2]], int(match[1]))

    @property
    def label(self) -> int | str:
        """As users type it."""
        if self.unit in PERIODS:
            return self.unit
        return self.steps if self.unit == "d" else f"{self.steps}{self.unit}"

    def decisions(self, times: Ints, first: int, start_day: int = 0, learn_from: int | None = None) -> Ints:
        """The first bar on or after each point of a grid laid from bar `first`, and back to `learn_from`.

        `times` are in nanoseconds. A start day moves every point after the first that much earlier.
        """
        begin = first if learn_from is None else learn_from
        bars = np.arange(begin - 1, len(times))
        unit = NANOSECONDS.get(self.unit, 1)
        elapsed = bars - first if self.unit == "bars" else times[np.maximum(bars, 0)] - times[first]
        if begin == 0 and self.unit != "bars":
            elapsed[0] -= 1  # no bar comes before the very first
        elapsed[first - begin + 2 :] += start_day * unit
        passed = elapsed // (self.steps * unit)
        return bars[1:][passed[1:] > passed[:-1]]


@dataclass(frozen=True, eq=False)
class Calendar:
    """The times of some bars, and what is known of those to come."""

    times: Ints
    bars_per_year: float = 252
    intraday: bool = False
    exchange: str | None = None

    @cached_property
    def bars(self) -> Ints:
        return np.arange(len(self.times))

    def start_days(self, spacing: Spacing) -> list[int]:
        """The shifts of the grid to try, evenly spread where there are too many. A period's are in bars."""
        steps = spacing.steps
        if spacing.unit in PERIODS:
            steps = max(1, round(self.bars_per_year / PERIODS[spacing.unit]))
        return evenly(range(steps), min(steps, MOST_START_DAYS))

    def decisions(
        self, spacing: Spacing, first: int, start_day: int = 0, learn_from: int | None = None
    ) -> Ints:
        """As `Spacing.decisions`. Those at the ends of periods also include `first` and `learn_from`."""
        if spacing.unit not in PERIODS:
            return spacing.decisions(self.times, first, start_day, learn_from)
        begin = first if learn_from is None else learn_from
        ends = self._period_ends(spacing.unit) - start_day
        return np.union1d(ends[(ends > begin) & (ends < len(self.times))], [begin, first])

    def period_end(self, unit: str) -> np.datetime64:
        """The expected day of the first bar after the last that ends a period."""
        ends = self._period_ends(unit)
        return self._extended(unit)[ends[ends >= len(self.times)][0]]

    @cached_property
    def _known_ends(self) -> dict[str, Ints]:
        return {}

    def _period_ends(self, unit: str) -> Ints:
        if unit not in self._known_ends:
            self._known_ends[unit] = np.flatnonzero(np.diff(_periods(self._extended(unit), unit)))
        return self._known_ends[unit]

    def _extended(self, unit: str) -> np.ndarray:
        """The bars' days, and then those of the bars to be expected in two more periods."""
        days = self.times.view("M8[ns]").astype("M8[D]")
        last, ahead = days[-1], np.arange(1, 800 // PERIODS[unit] + 9)
        if self.bars_per_year <= PERIODS["month-end"]:
            months = last.astype("M8[M]") + ahead[:30] * round(12 / self.bars_per_year)
            later = months.astype("M8[D]") + 14
        elif self.bars_per_year <= WEEKLY and not self.intraday:
            later = last + 7 * ahead[:110]
        else:
            later = self._open_days(last + ahead, days, unit)
        if self.intraday:
            yesterday = self.times[days.searchsorted(last) - 1]
            if self.times[-1] % DAY < yesterday % DAY:  # today is not over
                later = np.append(last, later)
            later = later.repeat(max(1, len(days) - days.searchsorted(last)))
        return np.append(days, later)

    def _open_days(self, later: np.ndarray, days: np.ndarray, unit: str) -> np.ndarray:
        recent = np.unique(days[days > days[-1] - 28])
        if len(recent) > 25 or self.exchange == calendars.ALWAYS_OPEN:
            return later
        weekdays = later[np.is_busday(later)]
        left = (_periods(weekdays, unit) == _periods(days[-1:], unit)).sum()
        if left > LONGEST_HOLIDAY or not (left or self.exchange):
            return weekdays
        following = np.datetime64(
            calendars.next_trading_day(self.exchange or NEW_YORK, pd.Timestamp(later[0])), "D"
        )
        return np.append(following, weekdays[weekdays > following])


def _periods(days: np.ndarray, unit: str) -> Ints:
    """A number for the period of each day. Weeks run from Monday."""
    if unit == "week-end":
        return (days.view(np.int64) + 3) // 7
    return days.astype("M8[M]").view(np.int64) // (12 // PERIODS[unit])


def evenly(items: Sequence[Item], count: int) -> list[Item]:
    """`count` of `items`, spread evenly from the first on. Where there are too few, some repeat."""
    return [items[index * len(items) // count] for index in range(count)]
