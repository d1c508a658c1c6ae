"""Play a plan's cells wherever they may run, going on from an interrupted sweep."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import chain

import numpy as np

from tradebandit.bots import Bot
from tradebandit.bots.checking import Checker
from tradebandit.console import log, progress
from tradebandit.engine import Floats, Ints
from tradebandit.engine.workers import run_locally
from tradebandit.errors import TradebanditError
from tradebandit.formats import to_json
from tradebandit.jobs.settings.sweep import SweepOptions
from tradebandit.jobs.sweep import alone, learners
from tradebandit.jobs.sweep.checkpoint import Checkpoint
from tradebandit.jobs.sweep.chosen import Chosen
from tradebandit.jobs.sweep.cluster import RESUME, edition, run_on_cluster
from tradebandit.jobs.sweep.format_1 import migrate
from tradebandit.jobs.sweep.grid import Grid
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.jobs.sweep.rows import Outcome
from tradebandit.markets.trading.accounts import Accounts, BotAccounts
from tradebandit.policies import split_policy
from tradebandit.trading.setup import Setup
from tradebandit.trading.usersfiles import digests
from tradebandit.workspace import typed_path

MOST_ROW_BYTES = 1e9
Task = Callable[[Plan], Outcome]


@dataclass(frozen=True)
class Played:
    rows: np.ndarray
    """One for each of the plan's cells. Those that were not played have no runs."""
    failed: dict[int, str]
    late: dict[int, int]
    resumed: int
    checkpoint: Checkpoint | None


