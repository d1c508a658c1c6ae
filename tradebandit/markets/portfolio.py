"""Split savings between stocks and bonds, knowing market growth and the interest rate."""

import math

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Lanes, Market, kernel

ECONOMY_STREAM, RETURN_STREAM = 1, 2
STOCK_SHARES = np.linspace(0, 1, 5)
TOP_SCORE = 100


class StocksAndBonds(Market):
    """The portfolio model of Hernández and Magarzo 2023.

    Growth is uniform within ±`growth` percent, and the rate from 0 to `interest` percent. The reward is a
    normal score, clipped to 0 to 100, over 100.
    """

    def __init__(self, lanes: Lanes, growth: float = 15.0, interest: float = 8.0) -> None:
        self.game = Game(len(STOCK_SHARES), lanes, frozenset({"features"}), features=2)
        self.growth, self.interest = growth, interest

    def economy(self, features: Floats) -> tuple[Floats, Floats]:
        """Growth and the interest rate, in percent."""
        return (2 * features[0] - 1) * self.growth, features[1] * self.interest

    def show(self, round: int) -> Context:
        return Context(round, features=self.game.lanes.uniform(round, ECONOMY_STREAM, 2))

    def expected(self, context: Context) -> Floats:
        assert context.features is not None
        return _expected(*self.economy(context.features))

    def pay(self, context: Context, choice: Choice) -> Feedback:
        assert context.features is not None
        noise = self.game.lanes.normal(context.round, RETURN_STREAM)
        return Feedback(_rewards(*self.economy(context.features), choice.arm, noise))


@kernel
def _score(growth: float, interest: float, stocks: float) -> tuple[float, float]:
    """Its mean and its deviation."""
    bonds = 1 - stocks
    variance = 4 * stocks**2 + 2 * bonds**2 + 1.4 * 8**0.5 * stocks * bonds
    return 14.2 * growth * stocks + bonds * (3 * interest + 50), math.sqrt(variance)


@kernel
def _above(mean: float, deviation: float) -> float:
    """The mean of max(X, 0) for a normal X."""
    z = mean / deviation
    if abs(z) > 9:  # most are, and there the tail is below rounding
        return max(mean, 0.0)
    return mean * math.erfc(-z / 2**0.5) / 2 + deviation * math.exp(z * z / -2) / (2 * math.pi) ** 0.5


@kernel
def _expected(growth: Floats, interest: Floats) -> Floats:
    rewards = np.empty((len(STOCK_SHARES), len(growth)))
    for arm in range(len(STOCK_SHARES)):
        for lane in range(len(growth)):
            mean, deviation = _score(growth[lane], interest[lane], STOCK_SHARES[arm])
            rewards[arm, lane] = (_above(mean, deviation) - _above(mean - TOP_SCORE, deviation)) / TOP_SCORE
    return rewards


@kernel
def _rewards(growth: Floats, interest: Floats, arm: Ints, noise: Floats) -> Floats:
    rewards = np.empty(len(arm))
    for lane in range(len(arm)):
        mean, deviation = _score(growth[lane], interest[lane], STOCK_SHARES[arm[lane]])
        rewards[lane] = min(max(mean + deviation * noise[lane], 0.0), TOP_SCORE) / TOP_SCORE
    return rewards
