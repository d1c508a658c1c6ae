"""The textbook's arms: Bernoulli, Gaussian, and tables of costs set by an adversary."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Lanes, Market

REWARD_STREAM = 1
FULL_FEEDBACK = frozenset({"losses"})


class SteadyArms(Market):
    """Arms whose rewards are independent draws around fixed `means`."""

    reveals = True
    """Whether every arm is drawn, and not only the one played. A bandit has no use for the others."""

    def __init__(self, lanes: Lanes, means: Sequence[float]) -> None:
        self.game = Game(len(means), lanes, FULL_FEEDBACK)
        self.means = np.array(means, np.float64)
        self._by_lane = np.repeat(self.means[:, None], lanes.count, axis=1)

    def expected(self, context: Context) -> Floats:
        return self._by_lane

    def pay(self, context: Context, choice: Choice) -> Feedback:
        if not self.reveals:
            return Feedback(self._rewards(self.means.take(choice.arm), context.round, None))
        rewards = self._rewards(self._by_lane, context.round, self.game.arms)
        return Feedback(rewards[choice.arm, np.arange(len(choice.arm))], 1 - rewards)

    @abstractmethod
    def _rewards(self, means: Floats, round: int, rows: int | None) -> Floats: ...


class Bernoulli(SteadyArms):
    """An arm pays 1 with its mean as the chance, and otherwise 0."""

    def _rewards(self, means: Floats, round: int, rows: int | None) -> Floats:
        return (self.game.lanes.uniform(round, REWARD_STREAM, rows) < means).astype(np.float64)


class Gaussian(SteadyArms):
    """An arm pays its mean plus normal noise with the standard deviation `noise`."""

    def __init__(self, lanes: Lanes, means: Sequence[float], noise: float) -> None:
        super().__init__(lanes, means)
        self.noise = noise

    def _rewards(self, means: Floats, round: int, rows: int | None) -> Floats:
        return means + self.noise * self.game.lanes.normal(round, REWARD_STREAM, rows)


class CostTable(Market):
    """Costs fixed in advance, with a row for each round. The reward is 1 − cost."""

    def __init__(self, lanes: Lanes, costs: Floats) -> None:
        self.game = Game(costs.shape[1], lanes, FULL_FEEDBACK)
        self.costs = costs

    def pay(self, context: Context, choice: Choice) -> Feedback:
        costs = self._row(context.round)
        return Feedback(1 - costs.take(choice.arm), costs[:, None].repeat(len(choice.arm), axis=1))

    def _row(self, round: int) -> Floats:
        return self.costs[round]


class Adversary(CostTable):
    """The table that defeats follow-the-leader: round 0 ranks the arms, then the leader always costs 1."""

    def __init__(self, lanes: Lanes, arms: int) -> None:
        super().__init__(lanes, np.arange(arms)[None] / arms)

    def _row(self, round: int) -> Floats:
        arms = self.game.arms
        return (np.arange(arms) == (round - 1) % arms).astype(np.float64) if round else self.costs[0]
