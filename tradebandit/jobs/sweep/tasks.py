"""The unit of a sweep's work. A task holds only arrays and names, so any worker anywhere can run it."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.evaluation.luck import SPA_BLOCKS, block_starts
from tradebandit.evaluation.metrics import METRICS, SPREAD, Period, measure, spread
from tradebandit.evaluation.overfitting import BLOCKS as OVERFITTING_BLOCKS
from tradebandit.jobs.trading import baselines
from tradebandit.jobs.trading.agents import Agent
from tradebandit.jobs.trading.playing import Runs, play_runs, spread_over
from tradebandit.markets.one_symbol.accounts import Accounts
from tradebandit.markets.one_symbol.ledger import GROWTH
from tradebandit.markets.one_symbol.track import Track


def row_type(windows: int) -> np.dtype:
    """What is kept of a cell. The sums are of its returns: the mean over its runs, net of interest."""
    return np.dtype([
        ("cell", "i8"),
        ("rounds", "i8"),
        ("runs", "i8"),
        ("beat", "i8"),
        ("spread", "f8", (len(METRICS), len(SPREAD))),
        ("position", "f8"),
        ("blocks", "f8", (SPA_BLOCKS,)),
        ("halves", "f8", (2, OVERFITTING_BLOCKS)),  # the sums, and the sums of squares
        ("windows", "f8", (2, windows)),
        ("excess_powers", "f8", (4,)),  # of the returns minus buy-and-hold's
    ])  # fmt: skip


@dataclass(frozen=True)
class Slab:
    """Cells that differ only in their rates."""

    cells: Ints
    rates: Floats
    """(2, cells): the learning rate and the exploration rate."""
    tracks: list[Track]
    """One for each start day."""
    seeds: int
    bars_per_year: float
    cash: float
    seams: Ints
    """The bars, counted from the first decision, at which walk-forward chooses a cell."""

    def runs(self) -> list[Runs]:
        """For each start day, the lanes of each cell in turn."""
        rates = np.nan_to_num(self.rates)
        return [
            Runs(track, np.tile(seeds, len(self.cells)), *np.repeat(rates, len(seeds), axis=1))
            for track, seeds in zip(self.tracks, spread_over(self.tracks, self.seeds), strict=True)
        ]


@dataclass(frozen=True)
class Task:
    agent: Agent
    slabs: list[Slab]
    windows: int
    keeps_returns: bool


def run_task(task: Task) -> np.ndarray:
    """A row of `row_type` for each of the task's cells."""
    played = iter(play_runs(task.agent, [runs for slab in task.slabs for runs in slab.runs()]))
    return np.concatenate(
        [_rows(task, slab, [next(played).accounts for _ in slab.tracks]) for slab in task.slabs]
    )


def _rows(task: Task, slab: Slab, by_day: list[Accounts]) -> np.ndarray:
    cells = len(slab.cells)
    holding = baselines.holding(slab.tracks[0])
    held = holding.growth()[0]
    rows = np.zeros(cells, row_type(task.windows))
    figures = []
    for accounts in by_day:
        best = baselines.bots_alone(accounts.track).growth().max()
        summaries = accounts.summaries()
        measured = measure(summaries, Period.of(accounts.track, slab.bars_per_year, slab.cash, best))
        figures.append(measured.reshape(len(METRICS), cells, -1))
        rows["beat"] += baselines.beats(summaries[:, GROWTH], held).reshape(cells, -1).sum(axis=1)
    together = np.concatenate(figures, axis=2)
    rows["cell"], rows["rounds"], rows["runs"] = slab.cells, len(slab.tracks[0].traded), together.shape[2]
    rows["spread"] = spread(together).swapaxes(0, 1)
    if task.keeps_returns:
        _keep_returns(rows, slab, by_day, baselines.mean_returns([holding], 1)[0][0])
    return rows


def _keep_returns(rows: np.ndarray, slab: Slab, by_day: list[Accounts], held: Floats) -> None:
    returns, rows["position"] = baselines.mean_returns(by_day, len(rows))
    bars, squares = returns.shape[1], returns * returns
    blocks, halves = block_starts(bars, SPA_BLOCKS), block_starts(bars, OVERFITTING_BLOCKS)
    windows = np.append(0, slab.seams)
    rows["blocks"][:, : len(blocks)] = np.add.reduceat(returns, blocks, axis=1)
    for power, values in enumerate((returns, squares)):
        rows["halves"][:, power, : len(halves)] = np.add.reduceat(values, halves, axis=1)
        if len(slab.seams):
            rows["windows"][:, power, : len(slab.seams)] = np.add.reduceat(values, windows, axis=1)[:, :-1]
    excess, raised = returns - held, np.ones_like(returns)
    for power in range(4):
        raised *= excess
        rows["excess_powers"][:, power] = raised.sum(axis=1)
