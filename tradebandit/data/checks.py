"""The one check of the bars, whatever their source."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tradebandit.data.options import ReadOptions
from tradebandit.formats import stamp

PRICES = ["open", "high", "low", "close"]
SPLIT_TOLERANCE = 0.03
LARGEST_SPLIT = 20
"""A larger move in one bar is taken for a change of unit."""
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
    open_, high, low, close = (bars[name].to_numpy() for name in PRICES)
    times = bars.index
    accepted = np.isin(times.to_numpy().astype("M8[D]"), np.array(options.accept_jumps, "M8[D]"))
    least = np.minimum(np.minimum(open_, close), np.minimum(high, low))
    most = np.maximum(np.maximum(open_, close), np.maximum(high, low))
    with np.errstate(all="ignore"):
        overnight = _move(close, open_)
        outside = (np.maximum(open_, close) > 1.25 * high) | (np.minimum(open_, close) < low / 1.25)
        torn = most / least > LARGEST_SPLIT
        from_before = _move(close, close)
        there_and_back = np.append(np.minimum(from_before[:-1], from_before[1:]), 1.0) > 5
        there_and_back[1:-1] &= np.abs(np.log(close[2:] / close[:-2])) < 0.5
    # A close that was not preceded by an open of its own cannot tell a split from a crash.
    has_open = (open_ != close) | (high != low) if (open_ != close).any() else np.zeros(len(bars), bool)
    inverted = high < low * (1 if (high < low).mean() > 0.5 else 0.98)
    repeated = np.diff(times.asi8, prepend=times.asi8[0] - 1) == 0
    prices = "open {o:.6g}, high {h:.6g}, low {l:.6g}, close {c:.6g}"
    jump = "the price goes from {p:.6g} to {o:.6g}, which looks like "
    kinds = [
        (~(least > 0), f"a price is at or below zero once adjusted ({prices})", False),
        (repeated, "there are two different rows for the same time", False),
        (inverted, "the high ({h:.6g}) is below the low ({l:.6g})", False),
        (outside, f"one price is far outside the bar's range, as if in the wrong unit ({prices})", False),
        (torn, f"one price looks to be in the wrong unit ({prices})", True),
        (there_and_back, "the close ({c:.6g} after {p:.6g}) looks to be in the wrong unit", True),
        (overnight > LARGEST_SPLIT, jump + "a bar in the wrong unit, or a very large split", True),
        (_like_split(overnight) & (has_open | np.roll(has_open, 1)), jump + "an unadjusted split", True),
    ]
    found: dict[int, Fault] = {}
    for rows, cause, may_be_real in kinds:
        for row in np.flatnonzero(rows & ~accepted if may_be_real else rows)[:LISTED]:
            text = cause.format(o=open_[row], h=high[row], l=low[row], c=close[row], p=close[row - 1])
            found.setdefault(row, Fault(times[row], text, may_be_real))
    return [found[row] for row in sorted(found)]


def warnings(bars: pd.DataFrame, options: ReadOptions, closes_only: bool) -> Iterator[str]:
    """What is odd about bars that have no fault."""
    open_, high, low, close = (bars[name].to_numpy() for name in PRICES)
    times = bars.index
    repeats = open_[1:] == close[:-1]
    no_open = np.append(False, repeats) | (open_ == close)
    move = np.where(no_open, _move(close, close), _move(close, open_))
    suspect = times[_like_split(move) | (np.abs(move / 1.5 - 1) <= SPLIT_TOLERANCE)]
    suspect = suspect[~suspect.normalize().isin(pd.DatetimeIndex(options.accept_jumps))]
    if len(suspect):
        yield f"A move is the size of a split, but was taken as real: {listed(suspect)}."
    steps = np.diff(times.to_numpy())
    if len(steps):
        gaps = np.flatnonzero(steps > max(np.timedelta64(11, "D"), 2.5 * np.median(steps)))
        if len(gaps):
            longest = pd.Timedelta(steps.max()).days
            yield f"There is a gap of up to {longest} days without bars after {listed(times[gaps])}."
    if not closes_only and len(steps) >= 10 and repeats.mean() > 0.2:
        yield f"{repeats.mean():.0%} of the opens repeat the last close, so fills there are at that close."
    loose = (np.maximum(open_, close) > 1.01 * high) | (np.minimum(open_, close) < low / 1.01) | (high < low)
    if loose.any():
        yield f"The high and low do not enclose the open and close on {listed(times[loose])}."


def listed(times: pd.Index) -> str:
    more = f" and {len(times) - 3:,} more" if len(times) > 3 else ""
    return ", ".join(map(stamp, times[:3])) + more


def _move(close: np.ndarray, then: np.ndarray) -> np.ndarray:
    """The factor, 1 or more, between each of `then` and the close before it."""
    ratio = np.append(1.0, close[:-1] / then[1:])
    return np.maximum(ratio, 1 / ratio)


def _like_split(move: np.ndarray) -> np.ndarray:
    whole = np.clip(np.rint(move), 2, LARGEST_SPLIT)
    return np.abs(move / whole - 1) <= SPLIT_TOLERANCE
