import numpy as np
import pytest

from tests.generated import random_bars
from tests.trading import answer_of
from tradebandit import backtest, bot, portfolio
from tradebandit import indicators as ind
from tradebandit.bots import View
from tradebandit.bots.checking import Checker

# Prices fall at first, so that no trend follower enters on its first possible bar.
BARS = random_bars(900, drift=-0.002, deviation=0.004).assign(score=-1.0)


def mean(bars, window):
    return bars.close.rolling(window).mean()


def crosses(bars):
    fast, slow = mean(bars, 10), mean(bars, 30)
    return (fast > slow) & (fast.shift() <= slow.shift()), fast < slow


NEEDS = {
    "mean": (49, lambda b: b.close > mean(b, 50)),
    "weight": (49, lambda b: (b.close > mean(b, 50)) * 0.5),
    "crossing": (30, crosses),
    "rare": (199, lambda b: ((b.close > mean(b, 200)) & (ind.rsi(b.close, 2) < 10), b.close > mean(b, 5))),
    "breakout": (55, lambda b: (b.close > b.high.rolling(55).max().shift(), b.close < mean(b, 20))),
    "nested": (24, lambda b: ind.sma(ind.rsi(b.close).diff(), 10) > 1),
    "either": (19, lambda b: (b.close > mean(b, 100)) | (b.close > 1.01 * mean(b, 20))),
    "long": (1999, lambda b: b.close > mean(b, 2000)),
    "dip": (1, lambda b: b.close < 0.8 * b.close.cummax()),
    "extra": (9, lambda b: b.score.rolling(10).mean() > 0),
    "in season": (49, lambda b: (b.close > mean(b, 50)) & (b.index.month > 5)),
    "exit": (29, bot(lambda b: True, stop=lambda b: b.close.rolling(30).std())),
    "declared": (5, bot(lambda b: b.close > mean(b, 50), warmup=5)),
    "season": (0, lambda b: b.index.month == 11),
    "level": (0, lambda b: b.close > 150),
    "row": (0, lambda b: (np.arange(len(b)) == 30, False)),
    "tenth rows": (0, lambda b: np.arange(len(b)) % 10 == 5),
    "in at once": (0, lambda b: ~(b.close < mean(b, 50))),
    "never": (0, lambda b: False),
    "only on these bars": (0, lambda b: np.arange(len(BARS)) > 99),
}


def warmup(function, bars):
    one = bot(function)
    return Checker([one], check=False).answer(one, View.of(bars)).warmup


@pytest.mark.parametrize("name", NEEDS)
def test_the_warm_up_is_found_whatever_the_length(name):
    needed, function = NEEDS[name]
    lengths = [len(BARS)] if name == "only on these bars" else [3, 60, len(BARS)]
    assert {warmup(function, BARS[:length]) for length in lengths} == {needed}


def test_no_real_entry_is_lost_to_the_probe():
    bars = BARS.assign(score=np.where(np.arange(len(BARS)) == 7, 12345.0, 0))
    assert answer_of(lambda b: (b.close > mean(b, 50)) | (b.score == 12345), bars).warmup == 7


@pytest.mark.parametrize("freq", ["B", "D", "W-FRI", "ME", "h"])
def test_the_bot_and_the_benchmark_start_as_if_it_were_declared(freq):
    bars, function = random_bars(120, drift=-0.001, freq=freq), lambda b: b.close > mean(b, 50)
    found, declared = (backtest(bars, bots=[bot(function, warmup=n)], save=False) for n in (0, 49))
    assert found["buy_and_hold"] == declared["buy_and_hold"] and found["bots"] == declared["bots"]


def test_a_portfolio_starts_when_it_can_first_choose():
    @portfolio(every="month-end")
    def rotate(prices):
        score = prices.close.pct_change(126)
        return ((score.rank(axis=1, ascending=False) <= 2) & (score > 0)) / 2

    funds = {name: random_bars(300, seed, drift=-0.01) for seed, name in enumerate("ABC")}
    assert backtest(funds, bots=[rotate], save=False)["data"][0]["bars"] == 300 - 126
