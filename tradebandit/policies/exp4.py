"""Exp4: exponential weights over experts, from the reward of the one arm played."""

import math
from typing import Any

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, PerLane, Policy, kernel
from tradebandit.engine.arrays import aligned
from tradebandit.errors import TradebanditError
from tradebandit.plugins import require_within

# A weight never falls to zero, from which it could not return. The product of the two bounds is still
# a normal float.
LEAST_WEIGHT = 1e-200
MOST_DOUBLINGS = 332.0
LN2 = math.log(2)
ROUNDER = 1.5 * 2.0**52
"""Adding this leaves a float's nearest whole number in its lowest bits."""
TILE = 512
"""Lanes that go through every pass together, so that they stay in the processor's nearest cache."""


class Exp4(Policy):
    """Auer, Cesa-Bianchi, Freund and Schapire 2002, as changed by Hernández and Magarzo 2023.

    The experts that advised the arm played get weight × (1 − learning_rate) ^ (cost / P). For P, each
    expert reports `confidence` for its own arm and shares the rest among the others, which keeps P
    away from zero. With `confidence=None`, P is the textbook's: the true chance of the arm.

    >>> from tradebandit.engine import Lanes
    >>> policy = Exp4(exploration=0.3)
    >>> policy.start(Game(arms=3, lanes=Lanes([0]), experts=2))
    >>> policy.choose(Context(0, advice=np.array([[2], [2]]))).round(3).ravel().tolist()
    [0.1, 0.1, 0.8]
    """

    needs = frozenset({"advice"})

    def __init__(
        self, learning_rate: PerLane = 0.2, exploration: PerLane = 0.05, confidence: float | None = 0.9
    ) -> None:
        require_within("learning_rate", learning_rate, 0, 1)
        if np.any(np.equal(learning_rate, 1)):
            raise TradebanditError("learning_rate must be below 1, or one mistake would wipe an expert out.")
        require_within("exploration", exploration, 0, 1)
        require_within("confidence", 1 if confidence is None else confidence, 0.5, 1)
        self.learning_rate = learning_rate
        self.exploration = exploration
        self.confidence = confidence

    def start(self, game: Game) -> None:
        lanes = game.lanes
        self.weights = aligned((game.experts, lanes.count), 1 / game.experts)
        self._backing = aligned((game.arms + game.arms % 2, lanes.count))  # `_vote` takes arms in pairs
        self._probabilities = aligned((game.arms, lanes.count))
        self._scratch = aligned((3, TILE))
        self._mixing = lanes.spread(self.exploration)
        # math.log1p, since NumPy's may round differently in the body and the tail of an array.
        rates, places = np.unique(lanes.spread(self.learning_rate), return_inverse=True)
        self._doublings = lanes.spread(np.array([math.log1p(-rate) / LN2 for rate in rates])[places])
        # P = base + slope × the weight behind the arm.
        if self.confidence is None:
            self._base, self._slope = self._mixing / game.arms, 1 - self._mixing
        else:
            doubt = (1 - self.confidence) / max(game.arms - 1, 1)
            self._base, self._slope = lanes.spread(doubt), lanes.spread(self.confidence - doubt)

    def choose(self, context: Context) -> Floats:
        assert context.advice is not None
        _vote(self.weights, context.advice, self._mixing, self._backing, self._probabilities)
        return self._probabilities

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert context.advice is not None
        _reweigh(
            self.weights, context.advice, self._backing, choice.arm, feedback.reward,
            self._doublings, self._base, self._slope, self._scratch,
        )  # fmt: skip


@kernel
def _tile(first: int, lanes: int) -> tuple[Any, Any]:
    return np.uint64(first), np.uint64(min(first + TILE, lanes))  # unsigned indices vectorise


@kernel
def _one(weights: Floats, advice: Ints, expert: int, lane: int, arm: int) -> float:
    weight = weights[expert, lane]
    return weight if advice[expert, lane] == arm else 0.0


