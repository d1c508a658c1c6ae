"""Mend dividends that a source has got wrong. On an ex-date, the price falls by about what is paid."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from tradebandit.data.adjustment import Rows, later

UNIT = 100
"""Pence in a pound, and cents in a rand: the usual size of a mistake."""
LARGE = 0.035
"""A smaller dividend may go unseen among a day's moves."""
NEAR = 12
"""The bars within which a source may repeat a dividend, or misdate it."""


@dataclass(frozen=True, eq=False)
class ExDates:
    """What the prices did on the days with a dividend. Amounts are shares of the last close."""

    rows: np.ndarray
    last_close: np.ndarray
    fall: np.ndarray
    """At the close."""
    falls: np.ndarray
    """A row each for the fall at the open, at the close, and at the next close: a thin market is slow."""
    nearby: np.ndarray
    """The largest fall of any day near."""
    deviation: np.ndarray
    """Of an ordinary day's return."""

    @classmethod
    def of(cls, rows: Rows, at: np.ndarray) -> "ExDates":
        close = rows["close"]
        daily = np.append(0, 1 - close[1:] / close[:-1])
        first = np.where(rows.get("open", close)[at] > 0, rows.get("open", close)[at], close[at])
        falls = 1 - np.array([first, close[at], close.take(at + 1, mode="clip")]) / close[at - 1]
        ordinary = np.abs(np.where(rows["dividend"] > 0, 0, daily))
        before = np.maximum(at - 60, 1)[:, None] + np.arange(min(60, len(close) - 1))
        deviation = np.maximum(1.25 * ordinary[before].mean(axis=1), 0.002)
        nearby = daily.take(at[:, None] + np.arange(-NEAR, NEAR + 1), mode="clip").max(axis=1)
        return cls(at, close[at - 1], daily[at], falls, nearby, deviation)


def mended(rows: Rows, trusted: Collection[str]) -> tuple[Rows, dict[str, np.ndarray], np.ndarray]:
    """The rows, the dates of each kind of mistake that was mended, and the rows of those that cannot be.

    `dividend` is all that is paid, with any capital `gain`. The dividends of `trusted` days stay as they are.
    """
    at = np.flatnonzero(rows["dividend"][1:] > 0) + 1
    at = at[~np.isin(rows["date"][at].astype("M8[D]"), np.array(list(trusted), "M8[D]"))]
    at = at[(rows["close"][at] > 0) & (rows["close"][at - 1] > 0)]
    if not len(at):
        return rows, {}, at
    days, factor = ExDates.of(rows, at), rows["adj_close"] / rows["close"]
    steps = np.append(0, 1 - factor[:-1] / factor[1:])
    stated = paid = rows["dividend"][at] / days.last_close
    gain = np.nan_to_num(rows["gain"][at]) / days.last_close if "gain" in rows else np.zeros(len(at))
    split = rows["split"][at] if "split" in rows else np.ones(len(at))
    found = {}
    for mistake, mend in (
        ("capital gains counted twice", lambda paid: _gains_once(paid, gain, days)),
        ("dividends in the shares before a split", lambda paid: _nearer(paid, paid / split, days, 3)),
        ("dividends in the wrong unit", lambda paid: _in_right_unit(paid, steps[at], days)),
        ("dividends given twice", lambda paid: _without_repeats(paid, days)),
    ):
        was, paid = paid, mend(paid)
        found[mistake] = paid != was
    # The adjusted close is right where it fits the prices better, or takes the dividend out a day off.
    paid = np.where(paid == stated, _nearer(paid, np.where(steps[at] > paid, steps[at], paid), days, 3), paid)
    unpaid = np.where(rows["dividend"] > 0, 0, steps).take(at[:, None] + np.arange(-2, 3), mode="clip")
    taken = steps[at] + unpaid.sum(axis=1)
    wrong = ~(np.abs(taken - paid) <= np.where(paid == stated, 0.15 * paid + 2e-4, 2e-4)) & (paid < 1)
    found["dividends that the adjusted close missed or misstated"] = wrong & (paid == stated)
    dividend, correction = rows["dividend"].copy(), np.ones(len(steps))
    dividend[at] = np.where(paid == stated, dividend[at], paid * days.last_close)
    correction[at[wrong]] = (1 - paid[wrong]) / (1 - taken[wrong])
    unseen = paid - np.maximum(days.falls.max(axis=0), days.nearby) > np.maximum(0.08, 5 * days.deviation)
    return (
        rows | {"dividend": dividend, "adj_close": rows["adj_close"] * later(correction)},
        {mistake: rows["date"][at[where]] for mistake, where in found.items() if where.any()},
        at[unseen],
    )


