"""The peers' side of benchmarks/tuning.py. Each job gives return, Sharpe ratio and drawdown for every run.

A peer is used as a careful user would use it: each indicator once, and the comparisons in NumPy.
"""

import os

os.environ |= {"RAPTORBT_NO_VERSION_CHECK": "1", "RAYON_NUM_THREADS": "1"}

import numpy as np
import pandas as pd
import raptorbt
import vectorbt as vbt

FEE = 0.0005
BATCH = 250


def crosses(bars, pairs):
    means = {window: bars.close.rolling(window).mean().to_numpy() for window in set(np.ravel(pairs))}
    return ((means[fast] > means[slow], means[slow] > means[fast]) for fast, slow in pairs)


def rsi_levels(bars, cells):
    moves = bars.close.diff()
    strength = {}
    for window in {cell[0] for cell in cells}:
        up, both = (side.ewm(alpha=1 / window, adjust=False).mean() for side in (moves.clip(0), moves.abs()))
        strength[window] = (100 * up / both).to_numpy()
    return ((strength[window] <= low, strength[window] >= high) for window, low, high in cells)


def raptor(bars, signals, stop=None, take=None):
    config = raptorbt.BacktestConfig(10_000.0, FEE, fill_timing="next_bar_open")
    if stop:
        config.set_fixed_stop(stop)
        config.set_fixed_target(take)
    arrays = [bars[name].to_numpy(float) for name in ("open", "high", "low", "close", "volume")]
    times = bars.index.to_numpy("datetime64[ns]").view(np.int64)
    items = [raptorbt.BatchSingleItem(str(place), *pair) for place, pair in enumerate(signals)]
    figures = []
    for first in range(0, len(items), BATCH):
        for _, result in raptorbt.batch_single_backtest(times, *arrays, items[first : first + BATCH], config):
            metrics = result.metrics
            figures.append((metrics.total_return_pct / 100, metrics.sharpe_ratio, metrics.max_drawdown_pct))
    return figures


def rotation(close, window, top):
    score = close.pct_change(window)
    return ((score.rank(axis=1, ascending=False) <= top) & (score > 0)) / top


def timing(close, window):
    return (close > close.rolling(window).mean()) / close.shape[1]


def vectorbt_portfolios(open_, close, weights, first):
    """`weights` holds a table of them and its step in bars, for each run."""
    orders = []
    for table, every in weights:
        sizes = np.full(close.shape, np.nan)
        sizes[first + 1 :: every] = table.to_numpy()[first:-1:every]
        orders.append(sizes)
    columns = pd.MultiIndex.from_product([range(len(orders)), close.columns], names=["run", "symbol"])
    opens = np.tile(open_.to_numpy(), len(orders))
    portfolio = vbt.Portfolio.from_orders(
        pd.DataFrame(np.tile(close.to_numpy(), len(orders)), close.index, columns),
        size=np.hstack(orders),
        size_type="targetpercent",
        price=opens,
        val_price=opens,
        fees=FEE,
        group_by="run",
        cash_sharing=True,
        call_seq="auto",
        freq="1D",
    )
    figures = portfolio.total_return(), portfolio.sharpe_ratio(year_freq="252D"), portfolio.max_drawdown()
    return list(zip(*figures, strict=True))
