from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import talib
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from tests.generated import random_bars
from tradebandit import indicators as ind
from tradebandit.errors import TradebanditError
from tradebandit.indicators import kernels

BARS = random_bars(700)
FALLING = random_bars(700, seed=1, drift=-0.028, deviation=0.04) * 2e7
COLUMNS = ["high", "low", "close", "volume"]
EVERY = {
    "sma": lambda bars: [ind.sma(bars.close, 20)],
    "ema": lambda bars: [ind.ema(bars.close, 12), ind.ema(bars.close, 12, from_mean=True)],
    "wma": lambda bars: [ind.wma(bars.close, 15)],
    "hma": lambda bars: [ind.hma(bars.close, 17)],
    "macd": lambda bars: ind.macd(bars.close),
    "ichimoku": ind.ichimoku,
    "dmi": ind.dmi,
    "adx": lambda bars: [ind.adx(bars)],
    "supertrend": ind.supertrend,
    "psar": lambda bars: [ind.psar(bars)],
    "lag": lambda bars: [ind.lag(bars.close, 3)],
    "returns": lambda bars: [ind.returns(bars.close, 5), ind.roc(bars.close)],
    "rsi": lambda bars: [ind.rsi(bars.close), ind.rsi(bars.close, 2)],
    "rci": lambda bars: [ind.rci(bars.close)],
    "zscore": lambda bars: [ind.zscore(bars.close)],
    "cci": lambda bars: [ind.cci(bars)],
    "stochastic": ind.stochastic,
    "williams_r": lambda bars: [ind.williams_r(bars)],
    "highest": lambda bars: [ind.highest(bars.close, 13), ind.lowest(bars.close, 32)],
    "stdev": lambda bars: [ind.stdev(bars.close, 9)],
    "deviation": lambda bars: [ind.deviation(bars.close, 30)],
    "atr": lambda bars: [ind.atr(bars), ind.true_range(bars)],
    "bollinger": lambda bars: ind.bollinger(bars.close),
    "keltner": ind.keltner,
    "donchian": ind.donchian,
    "fibonacci": lambda bars: [ind.fibonacci(bars, 0.618)],
    "obv": lambda bars: [ind.obv(bars)],
    "mfi": lambda bars: [ind.mfi(bars)],
    "vwap": lambda bars: [ind.vwap(bars)],
    "nested": lambda bars: [ind.sma(ind.rsi(bars.close) - 50, 10), ind.lag(ind.macd(bars.close).line, 30)],
}


def shifted(values, bars):
    return pd.Series(values).shift(bars).to_numpy()


def by_window(values, window, measure):
    return np.r_[[np.nan] * (window - 1), [measure(one) for one in sliding_window_view(values, window)]]


def recursive(values, window):
    return pd.Series(values).ewm(span=window, adjust=False, min_periods=window).mean().to_numpy()


def plain_supertrend(middle, reach, close):
    rows, lower, upper, trend = [(np.nan, np.nan)] * 10, middle - reach, middle + reach, -1
    for bar in range(10, len(close)):
        if close[bar - 1] >= lower[bar - 1]:
            lower[bar] = max(lower[bar], lower[bar - 1])
        if close[bar - 1] <= upper[bar - 1]:
            upper[bar] = min(upper[bar], upper[bar - 1])
        trend = 1 if close[bar] > upper[bar] else -1 if close[bar] < lower[bar] else trend
        rows.append((lower[bar] if trend > 0 else upper[bar], trend))
    return np.transpose(rows)


