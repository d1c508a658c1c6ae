"""Lay a source's bars over those that an account has booked, and tell how the source has restated them.

A split or a dividend rescales the whole history, which changes no return. A late adjustment or a corrected
bar changes a few returns. Another symbol's file changes nearly all.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp

COLUMNS = ["open", "high", "low", "close", "volume", "quoted"]
"""The first columns of booked bars. `quoted` is the price of a real share over the adjusted price."""
PRICES, QUOTED = slice(4), 5
NOISE = 2e-6
"""Vendors' adjusted prices move by less than this from one download to the next."""
COARSEST = 1e-3
"""However few digits a file has, a larger change is not taken for rounding."""
RECENT = 30
"""The newest bars, which tell by how much the history was rescaled."""
COMPARED = 250
"""The newest bars, whose returns tell whether this is the same symbol."""
LIKENESS = 0.05
"""Two returns agree within this share of the usual one. Two index funds differ by several times that."""


@dataclass(frozen=True)
class Restatement:
    bars: pd.DataFrame
    """The booked bars at the source's present scale, with its corrections, and then its new ones."""
    factor: float = 1.0
    """What the whole history was multiplied by."""
    revised: tuple[pd.Timestamp, pd.Timestamp] | None = None
    """The first and the last booked bar that changed in another way."""
    late_factor: float | None = None
    """What those were multiplied by, if they are all the bars up to some day: a late adjustment."""
    closes_changed: bool = False
    """Whether any of those has another close, by enough to speak of."""
    joined: pd.Timestamp | None = None
    """The bar at which a different history was accepted."""


def restate(
    symbol: str, booked: pd.DataFrame, source: pd.DataFrame, states_quotes: bool, accept: bool
) -> Restatement:
    """Both tables begin with `COLUMNS`. `accept` joins a different history on, with no jump in price.

    A booked bar stands if the source has dropped it, or has only rounded it anew.
    """
    ours, theirs, count = booked.to_numpy(), source.to_numpy(), len(booked)
    times, later = booked.index.to_numpy(), source.index.to_numpy()
    if np.array_equal(times, later[:count]) and np.array_equal(
        ours[:, :6], theirs[:count, :6], equal_nan=True
    ):
        return Restatement(source)
    places = later.searchsorted(times).clip(max=len(later) - 1)
    then = np.flatnonzero(later[places] == times)
    now = places[then]
    if not len(then):
        raise TradebanditError(
            f"The prices of {symbol} have none of the bars that the account booked, so a split could pass "
            f"unseen. Give it prices that include {stamp(booked.index[-1])}."
        )
    old, new = ours[then, PRICES], theirs[now, PRICES]
    tolerance = (_tick(new[-RECENT:, 3]) / new[:, 3]).clip(NOISE, COARSEST)
    ratios = new[:, 3] / old[:, 3]
    if not is_same_symbol(old[:, 3], new[:, 3]):
        last = booked.index[then[-1]]
        if not accept:
            raise TradebanditError(
                f"The prices of {symbol} up to {stamp(last)} move differently from those that the account "
                "booked, like another symbol's. Restore them or, if they are right, run with "
                "--accept-changes."
            )
        bars = pd.concat([_scaled(booked, ratios[-1]), source[source.index > booked.index[-1]]])
        return Restatement(bars, ratios[-1], joined=last)
    factor = _factor(ratios, tolerance)
    changed = (np.abs(new / (old * factor) - 1) > tolerance[:, None]).any(axis=1)
    scales = np.full(len(booked), factor)
    moved = np.abs(ratios / factor - 1) > tolerance
    if moved.any():
        nearest = np.searchsorted(then, np.arange(len(booked))).clip(max=len(then) - 1)
        scales = _scales(np.where(moved, ratios, factor), factor)[nearest]
    values, own = theirs.copy(), ~changed if states_quotes else slice(None)
    values[now[~changed], PRICES] = old[~changed] * factor
    values[now[own], QUOTED] = (ours[:, QUOTED] / scales)[then[own]]
    bars = pd.DataFrame(values, source.index, source.columns, copy=False)
    if len(then) < count:
        bars = pd.concat([bars, _scaled(booked, scales).drop(booked.index[then])]).sort_index()
    if not changed.any():
        return Restatement(bars, factor)
    first, last = np.flatnonzero(changed)[[0, -1]]
    early = ratios[: last + 1][-RECENT:] / factor
    late = first == 0 and moved[last] and (np.abs(early / early[-1] - 1) <= 2 * tolerance[last]).all()
    revised = booked.index[then[first]], booked.index[then[last]]
    notable = bool((np.abs(ratios / factor - 1) > 2 * tolerance.clip(5e-5))[-COMPARED:].any())
    return Restatement(bars, factor, revised, float(np.median(early)) if late else None, notable)


def is_same_symbol(old: Floats, new: Floats) -> bool:
    """Whether two series of closes are mostly one rescaled, or mostly make the same moves."""
    old, new = old[-COMPARED:], new[-COMPARED:]
    ratios, rounding = new / old, NOISE + (_tick(old) / old + _tick(new) / new) / 2
    if np.mean(np.abs(ratios - 1) <= NOISE) >= 0.5:
        return True
    if np.mean(np.abs(ratios / np.median(ratios) - 1) <= rounding) >= 0.8:
        return True
    was, now = np.diff(np.log(old)), np.diff(np.log(new))
    usual = min(np.abs(was).mean(), np.abs(now).mean())
    differing = np.abs(now - was) > LIKENESS * usual + np.minimum(2 * rounding[1:], usual / 2) + NOISE
    # One return may always differ: that of a day whose adjustment came late.
    return differing.sum() <= max(1, np.count_nonzero((was != 0) | (now != 0)) / 3)


def _tick(prices: Floats) -> float:
    """The step to which prices are rounded, or 0."""
    for digits in range(2, 7):
        if (prices.round(digits) == prices).all():
            return 10.0**-digits
    return 0.0


def _factor(ratios: Floats, tolerance: Floats) -> float:
    """The oldest bars tell it where they agree with the newest, and most of the recent ones otherwise."""
    if abs(ratios[-1] - 1) <= NOISE or np.mean(np.abs(ratios - 1) <= NOISE) >= 0.5:
        return 1.0
    recent = ratios[-RECENT:]
    framed = abs(ratios[0] / ratios[-1] - 1) <= tolerance[0] + tolerance[-1]
    usual = ratios[-1] if framed else np.sort(recent)[len(recent) // 2]
    factor = recent[np.abs(recent / usual - 1) <= 2 * tolerance[-RECENT:]].mean()
    return 1.0 if abs(factor - 1) <= tolerance[-1] / 2 else float(factor)


def _scales(ratios: Floats, factor: float) -> Floats:
    """Each bar's own factor. A late adjustment reaches back to the first bar; a correction does not."""
    padded = np.concatenate([np.full(3, ratios[0]), ratios, np.full(3, factor)])
    lasting = np.median(sliding_window_view(padded, 7), axis=1)
    return np.where(np.logical_or.accumulate(lasting == factor), factor, lasting)


def _scaled(bars: pd.DataFrame, scales: float | Floats) -> pd.DataFrame:
    """At another adjustment. What a real share cost stays as it was."""
    values = bars.to_numpy(copy=True)
    values[:, PRICES] *= np.reshape(scales, (-1, 1))
    values[:, QUOTED] /= scales
    return pd.DataFrame(values, bars.index, bars.columns, copy=False)
