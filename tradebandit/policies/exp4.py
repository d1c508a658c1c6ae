"""Exp4: exponential weights over experts, from the reward of the one arm played."""

import math

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, PerLane, Policy, kernel
from tradebandit.errors import TradebanditError
from tradebandit.plugins import require_within

# A weight never falls to zero, from which it could not return. The product of the two bounds is still
# a normal float.
LEAST_WEIGHT = 1e-200
LEAST_EXPONENT = -230.0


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
        self.weights = np.full((game.experts, lanes.count), 1 / game.experts)
        self._backing = np.empty((game.arms, lanes.count))
        self._probabilities = np.empty((game.arms, lanes.count))
        self._mixing = lanes.spread(self.exploration)
        # math.log1p, since NumPy's may round differently in the body and the tail of an array.
        rates, places = np.unique(lanes.spread(self.learning_rate), return_inverse=True)
        self._log_decay = np.array([math.log1p(-rate) for rate in rates])[places]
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
            self._log_decay, self._base, self._slope,
        )  # fmt: skip


@kernel
def _vote(weights: Floats, advice: Ints, mixing: Floats, backing: Floats, probabilities: Floats) -> None:
    arms, lanes = backing.shape
    share = 1 / arms
    for arm in range(arms):
        for lane in range(lanes):
            backing[arm, lane] = 0.0
        for expert in range(len(weights)):
            for lane in range(lanes):
                weight = weights[expert, lane]
                backing[arm, lane] += weight if advice[expert, lane] == arm else 0.0
        for lane in range(lanes):
            probabilities[arm, lane] = (1 - mixing[lane]) * backing[arm, lane] + mixing[lane] * share


@kernel
def _exp(x: float) -> float:
    """exp(x) to 1e-14 in plain arithmetic. The C library's cannot be vectorised, and cost half the loop."""
    shifted = x * 1.4426950408889634 + 6755399441055744.0  # x / ln 2, rounded into the lowest bits
    doublings = shifted - 6755399441055744.0
    r = (x - doublings * 0.6931471803691238) - doublings * 1.9082149292705877e-10
    r2 = r * r
    r4 = r2 * r2
    low = (1 + r) + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800 + r * (1 / 39916800))
    power_of_two = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return (low + r4 * (middle + r4 * high)) * power_of_two


@kernel
def _reweigh(
    weights: Floats,
    advice: Ints,
    backing: Floats,
    played: Ints,
    reward: Floats,
    log_decay: Floats,
    base: Floats,
    slope: Floats,
) -> None:
    arms, lanes = backing.shape
    backers, others = np.zeros(lanes), np.zeros(lanes)
    for arm in range(arms):
        for lane in range(lanes):
            weight = backing[arm, lane]
            backers[lane] += weight if played[lane] == arm else 0.0
            others[lane] += 0.0 if played[lane] == arm else weight
    # The two sums become the factors for the two camps, with the normalisation folded in.
    for lane in range(lanes):
        chance = max(base[lane] + slope[lane] * backers[lane], LEAST_WEIGHT)
        exponent = log_decay[lane] * (1 - reward[lane]) / chance
        decay = _exp(min(max(exponent, LEAST_EXPONENT), -LEAST_EXPONENT))
        others[lane] = 1 / (backers[lane] * decay + others[lane])
        backers[lane] = decay * others[lane]
    for expert in range(len(weights)):
        for lane in range(lanes):
            backed, spared = backers[lane], others[lane]
            factor = backed if advice[expert, lane] == played[lane] else spared
            weights[expert, lane] = max(weights[expert, lane] * factor, LEAST_WEIGHT)
