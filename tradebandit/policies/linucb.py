"""A ridge regression on the features for each arm, plus its confidence width."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Policy, kernel
from tradebandit.plugins import require_within
from tradebandit.policies.estimates import greedy


class LinUCB(Policy):
    """Li, Chu, Langford and Schapire 2010, with disjoint models: the highest θ·x + alpha √(x A⁻¹ x).

    A constant 1 joins the features. A⁻¹ and θ follow each reward by a rank-one step, so nothing is inverted.

    >>> from tradebandit.policies.example import plays
    >>> plays(LinUCB(), [(0.2, 0.8), (0.4, 0.6), (0.6, 0.4), (0.8, 0.2)], rounds=1000)
    [[1, 249], [1, 249], [247, 3], [249, 1]]
    """

    needs = frozenset({"features"})

    def __init__(self, alpha: float = 1.0, ridge: float = 1.0) -> None:
        require_within("linucb's alpha", alpha, 0)
        require_within("linucb's ridge", ridge, 1e-6)
        self.alpha = alpha
        self.ridge = ridge

    def start(self, game: Game) -> None:
        size, lanes = game.features + 1, game.lanes.count
        self.inverses = np.tile(np.eye(size)[None, :, :, None] / self.ridge, (game.arms, 1, 1, lanes))
        self.slopes = np.zeros((game.arms, size, lanes))
        self._inputs = np.ones((size, lanes))

    def choose(self, context: Context) -> Floats:
        self._inputs[1:] = context.features
        return greedy(_upper_bounds(self.inverses, self.slopes, self._inputs, float(self.alpha)))

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        self._inputs[1:] = context.features
        _regress(self.inverses, self.slopes, self._inputs, choice.arm, feedback.reward)


@kernel
def _upper_bounds(inverses: Floats, slopes: Floats, inputs: Floats, alpha: float) -> Floats:
    arms, size, lanes = slopes.shape
    bounds, variance = np.zeros((arms, lanes)), np.empty(lanes)
    for arm in range(arms):
        variance[:] = 0.0
        for i in range(size):
            for lane in range(lanes):
                bounds[arm, lane] += slopes[arm, i, lane] * inputs[i, lane]
            for j in range(size):
                for lane in range(lanes):
                    variance[lane] += inputs[i, lane] * inverses[arm, i, j, lane] * inputs[j, lane]
        for lane in range(lanes):
            bounds[arm, lane] += alpha * np.sqrt(max(variance[lane], 0.0))
    return bounds


@kernel
def _regress(inverses: Floats, slopes: Floats, inputs: Floats, played: Ints, reward: Floats) -> None:
    size, lanes = inputs.shape
    gain = np.empty(size)
    for lane in range(lanes):
        arm, error, scale = played[lane], reward[lane], 1.0
        for i in range(size):
            gain[i] = 0.0
            for j in range(size):
                gain[i] += inverses[arm, i, j, lane] * inputs[j, lane]
            scale += gain[i] * inputs[i, lane]
            error -= slopes[arm, i, lane] * inputs[i, lane]
        for i in range(size):
            slopes[arm, i, lane] += gain[i] * error / scale
            for j in range(size):
                inverses[arm, i, j, lane] -= gain[i] * gain[j] / scale
