"""What the look-ahead check and the probe for a warm-up add to a warm backtest of a user's pandas bot."""

import warnings
from functools import partial

import backtesting
import synthetic
from backtesting.lib import crossover
from harness import fastest, print_table

import tradebandit


def cross(bars):
    fast, slow = bars.close.rolling(10).mean(), bars.close.rolling(50).mean()
    return fast > slow, fast < slow


class Cross(backtesting.Strategy):
    def init(self):
        self.fast, self.slow = (self.I(lambda n=n: self.data.Close.s.rolling(n).mean()) for n in (10, 50))

    def next(self):
        if crossover(self.fast, self.slow):
            self.buy()
        elif crossover(self.slow, self.fast):
            self.position.close()


def rotate(prices, window=126, top=3):
    score = prices.close.pct_change(window)
    return (score.rank(axis=1, ascending=False) <= top) / top


def milliseconds(prices, bot, repeats):
    """With the warm-up declared and no check, with the probe, and with both."""
    return [
        1000
        * fastest(
            partial(tradebandit.backtest, prices, bots=[one], save=False, look_ahead_check=check), repeats
        )
        for one, check in ((tradebandit.bot(bot, warmup=126), False), (bot, False), (bot, True))
    ]


def rows():
    bars = synthetic.noise(0, bars=5000)
    peer = backtesting.Backtest(bars.rename(columns=str.title), Cross, cash=10**6, commission=0.0005)
    theirs, ours = 1000 * fastest(peer.run, 9), milliseconds(bars, cross, 9)
    yield (
        "A cross on 5,000 bars",
        *(f"{one:.0f}" for one in ours),
        f"{theirs:.0f}",
        f"{ours[-1] / theirs:.1f}×",
    )
    symbols = {f"S{seed}": synthetic.noise(seed) for seed in range(500)}
    for job, bot in (
        ("A rotation over", tradebandit.portfolio(rotate, every="month-end")),
        ("The cross on", cross),
    ):
        yield (
            f"{job} 500 symbols × 20 years",
            *(f"{one:,.0f}" for one in milliseconds(symbols, bot, 1)),
            "",
            "",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_table(["Job, in ms", "Neither", "Probe", "Probe and check", "backtesting.py", "Ratio"], rows())
