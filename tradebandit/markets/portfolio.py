"""Split savings between stocks and bonds, knowing market growth and the interest rate."""

import numpy as np
from scipy.special import ndtr

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Lanes, Market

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
        mean, deviation = self._score(context, STOCK_SHARES[:, None])
        return (_above(mean, deviation) - _above(mean - TOP_SCORE, deviation)) / TOP_SCORE

    def pay(self, context: Context, choice: Choice) -> Feedback:
        mean, deviation = self._score(context, STOCK_SHARES[choice.arm])
        score = mean + deviation * self.game.lanes.normal(context.round, RETURN_STREAM)
        return Feedback(score.clip(0, TOP_SCORE) / TOP_SCORE)

    def _score(self, context: Context, stocks: Floats) -> tuple[Floats, Floats]:
        assert context.features is not None
        growth, interest = self.economy(context.features)
        bonds = 1 - stocks
        variance = 4 * stocks**2 + 2 * bonds**2 + 1.4 * 8**0.5 * stocks * bonds
        return 14.2 * growth * stocks + bonds * (3 * interest + 50), np.sqrt(variance)


def _above(mean: Floats, deviation: Floats) -> Floats:
    """The mean of max(X, 0) for a normal X."""
    z = mean / deviation
    # Far out the density is nil, and exp is slow to say so.
    return mean * ndtr(z) + deviation * np.exp(np.maximum(z * z / -2, -100)) / (2 * np.pi) ** 0.5
