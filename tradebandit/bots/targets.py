"""From a bot's answer and its options to what the ledger walks."""

from functools import lru_cache

import numpy as np

from tradebandit.bots.answers import Answer
from tradebandit.bots.options import DRIFT, Options
from tradebandit.engine import Floats, Ints
from tradebandit.ledger.targets import ALWAYS, OFF_SCHEDULE, Targets, options

NO_TARGETS = Targets(np.empty(0, np.int64))


def targets_of(
    own: Options, said: Answer, bars: Ints, schedule: Ints | None, closes: Floats, leverage: float
) -> Targets:
    """`bars` are all the bars, `schedule` those of its `every`, and `closes` are (bars, symbols)."""
    rows = bars if schedule is None or said.signals is not None else schedule
    rules, gaps = ledger_options(own, schedule is not None), NO_TARGETS.gaps
    if said.gaps is not None:
        gaps = np.ascontiguousarray(said.gaps[rows].swapaxes(0, 1))[None]
    if said.signals is None:
        return Targets(rows, NO_TARGETS.signals, said.weights_at(rows)[None], gaps, rules)
    signals = np.ascontiguousarray(said.signals.T)[None]
    if schedule is not None:
        signals = signals | np.uint8(OFF_SCHEDULE)
        signals[:, :, schedule] ^= np.uint8(OFF_SCHEDULE)
    return Targets(rows, signals, _sizes(own, said, closes, leverage), gaps, rules)


def ledger_options(own: Options, scheduled: bool) -> np.ndarray:
    drift = own.drift if own.drift is not None else ALWAYS if scheduled else DRIFT
    stop, trail, take = own.shares
    return options(stop, trail, take, own.max_bars or 0, drift, np.nan, scheduled)


@lru_cache(maxsize=256)
def _constant(size: float) -> Floats:
    """One array for all the bots of that size, so that they stack without a copy."""
    return np.full((1, 1, 1), size)


def _sizes(own: Options, said: Answer, closes: Floats, leverage: float) -> Floats:
    if own.risk is None:
        return _constant((own.size or 1.0) * said.share)
    nearest = np.full((1, 1), np.inf)
    for kind, distance in enumerate(own.distances[:2]):
        if distance:
            away = distance.share if distance.share or said.gaps is None else said.gaps[:, kind] / closes
            nearest = np.minimum(nearest, away)
    with np.errstate(divide="ignore"):
        return np.ascontiguousarray(np.minimum(own.risk / nearest, leverage) * said.share)[None]
