"""The thesis's eleven bots. A bot keeps the position held unless its condition is met.

They are shown plain arrays, which is quicker, and work on a DataFrame too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tradebandit import indicators as ind
from tradebandit.bots.views import View
from tradebandit.indicators import above

Conditions = tuple[Any, Any]


def short(bars: View) -> Conditions:
    """Always out: in cash, or short with --short."""
    return False, True


def long(bars: View) -> Conditions:
    """Always long."""
    return True, False


def switching(bars: View) -> Conditions:
    """Changes side at every decision."""
    return True, True


def ma_cross(bars: View, fast: int = 5, slow: int = 20) -> Conditions:
    """Long while the fast moving average is above the slow one."""
    quick, steady = ind.sma(bars.close, fast), ind.sma(bars.close, slow)
    return above(quick, steady), above(steady, quick)


def rsi(bars: View, window: int = 14, low: float = 30, high: float = 70) -> Conditions:
    """Buys when RSI is low, and sells when it is high."""
    strength = ind.rsi(bars.close, window)
    return strength <= low, strength >= high


def macd_bb(
    bars: View,
    fast: int = 12,
    slow: int = 26,
    signal: int = 9,
    window: int = 20,
    deviations: float = 2.0,
) -> Conditions:
    """Follows MACD, and also fades a close outside the Bollinger bands."""
    close = bars.close
    line, trigger = ind.macd(close, fast, slow, signal)
    lower, upper = ind.bollinger(close, window, deviations)
    return above(line, trigger, close) | above(lower, close), above(trigger, line, close) | above(
        close, upper
    )


def everything(bars: View, votes: int = 6) -> Conditions:
    """Long while at least six of twelve conditions hold."""
    close, volume = bars.close, bars.volume
    bands, channel = ind.bollinger(close), ind.donchian(bars)
    conditions = [
        above(close, bands.upper),
        above(bands.lower, close),
        above(close, channel.upper),
        above(channel.lower, close),
        above(*ind.stochastic(bars), scale=100),
        above(ind.midpoint(bars, 9), ind.midpoint(bars, 26)),
        above(*ind.macd(close), scale=close),
        above(close, ind.lag(close, 14)),
        ind.rci(close) > 0,
        above(ind.rsi(close), 50),
        above(volume, ind.sma(volume, 14)),
        above(close, ind.fibonacci(bars, 0.618)),
    ]
    held = np.sum(conditions, axis=0, dtype=np.int8)
    return held >= votes, held < votes


def ichimoku(bars: View, fast: int = 9, medium: int = 26, slow: int = 52) -> Conditions:
    """Buys above Kijun and both spans, and sells below all three."""
    close = bars.close
    _, kijun, span_a, span_b = ind.ichimoku(bars, fast, medium, slow)
    return (
        above(close, kijun) & above(close, span_a) & above(close, span_b),
        above(kijun, close) & above(span_a, close) & above(span_b, close),
    )


def fibonacci(bars: View, window: int = 20, low: float = 0.382, high: float = 0.618) -> Conditions:
    """Buys in the top of the recent range, and sells in its bottom."""
    close = bars.close
    return above(close, ind.fibonacci(bars, high, window)), above(ind.fibonacci(bars, low, window), close)


def rsi_donchian(
    bars: View, window: int = 14, low: float = 30, high: float = 70, channel: int = 20
) -> Conditions:
    """The rsi bot, which also follows a break out of the Donchian channel."""
    close = bars.close
    oversold, overbought = rsi(bars, window, low, high)
    lower, upper = ind.donchian(bars, channel)
    return oversold | above(close, upper), overbought | above(lower, close)


def macd_rsi(
    bars: View,
    fast: int = 12,
    slow: int = 26,
    signal: int = 9,
    window: int = 14,
    low: float = 30,
    high: float = 70,
) -> Conditions:
    """Follows MACD, unless RSI is already at that extreme."""
    close = bars.close
    strength = ind.rsi(close, window)
    line, trigger = ind.macd(close, fast, slow, signal)
    defined = ~np.isnan(trigger)
    return (
        (strength <= high) & defined & ~above(trigger, line, close),
        (strength >= low) & defined & ~above(line, trigger, close),
    )


_DEFAULT: list[Callable[..., Conditions]] = [short, long, switching, ma_cross, rsi, macd_bb, everything]
_OTHERS: list[Callable[..., Conditions]] = [ichimoku, fibonacci, rsi_donchian, macd_rsi]
BOTS = {function.__name__.replace("_", "-"): function for function in _DEFAULT + _OTHERS}
DEFAULT_BOTS = tuple(BOTS)[: len(_DEFAULT)]
