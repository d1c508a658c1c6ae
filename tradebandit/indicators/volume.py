"""Indicators that weigh prices by the volume traded."""

import numpy as np

from tradebandit.indicators import rolling
from tradebandit.indicators.declaring import indicator
from tradebandit.indicators.kinds import Bars, Values
from tradebandit.indicators.ranges import typical_price


@indicator(lambda p: 0, reads="close volume")
def obv(bars: Bars) -> Values:
    """On-balance volume: the first bar's, plus that of each rise, less that of each fall."""
    side = np.nan_to_num(np.sign(rolling.change(bars.close)), nan=1)
    flow = side * bars.volume + 0 * bars.close
    return np.nancumsum(flow, axis=0) + 0 * flow


@indicator(lambda p: p.window, reads="high low close volume")
def mfi(bars: Bars, window: int = 14) -> Values:
    """The money flow index: the percentage of the value traded that was on rises. It is 50 with none."""
    price = typical_price(bars)
    flow = np.sign(rolling.change(price)) * price * bars.volume
    rises, moves = (rolling.mean(part, window) for part in (np.maximum(flow, 0), np.abs(flow)))
    return 100 * rolling.share(rises, moves, 0.5)


@indicator(lambda p: p.window - 1, reads="high low close volume")
def vwap(bars: Bars, window: int = 20) -> Values:
    """The typical price of the last `window` bars, weighted by their volume."""
    return rolling.mean(typical_price(bars) * bars.volume, window) / rolling.mean(bars.volume, window)
