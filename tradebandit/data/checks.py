"""The one check of the bars, whatever their source."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tradebandit.data.options import ReadOptions
from tradebandit.formats import stamp

PRICES = ["open", "high", "low", "close"]
SPLIT_TOLERANCE = 0.03
LEAST_SPLIT = 1.8
"""A larger move in one bar is always reported."""
LARGEST_SPLIT = 20
"""A larger move in one bar is taken for a change of unit."""
LONG_GAP = pd.Timedelta(days=11)
LISTED = 1000
"""Faults of one kind past this many add nothing."""


@dataclass(frozen=True)
class Fault:
    time: pd.Timestamp
    cause: str
    may_be_real: bool

    def describe(self) -> str:
        if self.may_be_real:
            cure = f"Use adjusted prices or, if the move was real, pass --accept-jumps {self.time.date()}."
        else:
            cure = "Mend that row, or leave it out with --end or --ignore-before."
        return f"{self.cause}. {cure}"


def faults(bars: pd.DataFrame, options: ReadOptions) -> list[Fault]:
    """What forbids trading on these sorted, adjusted bars, earliest first."""
    rows, (before, open_, high, low, close, after) = _unusual(bars)
    times = bars.index[rows]
    least, most = np.min([open_, high, low, close], axis=0), np.max([open_, high, low, close], axis=0)
    overnight = _move(before, open_)
    there_and_back = (_move(before, close) > 5) & (_move(before, after) < 1.6)
    # Without an open of its own, a bar cannot tell a split from a crash.
    own_open = (bars["open"].to_numpy() != bars["close"].to_numpy()).any()
    repeated = (times == bars.index[rows - 1]) & (rows > 0)
    inverted = high < low * (1 if (high < low).sum() > len(bars) / 2 else 0.98)
    outside = _outside(open_, high, low, close, 1.25)
    prices = "open {o:.6g}, high {h:.6g}, low {l:.6g}, close {c:.6g}"
    jump = "the price goes from {p:.6g} to {o:.6g}, which looks like "
    kinds = [
        (least <= 0, f"a price is at or below zero once adjusted ({prices})", False),
        (repeated, "there are two different rows for the same time", False),
        (inverted, "the high ({h:.6g}) is below the low ({l:.6g})", False),
        (outside, f"one price is far outside the bar's range, as if in the wrong unit ({prices})", False),
        (most > LARGEST_SPLIT * least, f"one price looks to be in the wrong unit ({prices})", True),
        (there_and_back, "the close ({c:.6g} after {p:.6g}) looks to be in the wrong unit", True),
        (overnight > LARGEST_SPLIT, jump + "a bar in the wrong unit, or a very large split", True),
        (_like_split(overnight) & own_open, jump + "an unadjusted split", True),
    ]
    accepted = _accepted(times, options)
    found: dict[int, Fault] = {}
    for faulty, cause, may_be_real in kinds:
        for at in np.flatnonzero(faulty & ~accepted if may_be_real else faulty)[:LISTED]:
            text = cause.format(o=open_[at], h=high[at], l=low[at], c=close[at], p=before[at])
            found.setdefault(at, Fault(times[at], text, may_be_real))
    return [found[at] for at in sorted(found)]


def warnings(bars: pd.DataFrame, options: ReadOptions, closes_only: bool) -> Iterator[str]:
    """What is odd about bars that have no fault."""
    yield from odd_moves(bars, options)
    steps = len(bars) - 1
    repeats = np.count_nonzero(bars["open"].to_numpy()[1:] == bars["close"].to_numpy()[:-1])
    if not closes_only and steps >= 10 and (share := repeats / steps) > 0.2:
        yield f"{share:.0%} of the opens repeat the last close, so fills there are at that close."


def odd_moves(bars: pd.DataFrame, options: ReadOptions, usual_step: float | None = None) -> Iterator[str]:
    """The warnings about single bars. `usual_step`, in nanoseconds, is by default that of these."""
    rows, (before, open_, high, low, close, _) = _unusual(bars)
    times = bars.index[rows]
    move = _move(before, np.where(open_ == before, close, open_))
    # A split may fall inside a long bar, or on a day that also moves.
    large = np.maximum(move, _move(before, close)) >= LEAST_SPLIT
    suspect = (large | (np.abs(move / 1.5 - 1) <= SPLIT_TOLERANCE)) & ~_accepted(times, options)
    if suspect.any():
        yield f"A move is the size of a split, but was taken as real: {listed(times[suspect])}."
    if (loose := _outside(open_, high, low, close, 1.01) | (high < low)).any():
        yield f"The high and low do not enclose the open and close on {listed(times[loose])}."
    steps = np.diff(bars.index.asi8)
    if len(steps) and steps.max() > LONG_GAP.value:
        gaps = bars.index[:-1][steps > max(LONG_GAP.value, 2.5 * (usual_step or np.median(steps)))]
        if len(gaps):
            longest = pd.Timedelta(steps.max()).days
            yield f"There is a gap of up to {longest} days without bars after {listed(gaps)}."


def listed(times: pd.Index) -> str:
    more = f" and {len(times) - 3:,} more" if len(times) > 3 else ""
    return ", ".join(map(stamp, times[:3])) + more


def _unusual(bars: pd.DataFrame) -> tuple[np.ndarray, list[np.ndarray]]:
    """The few rows worth a closer look, and their last close, four prices and next close."""
    open_, high, low, close = (bars[name].to_numpy() for name in PRICES)
    times, reach = bars.index.asi8, 1.4 * low
    usual = (low <= open_) & (open_ <= high) & (low <= close) & (close <= high) & (high < reach)
    usual[1:] &= usual[:-1] & (high[1:] < reach[:-1]) & (high[:-1] < reach[1:]) & (times[1:] > times[:-1])
    rows = np.flatnonzero(~usual)
    before = np.where(rows > 0, close[rows - 1], open_[rows])
    return rows, [before, open_[rows], high[rows], low[rows], close[rows], close.take(rows + 1, mode="clip")]


def _accepted(times: pd.DatetimeIndex, options: ReadOptions) -> np.ndarray:
    return np.isin(times.to_numpy().astype("M8[D]"), np.array(options.accept_jumps, "M8[D]"))


def _outside(
    open_: np.ndarray, high: np.ndarray, low: np.ndarray, close: np.ndarray, by: float
) -> np.ndarray:
    return (np.maximum(open_, close) > high * by) | (np.minimum(open_, close) < low / by)


def _move(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The factor, 1 or more, between two prices."""
    with np.errstate(all="ignore"):
        return np.maximum(start / end, end / start)


def _like_split(move: np.ndarray) -> np.ndarray:
    whole = np.clip(np.rint(move), 2, LARGEST_SPLIT)
    return np.abs(move / whole - 1) <= SPLIT_TOLERANCE
