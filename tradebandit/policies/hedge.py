"""Exponential weights on every arm's total loss."""

import math

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, PerLane
from tradebandit.plugins import require_within
from tradebandit.policies.follow_the_leader import FollowTheLeader
from tradebandit.policies.weights import softmax


class Hedge(FollowTheLeader):
    """Freund and Schapire 1997: probabilities in proportion to exp(−η × total loss).

    `learning_rate` is η. By default it is √(8 ln K / t), with t the rounds so far.

    >>> from tradebandit.policies.example import after
    >>> after(Hedge(learning_rate=1), [(0, 1), (1, 1)])
    [0.731059, 0.268941]
    """

    mixes = True

    def __init__(self, learning_rate: PerLane | None = None) -> None:
        if learning_rate is not None:
            require_within("The learning rate", learning_rate, 0, 1_000_000)
        self.learning_rate = learning_rate

    def start(self, game: Game) -> None:
        super().start(game)
        self.rounds = np.zeros(game.lanes.count)

    def choose(self, context: Context) -> Floats:
        rate = self.learning_rate
        if rate is None:
            rate = np.sqrt(8 * math.log(len(self.losses)) / (self.rounds + 1))
        return softmax(-rate * self.losses)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        super().learn(context, choice, feedback)
        self.rounds += 1