@kernel
def _three(weights: Floats, advice: Ints, first: int, lane: int, arm: int) -> float:
    two = _one(weights, advice, first, lane, arm) + _one(weights, advice, first + 1, lane, arm)
    return two + _one(weights, advice, first + 2, lane, arm)


@kernel
def _vote(weights: Floats, advice: Ints, mixing: Floats, backing: Floats, probabilities: Floats) -> None:
    """Sum the weight behind each arm. A pass takes two arms and three experts, to spare loads."""
    (experts, lanes), share = weights.shape, 1 / len(probabilities)
    for first in range(0, lanes, TILE):
        low, high = _tile(first, lanes)
        for arm in range(0, len(backing), 2):
            this, following = backing[arm], backing[arm + 1]
            for lane in range(low, high):
                sums = _one(weights, advice, 0, lane, arm), _one(weights, advice, 0, lane, arm + 1)
                this[lane], following[lane] = sums
            for expert in range(1, experts - 2, 3):
                for lane in range(low, high):
                    this[lane], following[lane] = (
                        this[lane] + _three(weights, advice, expert, lane, arm),
                        following[lane] + _three(weights, advice, expert, lane, arm + 1),
                    )
            for expert in range(experts - (experts - 1) % 3, experts):
                for lane in range(low, high):
                    this[lane], following[lane] = (
                        this[lane] + _one(weights, advice, expert, lane, arm),
                        following[lane] + _one(weights, advice, expert, lane, arm + 1),
                    )
        for arm in range(len(probabilities)):
            for lane in range(low, high):
                probabilities[arm, lane] = (1 - mixing[lane]) * backing[arm, lane] + mixing[lane] * share


@kernel
def _power_of_two(x: float) -> tuple[float, float]:
    """2 ** x to 1e-14, as a numerator and a denominator. The C library's cannot be vectorised."""
    shifted = x + ROUNDER
    whole = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    # Padé's (5, 5) approximant of exp, for the fraction.
    rest = (x - (shifted - ROUNDER)) * LN2
    square = rest * rest
    even, odd = 30240 + square * (3360 + square * 30), rest * (15120 + square * (420 + square))
    return (even + odd) * whole, even - odd


@kernel
def _reweigh(
    weights: Floats,
    advice: Ints,
    backing: Floats,
    played: Ints,
    reward: Floats,
    doublings: Floats,
    base: Floats,
    slope: Floats,
    scratch: Floats,
) -> None:
    backers, others, exponent = scratch[0], scratch[1], scratch[2]
    for first in range(0, len(played), TILE):
        low, high = _tile(first, len(played))
        for arm in range(len(backing)):
            for lane in range(low, high):
                slot, weight = lane - low, backing[arm, lane]
                backed, spared = backers[slot], others[slot]
                backers[slot] = (backed if arm else 0.0) + (weight if played[lane] == arm else 0.0)
                others[slot] = (spared if arm else 0.0) + (0.0 if played[lane] == arm else weight)
        for lane in range(low, high):
            chance = max(base[lane] + slope[lane] * backers[lane - low], LEAST_WEIGHT)
            wanted = doublings[lane] * (1 - reward[lane]) / chance
            exponent[lane - low] = min(max(wanted, -MOST_DOUBLINGS), MOST_DOUBLINGS)
        # The two sums become the factors for the two camps, with the normalisation folded in.
        for slot in range(high - low):
            backed, spared = _power_of_two(exponent[slot])
            scale = 1 / (backers[slot] * backed + others[slot] * spared)
            backers[slot], others[slot] = backed * scale, spared * scale
        for expert in range(len(weights)):
            for lane in range(low, high):
                backed, spared = backers[lane - low], others[lane - low]
                factor = backed if advice[expert, lane] == played[lane] else spared
                weights[expert, lane] = max(weights[expert, lane] * factor, LEAST_WEIGHT)
