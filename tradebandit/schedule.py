"""On which bars decisions fall."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from tradebandit.engine import Ints
from tradebandit.errors import TradebanditError, shown

DAY = 86_400 * 10**9
NANOSECONDS = {"d": DAY, "h": DAY // 24, "min": DAY // 1440}
UNITS = {
    **dict.fromkeys(["", "d", "day", "days"], "d"),
    **dict.fromkeys(["h", "hour", "hours"], "h"),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], "min"),
    **dict.fromkeys(["bar", "bars"], "bars"),
}
MOST_STEPS = 36_500
MOST_START_DAYS = 20


@dataclass(frozen=True, order=True)
class Spacing:
    """The step between decisions: calendar days, hours, minutes or bars.

    >>> Spacing.parse("4h"), Spacing.parse(18).label, Spacing.parse("10 bars").label
    (Spacing(unit='h', steps=4), 18, '10bars')
    """

    unit: str
    steps: int

    @classmethod
    def parse(cls, value: Any) -> "Spacing":
        if isinstance(value, Spacing):
            return value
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
                f"hours (4h) or minutes (30min), not {shown(value)}."
                + " For several, use `tradebandit sweep`."
                * bool(re.search(r"\d[,:] ?\d", str(value)))
            )
        return cls(UNITS[match[2]], int(match[1]))

    @property
    def label(self) -> int | str:
        """As users type it."""
        return self.steps if self.unit == "d" else f"{self.steps}{self.unit}"

    @property
    def start_days(self) -> list[int]:
        """The shifts of the grid to try, in its own unit, evenly spread where there are too many."""
        count = min(self.steps, MOST_START_DAYS)
        return [index * self.steps // count for index in range(count)]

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
