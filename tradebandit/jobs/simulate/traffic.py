"""The traffic market as a scenario."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tradebandit.engine import Bools, Choice, Context, Feedback, Floats, Ints, Market, Policy
from tradebandit.errors import TradebanditError, unknown
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.jobs.simulate.scenario import Case, Scenario, Study
from tradebandit.plugins import construct, require_within
from tradebandit.policies import make_policy, split_policy
from tradebandit.policies.best_reply import BestReply
from tradebandit.policies.constant import Constant
from tradebandit.policies.teams import Teams
from tradebandit.report.simulations import FINAL_ROUNDS
from tradebandit.traffic import (
    Network,
    TrafficMarket,
    braess,
    find_drivers,
    generated_town,
    read_network,
)
from tradebandit.traffic.layout import node_places
from tradebandit.traffic.reroute import Reroute
from tradebandit.traffic.tntp import PUBLISHED_AT

LEARNER_STREAM = 10
BUILT_IN = {"town": generated_town, "braess": braess}
BRAESS = {"network": "braess", "drivers": 6, "scale": 1, "detour": None, "contexts": 1}
SELFISH = ("best-reply", "hedge", "recommended")


class Traffic(Scenario):
    """Drivers choose routes through a road network whose capacities change from day to day."""

    rounds = 150
    seeds = 3
    policies = ("none", "hedge", "gpmw", "cgpmw", "recommended")
    max_rounds = 1_000_000
    seeds_per_batch = 1
    headline: tuple[str, ...] = ("loss", "final_loss", "congestion", "final_congestion")
    recommended = "reroute"
    own_policies: ClassVar[Mapping[str, str]] = {
        "none": "No learning: always the shortest route by free-flow time.",
        "best-reply": "Told every route's loss, now and then move to yesterday's best.",
        "reroute": "Learn how links slow down, and now and then move to the best route.",
    }
    studies: ClassVar[Mapping[str, Study]] = {
        "paper": Study("The comparison of Sessa and others 2020, over 15 runs.", (Case("", seeds=15),)),
        "braess": Study(
            "Braess's paradox: closing a road makes every trip quicker.",
            (
                Case("with the middle link", BRAESS, SELFISH, 1000, 5),
                Case("without it", {**BRAESS, "close": "3-4"}, SELFISH, 1000, 5),
            ),
        ),
        "learners": Study(
            "What everyone gains as more of the drivers learn.",
            tuple(
                Case(f"{share} learn", {"learners": share}, ("hedge", "recommended"))
                for share in ("0%", "10%", "25%", "50%", "100%")
            ),
        ),
    }

    def __init__(
        self,
        data: Path | None = None,
        network: str = "town",
        scale: float = 100.0,
        routes: int = 5,
        detour: float | None = 3.0,
        drivers: int = 1,
        contexts: int = 10,
        learners: str = "100%",
        others: str = "none",
        close: str = "",
    ) -> None:
        require_within("scale", scale, 1e-6, 1e9)
        require_within("routes", routes, 1, 50)
        require_within("drivers", drivers, 1)
        require_within("contexts", contexts, 1, 100)
        if detour is not None:
            require_within("detour", detour, 1)
        if network.lower() not in BUILT_IN:
            raise unknown("network", network, BUILT_IN)
        self.generated = data is None and network.lower() == "town"
        roads = _closed(BUILT_IN[network.lower()]() if data is None else read_network(data), close)
        self.network = replace(roads, capacity=roads.capacity / scale, demand=roads.demand / scale)
        self.drivers = find_drivers(self.network, routes, detour or math.inf, drivers)
        self.learners = _count(str(learners), len(self.drivers.demand))
        self.contexts, self.others = contexts, others
        if self.network.b.max() > 1000:
            # Such links take next to no time when empty, so congestion, a multiple of that, says nothing.
            self.headline = ("loss", "final_loss")

    def market(self, seeds: Ints, rounds: int) -> Market:
        self._horizon = rounds
        return TrafficMarket(self.network, self.drivers, int(seeds[0]), self.contexts)

    def policy(self, text: str, market: Market) -> Policy:
        """One copy of the policy for each number of routes, so that none is offered a route that it lacks."""
        routes, learning = self.drivers.routes, self._learning(market)
        teams = []
        for name, members in ((text, learning), (self.others, ~learning)):
            self._driver(name, market, 2)  # a misspelt name is refused even where nobody plays it
            for arms in np.unique(routes[members]).tolist():
                driver = self._driver(name, market, arms) if arms > 1 else Constant()
                teams.append((driver, np.flatnonzero(members & (routes == arms)), arms))
        return Teams(teams)

    def _driver(self, text: str, market: Market, arms: int) -> Policy:
        name, settings = split_policy(text)
        match name.lower():
            case "none":
                return construct(name, _Shortest, settings)
            case "reroute" | "recommended":
                return construct(name, Reroute, settings)
            case "best-reply":
                return construct(name, BestReply, settings)
            case "gpmw" | "cgpmw":
                return make_policy(text, horizon=self._horizon)
            case "hedge":
                return make_policy(text, learning_rate=math.sqrt(8 * math.log(arms) / self._horizon))
        return super().policy(text, market)

    def _learning(self, market: Market) -> Bools:
        ranks = market.game.lanes.uniform(0, LEARNER_STREAM).argsort().argsort()
        return ranks < self.learners

    def recorder(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> Recorder:
        assert isinstance(market, TrafficMarket)
        return _TrafficRecorder(market, policy, seeds, rounds, self._learning(market))

    def notes(self) -> list[str]:
        notes = [f"Loss is demand × travel time, averaged over the drivers ({len(self.drivers.demand):,})."]
        notes += self.network.notes
        if self.generated:
            notes.append(
                f"This is a generated town, not real data. Networks for --data are at {PUBLISHED_AT}."
            )
        if self.drivers.routes.max() == 1:
            notes.append(
                "No driver has a second route, so all policies are alike. Try --set detour=none, or "
                "--study braess for that network."
            )
        return notes

    def facts(self) -> dict[str, Any]:
        return {
            "network": self.network.name,
            "generated": self.generated,
            "links": len(self.network.tail),
            "drivers": len(self.drivers.demand),
            "learners": self.learners,
            "true_map": self.network.places is not None,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        network, places = self.network, node_places(self.network)
        table = pd.DataFrame({"link": range(len(network.tail)), "tail": network.tail, "head": network.head})
        for end in ("tail", "head"):
            table[[f"{end}_x", f"{end}_y"]] = np.array([places[node] for node in table[end]], np.float64)
        return {"roads.parquet": table.assign(capacity=network.capacity, free_time=network.free_time)}


class _Shortest(Constant):
    def __init__(self) -> None:
        super().__init__(arm=0)


class _TrafficRecorder(Recorder):
    """Regret is in units of loss, against each driver's best route for each context, in hindsight."""

    market: TrafficMarket

    def __init__(
        self, market: TrafficMarket, policy: Policy, seeds: Ints, rounds: int, learning: Bools
    ) -> None:
        super().__init__(market, policy, seeds, rounds)
        game = market.game
        self._learning = learning
        self._route_losses = np.zeros((game.groups, game.arms, game.lanes.count))
        self._final_rounds = min(FINAL_ROUNDS, rounds)
        self._final_loss = 0.0
        self._links, self._final_links = np.zeros((2, 2, len(market.network.tail)))

    def measure(self, context: Context, choice: Choice, feedback: Feedback) -> dict[str, Floats]:
        assert context.group is not None
        market = self.market
        totals = self._route_losses[context.group[0]]
        before = totals.min(axis=0)
        totals += market.route_losses
        self._links += market.loads, market.congestion
        if context.round >= self.rounds - FINAL_ROUNDS:
            self._final_links += market.loads, market.congestion
            self._final_loss += market.loss.mean()
        values = {
            "mean_reward": feedback.reward,
            "regret": market.loss - (totals.min(axis=0) - before),
            "loss": market.loss,
            "congestion": market.congestion,
        }
        if self._learning.any() and not self._learning.all():
            values |= {
                "learners_loss": market.loss[self._learning],
                "others_loss": market.loss[~self._learning],
            }
        return {name: value.mean(keepdims=True) for name, value in values.items()}

    def figures(self) -> dict[str, Floats]:
        sums = {"final_loss": self._final_loss, "final_congestion": self._final_links[1].mean()}
        return {name: np.array([total / self._final_rounds]) for name, total in sums.items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        means = np.vstack([self._links / self.rounds, self._final_links / self._final_rounds])
        table = pd.DataFrame(means.T, columns=["load", "congestion", "final_load", "final_congestion"])
        return {"links.parquet": table.rename_axis("link")}


def _closed(network: Network, links: str) -> Network:
    for text in filter(None, links.split(",")):
        ends = re.fullmatch(r"\s*(\d+)-(\d+)\s*", text)
        smaller = network.without(int(ends[1]), int(ends[2])) if ends else network
        if len(smaller.tail) in (0, len(network.tail)):
            raise TradebanditError(
                f"{network.name} has no link {text!r} to close. Write it as FROM-TO, "
                f"such as {network.tail[0]}-{network.head[0]}."
            )
        network = smaller
    return network


def _count(learners: str, drivers: int) -> int:
    """
    >>> _count("25%", 528), _count("10", 528)
    (132, 10)
    """
    if learners.isdecimal() and int(learners) <= drivers:
        return int(learners)
    if re.fullmatch(r"\d+(\.\d+)? ?%", learners) and float(learners[:-1]) <= 100:
        return round(drivers * float(learners[:-1]) / 100)
    raise TradebanditError(
        f"learners must be a count up to {drivers:,} or a share like 25%, not {learners!r}."
    )
