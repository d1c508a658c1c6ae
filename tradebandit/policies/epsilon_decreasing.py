"""The best arm so far, or with a shrinking chance any arm."""

import numpy as np

from tradebandit.engine import Context, Floats, kernel
from tradebandit.policies.estimates import Averaging, explore, greedy


class EpsilonDecreasing(Averaging):
    """Slivkins 2019, "Introduction to multi-armed bandits", chapter 1: ε = (K ln t / t)^⅓.

    `initial` gives every arm one made-up reward.

    >>> from tradebandit.policies.example import plays
    >>> plays(EpsilonDecreasing(), [(0.2, 0.8)], rounds=1000)
    [[162, 838]]
    """

    def __init__(self, initial: float | None = None) -> None:
        self.initial = initial

    def choose(self, context: Context) -> Floats:
        return explore(greedy(self.means.copy()), _epsilon(self.rounds, len(self.means)))


@kernel
def _epsilon(rounds: Floats, arms: int) -> Floats:
    epsilon = np.empty(len(rounds))
    for lane in range(len(rounds)):
        t = rounds[lane] + 1
        epsilon[lane] = min((arms * np.log(t) / t) ** (1 / 3), 1.0)
    return epsilon
