"""Moving averages, and other ways to tell a trend."""

import math
from typing import NamedTuple

import numpy as np

from tradebandit.indicators import kernels, rolling
from tradebandit.indicators.declaring import indicator
from tradebandit.indicators.kinds import Bars, Values
from tradebandit.indicators.ranges import around, atr, midpoint, true_range


class Macd(NamedTuple):
    line: Values
    signal: Values

    @property
    def histogram(self) -> Values:
        return self.line - self.signal


class Ichimoku(NamedTuple):
    tenkan: Values
    kijun: Values
    span_a: Values
    span_b: Values


class Dmi(NamedTuple):
    plus: Values
    minus: Values


class Supertrend(NamedTuple):
    line: Values
    direction: Values
    """1 while the line is under the price, and −1 while it is over it."""


@indicator(lambda p: p.window - 1)
def sma(series: Values, window: int) -> Values:
    """The mean of the last `window` values."""
    return rolling.mean(series, window)


@indicator(lambda p: p.window - 1)
def ema(series: Values, window: int, from_mean: bool = False) -> Values:
    """The exponential mean. It starts at the first value or, as TA-Lib's, `from_mean` of the first window."""
    return rolling.exponential_mean(series, window, window if from_mean else 1)


@indicator(lambda p: p.window - 1)
def wma(series: Values, window: int) -> Values:
    """The mean in which the newest value counts `window` times, and the oldest once."""
    return rolling.weighted_mean(series, window)


@indicator(lambda p: p.window + math.isqrt(p.window) - 2)
def hma(series: Values, window: int) -> Values:
    """Hull's moving average, which lags less than the others."""
    ahead = 2 * wma(series, max(window // 2, 1)) - wma(series, window)
    return rolling.weighted_mean(ahead, math.isqrt(window))


@indicator(lambda p: (max(p.fast, p.slow) - 1, max(p.fast, p.slow) + p.signal - 2))
def macd(series: Values, fast: int = 12, slow: int = 26, signal: int = 9) -> Macd:
    """The fast EMA less the slow one, and the EMA of that."""
    line = ema(series, fast) - ema(series, slow)
    return Macd(line, rolling.exponential_mean(line, signal))


@indicator(
    lambda p: (p.fast - 1, p.medium - 1, max(p.fast, p.medium) + p.medium - 1, p.slow + p.medium - 1),
    reads="high low",
)
def ichimoku(bars: Bars, fast: int = 9, medium: int = 26, slow: int = 52) -> Ichimoku:
    """The spans are those that stand over each bar, computed `medium` bars before it."""
    tenkan, kijun = midpoint(bars, fast), midpoint(bars, medium)
    spans = (tenkan + kijun) / 2, midpoint(bars, slow)
    return Ichimoku(tenkan, kijun, *(rolling.earlier(span, medium) for span in spans))


@indicator(lambda p: p.window, reads="high low close")
def dmi(bars: Bars, window: int = 14) -> Dmi:
    """Wilder's +DI and −DI: the percentages of the true range that were moves up and moves down."""
    up, down = rolling.change(bars.high), -rolling.change(bars.low)
    moves = up * (up > np.maximum(down, 0)), down * (down > np.maximum(up, 0)), true_range(bars)
    # As in TA-Lib, the first bar seeds the means as one that did not move.
    plus, minus, whole = (
        rolling.wilders_mean(np.where(np.isnan(move), 0 * bars.close, move), window) for move in moves
    )
    whole = np.where(np.isnan(rolling.earlier(whole)), np.nan, whole)
    return Dmi(100 * rolling.share(plus, whole, 0), 100 * rolling.share(minus, whole, 0))


@indicator(lambda p: 2 * p.window - 1, reads="high low close")
def adx(bars: Bars, window: int = 14) -> Values:
    """Wilder's average directional index: a trend's strength, either way, from 0 to 100."""
    plus, minus = dmi(bars, window)
    return rolling.wilders_mean(100 * rolling.share(np.abs(plus - minus), plus + minus, 0), window)


@indicator(lambda p: p.window, reads="high low close")
def supertrend(bars: Bars, window: int = 10, multiple: float = 3) -> Supertrend:
    """A stop that trails the bars' middle by a multiple of the average true range. It starts above them."""
    bands = around((bars.high + bars.low) / 2, multiple * atr(bars, window))
    return Supertrend(*rolling.by_symbol(kernels.supertrend, [*bands, bars.close], results=2))


@indicator(lambda p: 1, reads="high low")
def psar(bars: Bars, step: float = 0.02, most: float = 0.2) -> Values:
    """Wilder's parabolic stop and reverse: under the bars in a rise, and over them in a fall."""
    return rolling.by_symbol(kernels.parabolic_stop, [bars.high, bars.low], step, most)[0]
