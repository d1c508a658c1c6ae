import numpy as np
import pandas as pd
import pytest
import talib
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.generated import random_bars
from tradebandit import indicators as ind

BARS = random_bars(700)
HIGH, LOW, CLOSE = (BARS[name].to_numpy(copy=True) for name in ("high", "low", "close"))
EVERY = {
    "sma": lambda bars: [ind.sma(bars.close, 20)],
    "ema": lambda bars: [ind.ema(bars.close, 12)],
    "rsi": lambda bars: [ind.rsi(bars.close)],
    "rci": lambda bars: [ind.rci(bars.close)],
    "macd": lambda bars: ind.macd(bars.close),
    "bollinger": lambda bars: ind.bollinger(bars.close),
    "stochastic": ind.stochastic,
    "donchian": ind.donchian,
    "ichimoku": ind.ichimoku,
    "fibonacci": lambda bars: [ind.fibonacci(bars, 0.618)],
    "deviation": lambda bars: [ind.deviation(bars.close, 30)],
    "nested": lambda bars: [ind.sma(ind.rsi(bars.close), 10)],
}


def shifted(values, bars):
    return pd.Series(values).shift(bars)


def test_indicators_agree_with_ta_lib():
    tenkan, kijun = talib.MIDPRICE(HIGH, LOW, 9), talib.MIDPRICE(HIGH, LOW, 26)
    low, high = talib.MIN(LOW, 20), talib.MAX(HIGH, 20)
    theirs = {
        "sma": [talib.SMA(CLOSE, 20)],
        "ema": [talib.EMA(CLOSE, 12)],
        "rsi": [talib.RSI(CLOSE, 14)],
        "macd": talib.MACD(CLOSE, 12, 26, 9)[:2],
        "bollinger": talib.BBANDS(CLOSE, 20, 2, 2)[::-2],
        "stochastic": talib.STOCHF(HIGH, LOW, CLOSE, 14, 3),
        "donchian": [shifted(low, 1), shifted(high, 1)],
        "fibonacci": [low + 0.618 * (high - low)],
        "ichimoku": [
            tenkan,
            kijun,
            shifted((tenkan + kijun) / 2, 26),
            shifted(talib.MIDPRICE(HIGH, LOW, 52), 26),
        ],
    }
    for name, lines in theirs.items():
        for ours, expected in zip(EVERY[name](BARS), lines, strict=True):
            # The two libraries seed their averages differently, which has worn off by then.
            assert ours.to_numpy()[300:] == pytest.approx(np.asarray(expected)[300:], abs=1e-6), name


def test_rci_is_spearmans_correlation_ties_included():
    close = BARS.close.round(0)[:80]
    expected = [stats.spearmanr(close[end - 14 : end], range(14))[0] for end in range(14, 81)]
    assert ind.rci(close)[13:].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("name", EVERY)
def test_the_noted_warm_up_is_where_values_begin(name):
    with ind.noting_warmups() as noted:
        lines = EVERY[name](BARS)
    assert max(noted) == max(line.notna().argmax() for line in lines)


@given(st.integers(1, 120))
def test_cutting_the_future_changes_no_indicator(length):
    for compute in EVERY.values():
        for cut, whole in zip(compute(BARS[:length]), compute(BARS[:130]), strict=True):
            np.testing.assert_array_equal(cut, whole[:length])


def test_rsi_of_flat_prices_is_fifty_and_of_rising_ones_a_hundred():
    assert ind.rsi(pd.Series([0.1] * 30))[13:].eq(50).all()
    assert ind.rsi(pd.Series(np.arange(1.0, 31)))[13:].eq(100).all()
