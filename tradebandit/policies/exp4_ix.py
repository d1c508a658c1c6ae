"""Exp4 with implicit exploration."""

from tradebandit.engine import Game, PerLane
from tradebandit.policies.exp4 import Exp4


class Exp4IX(Exp4):
    """Neu 2015, "Explore no more". No uniform mixing: the cost is divided by p(arm) + `exploration` instead.

    >>> import numpy as np
    >>> from tradebandit.engine import Context, Lanes
    >>> policy = Exp4IX()
    >>> policy.start(Game(arms=2, lanes=Lanes([0]), experts=4))
    >>> policy.choose(Context(0, advice=np.array([[1], [1], [1], [0]]))).ravel().tolist()
    [0.25, 0.75]
    """

    def __init__(self, learning_rate: PerLane = 0.2, exploration: PerLane = 0.05) -> None:
        super().__init__(learning_rate, exploration, confidence=None)

    def start(self, game: Game) -> None:
        super().start(game)
        self._mixing, self._base, self._slope = map(game.lanes.spread, (0, self.exploration, 1))
