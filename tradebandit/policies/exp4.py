"""Exp4: exponential weights over experts, from the reward of the one arm played.

    W(arm)  = the weight of the experts who advise that arm
    chance  = (1 − exploration) × W(arm) + exploration / arms
    P       = base + slope × W(the arm played)
    weight *= (1 − learning_rate) ^ ((1 − reward) / P), for the experts who advised it

The weights are then scaled to add up to 1.
"""

import math

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, PerLane, Policy, folder_kernel
from tradebandit.engine.arrays import aligned
from tradebandit.errors import TradebanditError
from tradebandit.plugins import require_within
from tradebandit.policies.experts import TILE, add_up_backing, floored, scale_camps, split_camps, tile
from tradebandit.policies.powers import LN2, bounded, power_of_two


class Exp4(Policy):
    """Auer, Cesa-Bianchi, Freund and Schapire 2002, as changed by Hernández and Magarzo 2023.

    For P, each expert reports `confidence` for its own arm and shares the rest among the others, which keeps
    P away from zero. With `confidence=None`, P is the textbook's: the true chance of the arm.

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
        self._backing = aligned((game.arms + game.arms % 2, lanes.count))  # arms are added up in pairs
        self._probabilities = aligned((game.arms, lanes.count))
        self._scratch = aligned((4, TILE))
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
        _choose(self.weights, context.advice, self._mixing, self._backing, self._probabilities)
        return self._probabilities

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert context.advice is not None
        _learn(
            self.weights, context.advice, self._backing, choice.arm, feedback.reward,
            self._doublings, self._base, self._slope, self._scratch,
        )  # fmt: skip


@folder_kernel
def _choose(weights: Floats, advice: Ints, mixing: Floats, backing: Floats, chances: Floats) -> None:
    arms, lanes = chances.shape
    for first in range(0, lanes, TILE):
        low, high = tile(first, lanes)
        add_up_backing(weights, advice, low, high, backing)
        for arm in range(arms):
            for lane in range(low, high):
                chances[arm, lane] = (1 - mixing[lane]) * backing[arm, lane] + mixing[lane] * (1 / arms)


@folder_kernel
def _learn(
    weights: Floats, advice: Ints, backing: Floats, played: Ints, reward: Floats,
    doublings: Floats, base: Floats, slope: Floats, scratch: Floats,
) -> None:  # fmt: skip
    """Several short passes, because a processor overlaps more lanes where each has a short chain of steps."""
    backers, others, for_backers, for_others = scratch[0], scratch[1], scratch[2], scratch[3]
    for first in range(0, played.size, TILE):
        low, high = tile(first, played.size)
        split_camps(backing, played, low, high, backers, others)
        for lane in range(low, high):
            p = floored(base[lane] + slope[lane] * backers[lane - low])
            for_backers[lane - low] = bounded(doublings[lane] * (1 - reward[lane]) / p)
        for slot in range(high - low):
            for_backers[slot], for_others[slot] = power_of_two(for_backers[slot])
        for slot in range(high - low):
            scale = 1 / (backers[slot] * for_backers[slot] + others[slot] * for_others[slot])
            for_backers[slot], for_others[slot] = for_backers[slot] * scale, for_others[slot] * scale
        scale_camps(weights, advice, played, low, high, for_backers, for_others)
