"""Groups of viewers with different tastes in films."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Lanes, Market, kernel

SIZE_STREAM, TASTE_STREAM, VIEWER_STREAM, RATING_STREAM = 1, 2, 3, 4
LUKEWARM = 0.6


class Viewers(Market):
    """Each round a viewer of some group rates the film shown 0, 0.6 or 1.

    The three chances are a Dirichlet(1, 1, 1) draw for each group and film. Every lane has a population
    of its own, unless `population` numbers one for all to share.
    """

    def __init__(self, lanes: Lanes, groups: int = 4, films: int = 5, population: int | None = None) -> None:
        self.game = Game(films, lanes, frozenset({"group"}), groups=groups)
        self._lanes = np.arange(lanes.count)
        source = lanes if population is None else Lanes(np.full(lanes.count, population))
        sizes = source.uniform(0, SIZE_STREAM, groups).cumsum(axis=0)
        self._bounds = np.ascontiguousarray((sizes / sizes[-1]).T)
        # Two uniform cuts split [0, 1] into Dirichlet(1, 1, 1) parts.
        cuts = source.uniform(0, TASTE_STREAM, 2 * groups * films).reshape(2, groups, films, lanes.count)
        self._dislikes, self._loves = cuts.min(axis=0), 1 - cuts.max(axis=0)
        self.means = self._loves + LUKEWARM * (1 - self._dislikes - self._loves)
        """(groups, films, lanes)"""

    @property
    def shares(self) -> Floats:
        """(groups, lanes): each group's share of the viewers."""
        return np.diff(self._bounds.T, axis=0, prepend=0)

    def show(self, round: int) -> Context:
        return Context(round, group=_find_groups(self._bounds, self.game.lanes.uniform(round, VIEWER_STREAM)))

    def expected(self, context: Context) -> Floats:
        return self.means[context.group, :, self._lanes].T

    def pay(self, context: Context, choice: Choice) -> Feedback:
        mood = self.game.lanes.uniform(context.round, RATING_STREAM)
        seen = (context.group, choice.arm, self._lanes)
        return Feedback(np.where(mood > 1 - self._loves[seen], 1.0, LUKEWARM * (mood > self._dislikes[seen])))


@kernel
def _find_groups(bounds: Floats, uniform: Floats) -> Ints:
    group = np.empty(len(uniform), np.int32)
    for lane in range(len(uniform)):
        group[lane] = np.searchsorted(bounds[lane], uniform[lane])
    return group
