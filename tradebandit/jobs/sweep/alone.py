"""Cells with no agent: variants of a bot, each walked as it is written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tradebandit import indicators
from tradebandit.bots import Answer, Bot
from tradebandit.bots.options import OPTIONS
from tradebandit.engine import Ints
from tradebandit.errors import TradebanditError
from tradebandit.jobs.sweep.grid import UNUSED, Grid
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.jobs.sweep.rows import Gauge, Outcome
from tradebandit.markets.trading.accounts import BotAccounts
from tradebandit.markets.trading.track import Track
from tradebandit.schedule import Spacing

BATCH_VALUES = 750_000
"""Cells times bars times symbols that are walked at once: enough to hide Python's cost for each."""
LEAST_BATCH = 16
TASK_SECONDS = 0.25
"""Little is lost when a sweep stops, and a task's indicators are shared by many cells."""
Variant = tuple[int, Bot, Answer]


@dataclass(frozen=True)
class Batch:
    """Cells on one schedule, as arrays that any worker can walk."""

    stage: int
    cells: Ints
    tracks: list[Track]
    """One for each start day."""

    def measured(self, gauge: Gauge, lanes: Ints) -> Outcome:
        try:
            by_day = [BotAccounts(track, lanes) for track in self.tracks]
            return Outcome([gauge.rows(gauge.stages[self.stage], self.cells[lanes], by_day)])
        except TradebanditError as error:
            if len(lanes) == 1:
                return Outcome(failed={int(self.cells[lanes[0]]): str(error)})
        outcome, other = (self.measured(gauge, half) for half in np.array_split(lanes, 2))
        outcome.add(other)
        return outcome


@dataclass(frozen=True)
class Walks:
    """A task whose bots have been asked already."""

    batches: list[Batch]
    outcome: Outcome

    @property
    def cells(self) -> Ints:
        """All that it accounts for."""
        unplayed = np.array([*self.outcome.failed, *self.outcome.late], np.int64)
        return np.concatenate([unplayed, *(batch.cells for batch in self.batches)])

    def __call__(self, plan: Plan) -> Outcome:
        outcome = Outcome([], dict(self.outcome.failed), dict(self.outcome.late))
        for batch in self.batches:
            outcome.add(batch.measured(plan.gauge, np.arange(len(batch.cells))))
        return outcome


@dataclass(frozen=True)
class Variants:
    """A task: some of the grid's cells, on one stage."""

    stage: int
    cells: Ints

    def __call__(self, plan: Plan) -> Outcome:
        outcome = Outcome()
        for batch in self._batches(plan, outcome):
            outcome.add(batch.measured(plan.gauge, np.arange(len(batch.cells))))
        return outcome

    def asked(self, plan: Plan) -> Walks:
        outcome = Outcome()
        return Walks(list(self._batches(plan, outcome)), outcome)

    def _batches(self, plan: Plan, outcome: Outcome) -> Iterator[Batch]:
        grid, stage = plan.grid, plan.stages[self.stage]
        if not grid.bots:
            return  # they could not be sent here, so the main process will play these
        asker, offset, ready_by = plan.asker(self.stage), self.stage * len(grid), stage.ready_by
        width = max(LEAST_BATCH, BATCH_VALUES // stage.setup.panel.status.size)
        waiting: dict[Any, list[Variant]] = defaultdict(list)
        with indicators.remembering():
            for cell, bot, same_parameters, schedule in _variants(grid, self.cells):
                try:
                    said = asker(bot, same_parameters)
                except TradebanditError as error:
                    outcome.failed[offset + cell] = str(error)
                    continue
                if said.warmup > ready_by:
                    outcome.late[offset + cell] = said.warmup
                    continue
                waiting[schedule].append((cell, bot, said))
                if len(waiting[schedule]) >= width:
                    yield from self._tracked(plan, waiting.pop(schedule), outcome)
            for variants in waiting.values():
                yield from self._tracked(plan, variants, outcome)

    def _tracked(self, plan: Plan, variants: list[Variant], outcome: Outcome) -> Iterator[Batch]:
        cells, bots, answers = zip(*variants, strict=True)
        numbers = self.stage * len(plan.grid) + np.array(cells)
        try:
            setup = plan.stages[self.stage].with_bots(bots, answers)
            tracks = plan.tracks(setup, False, plan.grid.value("spacing", cells[0]))
        except TradebanditError as error:
            if len(variants) == 1:
                outcome.failed[int(numbers[0])] = str(error)
                return
            for variant in variants:
                yield from self._tracked(plan, [variant], outcome)
        else:
            yield Batch(self.stage, numbers, tracks)


def _variants(grid: Grid, cells: Ints) -> Iterator[tuple[int, Bot, bool, int]]:
    """Each cell, its bot, whether only its options differ from the last one's, and its schedule's number.

    The bots are those of `Grid.variants`, made quicker: their values have been checked.
    """
    own, same = grid.own, ~grid.changes(cells, ["bot", *grid.own])
    options = [column for column, name in grid.params.items() if name in OPTIONS]
    keys = zip(*(grid.steps[column][cells].tolist() for column in ("bot", "spacing", *options)), strict=True)
    pairs = [[(grid.params[column], value) for value in grid.values[column]] for column in own]
    steps = (
        np.array([grid.steps[column][cells] for column in own], int).reshape(len(own), len(cells)).T.tolist()
    )
    models: dict[tuple[int, ...], tuple[Bot, int]] = {}
    schedules: dict[tuple[Spacing | None, bool, int], int] = {}
    for cell, name, key, taken, alike in zip(
        cells.tolist(), grid.names[cells], keys, steps, same.tolist(), strict=True
    ):
        if key not in models:
            model = grid.variants(cell)[0]
            schedule = model.options.every, "every" in model.typed, key[1]
            models[key] = model, schedules.setdefault(schedule, len(schedules))
        model, number = models[key]
        parameters = dict(model.parameters)
        for values, step in zip(pairs, taken, strict=True):
            if step != UNUSED and values[step][0] in parameters:
                parameters[values[step][0]] = values[step][1]
        yield cell, model.sibling(name, parameters), alike, number


def tasks(plan: Plan, numbers: Ints) -> Iterator[Variants]:
    """Tasks for the cells with those numbers. Cells that share a signal stay together, within reason."""
    grid = plan.grid
    stages, cells = np.divmod(numbers, len(grid))
    for stage in np.unique(stages).tolist():
        own = cells[stages == stage]
        new = grid.changes(own, ["bot", *grid.own])
        asking = plan.habits.seconds
        walking = 1e-5 + 1e-9 * plan.stages[stage].setup.panel.status.size
        if plan.gauge.statistic or plan.start_days:
            walking *= 30
        seconds = np.cumsum(walking + plan.supervised + new * asking)
        may_part = new[1:] | (asking < TASK_SECONDS / 10)
        for some in np.split(own, np.flatnonzero((np.diff(seconds // TASK_SECONDS) > 0) & may_part) + 1):
            yield Variants(stage, some)
