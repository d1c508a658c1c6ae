"""One strategy and one large portfolio: python benchmarks/strategies.py [PRICES.csv]

The strategy is a moving-average cross in pandas, on the last 5,000 bars of the file or of the Nasdaq sample.
The portfolio is a monthly rotation over generated files of 20 years.
"""

import sys
import warnings

import numpy as np
import pandas as pd
import vectorbt
from backtesting import Backtest, Strategy
from backtesting.lib import crossover
from harness import COMMAND, fastest, in_turns, print_table, scratch_workspace

import tradebandit

ROTATE = """
import tradebandit

@tradebandit.portfolio(every="month-end")
def rotate(prices, window=126, top=3):
    score = prices.close.pct_change(window)
    return (score.rank(axis=1, ascending=False) <= top) / top
"""
READ = "import sys, tradebandit; list(tradebandit.data.load_many([sys.argv[1]]))"


def cross(bars):
    fast, slow = bars.close.rolling(10).mean(), bars.close.rolling(50).mean()
    return fast > slow, fast < slow


class Cross(Strategy):
    def init(self):
        self.fast, self.slow = (
            self.I(lambda n=n: pd.Series(self.data.Close).rolling(n).mean()) for n in (10, 50)
        )

    def next(self):
        if crossover(self.fast, self.slow):
            self.buy()
        elif crossover(self.slow, self.fast):
            self.position.close()


def one_strategy(bars):
    def in_vectorbt():
        buy, sell = (signal.shift(fill_value=False) for signal in cross(bars))
        return vectorbt.Portfolio.from_signals(
            bars.close, buy, sell, price=bars.open, fees=5e-4, freq="D"
        ).stats()

    scripted = Backtest(bars.rename(columns=str.title), Cross, cash=1e6, commission=5e-4)
    peers = {
        False: ("vectorbt's `from_signals(...).stats()`", in_vectorbt),
        True: ("backtesting.py's `run()`", scripted.run),
    }
    for check, (name, peer) in peers.items():
        ours = fastest(
            lambda check=check: tradebandit.backtest(bars, bots=[cross], save=False, look_ahead_check=check),
            30,
        )
        theirs = fastest(peer, 15)
        yield (
            "on" if check else "off",
            f"{ours * 1e3:.1f}",
            name,
            f"{theirs * 1e3:.1f}",
            f"{ours / theirs:.2f}×",
        )


def write_symbols(folder, count):
    folder.mkdir()
    days = pd.bdate_range("2005-01-03", periods=5040, name="date")
    for symbol in range(count):
        rng = np.random.default_rng(symbol)
        close = 50 * np.exp(rng.normal(0.0003, 0.015, len(days)).cumsum())
        opens = close * np.exp(rng.normal(0, 0.008, len(days)))
        table = {
            "open": opens,
            "high": np.maximum(opens, close) * 1.004,
            "low": np.minimum(opens, close) / 1.004,
            "close": close,
        }
        pd.DataFrame(table, days).round(4).assign(volume=rng.integers(1e5, 1e6, len(days))).to_csv(
            folder / f"S{symbol}.csv"
        )


def large_portfolios(workspace):
    (workspace / "rotate.py").write_text(ROTATE)
    for count in (125, 250, 500):
        write_symbols(folder := workspace / str(count), count)
        backtests = [
            [*COMMAND, "backtest", folder, "--bots", bot] for bot in ("momentum", workspace / "rotate.py")
        ]
        (reading, _), *timings = in_turns([[sys.executable, "-c", READ, folder], *backtests], 2)
        yield (
            count,
            f"{reading:.2f}",
            *(
                f"{seconds:.2f} ({seconds / reading:.1f}×), {megabytes:.0f} MB"
                for seconds, megabytes in timings
            ),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    bars = tradebandit.data.load(sys.argv[1] if sys.argv[1:] else "sample:nasdaq").bars.tail(5000)
    print_table(["Look-ahead check", "Ours, ms", "Peer", "Its ms", "Our time over its"], one_strategy(bars))
    with scratch_workspace() as workspace:
        print_table(
            ["Symbols", "Reading the files, s", "`momentum`, s", "`rotate` in pandas, s"],
            large_portfolios(workspace),
        )
