"""Learn how links slow down, and now and then move to the best route."""

import numpy as np

from tradebandit.engine import Bools, Choice, Context, Feedback, Floats, Game, Ints, Policy, kernel
from tradebandit.plugins import require_within
from tradebandit.traffic.roads import NOISE, Roads, Trips

MISFIT = 0.05
"""The share of a loss that the model is not expected to explain."""
POWER, POWER_DOUBT, LEAST_POWER, MOST_POWER = 2.0, 2.0, 0.5, 12.0
"""The prior on the power is broad: it covers linear links as well as very steep ones."""
SHARED_DOUBT, OWN_DOUBT = 1.5, 0.5
"""Prior deviations of a log cost: the part in common with the others of its kind, and its own."""
LONGEST_STEP, DRIFT = 1.0, 0.003
"""How far a round may move an estimate, and the doubt that it adds so that early errors can be undone."""


class Reroute(Policy):
    """For traffic: better replies with inertia, on a learnt model of the links.

    A driver supposes that a route costs it a + Σ w (load / capacity) ^ p over its links. It estimates each
    route's a, each link's w and one p from its own noisy losses, with an extended Kalman filter. Each round
    it prices its routes at yesterday's loads and today's capacities. If all took the best they would jam it,
    so a driver moves only with a chance of `haste` × the share of its loss that it would save.

    >>> from tradebandit.engine import play, start
    >>> from tradebandit.traffic import TrafficMarket, braess, find_drivers
    >>> roads = braess().without(3, 4)
    >>> market = TrafficMarket(roads, find_drivers(roads, per_pair=6), contexts=1)
    >>> start(market, policy := Reroute())
    >>> play(market, policy, range(150))
    >>> np.bincount(policy.arm).tolist()
    [3, 3]
    """

    needs = frozenset({"roads"})

    def __init__(self, haste: float = 0.3) -> None:
        require_within("haste", haste, 0, 1)
        self.haste = haste

    def start(self, game: Game) -> None:
        self._roads: Roads = game.extra
        # The lane is the first axis of the filter's arrays, so that a driver's matrix lies together.
        self._uses = np.ascontiguousarray(self._roads.uses.transpose(2, 0, 1))
        self._slots = self._uses.any(axis=1).sum(axis=1)
        lanes, arms, slots = self._uses.shape
        self._roads.require_room((1 + arms + slots) ** 2)
        kinds = np.repeat([0, 1, 2], [1, arms, slots])
        prior = OWN_DOUBT**2 * np.eye(len(kinds)) + SHARED_DOUBT**2 * (kinds[:, None] == kinds)
        prior[0, 0] = POWER_DOUBT**2
        self.estimate = np.zeros((lanes, len(kinds)))
        """p, then log a for each route, then log w for each link."""
        self.doubt = np.tile(prior, (lanes, 1, 1))
        self.arm = np.zeros(lanes, np.int64)
        self.loads = np.zeros((slots, lanes))

    def choose(self, context: Context) -> Floats:
        lanes, arms = np.arange(len(self.arm)), self._uses.shape[1]
        probabilities = np.zeros((arms, len(lanes)))
        probabilities[self.arm, lanes] = 1
        if self.loads.any():
            prices = _prices(self.estimate, self._uses, self._log_fullness(context))
            best = prices.argmin(axis=1)
            moving = self.haste * (1 - prices[lanes, best] / prices[lanes, self.arm])
            probabilities[self.arm, lanes] -= moving
            probabilities[best, lanes] += moving
        return probabilities

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        trips: Trips = feedback.extra
        first = not self.loads.any()
        self.arm[:] = choice.arm
        self.loads = self._roads.joined(choice.arm, trips.loads)
        fullness, noise = self._log_fullness(context), NOISE * self._roads.span
        if first:
            self._guess(fullness, np.maximum(trips.loss, noise))
        _filter(self.estimate, self.doubt, self._slots, self._uses, self.arm, fullness, trips.loss, noise)

    def _log_fullness(self, context: Context) -> Floats:
        capacities = self._roads.capacities[context.group, self._roads.links]
        return np.ascontiguousarray(np.log(self.loads / capacities).T)

    def _guess(self, fullness: Floats, loss: Floats) -> None:
        """Centre the prior on the first loss, as if all links were alike and took twice as long when full."""
        route = self._roads.route(self.arm).T
        each = loss / (route * (1 + np.exp(POWER * fullness))).sum(axis=1)
        self.estimate[:, 0] = POWER
        self.estimate[:, 1:] = np.log(each)[:, None]
        self.estimate[:, 1 : 1 + self._uses.shape[1]] += np.log(route.sum(axis=1))[:, None]


@kernel
def _expect(state: Floats, arm: int, uses: Bools, fullness: Floats, slope: Floats) -> float:
    """One driver's expected loss on a route. It fills `slope` with the derivatives by `state`."""
    slope[:] = 0.0
    slope[1 + arm] = np.exp(state[1 + arm])
    for slot in np.flatnonzero(uses[arm]):
        place = 1 + len(uses) + slot
        slope[place] = np.exp(state[place] + state[0] * fullness[slot])
        slope[0] += slope[place] * fullness[slot]
    return slope[1:].sum()


@kernel
def _prices(estimate: Floats, uses: Bools, fullness: Floats) -> Floats:
    prices, slope = np.empty(uses.shape[:2]), np.empty(estimate.shape[1])
    for lane, arm in np.ndindex(prices.shape):
        prices[lane, arm] = _expect(estimate[lane], arm, uses[lane], fullness[lane], slope)
    return prices


@kernel
def _filter(
    estimate: Floats,
    doubt: Floats,
    slots: Ints,
    uses: Bools,
    arm: Ints,
    fullness: Floats,
    loss: Floats,
    noise: Floats,
) -> None:
    for lane in range(len(arm)):
        size = 1 + uses.shape[1] + slots[lane]
        state, slope, gain = estimate[lane], np.empty(size), np.zeros(size)
        expected = _expect(state, arm[lane], uses[lane], fullness[lane], slope)
        # On this scale the noise of small losses and the misfit of large ones are of one size.
        knee = noise[lane] / MISFIT
        surprise = np.arcsinh(loss[lane] / knee) - np.arcsinh(expected / knee)
        slope /= np.hypot(expected, knee)
        for touched in np.flatnonzero(slope):
            for column in range(size):
                gain[column] += slope[touched] * doubt[lane, touched, column]
        variance = (slope * gain).sum() + MISFIT**2
        # The slopes hold only nearby. A surprise that would carry the estimate far counts as a noisier one.
        variance = max(variance, np.abs(gain * surprise).max() / LONGEST_STEP)
        for row in range(size):
            share = gain[row] / variance
            state[row] += share * surprise
            for column in range(size):
                doubt[lane, row, column] -= share * gain[column]
            doubt[lane, row, row] += DRIFT**2
        # A power out of bounds is moved back together with all that is correlated with it.
        excess = state[0] - min(max(state[0], LEAST_POWER), MOST_POWER)
        state -= excess * doubt[lane, 0] / doubt[lane, 0, 0]
