"""Changes in price, and oscillators."""

from typing import NamedTuple

import numpy as np

from tradebandit.indicators import kernels, rolling
from tradebandit.indicators.declaring import indicator
from tradebandit.indicators.kinds import Bars, Values
from tradebandit.indicators.ranges import extremes, typical_price


class Stochastic(NamedTuple):
    k: Values
    d: Values


@indicator(lambda p: p.bars)
def lag(series: Values, bars: int = 1) -> Values:
    """The value `bars` bars ago."""
    return rolling.earlier(series, bars)


@indicator(lambda p: p.window)
def returns(series: Values, window: int = 1) -> Values:
    """The return over the last `window` bars: 0.05 for 5%."""
    out = np.empty_like(series)
    out[:window] = np.nan
    np.divide(series[window:], series[:-window], out=out[window:])
    out -= 1
    return out


@indicator(lambda p: p.window)
def roc(series: Values, window: int = 10) -> Values:
    """The rate of change: the return over the last `window` bars, in percent."""
    return 100 * returns(series, window)


@indicator(lambda p: p.window)
def rsi(series: Values, window: int = 14) -> Values:
    """Wilder's relative strength index. It is 50 for a price that has not yet moved."""
    step = rolling.change(series)
    gains, moves = (rolling.wilders_mean(part, window) for part in (np.maximum(step, 0), np.abs(step)))
    return 100 * rolling.share(gains, moves, 0.5)


@indicator(lambda p: p.window - 1)
def rci(series: Values, window: int = 14) -> Values:
    """The rank correlation of the last `window` values with time, from −1 to 1. Ties share their rank."""
    return rolling.by_symbol(kernels.rank_correlation, [series], window)[0]


@indicator(lambda p: p.window - 1)
def zscore(series: Values, window: int = 20) -> Values:
    """How many population deviations the value is above its mean. It is 0 while nothing moves."""
    middle, spread = rolling.mean_and_deviation(series, window)
    return _in_units(series, middle, spread)


@indicator(lambda p: p.window - 1, reads="high low close")
def cci(bars: Bars, window: int = 20) -> Values:
    """Lambert's commodity channel index. It is 0 while nothing moves."""
    price = typical_price(bars)
    middle = rolling.mean(price, window)
    return (
        _in_units(price, middle, rolling.by_symbol(kernels.mean_distance, [price, middle], window)[0]) / 0.015
    )


@indicator(lambda p: (p.window - 1, p.window + p.smoothing - 2), reads="high low close")
def stochastic(bars: Bars, window: int = 14, smoothing: int = 3) -> Stochastic:
    """%K, where the close stands in the window's range from 0 to 100, and %D, its mean."""
    low, high = extremes(bars, window)
    k = 100 * (bars.close - low) / (high - low)
    return Stochastic(k, rolling.mean(k, smoothing))


@indicator(lambda p: p.window - 1, reads="high low close")
def williams_r(bars: Bars, window: int = 14) -> Values:
    """Where the close stands in the window's range, from −100 to 0."""
    low, high = extremes(bars, window)
    return 100 * (bars.close - high) / (high - low)


def _in_units(values: Values, middle: Values, spread: Values) -> Values:
    return rolling.share(values - middle, spread * (spread > kernels.NOISE * np.abs(middle)), 0)
