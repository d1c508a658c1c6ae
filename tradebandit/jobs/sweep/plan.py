"""A sweep's cells: the grid, on each stage. They are numbered stage by stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tradebandit.engine import Ints
from tradebandit.jobs.sweep.asking import Asker, Habits
from tradebandit.jobs.sweep.grid import UNUSED, Grid
from tradebandit.jobs.sweep.rows import Gauge
from tradebandit.jobs.sweep.stages import Stage
from tradebandit.markets.trading.track import Track
from tradebandit.schedule import Spacing
from tradebandit.trading.setup import Setup


@dataclass(frozen=True)
class Plan:
    gauge: Gauge
    grid: Grid
    start_days: bool
    supervised: bool
    habits: Habits

    @property
    def stages(self) -> Sequence[Stage]:
        return self.gauge.stages

    def __len__(self) -> int:
        return len(self.stages) * len(self.grid)

    def asker(self, stage: int) -> Asker:
        return Asker(self.stages[stage].setup, self.grid.chosen.fresh if self.habits.remembers else None)

    def tracks(self, setup: Setup, learner: bool, spacing: Spacing | None) -> list[Track]:
        tracks = setup.tracks(learner, spacing, self.start_days)
        if not self.supervised:
            return tracks
        from tradebandit.trading.supervising import supervise_tracks  # brings in scikit-learn

        return list(supervise_tracks(setup, tracks).tracks)

    def described(self, numbers: Ints) -> pd.DataFrame:
        """The columns that say which cell each is, indexed by its number."""
        grid = self.grid
        stages, cells = np.divmod(numbers, len(grid))
        table = grid.table.iloc[cells].set_axis(numbers)
        table.insert(0, "symbol", pd.array([stage.name for stage in self.stages], "str").take(stages))
        unset = (grid.steps["spacing"][cells] == UNUSED) & ~grid.alone[cells]
        if unset.any():
            every = grid.steps.get("every", np.zeros(len(grid), int))[cells]
            _, firsts, kinds = np.unique([stages[unset], every[unset]], True, True, axis=1)
            labels = [self._default_spacing(number).label for number in numbers[unset][firsts].tolist()]
            spacings = np.full(len(numbers), None, object)
            spacings[unset] = np.array(labels, object)[kinds.ravel()]
            table["spacing"] = pd.Series(spacings, table.index).infer_objects()
        return table

    def _default_spacing(self, number: int) -> Spacing:
        stage, cell = divmod(number, len(self.grid))
        return replace(self.stages[stage].setup, bots=tuple(self.grid.variants(cell))).spacing