@dataclass(frozen=True)
class Player:
    plan: Plan
    surveys: list[Setup]
    """For each stage."""
    checker: Checker
    options: SweepOptions

    def play(self) -> Played:
        plan = self.plan
        if (size := len(plan) * plan.gauge.row_type.itemsize) > MOST_ROW_BYTES:
            raise TradebanditError(
                f"The windows of {len(plan):,} cells would take {size / 1e9:.1f} GB; the limit is "
                f"{MOST_ROW_BYTES / 1e9:g}. Use fewer cells or a longer --window."
            )
        rows, found = np.zeros(len(plan), plan.gauge.row_type), Outcome()
        checkpoint = Checkpoint(self._fingerprint()) if self.options.save else None
        if checkpoint:
            migrate(plan, self.surveys, checkpoint)
            for some in checkpoint.finished():
                rows[some["cell"]] = some
        if resumed := np.count_nonzero(rows["runs"]):
            log.warning("Resuming an interrupted sweep: %d of %d cells are done.", resumed, len(rows))
        work = self._work()
        with progress("Sweeping", work[rows["runs"] == 0].sum()) as advance:
            # The second turn is for cells that another process could not play, for want of their bots.
            for run in (self._anywhere, self._here):
                missing = np.setdiff1d(np.flatnonzero(rows["runs"] == 0), [*found.failed, *found.late], True)
                with closing(run(missing)) as outcomes:
                    for outcome in outcomes:
                        found.add(replace(outcome, rows=[]))
                        if outcome.rows:
                            some = np.concatenate(outcome.rows)
                            rows[some["cell"]] = some
                            if checkpoint:
                                checkpoint.add(some)
                            advance(work[some["cell"]].sum())
        return Played(rows, found.failed, found.late, int(resumed), checkpoint)

    def replay(self, numbers: Ints) -> dict[int, list[Accounts]]:
        """The accounts of some cells that have been played, for each start day."""
        lone = self.plan.grid.alone[numbers % len(self.plan.grid)]
        replayed: dict[int, list[Accounts]] = {}
        for batch in self.batches(numbers[lone]):
            for lane, number in enumerate(batch.cells.tolist()):
                replayed[number] = [BotAccounts(track, np.array([lane])) for track in batch.tracks]
        for task in learners.tasks(self.plan, numbers[~lone], self.surveys):
            for group, by_day in zip(task.groups, task.accounts(), strict=True):
                for place, number in enumerate(group.cells.tolist()):
                    widths = (len(day) // len(group.cells) for day in by_day)
                    replayed[number] = [
                        day[place * n : (place + 1) * n] for day, n in zip(by_day, widths, strict=True)
                    ]
        return replayed

    def batches(self, numbers: Ints) -> Iterator[alone.Batch]:
        """Of cells that have no agent, in any order."""
        return (batch for walks in self._asked(np.sort(numbers)) for batch in walks.batches)

    def _asked(self, numbers: Ints) -> Iterator[alone.Walks]:
        tasks = list(alone.tasks(self.plan, numbers))
        done = np.empty(0, np.int64)
        for walks in run_locally(
            self.plan, (task.asked for task in tasks), self._workers if tasks[1:] else 1
        ):
            done = np.concatenate([done, walks.cells])
            yield walks
        yield from (task.asked(self.plan) for task in alone.tasks(self.plan, np.setdiff1d(numbers, done)))

    def _tasks(self, numbers: Ints, asked: bool = False) -> Iterator[Task]:
        lone = self.plan.grid.alone[numbers % len(self.plan.grid)]
        variants = self._asked(numbers[lone]) if asked else alone.tasks(self.plan, numbers[lone])
        return chain(variants, learners.tasks(self.plan, numbers[~lone], self.surveys))

    def _here(self, numbers: Ints) -> Generator[Outcome]:
        return run_locally(self.plan, self._tasks(numbers), 1)

    def _anywhere(self, numbers: Ints) -> Generator[Outcome]:
        plan, address = self.plan, self.options.scheduler
        if not address:
            return run_locally(plan, self._tasks(numbers), self._workers, RESUME)
        if not plan.grid.chosen.has_users_code:
            return run_on_cluster(plan, self._tasks(numbers), address)
        without_bots = replace(plan, grid=replace(plan.grid, chosen=Chosen(())))
        return run_on_cluster(without_bots, self._tasks(numbers, asked=True), address)

    @property
    def _workers(self) -> int | None:
        """An object that remembers would be sent to the others with what it has seen."""
        plan = self.plan
        stays = policy_files(plan.grid) or (plan.habits.remembers and not plan.grid.chosen.is_text)
        return 1 if stays else self.options.workers

    def _work(self) -> Floats:
        """For each cell, roughly in proportion to its time."""
        grid, seeds = self.plan.grid, self.plan.stages[0].setup.settings.seeds
        steps = np.array([*(spacing.steps for spacing in grid.values["spacing"]), 1])[grid.steps["spacing"]]
        return np.tile(np.where(grid.alone, 1, 1 + grid.runs(seeds) / steps), len(self.plan.stages))

    def _fingerprint(self) -> str:
        """Equal only for sweeps whose cells have equal figures."""
        plan, grid = self.plan, self.plan.grid
        facts = [
            edition(),
            self.surveys[0].settings.flat() | {"offline": None, "seed": None, "bots": grid.values["bot"]},
            (grid.described(), self.options.where, plan.start_days, plan.supervised),
            (plan.gauge.figures, str(plan.gauge.row_type)),
            [stage.digest() for stage in plan.stages],
            [(survey.fingerprint(), [_options(bot) for bot in survey.bots]) for survey in self.surveys],
            (grid.chosen.digest(), sorted(digests(policy_files(grid), []).values())),
        ]
        return sha256(to_json(facts).encode()).hexdigest()[:24]


def _options(bot: Bot) -> str:
    """Those given in the decorator are not in its name. A function's address changes with every run."""
    return re.sub(r" at 0x\w+", "", repr((bot.options, bot.defaults)))


def policy_files(grid: Grid) -> list[str]:
    """Agents that are users' code, which runs only in the main process."""
    names = (split_policy(agent)[0] for agent in grid.agents)
    return [str(typed_path(name)) for name in names if name.endswith(".py")]
