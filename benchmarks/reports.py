"""What a backtest's report adds to the command, and what it weighs.

    python benchmarks/reports.py [--repeats 7] [--bars 1000000]

The first line times whole warm commands with and without the report, alternating, and takes the best of each.
The second draws a backtest of generated minute bars in this process.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import tradebandit
from tradebandit.report.html import write_report

COMMAND = [sys.executable, "-m", "tradebandit", "backtest", "sample:nasdaq"]


def timed(work, *arguments, **keywords):
    began = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - began


def whole_command(repeats, home):
    seconds = {"--report": [], "--no-report": []}
    for _ in range(repeats + 1):
        for flag, times in seconds.items():
            times.append(timed(subprocess.run, [*COMMAND, flag], check=True, capture_output=True))
    with_it, without = (min(times[1:]) for times in seconds.values())
    size = next((home / "reports").iterdir()).stat().st_size
    added = with_it - without
    print(f"sample:nasdaq: the report adds {added:.2f} s to {without:.2f} s, and weighs {size / 1e6:.2f} MB")


def many_bars(count, repeats):
    close = 100 * np.exp(np.random.default_rng(0).normal(0, 0.0005, count).cumsum())
    bars = pd.DataFrame(
        {
            "open": np.append(100, close[:-1]),
            "high": close * 1.004,
            "low": close / 1.004,
            "close": close,
            "volume": 1.0,
        },
        pd.date_range("2020-01-01", periods=count, freq="min", name="date"),
    )
    run = tradebandit.backtest(bars, seeds=10, report=False).run
    size = write_report(run).stat().st_size
    seconds = min(timed(write_report, run) for _ in range(repeats))
    print(f"{count:,} bars: the report takes {seconds:.2f} s, and weighs {size / 1e6:.2f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--bars", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(TRADEBANDIT_HOME=home, TRADEBANDIT_OFFLINE="1")
        whole_command(options.repeats, Path(home))
        many_bars(options.bars, options.repeats)


if __name__ == "__main__":
    main()
