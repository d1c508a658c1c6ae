"""Microseconds for an indicator on 5,000 bars: on an array, a Series, and remembered, beside TA-Lib."""

import timeit
from contextlib import nullcontext
from types import SimpleNamespace

import synthetic
import talib
from harness import print_table

from tradebandit import indicators as ind

frame = synthetic.minutes(5000).astype(float)
arrays = SimpleNamespace(**{name: ind.frozen(frame[name]) for name in frame})
high, low, close = (frame[name].to_numpy(copy=True) for name in ("high", "low", "close"))
CALLS = {
    "sma": (lambda bars: ind.sma(bars.close, 50), lambda: talib.SMA(close, 50)),
    "ema": (lambda bars: ind.ema(bars.close, 50), lambda: talib.EMA(close, 50)),
    "rsi": (lambda bars: ind.rsi(bars.close), lambda: talib.RSI(close)),
    "bollinger": (lambda bars: ind.bollinger(bars.close), lambda: talib.BBANDS(close, 20)),
    "highest": (lambda bars: ind.highest(bars.close, 50), lambda: talib.MAX(close, 50)),
    "atr": (ind.atr, lambda: talib.ATR(high, low, close)),
    "adx": (ind.adx, lambda: talib.ADX(high, low, close)),
    "above": (lambda bars: ind.above(bars.close, bars.open), lambda: close > low),
}


def microseconds(function, *arguments, within=nullcontext):
    with within():
        return f"{min(timeit.repeat(lambda: function(*arguments), number=100, repeat=9)) * 1e4:.1f}"


print_table(
    ["Indicator", "Array", "Series", "Array, remembered", "Series, remembered", "TA-Lib or NumPy"],
    (
        [
            name,
            *(
                microseconds(ours, bars, within=within)
                for within in (nullcontext, ind.remembering)
                for bars in (arrays, frame)
            ),
            microseconds(theirs),
        ]
        for name, (ours, theirs) in CALLS.items()
    ),
)
