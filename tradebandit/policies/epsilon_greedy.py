"""The best arm so far, or with a fixed chance any arm."""

from tradebandit.engine import Context, Floats, Game, PerLane
from tradebandit.plugins import require_within
from tradebandit.policies.estimates import Averaging, explore, greedy


class EpsilonGreedy(Averaging):
    """Sutton and Barto 2018, "Reinforcement learning", chapter 2. `exploration` is their ε.

    `initial` gives every arm one made-up reward. Set high, it makes even a greedy player try them all.

    >>> from tradebandit.policies.example import plays
    >>> plays(EpsilonGreedy(exploration=0, initial=5), [(0.2, 0.8)], rounds=1000)
    [[7, 993]]
    """

    def __init__(self, exploration: PerLane = 0.1, initial: float | None = None) -> None:
        require_within("The exploration", exploration, 0, 1)
        self.exploration = exploration
        self.initial = initial

    def start(self, game: Game) -> None:
        super().start(game)
        self._rate = game.lanes.spread(self.exploration)

    def choose(self, context: Context) -> Floats:
        return explore(greedy(self.means.copy()), self._rate)
