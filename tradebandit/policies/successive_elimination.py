"""Play the arms in turn, and drop each once it is surely beaten."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game
from tradebandit.policies.estimates import Averaging, greedy, logarithms


class SuccessiveElimination(Averaging):
    """Even-Dar, Mannor and Mansour 2006. The radius is √(2 ln t / n), with t the rounds so far.

    >>> from tradebandit.policies.example import plays
    >>> plays(SuccessiveElimination(), [(0.2, 0.8)], rounds=1000)
    [[122, 878]]
    """

    def start(self, game: Game) -> None:
        super().start(game)
        self.active = np.ones(self.means.shape, bool)

    def choose(self, context: Context) -> Floats:
        return greedy(np.where(self.active, -self.counts, -np.inf))

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        super().learn(context, choice, feedback)
        radius = self._radius()
        surest = np.where(self.active, self.means - radius, -np.inf).max(axis=0)
        self.active &= self.means + radius >= surest

    def beliefs(self) -> dict[str, Floats]:
        return super().beliefs() | {"radius": self._radius()}

    def _radius(self) -> Floats:
        radius = np.sqrt(2 * logarithms(self.rounds) / np.maximum(self.counts, 1))
        return np.where(self.counts > 0, radius, np.inf)
