"""A pair trade: when two symbols stray from their usual ratio, buy the cheap one and short the dear one.

tradebandit backtest sample:nasdaq sample:sp500 --bots strategies/pair_trade.py --short
"""

import numpy as np
import pandas as pd

from tradebandit import indicators, portfolio


@portfolio
def pair_trade(prices, window=60, enter=2.0, leave=0.5):
    one, other = prices.symbols
    stretch = indicators.zscore(np.log(prices.close[one] / prices.close[other]), window)
    # Against the stretch when it is wide, flat when it is narrow, and as before in between.
    side = (-np.sign(stretch)).where(stretch.abs() > enter).mask(stretch.abs() < leave, 0).ffill()
    return pd.DataFrame({one: side / 2, other: -side / 2})
