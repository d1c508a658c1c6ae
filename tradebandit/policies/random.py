"""Every arm equally likely: the baseline."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy


class Random(Policy):
    """Learns nothing. A policy that cannot beat it has learnt nothing either.

    >>> from tradebandit.policies.example import plays
    >>> plays(Random(), [(0.2, 0.8)], rounds=1000)
    [[490, 510]]
    """

    def start(self, game: Game) -> None:
        self._probabilities = np.full((game.arms, game.lanes.count), 1 / game.arms)

    def choose(self, context: Context) -> Floats:
        return self._probabilities

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        pass
