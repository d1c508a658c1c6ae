"""Tell a split from a move in price: a crash is a wild day, and a split is not."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from tradebandit.data.timeline import is_intraday

LEAST = 1.18
"""A smaller gap cannot be told from an ordinary day."""
LARGE = 1.7
"""Real gaps as large as this are rare, and come with several times the usual trading."""
RECENT = 20
"""The bars by which a day is judged."""
MOST_GAPS = 20_000
_SIMPLE = [Fraction(text) for text in ("5/4", "4/3", "3/2", "2", "5/2", *"3456789", "10")]
_ROUND = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10)
"""Times ten or a hundred, these are the usual large splits."""


@dataclass(frozen=True)
class Gap:
    """A jump from one close to the next price. What the bars cannot tell is NaN."""

    row: int
    fall: float
    """The last close over the next price."""
    from_open: bool
    """False if that next price is a close, and so holds the bar's whole move."""
    long_bars: bool
    deviations: float
    """The jump, in recent deviations of a bar's return."""
    trading: float
    """How much was traded, over its recent median."""
    range: float
    """The high over the low, in logs, over its recent median."""

    @property
    def size(self) -> float:
        return max(self.fall, 1 / self.fall)

    @property
    def miss(self) -> float:
        """The move that is left once the nearest split is taken out."""
        return abs(math.log(self.fall / nearest(self.fall)))

    @property
    def is_wild(self) -> bool:
        return self.trading > 5 or (self.trading > 2.5 and self.range > 4)

    @property
    def is_split(self) -> bool:
        if self.long_bars and self.deviations < 10:  # A real crash fills a week, and its trading thins out.
            return False
        if self.size < LARGE:
            calm = self.range < 2.5 and (self.trading < 2 or (self.trading < 2.5 and self.miss < 0.015))
            calm_alone = np.isnan(self.trading) and self.range < 2 and self.miss < 0.015
            return self.from_open and self.size > LEAST and self.deviations > 6 and (calm or calm_alone)
        if self.deviations < 3 or (self.is_wild and not (self.trading < 8 and self.miss < 0.01)):
            return False
        if self.from_open and (self.trading >= 0 or self.range < 2):
            return True
        if self.size > 2.75 and not self.long_bars:
            return self.miss < 0.08 or self.size > 8
        return self.miss < (0.0375 if nearest(self.size).denominator == 1 else 0.015)

    @property
    def may_be_split(self) -> bool:
        """Whether the evidence leaves a doubt that is worth a word."""
        deviations, miss = (2, 0.05) if self.from_open else (3, 0.08)
        plain = self.is_wild or self.deviations < deviations or self.miss > miss
        return self.size >= LARGE or not plain


@np.errstate(all="ignore")
def gaps(dates: np.ndarray, bars: np.ndarray) -> list[Gap]:
    """The jumps in `bars`, which has a row each for open, high, low, close and volume."""
    open_, high, low, close, volume = bars
    # An open that repeats the last close, or is only the close again, says nothing about the night.
    own_open = (open_[1:] != close[:-1]) & (open_ != close).any()
    falls = close[:-1] / np.where(own_open, open_[1:], close[1:])
    rows = np.flatnonzero((falls > 1.15) | (falls < 1 / 1.15))
    rows = rows[(falls[rows] > 0) & (falls[rows] < np.inf)][:MOST_GAPS] + 1
    if not len(rows):
        return []
    places, long_bars = rows, bool(np.median(np.diff(dates[:1000])) > np.timedelta64(4, "D"))
    if is_intraday(dates):  # A day's first minutes are always wild, so whole days are compared.
        days = dates.astype("M8[D]")
        large = rows[np.abs(np.log(falls[rows - 1])) > np.log(LARGE)]
        starts = np.union1d(np.flatnonzero(np.append(True, days[1:] != days[:-1])), large)
        high, low = np.maximum.reduceat(high, starts), np.minimum.reduceat(low, starts)
        close, volume = close[np.append(starts[1:], 0) - 1], np.add.reduceat(volume, starts)
        rows = np.intersect1d(rows, starts)
        places = starts.searchsorted(rows)
    # The bars before each gap or, at the start of the history, those around it.
    recent = np.maximum(places - RECENT, 1)[:, None] + np.arange(min(RECENT, len(close) - 2))
    recent += recent >= places[:, None]
    deviations = trading = ranges = np.full(len(rows), np.nan)
    if recent.shape[1] >= 5:

        def over_usual(measure: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
            ratios = measure(places) / np.median(measure(recent), axis=1)
            return np.where((ratios > 0) & (ratios < np.inf), ratios, np.nan)

        # The largest return is capped, since it may be another split.
        squares = np.sort(np.log(close[recent] / close[recent - 1]) ** 2, axis=1)
        squares[:, -1] = np.minimum(squares[:, -1], np.maximum(squares[:, -2], np.log(LEAST) ** 2))
        deviations = np.abs(np.log(falls[rows - 1])) / np.sqrt(squares.mean(axis=1))
        # A split leaves the value traded as it was, or the volume if the source has adjusted that alone.
        trading = np.minimum(over_usual(lambda at: volume[at] * close[at]), over_usual(volume.take))
        ranges = over_usual(lambda at: np.log(high[at] / low[at]))
    facts = zip(rows.tolist(), deviations.tolist(), trading.tolist(), ranges.tolist(), strict=True)
    return [
        Gap(row, float(falls[row - 1]), bool(own_open[row - 1]), long_bars, *rest) for row, *rest in facts
    ]


def nearest(ratio: float) -> Fraction:
    """The usual split, in new shares for an old one, that is nearest to `ratio`.

    >>> str(nearest(1.52)), str(nearest(0.13))
    ('3/2', '1/8')
    """
    if ratio < 1:
        return 1 / nearest(1 / max(ratio, 1e-9))
    scale = 10 ** max(0, math.floor(math.log10(min(ratio, 1e9))))
    usual = _SIMPLE if scale == 1 else [Fraction(round(scale * each)) for each in _ROUND]
    return min(usual, key=lambda simple: abs(math.log(ratio / simple)))


def is_small(ratio: float) -> bool:
    """Too small for the prices to confirm, so that the user's word decides."""
    return 1 / LEAST < ratio < LEAST


def shows(fall: float, ratio: float | Fraction) -> bool:
    """Whether a split by `ratio` explains `fall`, one price over the next, better than none does."""
    return bool(abs(np.log(fall / ratio)) < abs(np.log(fall)))
