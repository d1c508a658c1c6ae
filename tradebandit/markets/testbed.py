"""The textbook's arms: Bernoulli, Gaussian, and tables of costs set by an adversary."""

from collections.abc import Sequence

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Lanes, Market

REWARD_STREAM = 1
FULL_FEEDBACK = frozenset({"losses"})


class Bernoulli(Market):
    """Each arm pays 1 with the chance in `means`, and otherwise 0."""

    def __init__(self, lanes: Lanes, means: Sequence[float]) -> None:
        self.game = Game(len(means), lanes, FULL_FEEDBACK)
        self.means = np.repeat(np.array(means, np.float64)[:, None], lanes.count, axis=1)

    def expected(self, context: Context) -> Floats:
        return self.means

    def pay(self, context: Context, choice: Choice) -> Feedback:
        losses = (self.game.lanes.uniform(context.round, REWARD_STREAM, self.game.arms) >= self.means) * 1.0
        return Feedback(1 - losses[choice.arm, np.arange(len(choice.arm))], losses)
