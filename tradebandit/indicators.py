"""Indicators for bots: a thin layer over `ta` that never looks ahead and knows each one's warm-up.

Each takes a Series, or the bars where it needs highs and lows, and is NaN until it has warmed up.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np
import pandas as pd
from ta import momentum, trend, volatility

from tradebandit.engine import Floats, kernel
from tradebandit.errors import TradebanditError

NOISE = 1e-9
"""Differences below this share of the price are rounding, and no crossover."""

_warmups: ContextVar[list[int] | None] = ContextVar("warmups", default=None)


class Macd(NamedTuple):
    line: pd.Series
    signal: pd.Series


class Channel(NamedTuple):
    lower: pd.Series
    upper: pd.Series


class Stochastic(NamedTuple):
    k: pd.Series
    d: pd.Series


class Ichimoku(NamedTuple):
    tenkan: pd.Series
    kijun: pd.Series
    span_a: pd.Series
    span_b: pd.Series


@contextmanager
def noting_warmups() -> Iterator[list[int]]:
    """Collect the warm-up of every indicator that is asked for inside the block."""
    noted: list[int] = []
    token = _warmups.set(noted)
    try:
        yield noted
    finally:
        _warmups.reset(token)


def _warm(values: pd.Series, source: pd.Series | pd.DataFrame, bars: int) -> pd.Series:
    """Mark `values` as needing `bars` more than its source did, so that nested indicators add up."""
    values.attrs["warmup"] = warmup = source.attrs.get("warmup", 0) + bars
    if (noted := _warmups.get()) is not None:
        noted.append(warmup)
    return values


def _check(*windows: int) -> None:
    for window in windows:
        if not isinstance(window, int | np.integer) or window < 1:
            raise TradebanditError(f"An indicator's window must be a whole number above 0, not {window!r}.")


def above(a: pd.Series, b: pd.Series | float, scale: pd.Series | float | None = None) -> pd.Series:
    """Where `a` is above `b` by more than rounding noise. `scale` is the size of the numbers behind them."""
    return a - b > NOISE * abs(a if scale is None else scale)


def sma(series: pd.Series, window: int) -> pd.Series:
    _check(window)
    return _warm(trend.sma_indicator(series, window), series, window - 1)


def ema(series: pd.Series, window: int) -> pd.Series:
    _check(window)
    return _warm(trend.ema_indicator(series, window), series, window - 1)


def lag(series: pd.Series, bars: int) -> pd.Series:
    """The value `bars` bars ago."""
    _check(bars)
    return _warm(series.shift(bars), series, bars)


def deviation(series: pd.Series, window: int) -> pd.Series:
    """The sample deviation of the last `window` per-bar returns."""
    _check(window)
    return _warm((series / series.shift() - 1).rolling(window).std(), series, window)


def rsi(series: pd.Series, window: int = 14) -> pd.Series:
    """Wilder's relative strength index. It is 50 for a price that has not yet moved."""
    _check(window)
    values = momentum.rsi(series, window)
    moved = (series.diff().abs() > NOISE * series.abs()).cummax()
    return _warm(values.where(moved | values.isna(), 50.0), series, window - 1)


def macd(series: pd.Series, fast: int = 12, slow: int = 26, signal: int = 9) -> Macd:
    _check(fast, slow, signal)
    lines = trend.MACD(series, window_fast=fast, window_slow=slow, window_sign=signal)
    bars = max(fast, slow) - 1
    return Macd(_warm(lines.macd(), series, bars), _warm(lines.macd_signal(), series, bars + signal - 1))


def bollinger(series: pd.Series, window: int = 20, deviations: float = 2) -> Channel:
    _check(window)
    bands = volatility.BollingerBands(series, window, deviations)
    return Channel(
        *(_warm(b, series, window - 1) for b in (bands.bollinger_lband(), bands.bollinger_hband()))
    )


def stochastic(bars: pd.DataFrame, window: int = 14, smoothing: int = 3) -> Stochastic:
    _check(window, smoothing)
    k = _warm(momentum.stoch(bars["high"], bars["low"], bars["close"], window), bars, window - 1)
    return Stochastic(k, sma(k, smoothing))


def extremes(bars: pd.DataFrame, window: int) -> Channel:
    """The lowest low and the highest high of the last `window` bars, this one included."""
    _check(window)
    channel = volatility.DonchianChannel(bars["high"], bars["low"], bars["close"], window)
    edges = channel.donchian_channel_lband(), channel.donchian_channel_hband()
    return Channel(*(_warm(edge, bars, window - 1) for edge in edges))


def donchian(bars: pd.DataFrame, window: int = 20) -> Channel:
    """The channel of the `window` bars before this one, so that a close can break out of it."""
    return Channel(*(lag(edge, 1) for edge in extremes(bars, window)))


def fibonacci(bars: pd.DataFrame, level: float, window: int = 20) -> pd.Series:
    """The price `level` of the way from the window's lowest low to its highest high."""
    low, high = extremes(bars, window)
    return _warm(low + level * (high - low), bars, window - 1)


def midpoint(bars: pd.DataFrame, window: int) -> pd.Series:
    """The middle of the window's range: Ichimoku's Tenkan at 9 bars, and its Kijun at 26."""
    return fibonacci(bars, 0.5, window)


def ichimoku(bars: pd.DataFrame, fast: int = 9, medium: int = 26, slow: int = 52) -> Ichimoku:
    """The spans are those that stand over each bar, computed `medium` bars before it.

    `ta` displaces them with a fill from the whole series, which leaks the future.
    """
    tenkan, kijun = midpoint(bars, fast), midpoint(bars, medium)
    mean = _warm((tenkan + kijun) / 2, bars, max(fast, medium) - 1)
    return Ichimoku(tenkan, kijun, lag(mean, medium), lag(midpoint(bars, slow), medium))


def rci(series: pd.Series, window: int = 14) -> pd.Series:
    """The rank correlation of the last `window` values with time, from −1 to 1. Ties share their rank."""
    _check(window)
    values = _rank_correlation(series.to_numpy(np.float64, copy=True), window)
    return _warm(pd.Series(values, series.index), series, window - 1)


@kernel
def _rank_correlation(values: Floats, window: int) -> Floats:
    out = np.full(len(values), np.nan)
    for first in range(len(values) - window + 1):
        cross = spread = 0.0
        for i in range(first, first + window):
            value = values[i]
            noise = NOISE * abs(value)
            rank = value - value  # centred and doubled; NaN where the value is
            for j in range(first, first + window):
                rank += int(value - values[j] > noise) - int(values[j] - value > noise)
            cross += rank * (2 * (i - first) - window + 1)
            spread += rank * rank
        out[first + window - 1] = cross / np.sqrt(spread * window * (window * window - 1) / 3)
    return out
