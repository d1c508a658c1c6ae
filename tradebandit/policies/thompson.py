"""Play each arm as often as it is likely to be the best."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Policy, kernel
from tradebandit.policies.beta import draw_beta
from tradebandit.policies.estimates import greedy

POSTERIOR_STREAM = 101


class Thompson(Policy):
    """Thompson 1933, with Beta(1, 1) priors. A reward r, clipped to [0, 1], adds r to α and 1 − r to β.

    `choose` draws from the posteriors, and gives all the probability to the winner.

    >>> from tradebandit.policies.example import plays
    >>> plays(Thompson(), [(0.2, 0.8)], rounds=1000)
    [[6, 994]]
    """

    def start(self, game: Game) -> None:
        self.alpha = np.ones((game.arms, game.lanes.count))
        self.beta = np.ones((game.arms, game.lanes.count))
        self._lanes = game.lanes

    def choose(self, context: Context) -> Floats:
        return greedy(draw_beta(self.alpha, self.beta, self._lanes, context.round, POSTERIOR_STREAM))

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        _update(self.alpha, self.beta, choice.arm, feedback.reward)

    def beliefs(self) -> dict[str, Floats]:
        """What it thinks of each arm, for pictures."""
        weight = self.alpha + self.beta
        return {"estimate": self.alpha / weight, "plays": weight - 2, "alpha": self.alpha, "beta": self.beta}


@kernel
def _update(alpha: Floats, beta: Floats, played: Ints, reward: Floats) -> None:
    for lane in range(len(played)):
        success = min(max(reward[lane], 0.0), 1.0)
        alpha[played[lane], lane] += success
        beta[played[lane], lane] += 1 - success
