"""Exponential weights on the arms, from the reward of the one played."""

import math
from dataclasses import replace

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, PerLane, kernel
from tradebandit.plugins import require_within
from tradebandit.policies.advised import constant_advice
from tradebandit.policies.estimates import explore
from tradebandit.policies.exp4 import LN2, Exp4


class Exp3(Exp4):
    """Auer, Cesa-Bianchi, Freund and Schapire 2002: the textbook Exp4, with one constant expert an arm.

    Without a `learning_rate`, the weights are exp(−η × estimated total cost) with η = √(ln K / K t), where t
    is the rounds so far, rounded down to a power of two. That needs no horizon, and keeps regret near √T.

    >>> from tradebandit.policies.example import plays
    >>> plays(Exp3(), [(0.2, 0.8)], rounds=1000)
    [[17, 983]]
    """

    needs = frozenset()

    def __init__(self, learning_rate: PerLane | None = None, exploration: PerLane = 0.0) -> None:
        require_within("The learning rate", 0 if learning_rate is None else learning_rate, 0, 0.999)
        require_within("The exploration", exploration, 0, 1)
        super().__init__(0.2 if learning_rate is None else learning_rate, exploration, confidence=None)
        self._slows = learning_rate is None

    def start(self, game: Game) -> None:
        super().start(replace(game, experts=game.arms))
        self._advised = Context(0, constant_advice(game.arms, game.lanes.count))
        self.rounds = np.zeros(game.lanes.count, np.int64)
        if self._slows:
            self.doublings = game.lanes.spread(-math.sqrt(math.log(game.arms) / game.arms) / LN2)

    def choose(self, context: Context) -> Floats:
        return explore(self.weights, self._mixing)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        self._backing = self.weights  # each arm has its one expert behind it, so there is no vote to count
        if self._slows:
            self._doublings = self.doublings
        super().learn(self._advised, choice, feedback)
        if self._slows:
            _slow_down(self.weights, self.doublings, self.rounds)


@kernel
def _slow_down(weights: Floats, doublings: Floats, rounds: Ints) -> None:
    """Each time the rounds double, shrink the rate by √2, for the past costs as well as those to come."""
    for lane in range(len(rounds)):
        rounds[lane] += 1
        if rounds[lane] & (rounds[lane] + 1) == 0:
            doublings[lane] *= 0.5**0.5
            mass = 0.0
            for arm in range(len(weights)):
                weights[arm, lane] **= 0.5**0.5
                mass += weights[arm, lane]
            for arm in range(len(weights)):
                weights[arm, lane] /= mass
