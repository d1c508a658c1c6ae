"""Choose a cell on the past, trade it on the next window, and stitch the windows into one account."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.evaluation.metrics import METRICS, Period, measure, named_spread
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.jobs.sweep.ranking import rankable_sharpe
from tradebandit.jobs.trading import baselines
from tradebandit.jobs.trading.playing import play_runs
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.markets.one_symbol.accounts import CHUNK, Accounts
from tradebandit.markets.one_symbol.track import Track
from tradebandit.report import figures
from tradebandit.schedule import Spacing

MOST_WINDOWS = 1000
OF_ROUNDS = ("mean_reward", "regret")
"""These need one schedule of rounds, which a stitched account does not have."""


@dataclass(frozen=True)
class WalkForward:
    summary: dict[str, Any]
    windows: pd.DataFrame
    equity: pd.DataFrame


def seams_of(symbol: Symbol, window: Spacing | None) -> Ints:
    """The bars, counted from the first decision, at whose close a cell is chosen."""
    window = window or (Spacing("bars", 500) if symbol.prices.intraday else Spacing("d", 365))
    seams = window.decisions(symbol.quotes.times[:-1], symbol.first)[1:] - symbol.first
    if not 1 <= len(seams) <= MOST_WINDOWS:
        raise TradebanditError(
            f"{symbol.name} has {figures.count(len(seams), 'window')} of {figures.spacing(window.label)} to "
            f"trade after the first; walk-forward takes from 1 to {MOST_WINDOWS:,}. Pass another --window."
        )
    return seams


def walk_forward(plan: Plan, symbol: Symbol, rows: np.ndarray, best: int) -> WalkForward:
    """`rows` are the symbol's cells, and `best` is the one that hindsight picks."""
    seams = plan.seams[symbol.name]
    totals, squares = rows["windows"][:, :, : len(seams)].cumsum(axis=2).swapaxes(0, 1)
    past = rankable_sharpe(totals, squares, seams)
    chosen = rows["cell"][past.argmax(axis=0)]
    replayed = _replay(plan, sorted({*chosen, best}))
    bars = np.arange(symbol.first + seams[0], len(symbol.quotes.times))
    daily = replace(symbol.track(), decisions=bars, advice=np.zeros((len(bars), 2, 0)), learning=0)
    period = Period.of(daily, symbol.prices.bars_per_year, plan.settings.cash)
    summary: dict[str, Any] = {"start": daily.times[0], "end": daily.times[-1], "windows": len(seams)}
    equity = {"symbol": symbol.name, "date": daily.times}
    for name, chunks in (
        ("stitched", _stitch(daily, seams - seams[0], [replayed[cell] for cell in chosen])),
        ("in_sample", _stitch(daily, seams[:1] * 0, [replayed[best]])),
        ("buy_and_hold", [baselines.holding(daily)]),
    ):
        summaries = []
        for chunk in chunks:
            summaries.append(chunk.summaries())
            if name not in equity:  # the curve is the median of the first few hundred runs
                equity[name] = np.median(chunk.equity(), axis=0) * plan.settings.cash
        measured = zip(METRICS, measure(np.concatenate(summaries), period), strict=True)
        summary[name] = {
            metric: named_spread(values) for metric, values in measured if metric not in OF_ROUNDS
        }
    windows = pd.DataFrame([plan.cells[cell].described() for cell in chosen])
    windows.insert(1, "date", daily.times[seams - seams[0]])
    best_past = past.max(axis=0)
    windows["past_sharpe"] = np.where(np.isinf(best_past), np.nan, best_past) * np.sqrt(period.bars_per_year)
    return WalkForward(summary, windows, pd.DataFrame(equity))


def _replay(plan: Plan, cells: list[int]) -> dict[int, list[Accounts]]:
    """Each cell's accounts, by start day."""
    replayed: dict[int, list[Accounts]] = {}
    for name, agent in plan.grid.agents.items():
        runs = {cell: plan.slab([cell]).runs() for cell in cells if plan.cells[cell].agent == name}
        played = iter(play_runs(agent, [some for by_day in runs.values() for some in by_day]))
        replayed |= {cell: [next(played).accounts for _ in by_day] for cell, by_day in runs.items()}
    return replayed


def _stitch(daily: Track, starts: Ints, windows: list[list[Accounts]]) -> Iterator[Accounts]:
    """Run i holds, in each window, what run i of that window's cell holds. The ledger charges any change."""
    runs = max(sum(map(len, by_day)) for by_day in windows)
    step = max(1, CHUNK // daily.rounds)
    for first in range(0, runs, step):
        chunk = np.arange(first, min(first + step, runs))
        stretches = zip(windows, np.split(daily.decisions, starts[1:]), strict=True)
        yield Accounts.holding(daily, np.hstack([_held(by_day, chunk, bars) for by_day, bars in stretches]))


def _held(by_day: list[Accounts], runs: Ints, bars: Ints) -> Floats:
    """(runs, bars): the position last decided at each bar. Runs are dealt to the start days in turn."""
    lanes, days = np.divmod(runs % sum(map(len, by_day)), len(by_day))
    held = np.empty((len(runs), len(bars)))
    for day in np.unique(days):
        accounts, own = by_day[day], days == day
        rounds = np.searchsorted(accounts.track.traded, bars, "right") - 1
        held[own] = accounts[lanes[own]].positions()[:, rounds]
    return held
