"""What is kept of a cell: its figures, and the sums of its returns that the verdict and walk-forward need."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tradebandit.engine import Floats, Ints, kernel
from tradebandit.evaluation import overfitting
from tradebandit.evaluation.luck import SPA_BLOCKS, block_sums
from tradebandit.evaluation.metrics import METRICS, SPREAD, measure, spread
from tradebandit.jobs.sweep.stages import Stage
from tradebandit.ledger.marking import EQUITY, UNIT
from tradebandit.ledger.panel import CLOSE
from tradebandit.ledger.summaries import GROWTH
from tradebandit.markets.trading.accounts import Accounts, BotAccounts, PositionAccounts, per_bar_returns
from tradebandit.trading import baselines


@dataclass
class Outcome:
    """Of a task."""

    rows: list[np.ndarray] = field(default_factory=list)
    failed: dict[int, str] = field(default_factory=dict)
    """By cell, what went wrong."""
    late: dict[int, int] = field(default_factory=dict)
    """The cells whose bots are not ready on the first bar, and their warm-ups."""

    def add(self, other: "Outcome") -> None:
        self.rows += other.rows
        self.failed |= other.failed
        self.late |= other.late


@dataclass(frozen=True)
class Gauge:
    """Measures cells."""

    stages: Sequence[Stage]
    keeps_returns: bool
    statistic: str | None
    """A figure to rank by that is not among `METRICS`."""

    @property
    def figures(self) -> tuple[str, ...]:
        return (*METRICS, self.statistic) if self.statistic else METRICS

    @property
    def row_type(self) -> np.dtype:
        """The sums are of a cell's returns: the mean over its runs, net of interest."""
        counts = [(name, "i8") for name in ("cell", "rounds", "runs", "beat")]
        sums = [
            ("weights", "f8", (self.stages[0].setup.panel.symbols,)),  # the mean over time
            ("blocks", "f8", (SPA_BLOCKS,)),
            ("halves", "f8", (2, overfitting.BLOCKS)),  # the sums, and the sums of squares
            ("windows", "f8", (2, max(len(stage.choice_bars) for stage in self.stages))),
            ("products", "f8"),  # with the benchmark's returns
        ]
        figures = "spread", "f8", (len(self.figures), len(SPREAD))
        return np.dtype([*counts, figures, *(sums if self.keeps_returns else [])])

    def rows(self, stage: Stage, cells: Ints, by_day: Sequence[Accounts]) -> np.ndarray:
        """`by_day` holds, for each start day, the lanes of each cell in turn."""
        rows = np.zeros(len(cells), self.row_type)
        figures = []
        for accounts in by_day:
            track, summaries = accounts.track, accounts.summaries()
            growth = summaries[:, GROWTH]
            best = growth if isinstance(accounts, BotAccounts) else BotAccounts.of(track).growth().max()
            period = replace(stage.period, rewarded_rounds=len(track.traded) - 1, best_growth=best)
            measured = measure(summaries, period)
            if self.statistic:
                measured = np.vstack([measured, stage.statistic(self.statistic, accounts)])
            figures.append(measured.reshape(len(measured), len(cells), -1))
            rows["beat"] += baselines.beats(growth, stage.held_growth).reshape(len(cells), -1).sum(axis=1)
        together = np.concatenate(figures, axis=2)
        rows["cell"], rows["rounds"], rows["runs"] = cells, len(by_day[0].track.traded), together.shape[2]
        rows["spread"] = (spread(together) if together.shape[2] > 1 else together).swapaxes(0, 1)
        if self.keeps_returns:
            _keep_sums(rows, stage, *mean_returns(stage, by_day, len(cells)))
        return rows


def mean_returns(stage: Stage, by_day: Sequence[Accounts], cells: int) -> tuple[Floats, Floats]:
    """Each cell's mean over its runs: of its return on each bar, net of interest, and of its mean weights."""
    if isinstance(by_day[0], PositionAccounts):
        returns, positions = baselines.mean_returns(list(by_day), cells)
        return returns, positions[:, None]
    panel, first = stage.setup.panel, stage.setup.first
    returns, weights = np.zeros((cells, stage.period.bars)), np.zeros((cells, panel.symbols))
    for accounts in by_day:
        for cell, chunk in _by_cell(accounts, cells):
            walked = chunk.walk(rows=(UNIT, EQUITY), fills=True)
            _add_returns(walked.paths[0], cell, returns)
            _add_weights(walked.fills, walked.paths[1], panel.prices[CLOSE], first, cell, weights)
    runs = sum(map(len, by_day)) // cells
    returns /= runs
    returns -= stage.interest
    return returns, weights / (runs * stage.period.bars)


def _by_cell(accounts: Accounts, cells: int) -> Iterable[tuple[Ints, Accounts]]:
    """Chunks of the lanes, and the cell of each lane."""
    of_lane, done = np.arange(cells).repeat(len(accounts) // cells), 0
    for chunk in accounts.chunks():
        yield of_lane[done : done + len(chunk)], chunk
        done += len(chunk)


def _add_returns(units: Floats, cells: Ints, returns: Floats) -> None:
    for cell, own in zip(cells, units, strict=True):
        returns[cell] += per_bar_returns(own)


@kernel
def _add_weights(
    fills: np.ndarray, equity: Floats, closes: Floats, first: int, cells: Ints, sums: Floats
) -> None:
    """Add up, over the closes after the first, what each lane holds of each symbol over its equity."""
    until = np.empty(len(closes), np.int64)
    for place in range(len(fills) - 1, -1, -1):
        fill = fills[place]
        if place == len(fills) - 1 or fills[place + 1].lane != fill.lane:
            until[:] = equity.shape[1]
        since, total = max(fill.bar - first, 1), 0.0
        for bar in range(since, until[fill.symbol] if fill.held else since):
            if equity[fill.lane, bar] > 0:
                total += closes[fill.symbol, first + bar] / equity[fill.lane, bar]
        sums[cells[fill.lane], fill.symbol] += fill.held * total
        until[fill.symbol] = since


def _keep_sums(rows: np.ndarray, stage: Stage, returns: Floats, weights: Floats) -> None:
    blocks, choices = block_sums(returns), len(stage.choice_bars)
    rows["weights"], rows["blocks"][:, : blocks.shape[1]] = weights, blocks
    rows["products"] = (returns * stage.held_returns).sum(axis=1)
    for power, values in enumerate((returns, returns * returns)):
        halves = block_sums(values, overfitting.BLOCKS)
        rows["halves"][:, power, : halves.shape[1]] = halves
        if choices:
            rows["windows"][:, power, :choices] = np.add.reduceat(
                values, np.append(0, stage.choice_bars), axis=1
            )[:, :-1]
