"""Groups of viewers: settings and studies."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tradebandit.engine import Ints, Lanes, Market
from tradebandit.jobs.simulate.scenario import Case, Scenario, Study
from tradebandit.markets.groups import Viewers
from tradebandit.plugins import require_within

PAIR = ("ucb1", "per-context")
MOST_TASTES = 2_000_000
SAVED_TASTES = 1000


class Groups(Scenario):
    """Recommend films to groups of viewers with different tastes."""

    policies = ("random", *PAIR, "recommended")
    recommended = "per-context:policy=ucb1:c=0.3"
    studies: ClassVar = {
        "populations": Study(
            "One UCB1 a group against one blind UCB1, for one population and for 100.",
            (Case("one population", {"population": 0}, PAIR), Case("100 populations", {}, PAIR)),
        ),
        "many-groups": Study(
            "The same pair as the groups grow from 4 to 10,000, and each is seen ever more rarely.",
            tuple(Case(f"{n:,} groups", {"groups": n}, PAIR) for n in (4, 10, 30, 100, 300, 1000, 10_000)),
        ),
    }

    def __init__(self, groups: int = 4, films: int = 5, population: int | None = None) -> None:
        require_within("The number of groups", groups, 1)
        require_within("The number of films", films, 2, 10_000)
        require_within("Groups times films", groups * films, 2, MOST_TASTES)
        require_within("The population's number", population or 0, 0, 2**32)
        self.groups, self.films, self.population = groups, films, population
        self.seeds_per_batch = min(1024, MOST_TASTES // (groups * films))

    def market(self, seeds: Ints, rounds: int) -> Market:
        return Viewers(Lanes(seeds), self.groups, self.films, self.population)

    def facts(self) -> dict[str, Any]:
        return {"groups": self.groups, "films": self.films, "population": self.population}

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.groups * self.films > SAVED_TASTES:
            return {}
        first = Viewers(Lanes([0]), self.groups, self.films, self.population)
        group, film = np.indices((self.groups, self.films)).reshape(2, -1)
        tastes = {"group": group, "film": film, "share": first.shares[group, 0], "mean": first.means.ravel()}
        return {"tastes.parquet": pd.DataFrame(tastes)}
