"""Polynomial weights, with a learning rate for each expert."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy, kernel


class MLPoly(Policy):
    """Gaillard, Stoltz and van Erven 2014, "A second-order bound with excess losses".

    An expert's weight is the regret against it, over its summed squared regrets plus the largest square.

    >>> from tradebandit.policies.example import after
    >>> after(MLPoly(), [(0, 1, 0.5), (1, 0, 0.5), (0, 1, 0.25)])
    [0.572768, 0.0, 0.427232]
    """

    needs = frozenset({"losses"})
    mixes = True

    def start(self, game: Game) -> None:
        self.regrets = np.zeros((game.arms, game.lanes.count))
        self.squares = np.zeros((game.arms, game.lanes.count))
        self.largest = np.zeros(game.lanes.count)

    def choose(self, context: Context) -> Floats:
        return _weights(self.regrets, self.squares, self.largest)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert feedback.losses is not None
        _step(self.regrets, self.squares, self.largest, choice.probabilities, feedback.losses)


@kernel
def _weights(regrets: Floats, squares: Floats, largest: Floats) -> Floats:
    arms, lanes = regrets.shape
    weights = np.zeros((arms, lanes))
    for lane in range(lanes):
        mass = 0.0
        for arm in range(arms):
            if regrets[arm, lane] > 0 and largest[lane] > 0:
                weights[arm, lane] = regrets[arm, lane] / (largest[lane] + squares[arm, lane])
                mass += weights[arm, lane]
        for arm in range(arms):
            weights[arm, lane] = weights[arm, lane] / mass if mass > 0 else 1 / arms
    return weights


@kernel
def _step(regrets: Floats, squares: Floats, largest: Floats, weights: Floats, losses: Floats) -> None:
    arms, lanes = regrets.shape
    for lane in range(lanes):
        hedged = 0.0
        for arm in range(arms):
            hedged += weights[arm, lane] * losses[arm, lane]
        for arm in range(arms):
            regret = hedged - losses[arm, lane]
            regrets[arm, lane] += regret
            squares[arm, lane] += regret * regret
            largest[lane] = max(largest[lane], regret * regret)
