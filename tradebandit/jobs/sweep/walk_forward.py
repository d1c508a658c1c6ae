"""Choose on the past alone, and trade the cells that are chosen in one account."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import ledger
from tradebandit.engine import Floats, Ints
from tradebandit.evaluation.metrics import METRICS, measure, named_spread
from tradebandit.jobs.sweep.playing import Player
from tradebandit.jobs.sweep.ranking import rankable_sharpe
from tradebandit.jobs.sweep.stages import Stage
from tradebandit.ledger import Book, Tape, Walked
from tradebandit.ledger.marking import EQUITY, UNIT
from tradebandit.markets.records import RecordsMarket
from tradebandit.markets.trading.accounts import Accounts, BotAccounts, per_bar_returns
from tradebandit.policies import make_policy
from tradebandit.schedule import DAY

MOST_RUNS = 1000
"""Of a cell's runs, that are stitched."""
MOST_TAPE = 51_000_000
"""Cells times bars that the recommended agent follows: 10,000 cells for 20 years of days."""
CHUNK = 500_000
LEARNER = "bayes-sharpe"
OF_ROUNDS = ("mean_reward", "regret")
"""These need one schedule of rounds, which a stitched account does not have."""


@dataclass(frozen=True)
class WalkForward:
    summary: dict[str, Any]
    windows: pd.DataFrame
    equity: pd.DataFrame
    notes: list[str]


