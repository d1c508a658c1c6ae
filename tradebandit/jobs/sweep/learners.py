"""Cells with an agent. Their bots are asked in the main process, so a task holds only arrays and names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tradebandit import indicators
from tradebandit.bots import Bot
from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.jobs.sweep.axes import RATES
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.jobs.sweep.rows import Outcome
from tradebandit.markets.trading.accounts import Accounts
from tradebandit.markets.trading.track import Track
from tradebandit.trading.agents import Agent
from tradebandit.trading.playing import BATCH_LANES, Runs, play_runs, refuse_huge_record, spread_over
from tradebandit.trading.setup import Setup

TASK_WORK = 12_000_000
"""Lanes times rounds in a task: about a tenth of a second, so that little is lost when a sweep stops."""
TASK_BARS = 2_000_000
"""Cells and tracks times bars in a task, which bounds its memory."""


@dataclass(frozen=True)
class Rates:
    """Cells that differ only in their rates."""

    stage: int
    cells: Ints
    rates: Floats
    """(2, cells): the learning rate and the exploration rate."""
    tracks: list[Track]
    """One for each start day."""
    seeds: int

    def __getitem__(self, cells: slice) -> "Rates":
        # Its own tracks, since one task fills their caches while another is being sent to a worker.
        tracks = [replace(track, bots=replace(track.bots)) for track in self.tracks]
        return Rates(self.stage, self.cells[cells], self.rates[:, cells], tracks, self.seeds)

    def runs(self) -> list[Runs]:
        """For each start day, the lanes of each cell in turn."""
        return [
            Runs(track, np.tile(seeds, len(self.cells)), *np.repeat(self.rates, len(seeds), axis=1))
            for track, seeds in zip(self.tracks, spread_over(self.tracks, self.seeds), strict=True)
        ]


@dataclass(frozen=True)
class Rounds:
    """A task: cells that one agent plays side by side."""

    agent: Agent
    groups: list[Rates]
    outcome: Outcome = field(default_factory=Outcome)
    """Of the cells that cannot be played."""

    def accounts(self) -> list[list[Accounts]]:
        """For each group and start day."""
        played = iter(play_runs(self.agent, [runs for group in self.groups for runs in group.runs()]))
        return [[next(played).accounts for _ in group.tracks] for group in self.groups]

    def __call__(self, plan: Plan) -> Outcome:
        outcome = Outcome([], dict(self.outcome.failed), dict(self.outcome.late))
        for group, by_day in zip(self.groups, self.accounts(), strict=True):
            try:
                outcome.rows.append(plan.gauge.rows(plan.stages[group.stage], group.cells, by_day))
            except TradebanditError as error:
                outcome.failed |= dict.fromkeys(group.cells.tolist(), str(error))
        return outcome


def tasks(plan: Plan, numbers: Ints, surveys: Sequence[Setup]) -> Iterator[Rounds]:
    """Tasks for the cells with those numbers, made only as they are needed."""
    task, fullness = None, 0.0
    for whole in grouped(plan, numbers, surveys):
        if not whole.groups:
            yield whole
            continue
        group = whole.groups[0]
        lanes, track = max(group.seeds, len(group.tracks)), group.tracks[0]
        bar_share = len(track.times) / TASK_BARS
        wanted_lanes = BATCH_LANES * max(1, TASK_WORK // (BATCH_LANES * track.rounds))
        cell_share = max(lanes / wanted_lanes, bar_share)
        while len(group.cells):
            fit = int((1 - fullness) / cell_share)
            if task and (fit < 1 or task.agent != whole.agent):
                yield task
                task, fullness = None, 0.0
                continue
            taken, group = group[: max(fit, 1)], group[max(fit, 1) :]
            task = task or Rounds(whole.agent, [])
            task.groups.append(taken)
            fullness += max(len(taken.cells) * cell_share, len(taken.tracks) * bar_share)
    if task:
        yield task


def grouped(plan: Plan, numbers: Ints, surveys: Sequence[Setup]) -> Iterator[Rounds]:
    """One group at a time, or else its failure. Groups with as many rounds are neighbours."""
    grid = plan.grid
    stages, cells = np.divmod(numbers, len(grid))
    shared = ["agent", *grid.params, "spacing"]
    order = np.lexsort([cells, stages, *(grid.steps[column][cells] for column in reversed(shared))])
    numbers, stages, cells = numbers[order], stages[order], cells[order]
    starts = np.flatnonzero(grid.changes(cells, shared) | (np.diff(stages, prepend=-1) != 0))
    rates = np.nan_to_num(np.array([grid.column(rate)[cells] for rate in RATES], float))
    setups: dict[int, Setup] = {}
    new_bots = grid.changes(cells, grid.params)
    for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(cells)], strict=False):
        stage, cell, own = int(stages[start]), int(cells[start]), numbers[start:end]
        settings, bots = plan.stages[stage].setup.settings, grid.variants(cell)
        agent = Agent.of(grid.value("agent", cell), settings, bots)
        if new_bots[start]:
            setups.clear()
        try:
            if stage not in setups:
                setups[stage] = _with_answers(plan, stage, bots, surveys[stage])
            warmup = max(said.warmup for said in setups[stage].answers)
            if warmup > plan.stages[stage].ready_by:
                yield Rounds(agent, [], Outcome(late=dict.fromkeys(own.tolist(), warmup)))
                continue
            tracks = plan.tracks(setups[stage], True, grid.value("spacing", cell))
            agent.refuse_unfit(setups[stage], tracks[0])
        except TradebanditError as error:
            yield Rounds(agent, [], Outcome(failed=dict.fromkeys(own.tolist(), str(error))))
            continue
        seeds = settings.seeds if agent.draws else 1
        refuse_huge_record(agent, seeds, tracks[0].rounds)
        yield Rounds(agent, [Rates(stage, own, rates[:, start:end], tracks, seeds)])


def _with_answers(plan: Plan, stage: int, bots: Sequence[Bot], survey: Setup) -> Setup:
    known, asker = dict(zip(survey.names, survey.answers, strict=True)), plan.asker(stage)
    with indicators.remembering():
        return plan.stages[stage].with_bots(bots, [known.get(bot.name) or asker(bot) for bot in bots])
