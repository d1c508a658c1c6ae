"""The one check of the bars, whatever their source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.data import splits
from tradebandit.data.options import ReadOptions
from tradebandit.formats import stamp

LARGEST_SPLIT = 20
"""A larger move in one bar is taken for a change of unit."""
LONG_GAP = pd.Timedelta(days=11)
LISTED = 1000
"""Faults of one kind past this many add nothing."""
SHOWN = 30
FEW = 0.01
"""Up to this share of the rows may be impossible, and are left out. More make the whole source doubtful."""


@dataclass(frozen=True)
class Fault:
    time: pd.Timestamp
    cause: str
    may_be_real: bool
    split: Fraction | None = None
    """The split that would explain it."""


def refusal(found: list[Fault]) -> str:
    """The first few faults in full, the dates of the others, and the flags that cure them all."""
    lines = [f"on {stamp(fault.time)} {fault.cause}." for fault in found[:3]]
    if found[3:]:
        lines.append(f"There are more on {listed([fault.time for fault in found[3:]], SHOWN)}.")
    shown = found[: 3 + SHOWN]
    cures = []
    ratios = [f"{one.time.date()}:{str(one.split).replace('/', ':')}" for one in shown if one.split]
    if ratios:
        cures.append(f"Pass --split {','.join(ratios)} to adjust for it, once you have checked the ratio.")
    if days := dict.fromkeys(str(fault.time.date()) for fault in shown if fault.may_be_real):
        cures.append(f"If the move was real, pass --accept-jumps {','.join(days)}.")
    if not all(fault.split for fault in found):
        cures.append("Mend what is wrong, or leave it out with --end or --ignore-before.")
    return ("\n" if found[1:] else " ").join([*lines, " ".join(cures)])


@np.errstate(all="ignore")
def sift(dates: np.ndarray, bars: np.ndarray, options: ReadOptions) -> tuple[np.ndarray | slice, list[Fault]]:
    """The rows to keep, of sorted, adjusted bars (a row for each of `COLUMNS`), and the faults among them.

    A few impossible rows are left out. The newest never is: its source may still mend it.
    """
    found = _faults(dates, bars, options)
    impossible = [row for row, fault in found.items() if not fault.may_be_real and row < len(dates) - 1]
    # A close below zero may be a real one, as oil's was, and of two rows for one time either may be right.
    stray = [row for row in impossible if bars[3, row] >= 0 and dates[row] != dates[row - 1]]
    if not 0 < len(stray) <= min(FEW * len(dates), LISTED - 1):
        return slice(None), list(found.values())
    kept = np.delete(np.arange(len(dates)), stray)
    return kept, list(_faults(dates[kept], bars[:, kept], options).values())


def _faults(dates: np.ndarray, bars: np.ndarray, options: ReadOptions) -> dict[int, Fault]:
    found = _bad_rows(dates, bars, options)
    for gap in [gap for gap in _doubted(dates, bars, options) if gap.is_split][:LISTED]:
        before, time = bars[3, gap.row - 1], pd.Timestamp(dates[gap.row])
        if gap.row - 1 not in found or found[gap.row - 1].split:
            cause = f"the price goes from {before:.6g} to {before / gap.fall:.6g}, which looks like "
            found.setdefault(
                gap.row, Fault(time, cause + "an unadjusted split", True, splits.nearest(gap.fall))
            )
    return dict(sorted(found.items()))


def _doubted(dates: np.ndarray, bars: np.ndarray, options: ReadOptions) -> list[splits.Gap]:
    days = set(options.accept_jumps)
    return [gap for gap in splits.gaps(dates, bars) if not days or str(dates[gap.row])[:10] not in days]


def _bad_rows(dates: np.ndarray, bars: np.ndarray, options: ReadOptions) -> dict[int, Fault]:
    rows, (before, open_, high, low, close, after) = _unusual(dates, bars)
    if not len(rows):
        return {}
    times = dates[rows]
    least, most = np.min([open_, high, low, close], axis=0), np.max([open_, high, low, close], axis=0)
    overnight = _move(before, open_)
    there_and_back = (_move(before, close) > 5) & (_move(before, after) < 1.6)
    repeated = (times == dates[rows - 1]) & (rows > 0)
    inverted = high < low * (1 if (high < low).sum() > len(dates) / 2 else 0.98)
    outside = _outside(open_, high, low, close, 1.25)
    prices = "open {o:.6g}, high {h:.6g}, low {l:.6g}, close {c:.6g}"
    jump = "the price goes from {p:.6g} to {o:.6g}, which looks like "
    kinds = [
        (repeated, "there are two different rows for the same time", False),
        (~((least > 0) & (most < np.inf)), f"a price is at or below zero once adjusted ({prices})", False),
        (inverted, "the high ({h:.6g}) is below the low ({l:.6g})", False),
        (outside, f"one price is far outside the bar's range, as if in the wrong unit ({prices})", False),
        (most > LARGEST_SPLIT * least, f"one price looks to be in the wrong unit ({prices})", True),
        (there_and_back, "the close ({c:.6g} after {p:.6g}) looks to be in the wrong unit", True),
        (overnight > LARGEST_SPLIT, jump + "a bar in the wrong unit, or a very large split", True),
    ]
    doubted = ~_accepted(times, options) & (before > 0)
    found: dict[int, Fault] = {}
    for faulty, cause, may_be_real in kinds:
        for at in np.flatnonzero(faulty & doubted if may_be_real else faulty)[:LISTED]:
            text = cause.format(o=open_[at], h=high[at], l=low[at], c=close[at], p=before[at])
            split = splits.nearest(before[at] / open_[at]) if cause.startswith(jump) else None
            found.setdefault(int(rows[at]), Fault(pd.Timestamp(times[at]), text, may_be_real, split))
    return found


def warnings(bars: pd.DataFrame, options: ReadOptions, closes_only: bool) -> Iterator[str]:
    """What is odd about bars that have no fault."""
    yield from odd_moves(bars, options)
    steps = len(bars) - 1
    repeats = np.count_nonzero(bars.to_numpy()[1:, 0] == bars.to_numpy()[:-1, 3])
    if not closes_only and steps >= 10 and (share := repeats / steps) > 0.2:
        yield f"{share:.0%} of the opens repeat the last close, so fills there are at that close."


def odd_moves(bars: pd.DataFrame, options: ReadOptions, usual_step: float | None = None) -> Iterator[str]:
    """The warnings about single bars. `usual_step`, in nanoseconds, is by default that of these."""
    dates, values = bars.index.to_numpy(), bars.to_numpy().T
    rows, (before, open_, high, low, close, _) = _unusual(dates, values)
    times = dates[rows]
    gaps = sorted(_doubted(dates, values, options), key=lambda gap: -gap.deviations)
    suspects = [dates[gap.row] for gap in gaps if gap.may_be_split]
    # A split may also fall inside a long bar.
    inside = (_move(before, close) >= splits.LARGE) & ~_accepted(times, options)
    if suspects := list(dict.fromkeys([*times[inside], *suspects])):
        yield (
            f"A move is the size of a split, but was taken as real: {listed(suspects, 8)}. "
            "If one was a split, pass --split DATE:RATIO."
        )
    if (loose := _outside(open_, high, low, close, 1.01) | (high < low)).any():
        yield f"The high and low do not enclose the open and close on {listed(times[loose])}."
    steps = np.diff(bars.index.asi8)
    if len(steps) and steps.max() > LONG_GAP.value:
        pauses = dates[:-1][steps > max(LONG_GAP.value, 2.5 * (usual_step or np.median(steps)))]
        if len(pauses):
            longest = pd.Timedelta(steps.max()).days
            yield f"There is a gap of up to {longest} days without bars after {listed(pauses)}."


def listed(times: Sequence[Any] | np.ndarray | pd.Index, most: int = 3) -> str:
    more = f" and {len(times) - most:,} more" if len(times) > most else ""
    return ", ".join(stamp(pd.Timestamp(time)) for time in times[:most]) + more


def _unusual(times: np.ndarray, bars: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The few rows worth a closer look, and their last close, four prices and next close."""
    open_, high, low, close = bars[:4]
    reach = 1.4 * low
    usual = (low <= open_) & (open_ <= high) & (low <= close) & (close <= high) & (high < reach)
    usual[1:] &= usual[:-1] & (high[1:] < reach[:-1]) & (high[:-1] < reach[1:]) & (times[1:] > times[:-1])
    rows = np.flatnonzero(~usual)
    before = np.where(rows > 0, close[rows - 1], open_[rows])
    return rows, [before, open_[rows], high[rows], low[rows], close[rows], close.take(rows + 1, mode="clip")]


def _accepted(times: np.ndarray, options: ReadOptions) -> np.ndarray:
    if not options.accept_jumps:
        return np.zeros(len(times), bool)
    return np.isin(times.astype("M8[D]"), np.array(options.accept_jumps, "M8[D]"))


def _outside(
    open_: np.ndarray, high: np.ndarray, low: np.ndarray, close: np.ndarray, by: float
) -> np.ndarray:
    return (np.maximum(open_, close) > high * by) | (np.minimum(open_, close) < low / by)


def _move(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The factor, 1 or more, between two prices."""
    with np.errstate(all="ignore"):
        return np.maximum(start / end, end / start)
