"""One copy of a policy for each cell of a grid over the features."""

from typing import Any

import numpy as np

from tradebandit.engine import Context, Game, Ints, Policy
from tradebandit.plugins import require_within
from tradebandit.policies.per_context import PerContext


class Lipschitz(PerContext):
    """Lu, Pál and Pál 2010, "Contextual multi-armed bandits". Each feature is cut into `cells` equal parts.

    >>> from tradebandit.policies.example import plays
    >>> plays(Lipschitz(cells=2), [(0.2, 0.8), (0.3, 0.7), (0.7, 0.3), (0.8, 0.2)], rounds=1000)
    [[18, 232], [10, 240], [236, 14], [235, 15]]
    """

    needs = frozenset({"features"})

    def __init__(self, policy: str | Policy = "ucb1", cells: int = 10, **settings: Any) -> None:
        require_within("lipschitz's cells", cells, 1, 1_000_000)
        super().__init__(policy, **settings)
        self.cells = cells

    def _contexts(self, game: Game) -> int:
        return self.cells**game.features

    def _locate(self, context: Context) -> Ints:
        assert context.features is not None
        cells = np.minimum(np.maximum(context.features * self.cells, 0), self.cells - 1).astype(np.int64)
        return self.cells ** np.arange(len(cells)) @ cells
