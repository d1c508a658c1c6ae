"""What is measured while one policy plays one batch of seeds."""

import numpy as np
import pandas as pd

from tradebandit.engine import Choice, Context, Feedback, Floats, Ints, Market, Policy, kernel
from tradebandit.plugins import Guard, is_plugin


class Recorder:
    """Measures `mean_reward` and `regret`. A scenario extends it for figures and tables of its own.

    Regret is against the best arm of each round where the market has `expected(context)`, the true mean
    rewards shaped (arms, lanes); that arm's mean is `oracle_reward`. Failing that, regret is against the best
    fixed arm in hindsight where there are `losses`, and otherwise undefined.
    """

    def __init__(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> None:
        self.market, self.policy, self.seeds, self.rounds = market, policy, seeds, rounds
        self._expected = getattr(market, "expected", None)
        self._guard = Guard(type(market)) if is_plugin(type(market)) else None
        self._arm_losses = np.zeros((market.game.arms, market.game.lanes.count))
        self._least_loss = np.zeros(market.game.lanes.count)

    def measure(self, context: Context, choice: Choice, feedback: Feedback) -> dict[str, Floats]:
        """This round's values, shaped (seeds,), under the same names every round. NaN leaves a round out.

        Each becomes a figure of that name, its mean over the rounds (`regret`: its sum), and a saved series.
        It is called before the policy learns.
        """
        values = {"mean_reward": self.per_seed(feedback.reward)}
        if self._expected is not None:
            expected = self._expected(context)
            if self._guard:
                axes = {"arms": len(choice.probabilities), "lanes": len(feedback.reward)}
                expected = self._guard.array("expected rewards", expected, axes)
            best, shortfall = _shortfall(np.ascontiguousarray(expected, np.float64), choice.probabilities)
            values["regret"], values["oracle_reward"] = self.per_seed(shortfall), self.per_seed(best)
        elif feedback.losses is not None:
            self._arm_losses += feedback.losses
            before, self._least_loss = self._least_loss, self._arm_losses.min(axis=0)
            loss = np.einsum("al,al->l", choice.probabilities, feedback.losses)
            values["regret"] = self.per_seed(loss - (self._least_loss - before))
        return values

    def figures(self) -> dict[str, Floats]:
        """More figures, shaped (seeds,), after the last round. They win over `measure`'s of the same name."""
        return {}

    def tables(self) -> dict[str, pd.DataFrame]:
        """Tables to save, by file name, after the last round.

        The named index holds the keys, and the columns hold numbers: means over this batch's seeds. Batches
        are averaged key by key, skipping NaN, and the keys are saved as columns after `policy`.
        """
        return {}

    def per_seed(self, values: Floats) -> Floats:
        """The mean over each seed's lanes."""
        return values if len(values) == len(self.seeds) else values.reshape(len(self.seeds), -1).mean(axis=1)


@kernel
def _shortfall(expected: Floats, probabilities: Floats) -> tuple[Floats, Floats]:
    arms, lanes = probabilities.shape
    best, earned = np.full(lanes, -np.inf), np.zeros(lanes)
    for arm in range(arms):
        for lane in range(lanes):
            best[lane] = expected[arm, lane] if expected[arm, lane] > best[lane] else best[lane]
            earned[lane] += probabilities[arm, lane] * expected[arm, lane]
    return best, best - earned
