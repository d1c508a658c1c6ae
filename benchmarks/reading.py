"""A clean file of minute bars, against pandas.read_csv with dates: python benchmarks/reading.py [ROWS]"""

import sys

import pandas as pd
import synthetic
from harness import COMMAND, fastest, print_table, run, scratch_workspace

from tradebandit.data import load
from tradebandit.formats import write_csv


def rows(path):
    theirs = fastest(lambda: pd.read_csv(path, parse_dates=["date"]))
    yield "`pandas.read_csv`", f"{theirs:.2f}", ""
    ours = fastest(lambda: load(path))
    yield "`data.load`, with its checks", f"{ours:.2f}", f"**{ours / theirs:.2f}×** the time of pandas"
    seconds, megabytes = run([*COMMAND, "backtest", path])
    yield "`backtest`, 1,000 seeds, with its report", f"{seconds:.1f}", f"{megabytes:,.0f} MB at the peak"


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 5_000_000
    with scratch_workspace() as folder:
        write_csv(synthetic.minutes(count).round(4).reset_index(), folder / "bars.csv")
        print_table([f"{count:,} rows", "Seconds", ""], rows(folder / "bars.csv"))
