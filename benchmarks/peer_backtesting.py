"""One seed of the same agent, as a backtesting.py script: python peer_backtesting.py PRICES.csv"""

import sys

import numpy as np
import pandas as pd
import ta
from backtesting import Backtest, Strategy

bars = pd.read_csv(sys.argv[1], index_col=0, parse_dates=True).rename(columns=str.title)
close, high, low = bars.Close, bars.High, bars.Low
fast, slow, rsi = close.rolling(5).mean(), close.rolling(20).mean(), ta.momentum.rsi(close)
macd, bands = ta.trend.MACD(close), ta.volatility.BollingerBands(close)
rising, upper, lower = macd.macd() > macd.macd_signal(), bands.bollinger_hband(), bands.bollinger_lband()
stochastic, cloud = ta.momentum.StochasticOscillator(high, low, close), ta.trend.IchimokuIndicator(high, low)
top, bottom = high.rolling(20).max(), low.rolling(20).min()
ranks = np.lib.stride_tricks.sliding_window_view(close, 14).argsort().argsort()
votes = np.sum(
    [
        close > upper,
        close < lower,
        close > top.shift(),
        close < bottom.shift(),
        stochastic.stoch() > stochastic.stoch_signal(),
        cloud.ichimoku_conversion_line() > cloud.ichimoku_base_line(),
        rising,
        close > close.shift(14),
        np.append([False] * 13, ranks @ (np.arange(14) - 6.5) > 0),
        rsi > 50,
        bars.Volume > bars.Volume.rolling(14).mean(),
        close > bottom + 0.618 * (top - bottom),
    ],
    axis=0,
)
always = np.ones(len(bars), bool)
buy = np.array([~always, always, always, fast > slow, rsi <= 30, rising | (close < lower), votes >= 6])
sell = np.array([always, ~always, always, fast < slow, rsi >= 70, ~rising | (close > upper), votes < 6])
grid = pd.date_range(bars.index[33], bars.index[-1], freq="18D")
decisions = set(bars.index.searchsorted(grid))


class Exp4(Strategy):
    def init(self):
        self.weights, self.random, self.last, self.long = (
            np.full(7, 1 / 7),
            np.random.default_rng(0),
            None,
            False,
        )

    def next(self):
        bar = len(self.data) - 1
        if bar not in decisions:
            return
        if self.last:
            decided, backers = self.last
            move = self.data.Close[-1] - self.data.Open[decided + 1]
            cost = 0.1 if (move > 0 if self.long else move < 0) else 0.9
            self.weights[backers] *= 0.8 ** (cost / (0.1 + 0.8 * self.weights[backers].sum()))
            self.weights /= self.weights.sum()
        advice = ~sell[:, bar] if self.long else buy[:, bar]
        self.long = self.random.random() < 0.95 * self.weights[advice].sum() + 0.025
        self.last = bar, advice == self.long
        if self.long and not self.position:
            self.buy()
        elif not self.long:
            self.position.close()


print(Backtest(bars, Exp4, cash=10_000_000, commission=0.0005, finalize_trades=True).run())
