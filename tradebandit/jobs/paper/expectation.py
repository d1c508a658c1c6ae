"""What a strategy's backtest would lead one to expect of an account that runs it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from tradebandit.engine import Floats
from tradebandit.jobs.paper.account import Account, Backtested
from tradebandit.jobs.paper.deciding import track_of
from tradebandit.markets.trading.accounts import Accounts, BotAccounts
from tradebandit.trading.basket import Basket
from tradebandit.trading.playing import Runs, play_runs
from tradebandit.trading.setup import Setup

RUNS = 8
"""Of an agent that draws."""
MOST_BARS = 10_000
LEAST_STRETCHES = 3
"""The backtest must be this many times as long as the account, to say what is usual."""
SAMPLED = 250


class Expected(TypedDict):
    """The account beside the stretches of its backtest that are as long as it has run."""

    first: Any
    last: Any
    bars: int
    total_return: float
    max_drawdown: float
    usual_return: dict[str, float]
    usual_drawdown: dict[str, float]
    percentile: float
    """The share of those stretches that made less."""


def backtested(account: Account, setups: Sequence[Setup], start: pd.Timestamp) -> Backtested | None:
    """From `setups` that begin where the bots are warmed up. Only the bars before `start` are kept."""
    agent, settings = account.agent, account.settings
    if max(setup.universe.index[setup.first] for setup in setups) >= start:
        return None
    tracks = [track_of(replace(setup, learn_from=None), agent is not None) for setup in setups]
    parts: list[Accounts] = [BotAccounts.of(track)[:1] for track in tracks]
    if agent:
        seeds = np.arange(RUNS if agent.draws else 1)
        runs = [Runs(track, seeds, settings.learning_rate, settings.exploration) for track in tracks]
        parts = [played.accounts for played in play_runs(agent, runs)]
    basket = Basket(tracks, [setup.universe.bars_per_year for setup in setups])
    all_open = basket.times.searchsorted(max(track.times[0] for track in tracks))
    marks = np.arange(all_open, basket.times.searchsorted(start.to_datetime64(), "right"))[-MOST_BARS:]
    first, last = basket.times[marks[[0, -1]]].view(np.int64).tolist()
    return Backtested(first, last, basket.units(parts, marks).astype(np.float32))


def expected(past: Backtested | None, units: Floats) -> Expected | None:
    """`units` are the account's, since the strategy began."""
    bars = len(units) - 1
    if past is None or bars < 1 or units[0] <= 0 or past.units.shape[1] <= LEAST_STRETCHES * bars:
        return None
    starts = np.unique(np.linspace(0, past.units.shape[1] - bars - 1, SAMPLED).astype(int))
    stretches = past.units[:, starts[:, None] + np.arange(bars + 1)].reshape(-1, bars + 1)
    if not len(stretches := stretches[stretches[:, 0] > 0]):
        return None
    (returns, falls), (own, own_fall) = _figures(stretches), _figures(units[None])
    return Expected(
        first=pd.Timestamp(past.first),
        last=pd.Timestamp(past.last),
        bars=bars,
        total_return=float(own[0]),
        max_drawdown=float(own_fall[0]),
        usual_return=_range(returns),
        usual_drawdown=_range(falls),
        percentile=float(np.mean(returns < own[0] - 1e-6) + np.mean(np.abs(returns - own[0]) <= 1e-6) / 2),
    )


def _figures(paths: np.ndarray) -> tuple[Floats, Floats]:
    return paths[:, -1] / paths[:, 0] - 1, (paths / np.maximum.accumulate(paths, axis=1)).min(axis=1) - 1


def _range(figures: Floats) -> dict[str, float]:
    return dict(zip(("p5", "p50", "p95"), np.percentile(figures, [5, 50, 95]).tolist(), strict=True))
