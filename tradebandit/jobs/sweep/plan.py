"""A sweep's cells, and their packing into tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.formats import to_json
from tradebandit.jobs.sweep.grid import Cell, Grid
from tradebandit.jobs.sweep.tasks import Slab, Task
from tradebandit.jobs.trading.playing import BATCH_LANES, refuse_huge_record
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.markets.one_symbol.track import Track
from tradebandit.policies import split_policy
from tradebandit.schedule import DAY, NANOSECONDS, Spacing
from tradebandit.trading.settings import Settings

TASK_WORK = 12_000_000
"""Lanes times rounds in a task: about a tenth of a second, so that little is lost when a sweep stops."""
TASK_BARS = 2_000_000
"""Cells and tracks times bars in a task, which bounds its memory."""


@dataclass(frozen=True)
class Plan:
    symbols: dict[str, Symbol]
    grid: Grid
    settings: Settings
    start_days: bool
    supervised: bool
    keeps_returns: bool
    seams: dict[str, Ints]
    """By symbol; empty without walk-forward."""
    _supervised_tracks: dict[tuple[str, Spacing], list[Track]] = field(default_factory=dict)

    @cached_property
    def cells(self) -> list[Cell]:
        return list(self.grid.cells({name: symbol.spacing for name, symbol in self.symbols.items()}))

    @cached_property
    def windows(self) -> int:
        return max(map(len, self.seams.values()), default=0)

    @cached_property
    def work(self) -> Floats:
        """For each cell, about how many lanes times rounds it takes."""
        work = np.empty(len(self.cells))
        for (name, agent, spacing), same in self._slab_groups(range(len(self.cells))):
            symbol = self.symbols[name]
            times = symbol.quotes.times[symbol.first if symbol.learn_from is None else symbol.learn_from :]
            span = (
                len(times)
                if spacing.unit == "bars"
                else (times[-1] - times[0]) / NANOSECONDS.get(spacing.unit, DAY)
            )
            work[same] = self._lanes(agent, spacing) * min(len(times), 1 + span / spacing.steps)
        return work

    @property
    def policy_files(self) -> list[Path]:
        """Agents that are users' code, which never goes to a worker."""
        names = (split_policy(agent)[0] for agent in self.grid.agents)
        return [Path(name).expanduser() for name in names if name.endswith(".py")]

    def fingerprint(self) -> str:
        """Equal only for sweeps whose cells have equal figures."""
        same_figures = {"offline": None, "seed": None, "bots": None, "supervisor": self.supervised}
        facts = [
            version("tradebandit"),
            self.settings.flat() | same_figures | self.grid.described(),
            {name: (s.fingerprint(), s.prices.bars_per_year) for name, s in sorted(self.symbols.items())},
            (self.start_days, self.keeps_returns, sorted(self.seams.items())),
            [sha256(file.read_bytes()).hexdigest() for file in self.policy_files],
        ]
        return sha256(to_json(facts).encode()).hexdigest()[:24]

    def tracks(self, name: str, spacing: Spacing) -> list[Track]:
        if (name, spacing) in self._supervised_tracks:
            return self._supervised_tracks[name, spacing]
        symbol = self.symbols[name]
        tracks = [symbol.track(spacing, day) for day in (spacing.start_days if self.start_days else [0])]
        if self.supervised:
            from tradebandit.jobs.trading.masking import supervise_tracks

            tracks = self._supervised_tracks[name, spacing] = list(supervise_tracks(symbol, tracks).tracks)
        return tracks

    def slab(self, cells: Sequence[int], tracks: list[Track] | None = None) -> Slab:
        """Of cells that differ only in their rates."""
        first = self.cells[cells[0]]
        return Slab(
            np.array(cells),
            np.array([(self.cells[cell].learning_rate, self.cells[cell].exploration) for cell in cells]).T,
            tracks or self.tracks(first.symbol, first.spacing),
            self.settings.seeds if self.grid.agents[first.agent].draws else 1,
            self.symbols[first.symbol].prices.bars_per_year,
            self.settings.cash,
            self.seams.get(first.symbol, np.empty(0, np.int64)),
        )

    def tasks(self, cells: Sequence[int]) -> Iterator[Task]:
        """Tasks for those cells, made only as they are needed."""
        for name, of_agent in groupby(cells, key=lambda cell: self.cells[cell].agent):
            agent, fullness = self.grid.agents[name], 0.0
            slabs: list[Slab] = []
            for (symbol, _, spacing), same in self._slab_groups(list(of_agent)):
                tracks, lanes = self.tracks(symbol, spacing), self._lanes(name, spacing)
                refuse_huge_record(agent, lanes, tracks[0].rounds)
                bar_share = len(tracks[0].times) / TASK_BARS
                wanted_lanes = BATCH_LANES * max(1, TASK_WORK // (BATCH_LANES * tracks[0].rounds))
                cell_share = max(lanes / wanted_lanes, bar_share)
                while same:
                    fit = int((1 - fullness) / cell_share)
                    if slabs and fit < 1:
                        yield Task(agent, slabs, self.windows, self.keeps_returns)
                        slabs, fullness = [], 0.0
                        continue
                    taken, same = same[: max(fit, 1)], same[max(fit, 1) :]
                    slabs.append(self.slab(taken, tracks))
                    fullness += max(len(taken) * cell_share, len(tracks) * bar_share)
            yield Task(agent, slabs, self.windows, self.keeps_returns)

    def _lanes(self, agent: str, spacing: Spacing) -> int:
        seeds = self.settings.seeds if self.grid.agents[agent].draws else 1
        return max(seeds, len(spacing.start_days)) if self.start_days else seeds

    def _slab_groups(self, cells: Sequence[int]) -> Iterator[tuple[tuple[str, str, Spacing], list[int]]]:
        return ((key, list(same)) for key, same in groupby(cells, key=lambda cell: self.cells[cell][:3]))
