"""Play the arm with the highest upper confidence bound."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, PerLane, kernel
from tradebandit.plugins import require_within
from tradebandit.policies.estimates import Averaging, greedy, logarithms


class UCB1(Averaging):
    """Auer, Cesa-Bianchi and Fischer 2002: each arm once, then the highest mean + c √(ln t / n).

    >>> from tradebandit.policies.example import plays
    >>> plays(UCB1(), [(0.2, 0.8)], rounds=1000)
    [[27, 973]]
    """

    def __init__(self, c: PerLane = 2**0.5) -> None:
        require_within("ucb1's c", c, 0)
        self.c = c

    def start(self, game: Game) -> None:
        super().start(game)
        # 1 / √n. Keeping it saves a root for every arm that was not played.
        self.doubts = np.full(self.means.shape, np.inf)
        self._c = game.lanes.spread(self.c)

    def choose(self, context: Context) -> Floats:
        return greedy(_upper_bounds(self.means, self.doubts, logarithms(self.rounds), self._c))

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        super().learn(context, choice, feedback)
        _narrow(self.doubts, self.counts, choice.arm)

    def beliefs(self) -> dict[str, Floats]:
        upper = _upper_bounds(self.means, self.doubts, logarithms(self.rounds), self._c)
        return super().beliefs() | {"radius": upper - self.means}


@kernel
def _upper_bounds(means: Floats, doubts: Floats, log_rounds: Floats, c: Floats) -> Floats:
    bounds, scale = np.empty(means.shape), np.empty(len(c))
    for lane in range(len(c)):
        # Never quite 0, so that an untried arm's bound is infinite and not NaN.
        scale[lane] = c[lane] * np.sqrt(log_rounds[lane]) + 1e-300
    for arm in range(len(means)):
        for lane in range(len(c)):
            bounds[arm, lane] = means[arm, lane] + scale[lane] * doubts[arm, lane]
    return bounds


@kernel
def _narrow(doubts: Floats, counts: Floats, played: Ints) -> None:
    for lane in range(len(played)):
        doubts[played[lane], lane] = 1 / np.sqrt(counts[played[lane], lane])
