"""`sweep`: from sources and a grid to a saved run."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from tradebandit import runs
from tradebandit.errors import TradebanditError, import_extra
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.settings.keywords import SweepKeywords
from tradebandit.jobs.settings.sweep import AXES, OWN, SEEDS, SETTINGS, SweepOptions
from tradebandit.jobs.sweep.checkpoint import remove_half_saved_runs
from tradebandit.jobs.sweep.concluding import conclude
from tradebandit.jobs.sweep.playing import Played, Player
from tradebandit.jobs.sweep.preparing import prepare_sweep, with_surveyed
from tradebandit.jobs.sweep.ranking import figure_named, ranked_cells
from tradebandit.settings import takes
from tradebandit.trading import verifying
from tradebandit.trading.settings import Settings, gather


class Sweep(Result):
    @property
    def cells(self) -> pd.DataFrame:
        """A row for each cell, the best first."""
        return self.run.table("cells.csv")


@takes(SETTINGS)
def sweep(
    *sources: Any, strategy: str | Path | None = None, report: bool = True, **flags: Unpack[SweepKeywords]
) -> Sweep:
    """Backtest every cell of a grid, rank the cells, and say whether the best one means anything.

    The values of `params`, and `agent`, `spacing`, `learning_rate` and `exploration`, are lists, or ranges
    written "first:last:count".

    >>> grid = {"fast": range(10, 60, 10), "slow": "50:200:4"}
    >>> result = sweep("sample:nasdaq", bots="ma-cross", params=grid, where="fast < slow", save=False)
    >>> result["cells"], result["verdict"]["edge"]
    (19, False)
    """
    chosen, given = gather(sources, strategy, flags, extra=OWN)
    options = SweepOptions.take_from(given)
    options = replace(options, rank_by=figure_named(options.rank_by))
    axes = {name: given.pop(name, None) for name in AXES}
    settings = Settings.of({"seeds": SEEDS, **given})
    settings = replace(settings, given=settings.given | {name for name in AXES if axes[name] is not None})
    if options.verify:
        verifying.refuse_unverifiable(settings.leverage, bool(settings.deposit))
        import_extra("vectorbt", "vectorbt")
    if options.save:
        check_workspace(report)
    player, failures = prepare_sweep(chosen, axes, settings, options)
    player, played, table = _play(player)
    checkpoints = [played.checkpoint]
    if player.plan.supervised:
        table, unsupervised = _beside_unsupervised(player, table)
        checkpoints.append(unsupervised.checkpoint)
    summary, tables = conclude(player, played, table, failures)
    label = " ".join(stage.name for stage in player.plan.stages)
    if not played.checkpoint:
        made = {name: one.reset_index(drop=True).copy for name, one in tables.items()}
        return Sweep(runs.UnsavedRun(Path("unsaved"), "sweep", label, summary, made), False)
    # Written among the finished cells, so that a sweep that is killed now leaves nothing else behind.
    run = runs.save_run("sweep", label, summary["settings"], summary, tables, played.checkpoint.folder)
    for checkpoint in filter(None, checkpoints):
        checkpoint.remove()
    remove_half_saved_runs()
    return Sweep(run, report)


def _play(player: Player) -> tuple[Player, Played, pd.DataFrame]:
    """The grid's corners tell on which bar all its cells are ready. If another cell needs longer, or the
    check of the best one finds that it does, the sweep is played again from a later bar.
    """
    while True:
        played, cells = player.play(), len(player.plan.grid)
        table = ranked_cells(player.plan, played.rows, player.options.rank_by)
        latest = {number // cells: number for number in sorted(played.late, key=played.late.__getitem__)}
        best = table.index[np.unique(table.index // cells, return_index=True)[1]].tolist()
        later = with_surveyed(player, latest.values() or best)
        if later is player:
            break
        if played.checkpoint:
            played.checkpoint.remove()
        player = later
    if latest:
        played.failed.update(dict.fromkeys(played.late, "Its warm-up changes from one call to the next."))
        with_surveyed(player, best)
    if table.empty:
        raise TradebanditError(played.failed[min(played.failed)])
    return player, played, table


def _beside_unsupervised(player: Player, table: pd.DataFrame) -> tuple[pd.DataFrame, Played]:
    gauge = replace(player.plan.gauge, keeps_returns=False, statistic=None)
    plan = replace(player.plan, gauge=gauge, supervised=False)
    played = replace(player, plan=plan).play()
    medians = ranked_cells(plan, played.rows, "sharpe")[["total_return_p50", "sharpe_p50"]]
    return table.join(medians.add_prefix("unsupervised_")), played
