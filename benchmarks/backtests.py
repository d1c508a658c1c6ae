"""Whole backtests, in CPU seconds: python benchmarks/backtests.py [PRICES.csv [FOLDER]]

The first is timed with nothing compiled. FOLDER holds many price files, for a basket and for portfolios.
Put another version on PYTHONPATH to compare with it; what that cannot run is left out.
"""

import os
import sys
import tempfile
import time

GRID = "ma-cross:{}:{}".format(*("/".join(map(str, each)) for each in (range(2, 52), range(60, 260, 2))))


def seconds(source, repeats=1, **flags):
    import tradebandit

    times = []
    for _ in range(repeats):
        start = time.process_time()
        try:
            tradebandit.backtest(source, report=False, **flags)
        except tradebandit.TradebanditError:
            return "n/a"
        times.append(time.process_time() - start)
    return f"{min(times):.3f}"


if __name__ == "__main__":
    prices = sys.argv[1] if sys.argv[1:] else "sample:nasdaq"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NUMBA_CACHE_DIR"] = os.environ["TRADEBANDIT_HOME"] = scratch
        print("The first run", seconds(prices))
        for flags in (
            {"spacing": 18},
            {"spacing": 1},
            {"short": True},
            {"whole_shares": True},
            {"deposit": 100, "deposit_every": 30},
        ):
            print(flags, seconds(prices, 12, **flags))
        for folder in sys.argv[2:3]:
            print("5,000 bots", seconds(prices, bots=GRID))
            print("A basket", seconds(folder))
            print("Portfolios", seconds(folder, bots="portfolios"))
