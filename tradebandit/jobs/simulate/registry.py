"""Every market that `simulate` runs, by name."""

from collections.abc import Mapping
from typing import Any

from tradebandit.engine import Ints, Lanes, Market
from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate.scenario import Scenario
from tradebandit.plugins import Registry, construct

MARKETS = Registry(
    "market",
    "tradebandit.markets",
    {
        "testbed": "tradebandit.jobs.simulate.testbed:ArmsTestbed",
        "groups": "tradebandit.jobs.simulate.groups:Groups",
        "portfolio": "tradebandit.jobs.simulate.portfolio:Portfolio",
        "movies": "tradebandit.jobs.simulate.movies:Movies",
        "traffic": "tradebandit.jobs.simulate.traffic:Traffic",
    },
    (Scenario, Market),
)


def make_scenario(label: str, cls: type, settings: Mapping[str, Any]) -> Scenario:
    if not issubclass(cls, MARKETS.bases):
        raise TradebanditError(f"{label} is no subclass of Market or Scenario.")
    return construct(label, cls, settings) if issubclass(cls, Scenario) else Plain(label, cls, settings)


class Plain(Scenario):
    """A bare market class, built as `cls(lanes, **settings)`. It may have a default `rounds`."""

    policies = ("random", "ucb1", "recommended")

    def __init__(self, label: str, cls: type, settings: Mapping[str, Any]) -> None:
        self.label, self.cls, self.settings = label, cls, settings
        self.rounds = getattr(cls, "rounds", 2000)

    def market(self, seeds: Ints, rounds: int) -> Market:
        return construct(self.label, self.cls, self.settings, Lanes(seeds))
