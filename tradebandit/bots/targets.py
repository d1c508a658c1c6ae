"""From a bot's answer and its options to what the ledger walks."""

import numpy as np

from tradebandit.bots.answers import Answer
from tradebandit.bots.options import DRIFT, Options
from tradebandit.engine import Floats, Ints
from tradebandit.ledger.targets import ALWAYS, OFF_SCHEDULE, Targets, options


def targets_of(
    own: Options, said: Answer, bars: Ints, schedule: Ints | None, closes: Floats, leverage: float
) -> Targets:
    """`bars` are all the bars, `schedule` those of its `every`, and `closes` are (bars, symbols)."""
    rows = bars if schedule is None or said.signals is not None else schedule
    targets = Targets(rows, options=ledger_options(own, schedule is not None))
    if said.gaps is not None:
        targets = targets._replace(gaps=np.ascontiguousarray(said.gaps[rows].swapaxes(0, 1))[None])
    if said.signals is None:
        return targets._replace(weights=said.weights_at(rows)[None])
    signals = np.ascontiguousarray(said.signals.T)[None]
    if schedule is not None:
        signals = signals | np.uint8(OFF_SCHEDULE)
        signals[:, :, schedule] ^= np.uint8(OFF_SCHEDULE)
    return targets._replace(signals=signals, weights=_sizes(own, said, closes, leverage))


def ledger_options(own: Options, scheduled: bool) -> np.ndarray:
    stop, trail, take = (np.inf if one is None else one.share for one in own.distances)
    drift = own.drift if own.drift is not None else ALWAYS if scheduled else DRIFT
    return options(stop, trail, take, own.max_bars or 0, drift, scheduled=scheduled)


def _sizes(own: Options, said: Answer, closes: Floats, leverage: float) -> Floats:
    if own.risk is None:
        return np.full((1, 1, 1), (own.size or 1.0) * said.share)
    nearest = np.full((1, 1), np.inf)
    for kind, distance in enumerate(own.distances[:2]):
        if distance:
            away = distance.share if distance.share or said.gaps is None else said.gaps[:, kind] / closes
            nearest = np.minimum(nearest, away)
    with np.errstate(divide="ignore"):
        return np.ascontiguousarray(np.minimum(own.risk / nearest, leverage) * said.share)[None]
