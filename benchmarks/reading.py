"""Load a clean file of minute bars, against pandas.read_csv with date parsing.

python benchmarks/reading.py [--rows 5000000] [--backtest]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from tradebandit.data import load
from tradebandit.formats import write_csv


def write_bars(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    close = 1000 * np.exp(np.cumsum(rng.normal(0, 0.0003, rows)))
    open_ = np.append(1000, close[:-1]) * np.exp(rng.normal(0, 0.0001, rows))
    prices = {
        "Open": open_,
        "High": np.maximum(open_, close) * 1.0002,
        "Low": np.minimum(open_, close) / 1.0002,
        "Close": close,
    }
    columns = {
        "Date": pd.date_range("2010-01-01", periods=rows, freq="min"),
        **{name: values.round(4) for name, values in prices.items()},
        "Volume": rng.integers(1, 10_000, rows),
    }
    write_csv(pd.DataFrame(columns), path)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def backtest_peak(path: Path) -> float:
    """The most memory, in GB, that a whole `backtest` command holds."""
    command = [sys.executable, "-m", "tradebandit", "backtest", str(path), "--json"]
    child = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env={**os.environ, "TRADEBANDIT_HOME": str(path.parent)}
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit("The backtest failed.")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--backtest", action="store_true", help="also measure a backtest's peak memory")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bars.csv"
        # A child's peak memory starts from its parent's, so this process stays small until it is measured.
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write_bars, path, arguments.rows).result()
        print(f"{arguments.rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
        if arguments.backtest:
            print(f"backtest: {backtest_peak(path):.2f} GB at its peak (target: under 4)")
        jobs = (lambda: load(path), lambda: pd.read_csv(path, parse_dates=["Date"]))
        ours, theirs = np.min([[seconds(job) for job in jobs] for _ in range(arguments.repeats)], axis=0)
    print(f"load: {ours:.3f} s, read_csv: {theirs:.3f} s, ratio {ours / theirs:.2f} (target: at most 2)")


if __name__ == "__main__":
    main()
