"""What a sweep found, as the document that `--json` prints and the tables that are saved."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.console import progress
from tradebandit.evaluation.metrics import measure, named
from tradebandit.formats import plain
from tradebandit.jobs.sweep import commands
from tradebandit.jobs.sweep.playing import Played, Player
from tradebandit.jobs.sweep.ranking import neighbours, records
from tradebandit.jobs.sweep.stages import Stage
from tradebandit.jobs.sweep.verdict import judge
from tradebandit.jobs.sweep.walk_forward import walk_forward
from tradebandit.trading import verifying
from tradebandit.trading.baselines import HOLDING
from tradebandit.trading.notes import setup_notes

TOP = 10


def conclude(
    player: Player, played: Played, table: pd.DataFrame, failures: list[dict[str, str]]
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    plan, options, grid = player.plan, player.options, player.plan.grid
    leaders = table[~(table.index // len(grid)).duplicated()]
    holding, verdicts, walks = {}, {}, {}
    with progress("Weighing the results", len(leaders)) as advance:
        for best in sorted(leaders.index.tolist()):
            place = best // len(grid)
            stage, rows = plan.stages[place], played.rows[place * len(grid) : (place + 1) * len(grid)]
            rows = rows if rows["runs"].all() else rows[rows["runs"] > 0]
            holding[stage.name] = _held(player, stage)
            if options.verdict:
                verdicts[stage.name] = judge(player, stage, rows)
            if options.walk_forward:
                walks[stage.name] = walk_forward(player, stage, rows, best)
            advance(1)
    top = records(plan, table.head(TOP))
    strongest = min(
        verdicts.values(),
        key=lambda one: (one.p_value or 2, one.symbol != top[0]["symbol"], one.symbol),
        default=None,
    )
    notes = [note for survey in player.surveys if survey.bots for note in setup_notes([survey])]
    summary = {
        "sentence": strongest.sentence
        if strongest
        else "No verdict was asked for, so the best cell may be luck.",
        "runs": played.rows["runs"].sum(),
        "cells": len(table),
        "resumed_cells": played.resumed,
        "rank_by": options.rank_by,
        "parameters": grid.parameters,
        "best": top[0],
        "top": top,
        "neighbours": records(plan, neighbours(plan, table)),
        "best_by_symbol": {cell["symbol"]: cell for cell in records(plan, leaders)},
        "buy_and_hold": holding,
        "verdict": strongest and asdict(strongest),
        "verdicts": {name: asdict(verdict) for name, verdict in verdicts.items()},
        "walk_forward": {name: walk.summary for name, walk in walks.items()} or None,
        "failures": failures + _failed(player, played),
        "notes": list(dict.fromkeys([*notes, *(note for walk in walks.values() for note in walk.notes)])),
        **_given(player),
    }
    summary["best_command"] = commands.command(summary, top[0])
    if options.verify:
        summary["verify"] = _verified(player, int(table.index[0]))
    tables = {"cells.csv": table}
    if walks:
        tables["walk_forward.csv"] = pd.concat([walk.windows for walk in walks.values()])
        tables["walk_forward_equity.csv"] = pd.concat([walk.equity for walk in walks.values()])
    return summary, tables


def _held(player: Player, stage: Stage) -> dict[str, Any]:
    setup, statistic = stage.setup, player.plan.gauge.statistic
    spacing = setup.settings.spacing_for(setup.universe.calendar.intraday)
    accounts = stage.holding(
        replace(stage.track, decisions=setup.universe.calendar.decisions(spacing, setup.first))
    )
    period = replace(stage.period, rewarded_rounds=len(accounts.track.traded) - 1)
    figures = named(measure(accounts.summaries(), period)[:, 0])
    return figures | ({statistic: stage.statistic(statistic, accounts)[0]} if statistic else {})


def _failed(player: Player, played: Played) -> list[dict[str, str]]:
    plan, found = player.plan, []
    for number, error in sorted(played.failed.items()):
        place, cell = divmod(number, len(plan.grid))
        source = plan.stages[place].setup.universe.prices[0].source
        found.append({"source": source, "bot": plan.grid.label(cell), "error": error})
    return found


def _given(player: Player) -> dict[str, Any]:
    """What the sweep was given."""
    plan, grid = player.plan, player.plan.grid
    data = [
        described | {"ticker": prices.ticker}
        for stage in plan.stages
        for described, prices in zip(stage.setup.described(), stage.setup.universe.prices, strict=True)
    ]
    first_bars = {}
    for stage in plan.stages:
        bars = {"start": stage.setup.first, "learn_from": stage.setup.learn_from}
        # A --start reaches back past the symbols' shared dates, and a user's code might read that far.
        if stage.setup.panel.symbols > 1 and not stage.setup.settings.start and grid.chosen.has_users_code:
            bars["ignore_before"] = 0
        first_bars[stage.name] = {
            key: stage.setup.panel.dates[bar] for key, bar in bars.items() if bar is not None
        }
    sources = {"sources": list(dict.fromkeys(one["source"] for one in data))}
    return {
        "benchmark": plan.stages[0].benchmark.name if plan.stages[0].benchmark else HOLDING,
        "portfolio": any(bot.is_portfolio for bot in grid.bots),
        "bots": commands.bots_described(grid),
        "bot_names": grid.values["bot"],
        "bots_were_typed": grid.chosen.is_text,
        "first_bars": plain(first_bars),
        "data": data,
        "settings": player.surveys[0].settings.flat() | player.options.flat() | grid.described() | sources,
    }


def _verified(player: Player, best: int) -> dict[str, Any]:
    (by_day,) = player.replay(np.array([best])).values()
    setup = player.plan.stages[best // len(player.plan.grid)].setup
    lane = setup.settings.seed % len(by_day[0])
    return verifying.verify([by_day[0][lane : lane + 1]], [setup.universe.symbols])
