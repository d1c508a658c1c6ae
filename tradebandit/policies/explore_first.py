"""Try every arm a set number of times, then keep the best."""

import numpy as np

from tradebandit.engine import Bools, Choice, Context, Feedback, Floats, kernel
from tradebandit.plugins import require_within
from tradebandit.policies.estimates import Averaging, greedy


class ExploreFirst(Averaging):
    """Slivkins 2019, "Introduction to multi-armed bandits", chapter 1.

    Each arm gets `tries` plays. The book's number, (T / K)^⅔ (ln T)^⅓, needs the horizon, so by default T is
    the rounds so far, and the arms are tried again whenever that number has grown.

    >>> from tradebandit.policies.example import plays
    >>> plays(ExploreFirst(tries=10), [(0.2, 0.8)], rounds=1000)
    [[10, 990]]
    """

    def __init__(self, tries: int | None = None) -> None:
        if tries is not None:
            require_within("explore-first's tries", tries, 1)
        self.tries = tries

    def choose(self, context: Context) -> Floats:
        return greedy(np.where(self._owed(), -self.counts, self.means))

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        # Only the tries count: what the favourite earns between them changes nothing.
        trying, means, counts = self._owed(), self.means.copy(), self.counts.copy()
        super().learn(context, choice, feedback)
        self.means, self.counts = np.where(trying, self.means, means), np.where(trying, self.counts, counts)

    def _owed(self) -> Bools:
        """Whether each lane has an arm with tries to come."""
        return self.counts.min(axis=0) < (self.tries or _tries(self.rounds, len(self.means)))


@kernel
def _tries(rounds: Floats, arms: int) -> Floats:
    tries = np.empty(len(rounds))
    for lane in range(len(rounds)):
        t = rounds[lane] + 1
        tries[lane] = max(((t / arms) ** 2 * np.log(t)) ** (1 / 3), 1.0)
    return tries