def expected(bars):
    """TA-Lib's values. Its running sums drift on falling prices, so sums are taken window by window."""
    high, low, close, volume = (bars[name].to_numpy(copy=True) for name in COLUMNS)
    tenkan, kijun = talib.MIDPRICE(high, low, 9), talib.MIDPRICE(high, low, 26)
    bottom, top, typical = talib.MIN(low, 20), talib.MAX(high, 20), talib.TYPPRICE(high, low, close)
    mean, spread = by_window(close, 20, np.mean), by_window(close, 20, np.std)
    line, reach = recursive(close, 12) - recursive(close, 26), talib.ATR(high, low, close, 10)
    k, flow = (
        talib.STOCHF(high, low, close, 14, 1)[0],
        np.sign(typical - shifted(typical, 1)) * typical * volume,
    )

    def wma(values, window):
        return by_window(values, window, lambda one: np.average(one, weights=range(1, window + 1)))

    return {
        "sma": [mean],
        "ema": [recursive(close, 12), talib.EMA(close, 12)],
        "wma": [wma(close, 15)],
        "hma": [wma(2 * wma(close, 8) - wma(close, 17), 4)],
        "macd": [line, recursive(line, 9)],
        "ichimoku": [
            tenkan,
            kijun,
            shifted((tenkan + kijun) / 2, 26),
            shifted(talib.MIDPRICE(high, low, 52), 26),
        ],
        "dmi": [talib.PLUS_DI(high, low, close), talib.MINUS_DI(high, low, close)],
        "adx": [talib.ADX(high, low, close)],
        "supertrend": plain_supertrend((high + low) / 2, 3 * reach, close),
        "psar": [talib.SAR(high, low, 0.02, 0.2)],
        "lag": [shifted(close, 3)],
        "returns": [talib.ROCP(close, 5), talib.ROC(close, 10)],
        "rsi": [talib.RSI(close, 14), talib.RSI(close, 2)],
        "rci": [by_window(close, 14, lambda one: np.corrcoef(one.argsort().argsort(), range(14))[0, 1])],
        "zscore": [(close - mean) / spread],
        "cci": [talib.CCI(high, low, close, 20)],
        "stochastic": [k, by_window(k, 3, np.mean)],
        "williams_r": [talib.WILLR(high, low, close)],
        "highest": [talib.MAX(close, 13), talib.MIN(close, 32)],
        "stdev": [by_window(close, 9, np.std)],
        "deviation": [by_window(talib.ROCP(close, 1), 30, lambda one: one.std(ddof=1))],
        "atr": [talib.ATR(high, low, close), talib.TRANGE(high, low, close)],
        "bollinger": [mean - 2 * spread, mean + 2 * spread],
        "keltner": [recursive(close, 20) - 2 * reach, recursive(close, 20) + 2 * reach],
        "donchian": [shifted(bottom, 1), shifted(top, 1)],
        "fibonacci": [bottom + 0.618 * (top - bottom)],
        "obv": [talib.OBV(close, volume)],
        "mfi": [by_window(flow, 14, lambda one: 100 * one.clip(0).sum() / abs(one).sum())],
        "vwap": [by_window(typical * volume, 20, np.sum) / by_window(volume, 20, np.sum)],
        "nested": [by_window(talib.RSI(close) - 50, 10, np.mean), shifted(line, 30)],
    }


def table(**symbols):
    return SimpleNamespace(
        **{name: pd.DataFrame({symbol: bars[name] for symbol, bars in symbols.items()}) for name in COLUMNS}
    )


def arrays(bars, convert):
    return SimpleNamespace(**{name: convert(getattr(bars, name)) for name in COLUMNS})


@pytest.mark.parametrize("bars", [BARS, FALLING], ids=["level", "falling"])
def test_every_indicator_is_right_from_its_first_value(bars):
    theirs = expected(bars)
    for name, compute in EVERY.items():
        for ours, right in zip(compute(bars), theirs[name], strict=True):
            assert_allclose(ours, right, rtol=1e-10, atol=1e-10, err_msg=name)


def test_windows_agree_with_ta_lib_where_it_does_not_drift():
    high, low, close, volume = (BARS[name].to_numpy(copy=True) for name in COLUMNS)
    assert_allclose(ind.mfi(BARS), talib.MFI(high, low, close, volume), rtol=1e-9)
    assert_allclose(ind.wma(close, 15), talib.WMA(close, 15), rtol=1e-9)
    assert_allclose(ind.bollinger(close), talib.BBANDS(close, 20, 2, 2)[::-2], rtol=1e-9)


def test_the_bands_of_a_fund_that_fell_from_billions(real_data):
    prices = pd.read_csv(real_data / "troubled/yahoo_UVXY.csv", index_col=0)
    lower, upper = ind.bollinger(prices["Close"])
    assert (lower["2017-11-06"], upper["2017-11-06"]) == pytest.approx((713.02, 910.28), abs=0.005)


def test_rci_is_spearmans_correlation_ties_included():
    close = BARS.close.round(0)[:80]
    right = [stats.spearmanr(close[end - 14 : end], range(14))[0] for end in range(14, 81)]
    assert ind.rci(close)[13:].tolist() == pytest.approx(right)


@pytest.mark.parametrize("name", EVERY)
def test_tables_and_arrays_give_what_each_series_gives(name):
    symbols = {"late": FALLING[100:], "whole": BARS, "ended": BARS[:500] * 3}
    prices = table(**symbols)
    lines = EVERY[name](prices)
    for symbol, bars in symbols.items():
        for line, alone in zip(lines, EVERY[name](bars), strict=True):
            assert_allclose(line[symbol][bars.index], alone, rtol=1e-10, atol=1e-10)
            assert line[symbol][: bars.index[0]][:-1].isna().all()
    for convert in (np.ascontiguousarray, ind.frozen):
        for line, plain in zip(lines, EVERY[name](arrays(prices, convert)), strict=True):
            assert type(plain) is np.ndarray
            assert_array_equal(line, plain)


@pytest.mark.parametrize("name", EVERY)
def test_the_noted_warm_up_is_where_values_begin_however_late_the_listing(name):
    begins = max(line.notna().argmax() for line in EVERY[name](BARS))
    late = BARS[300:].reindex(BARS.index)
    with ind.remembering():
        for bars in (BARS, BARS, late, table(late=late, whole=BARS)):
            with ind.noting_warmups() as noted:
                EVERY[name](bars)
            assert max(noted) == begins


@given(st.integers(0, 120))
def test_cutting_the_future_changes_no_indicator(length):
    for compute in EVERY.values():
        for cut, whole in zip(compute(BARS[:length]), compute(BARS[:130]), strict=True):
            assert_array_equal(cut, whole[:length])


