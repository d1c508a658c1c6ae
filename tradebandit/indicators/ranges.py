"""How far prices move, and the channels that they move in."""

from typing import NamedTuple

import numpy as np

from tradebandit.engine import Floats
from tradebandit.indicators import rolling
from tradebandit.indicators.declaring import indicator
from tradebandit.indicators.kinds import Bars, Values


class Channel(NamedTuple):
    lower: Values
    upper: Values

    @property
    def middle(self) -> Values:
        return (self.lower + self.upper) / 2


@indicator(lambda p: p.window - 1)
def highest(series: Values, window: int) -> Values:
    """The highest of the last `window` values, this one included."""
    return rolling.highest(series, window)


@indicator(lambda p: p.window - 1)
def lowest(series: Values, window: int) -> Values:
    """The lowest of the last `window` values, this one included."""
    return rolling.lowest(series, window)


@indicator(lambda p: p.window - 1)
def stdev(series: Values, window: int) -> Values:
    """The population deviation of the last `window` values."""
    return rolling.mean_and_deviation(series, window)[1]


@indicator(lambda p: p.window)
def deviation(series: Values, window: int) -> Values:
    """The sample deviation of the last `window` per-bar returns."""
    return rolling.mean_and_deviation(series / rolling.earlier(series) - 1, window, ddof=1)[1]


@indicator(lambda p: 1, reads="high low close")
def true_range(bars: Bars) -> Values:
    """The bar's range, stretched to the close before it."""
    before = rolling.earlier(bars.close)
    return np.maximum(bars.high, before) - np.minimum(bars.low, before)


@indicator(lambda p: p.window, reads="high low close")
def atr(bars: Bars, window: int = 14) -> Values:
    """Wilder's average true range."""
    return rolling.wilders_mean(true_range(bars), window)


@indicator(lambda p: p.window - 1)
def bollinger(series: Values, window: int = 20, deviations: float = 2) -> Channel:
    """The mean, less and plus some population deviations."""
    middle, spread = rolling.mean_and_deviation(series, window)
    return around(middle, deviations * spread)


@indicator(lambda p: max(p.window - 1, p.atr_window), reads="high low close")
def keltner(bars: Bars, window: int = 20, multiple: float = 2, atr_window: int = 10) -> Channel:
    """The EMA of the closes, less and plus a multiple of the average true range."""
    return around(rolling.exponential_mean(bars.close, window), multiple * atr(bars, atr_window))


@indicator(lambda p: p.window - 1, reads="high low")
def extremes(bars: Bars, window: int) -> Channel:
    """The lowest low and the highest high of the last `window` bars, this one included."""
    return Channel(rolling.lowest(bars.low, window), rolling.highest(bars.high, window))


@indicator(lambda p: p.window, reads="high low")
def donchian(bars: Bars, window: int = 20) -> Channel:
    """The channel of the `window` bars before this one, so that a close can break out of it."""
    return Channel(*map(rolling.earlier, extremes(bars, window)))


@indicator(lambda p: p.window - 1, reads="high low")
def fibonacci(bars: Bars, level: float, window: int = 20) -> Values:
    """The price `level` of the way from the window's lowest low to its highest high."""
    low, high = extremes(bars, window)
    return low + level * (high - low)


def midpoint(bars: Bars, window: int) -> Values:
    """The middle of the window's range: Ichimoku's Tenkan at 9 bars, and its Kijun at 26."""
    return fibonacci(bars, 0.5, window)


def around(middle: Floats, distance: Floats) -> Channel:
    return Channel(middle - distance, middle + distance)


def typical_price(bars: Bars) -> Floats:
    return (bars.high + bars.low + bars.close) / 3