def walk_forward(player: Player, stage: Stage, rows: np.ndarray, best: int) -> WalkForward:
    """`rows` are the stage's cells that were played, and `best` is the one that hindsight picks."""
    plan, choice_bars, later = player.plan, stage.choice_bars, stage.starting(int(stage.choice_bars[0]))
    past = _past_sharpe(rows, choice_bars, player.options.lookback)
    chosen = rows["cell"][past.argmax(axis=0)]
    replayed = player.replay(np.unique([*chosen, best]))
    lines: dict[str, Iterable[Walked]] = {
        "stitched": _stitched(later, stage.setup.first + choice_bars, chosen, replayed),
        "in_sample": _stitched(later, stage.setup.first + choice_bars[:1], np.array([best]), replayed),
        "buy_and_hold": [later.holding(later.track).walk(rows=(UNIT,), summaries=True)],
    }
    times, notes = later.track.times, []
    summary: dict[str, Any] = {"start": times[0], "end": times[-1], "windows": len(choice_bars)}
    if len(lone := rows["cell"][plan.grid.alone[rows["cell"] % len(plan.grid)]]):
        followed = np.random.default_rng(0).permutation(lone)[: max(1, MOST_TAPE // stage.period.bars)]
        lines["recommended"] = [_recommended(player, stage, later, followed)]
        if len(followed) < len(lone):
            notes.append(
                f"recommended follows {len(followed):,} of the {len(lone):,} cells, drawn at random."
            )
    equity = {"symbol": stage.name, "date": times}
    for name, walks in lines.items():
        units, summaries = zip(*((walked.paths[0], walked.summaries) for walked in walks), strict=True)
        equity[name] = np.median(np.concatenate(units), axis=0) * later.setup.cash
        measured = zip(METRICS, measure(np.concatenate(summaries), later.period), strict=True)
        summary[name] = {
            metric: named_spread(values) for metric, values in measured if metric not in OF_ROUNDS
        }
    windows = plan.described(chosen).reset_index(drop=True)
    windows.insert(1, "date", times[choice_bars - choice_bars[0]])
    best_past = past.max(axis=0)
    windows["past_sharpe"] = np.where(np.isinf(best_past), np.nan, best_past) * np.sqrt(
        later.period.bars_per_year
    )
    return WalkForward(summary, windows, pd.DataFrame(equity), notes)


def _past_sharpe(rows: np.ndarray, choice_bars: Ints, lookback: int | None) -> Floats:
    """(cells, choices): over all the windows before each choice, or the last `lookback` of them."""
    sums, bars = rows["windows"][:, :, : len(choice_bars)].cumsum(axis=2), choice_bars.copy()
    if lookback:
        sums[:, :, lookback:] -= sums[:, :, :-lookback]
        bars[lookback:] -= choice_bars[:-lookback]
    return rankable_sharpe(sums[:, 0], sums[:, 1], bars)


def _stitched(
    later: Stage, decisions: Ints, chosen: Ints, replayed: dict[int, list[Accounts]]
) -> Iterator[Walked]:
    """Run i copies, in each window, run i of that window's cell. Runs are dealt to the start days in turn."""
    distinct, arms = np.unique(chosen, return_inverse=True)
    cells = [replayed[cell] for cell in distinct]
    runs = min(MOST_RUNS, max(sum(map(len, by_day)) for by_day in cells))
    step = max(1, CHUNK // (later.period.bars * len(cells)))
    for first in range(0, runs, step):
        some = np.arange(first, min(first + step, runs))
        parts: list[Accounts] = []
        lanes = np.empty((len(some), len(cells)), int)
        for cell, by_day in enumerate(cells):
            own, days = np.divmod(some % sum(map(len, by_day)), len(by_day))
            for day in np.unique(days):
                wanted, places = np.unique(own[days == day], return_inverse=True)
                lanes[days == day, cell] = sum(map(len, parts)) + places
                parts.append(by_day[day][wanted])
        yield _copy(later, _tape(parts), decisions, lanes[:, arms], 0.0)


def _recommended(player: Player, stage: Stage, later: Stage, cells: Ints) -> Walked:
    """The agent learns from the first bar, about monthly, and has money from the first choice on."""
    batches = sorted(player.batches(cells), key=lambda batch: batch.cells[0])
    order = np.argsort(np.concatenate([batch.cells for batch in batches]))
    tape = _tape([BotAccounts.of(batch.tracks[0]) for batch in batches], order)
    first_choice, period = int(stage.choice_bars[0]), stage.period
    step = (
        first_choice if stage.setup.universe.calendar.intraday else max(1, round(period.bars_per_year / 12))
    )
    marks = np.unique([0, *range(first_choice % step, period.bars, step)])
    years = np.diff(stage.track.times[marks]).astype(float) / (365.25 * DAY)
    interest = np.diff(np.append(0.0, np.log1p(stage.interest).cumsum())[marks])
    returns = np.ascontiguousarray(per_bar_returns(tape.equity[:, marks]).T)
    weights = RecordsMarket(returns, years, interest).follow(make_policy(LEARNER))[marks >= first_choice]
    return _copy(
        later,
        tape,
        stage.setup.first + marks[marks >= first_choice],
        weights[None],
        stage.setup.settings.band,
    )


def _tape(parts: list[Accounts], order: Ints | None = None) -> Tape:
    """What the lanes of `parts` do in accounts that are free of scale. `order` lists them in another."""
    track, lanes = parts[0].track, sum(map(len, parts))
    places = np.arange(lanes) if order is None else np.argsort(order)
    equity, fills, done = np.empty((lanes, len(track.times))), [], 0
    for part in parts:
        free = replace(part, track=replace(part.track, rules=part.track.rules.free, cash=1.0))
        walked, own = free.walk(rows=(EQUITY,), fills=True), places[done : done + len(part)]
        equity[own], walked.fills["lane"] = walked.paths[0], own[walked.fills["lane"]]
        fills.append(walked.fills.copy())
        done += len(part)
    listed = np.concatenate(fills, dtype=fills[0].dtype)
    return Tape.of(track.first, equity, listed[np.argsort(listed["lane"], kind="stable")])


def _copy(later: Stage, tape: Tape, decisions: Ints, choices: np.ndarray, band: float) -> Walked:
    setup = later.setup
    book = Book.opened(len(choices), setup.panel.symbols, setup.cash)
    return ledger.copy(
        setup.panel, setup.rules, tape, decisions, choices, book, band, rows=(UNIT,), summaries=True
    )
