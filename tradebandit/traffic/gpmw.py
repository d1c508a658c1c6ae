"""GP-MW: exponential weights over routes, on the optimistic losses of a Gaussian process."""

import math

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Policy
from tradebandit.plugins import require_within
from tradebandit.policies.weights import softmax
from tradebandit.traffic.roads import Roads, Trips
from tradebandit.traffic.route_process import RouteProcess, fit_kernel


class GPMW(RouteProcess, Policy):
    """For traffic: exponential weights on a Gaussian process (Sessa, Bogunovic, Kamgarpour and Krause 2019).

    It sees its own loss and the links' loads. After a round, each route is charged its mean loss less
    `optimism` deviations, against that round's other traffic. Routes are drawn ∝ exp(−η × the sum so far),
    with η = √(8 ln K / `horizon`). The kernel is fitted beforehand to `outcomes` rounds of random driving,
    and the process holds up to `memory` rounds.

    >>> from tradebandit.engine import play, start
    >>> from tradebandit.traffic import TrafficMarket, braess, find_drivers
    >>> market = TrafficMarket(braess(), find_drivers(braess(), detour=np.inf, per_pair=6), contexts=1)
    >>> start(market, policy := GPMW())
    >>> play(market, policy, range(50))
    >>> policy.losses.shape
    (1, 3, 6)
    """

    needs = frozenset({"roads"})

    def __init__(
        self, optimism: float = 0.5, horizon: int = 150, outcomes: int = 450, memory: int = 150
    ) -> None:
        require_within("optimism", optimism, 0, 1000)
        require_within("horizon", horizon, 1)
        require_within("outcomes", outcomes, 1, 2000)
        require_within("memory", memory, 2, 2000)
        self.optimism, self.horizon, self.outcomes, self.memory = optimism, horizon, outcomes, memory

    def _units(self, roads: Roads) -> Floats:
        """(contexts told apart, links): what the loads are divided by."""
        return np.ones((1, roads.capacities.shape[1]))

    def _context(self, group: Ints | None) -> Ints:
        assert group is not None
        return np.zeros_like(group)

    def start(self, game: Game) -> None:
        roads: Roads = game.extra
        slots = len(roads.links)
        points = len(self._units(roads)) * game.arms
        roads.require_room(self.memory * (self.memory // 2 + slots) + 3 * points * slots)
        self._roads = roads
        self._rate = math.sqrt(8 * math.log(game.arms) / self.horizon)
        self._scale = roads.uses.any(axis=0) / self._units(roads)[:, roads.links]
        self.losses = np.zeros((len(self._scale), game.arms, game.lanes.count))
        uses = roads.uses.transpose(2, 0, 1).astype(np.float64)
        past = roads.rehearse(self.outcomes)
        contexts = self._context(past.group)
        constants = [
            fit_kernel(
                uses[lane, past.arm[:, lane]],
                past.trips.loads[:, roads.links[:, lane]] * self._scale[contexts, :, lane],
                past.trips.loss[:, lane] / roads.span[lane],
            )
            for lane in range(game.lanes.count)
        ]
        amplitude, steepness = np.array(constants).T.copy()
        self.start_process(uses, amplitude, steepness, self.memory)

    def choose(self, context: Context) -> Floats:
        today = np.take_along_axis(self.losses, self._context(context.group)[None, None], axis=0)[0]
        return softmax(-self._rate * today)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        roads = self._roads
        trips: Trips = feedback.extra
        contexts, arms, lanes = self.losses.shape
        loads = roads.joined(choice.arm, trips.loads) - roads.demand * ~roads.uses
        traffic = (self._scale[:, None] * loads).reshape(contexts * arms, -1, lanes)
        mean, deviation = self.observe(
            np.tile(np.arange(arms), (lanes, contexts)),
            traffic.T,
            self._context(context.group) * arms + choice.arm,
            trips.loss / roads.span,
        )
        optimistic = (mean - self.optimism * deviation).T.reshape(self.losses.shape)
        self.losses += np.clip(optimistic - roads.least / roads.span, 0, 1)
