"""`sweep`: from sources and a grid to a saved run."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import runs
from tradebandit.bots import choose_bots
from tradebandit.console import log, progress
from tradebandit.errors import TradebanditError, import_extra, unknown
from tradebandit.evaluation.metrics import METRICS, Period, measure, named
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.sweep import workers
from tradebandit.jobs.sweep.checkpoint import Checkpoint
from tradebandit.jobs.sweep.grid import AXES, Grid
from tradebandit.jobs.sweep.plan import TASK_WORK, Plan
from tradebandit.jobs.sweep.ranking import ranked_cells
from tradebandit.jobs.sweep.tasks import row_type
from tradebandit.jobs.sweep.verdict import judge
from tradebandit.jobs.sweep.walk_forward import seams_of, walk_forward
from tradebandit.jobs.trading import baselines, second_opinion
from tradebandit.jobs.trading.playing import play_runs
from tradebandit.jobs.trading.symbols import Symbol, load_symbols
from tradebandit.schedule import Spacing
from tradebandit.trading import values
from tradebandit.trading.kinds import STEP
from tradebandit.trading.settings import Settings, gather

SEEDS = 200
TOP = 10
WORTH_WORKERS = 8 * TASK_WORK
"""A smaller sweep is over before another process has started."""


class Sweep(Result):
    @property
    def cells(self) -> pd.DataFrame:
        """A row for each cell, the best first."""
        return self.run.table("cells.csv")


@dataclass(frozen=True)
class Options:
    """The settings that only a sweep has."""

    workers: int | None = None
    scheduler: str | None = None
    start_days: bool = False
    verdict: bool = True
    walk_forward: bool = False
    window: Spacing | None = None
    rank_by: str = "sharpe"
    verify: bool = False

    @classmethod
    def take_from(cls, given: dict[str, Any]) -> "Options":
        checks: dict[str, values.Check] = {
            "workers": values.whole(1, 1024),
            "scheduler": values.text,
            "window": STEP,
            "rank_by": lambda name, value: values.text(name, value).lower().replace("-", "_"),
        }
        own: dict[str, Any] = {
            key: checks.get(key, values.switch)(key, given.pop(key)) for key in OWN if key in given
        }
        options = cls(**own)
        if options.rank_by not in METRICS:
            raise unknown("metric", options.rank_by, METRICS)
        if options.window and not options.walk_forward:
            raise TradebanditError("--window is the step of --walk-forward. Pass both.")
        if options.verify:
            import_extra("vectorbt", "vectorbt")
        return options


OWN = tuple(one.name for one in fields(Options))


def sweep(*sources: Any, strategy: str | Path | None = None, report: bool = True, **flags: Any) -> Sweep:
    """Backtest every cell of a grid, rank the cells, and say whether the best one means anything.

    `agent`, `spacing`, `learning_rate` and `exploration` take lists, or ranges written "first:last:count".

    >>> result = sweep("sample:nasdaq", spacing=[5, 18], exploration="0:0.1:3", seeds=10, report=False)
    >>> result["runs"], result["verdict"]["edge"]
    (60, False)
    """
    chosen, given = gather(sources, strategy, flags, extra=OWN)
    options = Options.take_from(given)
    axes = {name: given.pop(name, None) for name in AXES}
    settings = Settings.of({"seeds": SEEDS, **given})
    grid = Grid.of(axes, settings, len(chosen))
    if settings.supervisor:
        from tradebandit.jobs.trading.masking import refuse_without_cash_arm

        for agent in grid.agents.values():
            refuse_without_cash_arm(agent, settings)
    check_workspace(report)
    plan, failures = _plan(chosen, grid, settings, options)
    plans = [plan, replace(plan, supervised=False, keeps_returns=False, seams={})][: 1 + plan.supervised]
    checkpoints = [Checkpoint(one.fingerprint()) for one in plans]
    (rows, resumed), *unsupervised = (_play(*pair, options) for pair in zip(plans, checkpoints, strict=True))
    table = ranked_cells(plan, rows, options.rank_by)
    for other, _ in unsupervised:
        medians = ranked_cells(plan, other, options.rank_by)[["total_return_p50", "sharpe_p50"]]
        table = table.join(medians.add_prefix("unsupervised_"))
    flat = settings.flat() | grid.described() | {"sources": [s.prices.source for s in plan.symbols.values()]}
    flat |= {key: getattr(options, key) for key in OWN} | {"window": options.window and options.window.label}
    summary, tables = _conclude(plan, rows, table, options)
    summary |= {"resumed_cells": resumed, "failures": failures, "settings": flat}
    run = runs.save_run("sweep", " ".join(plan.symbols), flat, summary, {"cells.csv": table, **tables})
    for checkpoint in checkpoints:
        checkpoint.remove()
    return Sweep(run, report)


def _plan(
    sources: list[Any], grid: Grid, settings: Settings, options: Options
) -> tuple[Plan, list[dict[str, str]]]:
    """A symbol that cannot be had is reported, and the rest go on."""
    symbols: dict[str, Symbol] = {}
    seams, failures = {}, []
    for source, symbol in zip(
        sources, load_symbols(sources, choose_bots(settings.bots), settings), strict=True
    ):
        try:
            if isinstance(symbol, TradebanditError):
                raise symbol
            if options.walk_forward:
                seams[symbol.name] = seams_of(symbol, options.window)
            symbols[symbol.name] = symbol
        except TradebanditError as error:
            name = str(source) if isinstance(source, str | Path) else "a DataFrame"
            failures.append({"source": name, "error": str(error)})
    if not symbols:
        raise TradebanditError(failures[0]["error"])
    for failure in failures:
        log.warning("Skipping %s: %s", failure["source"], failure["error"])
    keeps_returns = options.verdict or options.walk_forward
    return Plan(
        symbols, grid, settings, options.start_days, settings.supervisor, keeps_returns, seams
    ), failures


def _play(plan: Plan, checkpoint: Checkpoint, options: Options) -> tuple[np.ndarray, int]:
    """Every cell's row, and how many of them an interrupted sweep had left."""
    rows = np.zeros(len(plan.cells), row_type(plan.windows))
    for some in checkpoint.finished():
        rows[some["cell"]] = some
    missing = np.flatnonzero(rows["runs"] == 0)
    if resumed := len(rows) - len(missing):
        log.warning("Resuming an interrupted sweep: %d of %d cells are done.", resumed, len(rows))
    work = plan.work[missing].sum()
    with (
        progress("Sweeping", work) as advance,
        closing(_finished(plan, missing.tolist(), work, options)) as done,
    ):
        for some in done:
            rows[some["cell"]] = some
            checkpoint.add(some)
            advance(plan.work[some["cell"]].sum())
    return rows, resumed


