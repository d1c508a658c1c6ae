"""What every agent is compared with: buy-and-hold, and each bot alone."""

import numpy as np

from tradebandit.markets.trading.accounts import Accounts
from tradebandit.markets.trading.track import Track


def holding(track: Track) -> Accounts:
    return Accounts.holding(track, np.ones((1, len(track.traded))))


def bots_alone(track: Track) -> Accounts:
    return Accounts.holding(track, track.alone)


def beats(growth: np.ndarray, benchmark: float) -> np.ndarray:
    """A tie is no win, even where rounding tips it."""
    return growth > benchmark * (1 + 1e-9)
