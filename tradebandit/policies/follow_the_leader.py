"""Play the arm with the lowest total loss so far."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy
from tradebandit.policies.estimates import greedy


class FollowTheLeader(Policy):
    """Hannan 1957; Kalai and Vempala 2005. Hard to beat on steady arms, and helpless against an adversary.

    >>> from tradebandit.policies.example import after
    >>> after(FollowTheLeader(), [(0, 1, 0.5), (1, 0, 0.25)])
    [0.0, 0.0, 1.0]
    """

    needs = frozenset({"losses"})

    def start(self, game: Game) -> None:
        self.losses = np.zeros((game.arms, game.lanes.count))

    def choose(self, context: Context) -> Floats:
        return greedy(-self.losses)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert feedback.losses is not None
        self.losses += feedback.losses
