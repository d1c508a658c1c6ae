import numpy as np
import pytest
import talib

from tests.generated import random_bars
from tests.trading import answer_of, setup_of
from tradebandit.bots import BOTS, DEFAULT_BOTS, choose_bots
from tradebandit.errors import TradebanditError
from tradebandit.ledger.targets import BUY, SELL

BARS = random_bars(600)


def conditions(name, bars=BARS):
    flags = answer_of(name, bars).signals[:, 0]
    return flags & BUY > 0, flags & SELL > 0


def test_there_are_eleven_bots_and_the_default_seven_are_ready_at_bar_33():
    assert (len(BOTS), len(DEFAULT_BOTS)) == (11, 7)
    assert setup_of(BARS).first == 33


def test_the_extra_bots_against_ta_lib():
    high, low, close = (BARS[name].to_numpy(copy=True) for name in ("high", "low", "close"))
    rsi, (macd, signal, _) = talib.RSI(close), talib.MACD(close)
    top, bottom = talib.MAX(high, 20), talib.MIN(low, 20)
    kijun = talib.MIDPRICE(high, low, 26)
    spans = np.roll([(talib.MIDPRICE(high, low, 9) + kijun) / 2, talib.MIDPRICE(high, low, 52)], 26, axis=1)
    lines = np.vstack([kijun, spans])
    expected = {
        "ichimoku": ((close > lines).all(axis=0), (close < lines).all(axis=0)),
        "fibonacci": (close > bottom + 0.618 * (top - bottom), close < bottom + 0.382 * (top - bottom)),
        "rsi-donchian": ((rsi <= 30) | (close > np.roll(top, 1)), (rsi >= 70) | (close < np.roll(bottom, 1))),
        "macd-rsi": ((rsi <= 70) & (macd >= signal), (rsi >= 30) & (macd <= signal)),
    }
    for name, sides in expected.items():
        assert np.array_equal(np.array(conditions(name))[:, 300:], np.array(sides)[:, 300:]), name


@pytest.mark.parametrize("name", BOTS)
def test_no_built_in_bot_looks_ahead_or_minds_the_unit(name):
    checked = answer_of(lambda bars: BOTS[name](bars), BARS).signals  # as a user's, on a DataFrame
    assert np.array_equal(answer_of(name, BARS * 0.0137).signals, checked)


@pytest.mark.parametrize("name", ["ma-cross", "rsi", "macd-bb", "ichimoku", "fibonacci", "rsi-donchian"])
def test_rounding_noise_on_flat_prices_is_no_signal(name):
    flat = BARS.copy()
    flat[:] = 0.1 * (1 + np.random.default_rng(0).integers(-2, 3, (600, 1)) * 2e-16)
    assert not np.any(conditions(name, flat))


def test_parameters_make_many_experts():
    bots = choose_bots(["ma-cross:5/10/15/20:slow=50/100/150/200/250", "RSI:low=25"])
    assert (len(bots), bots[0].name, bots[-1].name) == (21, "ma-cross:5:slow=50", "rsi:low=25")
    assert setup_of(BARS, bots=bots).first == 249


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        (["ma-cros"], "Did you mean 'ma-cross'"),
        (["ma-cross:fats=3"], "Did you mean 'fast'"),
        (["ma-cross:x"], "not a number"),
        (["ma-cross:0"], "whole number"),
        (["rsi:99999999999999999999"], "not a number below"),
        (["long:3"], "parameters: none"),
        (["rsi", "rsi"], "Two bots"),
        ([], "at least one"),
        (["ma-cross:" + ":".join(["/".join(map(str, range(1, 100)))] * 2)], "limit"),
    ],
)
def test_bad_choices_name_their_cause(choices, cause):
    with pytest.raises(TradebanditError, match=cause):
        setup_of(BARS, bots=choose_bots(choices))