def _finished(plan: Plan, cells: list[int], work: float, options: Options) -> Generator[np.ndarray]:
    if options.scheduler:
        if plan.policy_files:
            raise TradebanditError(
                f"Workers never run your code, so {plan.policy_files[0]} cannot go to a cluster."
            )
        return workers.run_on_cluster(plan.tasks(cells), options.scheduler)
    alone = plan.policy_files or work + 100_000 * len(cells) < WORTH_WORKERS
    return workers.run_locally(plan.tasks(cells), 1 if alone else options.workers)


def _conclude(
    plan: Plan, rows: np.ndarray, table: pd.DataFrame, options: Options
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    holding, verdicts, walks = {}, {}, {}
    with progress("Weighing the results", len(plan.symbols)) as advance:
        for name, symbol in plan.symbols.items():
            cells, track = table.index[table["symbol"] == name], symbol.track()
            own = rows[np.sort(cells)]
            period = Period.of(track, symbol.prices.bars_per_year, plan.settings.cash)
            holding[name] = named(measure(baselines.holding(track).summaries(), period)[:, 0])
            if options.verdict:
                verdicts[name] = judge(name, own, track, len(plan.symbols))
            if options.walk_forward:
                walks[name] = walk_forward(plan, symbol, own, cells[0])
            advance(1)
    top = table.head(TOP).to_dict("records")
    strongest = min(
        verdicts.values(),
        key=lambda v: (v["p_value"] or 2, v["symbol"] != top[0]["symbol"], v["symbol"]),
        default=None,
    )
    summary = {
        "sentence": strongest["sentence"]
        if strongest
        else "No verdict was asked for, so the best cell may be luck.",
        "runs": rows["runs"].sum(),
        "cells": len(rows),
        "rank_by": options.rank_by,
        "best": top[0],
        "top": top,
        "best_by_symbol": {
            cell["symbol"]: cell for cell in table.drop_duplicates("symbol").to_dict("records")
        },
        "buy_and_hold": holding,
        "verdict": strongest,
        "verdicts": verdicts,
        "walk_forward": {name: walk.summary for name, walk in walks.items()} or None,
        "data": [symbol.described() for symbol in plan.symbols.values()],
    }
    if options.verify:
        best = plan.cells[table.index[0]]
        one = replace(plan.slab([table.index[0]]).runs()[0][:1], seeds=np.array([plan.settings.seed]))
        accounts = play_runs(plan.grid.agents[best.agent], [one])[0].accounts
        summary["verify"] = second_opinion.verify([accounts], [best.symbol], plan.settings.cash)
    if not walks:
        return summary, {}
    return summary, {
        "walk_forward.csv": pd.concat([walk.windows for walk in walks.values()]),
        "walk_forward_equity.csv": pd.concat([walk.equity for walk in walks.values()]),
    }
