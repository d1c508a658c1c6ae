"""The routing game of Sessa, Bogunovic, Krause and Kamgarpour 2020, "Contextual Games"."""

from functools import cache

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Lanes, Market
from tradebandit.errors import TradebanditError
from tradebandit.traffic.network import Network
from tradebandit.traffic.roads import NOISE, Rehearsal, Roads, Trips
from tradebandit.traffic.routes import Drivers

CONTEXT_STREAM, NOISE_STREAM, ROUTE_STREAM = 1, 2, 3
SCALING_ROUNDS = 100
LOWEST_CAPACITY, HIGHEST_CAPACITY = 0.7, 1.2


class TrafficMarket(Market):
    """One seed's game. Each lane is a driver, whose loss is its demand × its route's time.

    With one context the capacities are the network's own. A driver who has fewer routes than the game has
    arms counts on from its first; `policies.teams.Teams` never offers it those arms.
    """

    def __init__(self, network: Network, drivers: Drivers, seed: int = 0, contexts: int = 10) -> None:
        self.network, self.drivers, self.routes = network, drivers, drivers.routes
        arms, _, count = drivers.uses.shape
        self.lanes = Lanes(seed, np.arange(count))
        self._weather = Lanes([seed])
        shape = (contexts, len(network.capacity))
        # Seed 17 gives the paper's ten contexts.
        factors = np.random.RandomState(17).uniform(LOWEST_CAPACITY, HIGHEST_CAPACITY, shape)
        factors = factors if contexts > 1 else np.ones(shape)
        self.capacities = network.capacity * factors
        self._uses = drivers.uses[np.arange(arms)[:, None] % self.routes, :, np.arange(count)]
        room = (factors - LOWEST_CAPACITY) / (HIGHEST_CAPACITY - LOWEST_CAPACITY)
        self._features = np.array([self._along_routes(row[drivers.links]) for row in room])
        self._features /= self._uses.sum(axis=2)
        losses = np.array([self._random_round(-1 - round)[2] for round in range(SCALING_ROUNDS)])
        least, most = losses.min(axis=0), losses.max(axis=0)
        if not np.isfinite(most).all():
            raise TradebanditError(
                f"Travel times on {network.name} overflow. Check its capacities and powers."
            )
        # The floor is for a driver whose loss never varies.
        span = np.maximum(most - least, 1e-9 * most + 1e-12)
        self.roads = Roads(
            drivers.links, drivers.uses, drivers.demand, self.capacities, least, span, cache(self._rehearse)
        )
        gives = frozenset({"losses", "group", "features", "roads"})
        self.game = Game(arms, self.lanes, gives, groups=contexts, features=arms, extra=self.roads)

    def show(self, round: int) -> Context:
        group = self._group(round)
        return Context(round, group=np.full(self.lanes.count, group), features=self._features[group])

    def pay(self, context: Context, choice: Choice) -> Feedback:
        """Also keeps the truth of the round, for watchers: `route_losses`, `loss`, `loads`, `congestion`."""
        roads, arm = self.roads, choice.arm % self.routes
        capacity = self.capacities[self._group(context.round)]
        self.loads = self._loads(arm)
        self.congestion = self.network.congestion(self.loads, capacity)
        times = self.network.time(roads.joined(arm, self.loads), capacity, roads.links)
        self.route_losses = roads.demand * self._along_routes(times)
        self.loss = self.route_losses[arm, np.arange(len(arm))]
        seen = self._noisy(self.loss, context.round)
        return Feedback(1 - self._scaled(seen), self._scaled(self.route_losses), Trips(seen, self.loads))

    def _group(self, round: int) -> int:
        return int(self._weather.uniform(round, CONTEXT_STREAM)[0] * len(self.capacities))

    def _along_routes(self, values: Floats) -> Floats:
        """Sum (slots, lanes) over each route, giving (arms, lanes)."""
        return np.einsum("ans,sn->an", self._uses, values)

    def _taken(self, arm: Ints) -> tuple[Ints, Ints]:
        """Every driver and link where that driver's route runs over that link."""
        driver, slot = np.nonzero(self._uses[arm, np.arange(len(arm))])
        return driver, self.drivers.links[slot, driver]

    def _loads(self, arm: Ints) -> Floats:
        driver, link = self._taken(arm)
        return np.asarray(np.bincount(link, self.drivers.demand[driver], len(self.network.tail)), np.float64)

    def _scaled(self, loss: Floats) -> Floats:
        return np.clip((loss - self.roads.least) / self.roads.span, 0, 1)

    def _noisy(self, loss: Floats, round: int) -> Floats:
        return loss + NOISE * self.roads.span * self.lanes.normal(round, NOISE_STREAM)

    def _random_round(self, round: int) -> tuple[Ints, Floats, Floats]:
        """The arms, loads and losses of random driving. Rounds before the game have negative numbers."""
        arm = (self.lanes.uniform(round, ROUTE_STREAM) * self.routes).astype(np.int64)
        loads = self._loads(arm)
        with np.errstate(over="ignore", invalid="ignore"):
            times = self.network.time(loads, self.capacities[self._group(round)])
        driver, link = self._taken(arm)
        return arm, loads, self.drivers.demand * np.bincount(driver, times[link])

    def _rehearse(self, rounds: int) -> Rehearsal:
        before = range(-1, -1 - rounds, -1)
        arms, loads, losses = zip(*map(self._random_round, before), strict=True)
        trips = Trips(np.array(list(map(self._noisy, losses, before))), np.array(loads))
        return Rehearsal(np.array([self._group(round) for round in before]), np.array(arms), trips)
