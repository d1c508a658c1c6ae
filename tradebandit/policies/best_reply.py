"""Best replies with inertia, which settle on an equilibrium of a congestion game."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy
from tradebandit.plugins import require_within


class BestReply(Policy):
    """Keep the last arm. Where another lost less, move to the best one with a chance of `haste`.

    >>> from tradebandit.policies.example import after
    >>> after(BestReply(haste=0.1), [(0.5, 0.4, 0.2)])
    [0.9, 0.0, 0.1]
    """

    needs = frozenset({"losses"})

    def __init__(self, haste: float = 0.1) -> None:
        require_within("haste", haste, 0, 1)
        self.haste = haste

    def start(self, game: Game) -> None:
        self._arms = np.arange(game.arms)[:, None]
        self.last, self.best = np.zeros((2, game.lanes.count), np.int64)

    def choose(self, context: Context) -> Floats:
        return (1 - self.haste) * (self._arms == self.last) + self.haste * (self._arms == self.best)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert feedback.losses is not None
        self.last[:] = choice.arm
        beaten = feedback.losses.min(axis=0) < feedback.losses[self.last, np.arange(len(self.last))]
        self.best[:] = np.where(beaten, feedback.losses.argmin(axis=0), self.last)
