"""Indicators for bots. None looks ahead, and each is NaN until it has warmed up.

Each takes a Series, a table with a column a symbol, or an array with time on axis 0, and gives back the
same kind. `bars` is anything with such a `high`, `low`, `close` and `volume`.

>>> sma([1, 2, 3, 7], 2).tolist()
[nan, 1.5, 2.5, 5.0]
"""

from tradebandit.indicators.comparisons import above, crosses_above, crosses_below
from tradebandit.indicators.kernels import NOISE
from tradebandit.indicators.memory import frozen, remembering
from tradebandit.indicators.momentum import (
    Stochastic,
    cci,
    lag,
    rci,
    returns,
    roc,
    rsi,
    stochastic,
    williams_r,
    zscore,
)
from tradebandit.indicators.ranges import (
    Channel,
    atr,
    bollinger,
    deviation,
    donchian,
    extremes,
    fibonacci,
    highest,
    keltner,
    lowest,
    midpoint,
    stdev,
    true_range,
)
from tradebandit.indicators.trend import (
    Dmi,
    Ichimoku,
    Macd,
    Supertrend,
    adx,
    dmi,
    ema,
    hma,
    ichimoku,
    macd,
    psar,
    sma,
    supertrend,
    wma,
)
from tradebandit.indicators.volume import mfi, obv, vwap
from tradebandit.indicators.warmups import noting_warmups

__all__ = [
    "NOISE", "Channel", "Dmi", "Ichimoku", "Macd", "Stochastic", "Supertrend", "above", "adx", "atr",
    "bollinger", "cci", "crosses_above", "crosses_below", "deviation", "dmi", "donchian", "ema", "extremes",
    "fibonacci", "frozen", "highest", "hma", "ichimoku", "keltner", "lag", "lowest", "macd", "mfi",
    "midpoint", "noting_warmups", "obv", "psar", "rci", "remembering", "returns", "roc", "rsi", "sma",
    "stdev", "stochastic", "supertrend", "true_range", "vwap", "williams_r", "wma", "zscore",
]  # fmt: skip
