"""What every agent is compared with: buy-and-hold, and each bot alone."""

from functools import reduce

import numpy as np

from tradebandit.engine import Floats
from tradebandit.markets.one_symbol.accounts import Accounts
from tradebandit.markets.one_symbol.ledger import INTEREST
from tradebandit.markets.one_symbol.track import Track


def holding(track: Track) -> Accounts:
    return Accounts.holding(track, np.ones((1, len(track.traded))))


def bots_alone(track: Track) -> Accounts:
    return Accounts.holding(track, track.alone)


def beats(growth: np.ndarray, benchmark: float) -> np.ndarray:
    """A tie is no win, even where rounding tips it."""
    return growth > benchmark * (1 + 1e-9)


def mean_returns(by_day: list[Accounts], groups: int) -> tuple[Floats, Floats]:
    """For each of `groups` equal runs of lanes: the mean return on each bar, net of interest, and the mean
    position. The means are over the lanes of all start days.
    """
    sums = [day.summed_returns(np.arange(groups + 1) * (len(day) // groups)) for day in by_day]
    runs, track = sum(map(len, by_day)) // groups, by_day[0].track
    interest = track.quotes.table[track.traded[0] + 1 :, INTEREST]
    returns, positions = (reduce(np.add, by_kind) for by_kind in zip(*sums, strict=True))
    return returns / runs - interest, positions / (runs * len(interest))