def _nearer(paid: np.ndarray, other: np.ndarray, days: ExDates, deviations: float) -> np.ndarray:
    """`other` where it is plainly nearer to the fall than `paid` is."""
    plain = np.abs(paid - other) > deviations * days.deviation
    return np.where(plain & (2 * np.abs(days.fall - other) < np.abs(days.fall - paid)), other, paid)


def _gains_once(paid: np.ndarray, gain: np.ndarray, days: ExDates) -> np.ndarray:
    """A large gain speaks for itself, and a small one follows the fund's others."""
    could = (gain > 0) & (paid >= 2 * gain * (1 - 1e-9))
    votes = np.where(could, gain * (days.fall - paid + gain / 2) / days.deviation**2, 0)
    twice = np.where(gain > 4 * days.deviation, votes < 0, votes.sum() < -1)
    return np.where(could & twice, paid - gain, paid)


def _in_right_unit(paid: np.ndarray, taken: np.ndarray, days: ExDates) -> np.ndarray:
    """Dividends of one size are judged together, so that one odd day mends nothing."""
    order = np.argsort(paid)
    first, last = paid[order].searchsorted(paid / 3), paid[order].searchsorted(paid * 3, "right")

    def mean(values: np.ndarray) -> np.ndarray:
        sums = np.append(0, np.cumsum(values[order]))
        return (sums[last] - sums[first]) / (last - first)

    size, noise = mean(paid), mean(days.deviation) / np.sqrt(last - first)
    deepest = mean(days.falls.max(axis=0))
    has_traded = days.falls.any(axis=0) | (paid > 0.25)
    misdated = days.nearby > np.maximum(0.7 * paid, 4 * days.deviation)
    too_large = (paid > LARGE) & (deepest < size / 4) & (size - deepest > 3 * noise) & has_traded & ~misdated

    falls = days.falls[:2].mean(axis=0)
    amounts = np.log(paid * days.last_close)
    beside = np.array([np.append(np.nan, amounts[:-1]), np.append(amounts[1:], np.nan)])
    like_others = (np.abs(amounts + np.log(UNIT) - beside) < np.log(1.5)).any(axis=0)
    proof = np.where(like_others, 1, np.where(last - first > 1, 4, np.inf))
    shown = (np.abs(mean(falls) / (UNIT * size) - 1) < 0.5) & (mean(falls > UNIT * paid / 2) > 0.6)
    too_small = (shown & (mean(falls) > proof * noise)) | (np.abs(taken / (UNIT * paid) - 1) < 0.02)
    return np.select([too_large, too_small & (paid < 0.003)], [paid / UNIT, paid * UNIT], paid)


def _without_repeats(paid: np.ndarray, days: ExDates) -> np.ndarray:
    """A second dividend soon after an equal one is a repeat, unless the fund pays that often."""
    apart = np.diff(days.rows)
    if len(apart) > 2 and np.quantile(apart, 0.7) <= 4 * NEAR:
        return paid
    amounts = paid * days.last_close
    both_shown = (days.fall[1:] + days.fall[:-1] > 1.5 * paid[1:]) & (paid[1:] > 3 * days.deviation[1:])
    repeat = (apart <= NEAR) & (np.abs(amounts[1:] / amounts[:-1] - 1) < 0.1) & ~both_shown
    return np.where(np.append(False, repeat) & (paid > 0.01), 0, paid)
