"""The testbed as a scenario."""

from tradebandit.engine import Ints, Lanes, Market
from tradebandit.jobs.simulate.scenario import Scenario
from tradebandit.markets.testbed import Bernoulli


class Testbed(Scenario):
    """Bernoulli arms."""

    policies = ("exp4",)

    def __init__(self, means: tuple[float, ...] = (0.3, 0.5, 0.7)) -> None:
        self.means = means

    def market(self, seeds: Ints, rounds: int) -> Market:
        return Bernoulli(Lanes(seeds), self.means)