def test_flat_prices_are_their_own_mean_and_oscillate_nowhere():
    flat = pd.Series([7.0, 1e9] + [0.1] * 60)
    for window in (1, 3, 7, 20):
        assert ind.sma(flat, window)[22:].eq(0.1).all() and ind.wma(flat, window)[22:].eq(0.1).all()
        assert ind.stdev(flat, window)[22:].eq(0).all() and ind.zscore(flat, window)[22:].eq(0).all()
    assert ind.ema(flat[2:], 9)[8:].eq(0.1).all() and ind.rsi(flat[2:])[14:].eq(50).all()
    assert ind.rsi(pd.Series(np.arange(1.0, 31)))[14:].eq(100).all()


def test_a_missing_value_blanks_only_the_windows_that_hold_it():
    close = BARS.close.mask(BARS.index == BARS.index[50])
    assert_allclose(ind.sma(close, 7), close.rolling(7).mean())
    assert_array_equal(ind.highest(close, 7), close.rolling(7).max())
    assert_array_equal(ind.ema(close, 7).dropna(), ind.ema(close.dropna(), 7).dropna())


def test_crossings():
    fast, slow = ind.sma(BARS.close, 5), ind.sma(BARS.close, 20)
    with ind.noting_warmups() as noted:
        up = ind.crosses_above(ind.sma(BARS.close, 5), ind.sma(BARS.close, 20))
    assert max(noted) == 20 and up.sum() > 5
    assert up.equals((fast > slow) & (fast.shift() <= slow.shift()))
    assert ind.crosses_below(fast, slow).equals((fast < slow) & (fast.shift() >= slow.shift()))
    assert ind.crosses_below(100, fast).equals((fast > 100) & (fast.shift() <= 100))
    assert not ind.crosses_above(0.3 + np.arange(9) % 2 * 1e-16, 0.3).any()


def test_comparisons_match_dates_and_symbols():
    close = table(a=BARS, b=BARS[::-1].set_axis(BARS.index)).close
    assert ind.above(close, BARS.open).equals(close.gt(BARS.open, axis=0))
    assert ind.above(close, close[["b", "a"]] * 0.99).all(axis=None)
    assert ind.above(BARS.close, BARS.low[10:] - 1).tolist() == [False] * 10 + [True] * 690
    assert ind.above(BARS.close.to_numpy(), BARS.open).equals(BARS.close > BARS.open)
    assert ind.above(2, 1) and not ind.above(np.arange(3), np.arange(3.0)).any()


@pytest.fixture
def computed(monkeypatch):
    windows, real = [], kernels.moments
    monkeypatch.setattr(kernels, "moments", lambda *given: (windows.append(given[1]), real(*given)))
    return windows


def test_remembering_computes_each_distinct_indicator_once(computed):
    close = ind.frozen(BARS.close)
    with ind.remembering():
        for _ in range(3):
            ind.sma(BARS.copy().close, 5), ind.sma(series=BARS.close, window=5.0), ind.sma(BARS.open, 6)
            assert ind.sma(close, 7) is ind.sma(close, 7)
    assert computed == [5, 6, 7]


def test_remembering_survives_a_bot_that_changes_inputs_and_results():
    close, right = BARS.close.to_numpy(copy=True), ind.sma(BARS.close, 5)
    with ind.remembering():
        ind.sma(close, 5)[:] = 0
        mine = ind.sma(BARS.close, 5)
        mine.iloc[:] = 0
        assert ind.sma(BARS.close, 5).equals(right)
        assert ind.sma(BARS.close.shift(1, "D"), 5).index[0] > BARS.index[0]
        close[301] += 5
        assert ind.sma(close, 5)[301] == pytest.approx(right.iloc[301] + 1)


def test_remembering_forgets_when_full(computed):
    with ind.remembering(most_bytes=10 * BARS.close.nbytes):
        for window in [*range(1, 13), 12, 1]:
            ind.sma(BARS.close, window)
    assert computed == [*range(1, 13), 1]


def test_each_kernel_is_compiled_once():
    for convert in (pd.Series, np.array, ind.frozen, lambda values: values.to_numpy("float32")[::2]):
        ind.above(ind.sma(convert(BARS.close), np.int32(5)), convert(BARS.open))
    assert len(kernels.moments.signatures) == len(kernels.above.signatures) == 1


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: ind.sma(BARS.close, 0), "whole number"),
        (lambda: ind.sma(BARS.close, 2.5), "whole number"),
        (lambda: ind.rsi(BARS.close, 10**20), "from 1 to 10,000,000"),
        (lambda: ind.bollinger(BARS.close, 20, "wide"), "deviations must be a number"),
        (lambda: ind.atr(BARS.close), r"atr\(bars\)"),
        (lambda: ind.sma(20, 5), "a number a bar"),
        (lambda: ind.sma(pd.Series(["a"]), 5), "a number a bar"),
        (lambda: ind.above(np.ones(3), np.ones(4)), "cannot be compared"),
        (lambda: ind.crosses_above(1, 2), "never cross"),
    ],
)
def test_mistakes_name_their_cause(mistake, cause):
    with pytest.raises(TradebanditError, match=cause):
        mistake()
