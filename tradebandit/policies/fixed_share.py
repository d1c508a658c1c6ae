"""Hedge that can change its mind."""

import math

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy, kernel
from tradebandit.errors import TradebanditError


class FixedShare(Policy):
    """Herbster and Warmuth 1998, "Tracking the best expert".

    After each Hedge step at rate `eta`, a share `alpha` of the weight is spread evenly. By default the
    rate is √(8 ln N / Σ range²), from the losses seen so far, and the share is 1 / (rounds + 1).

    >>> from tradebandit.policies.example import after
    >>> after(FixedShare(eta=1, alpha=0.1), [(0, 1, 0.5), (1, 0, 0.5), (0, 1, 0.25)])
    [0.43946, 0.198399, 0.362141]
    """

    needs = frozenset({"losses"})
    mixes = True

    def __init__(self, eta: float | None = None, alpha: float | None = None) -> None:
        if not (eta is None or 0 < eta < math.inf) or not (alpha is None or 0 < alpha <= 1):
            raise TradebanditError("fixed-share needs eta above 0, and alpha above 0 and at most 1.")
        self.eta = eta
        self.alpha = alpha

    def start(self, game: Game) -> None:
        self.weights = np.full((game.arms, game.lanes.count), 1 / game.arms)
        self.squared_ranges = np.zeros(game.lanes.count)

    def choose(self, context: Context) -> Floats:
        return self.weights.copy()

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert feedback.losses is not None
        share = float(self.alpha or 1 / (context.round + 2))
        _step(self.weights, self.squared_ranges, feedback.losses, float(self.eta or 0), share)


@kernel
def _step(weights: Floats, squared_ranges: Floats, losses: Floats, eta: float, share: float) -> None:
    arms = len(weights)
    for lane in range(weights.shape[1]):
        least, most = np.inf, -np.inf
        for arm in range(arms):
            least, most = min(least, losses[arm, lane]), max(most, losses[arm, lane])
        squared_ranges[lane] += (most - least) ** 2
        rate = eta or np.sqrt(8 * np.log(arms) / max(squared_ranges[lane], 1e-300))
        mass = 0.0
        for arm in range(arms):
            weights[arm, lane] *= np.exp(-rate * (losses[arm, lane] - least))
            mass += weights[arm, lane]
        for arm in range(arms):
            weights[arm, lane] = (1 - share) * weights[arm, lane] / mass + share / arms
