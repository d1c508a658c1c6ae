"""Clean files, against pandas.read_csv with dates: python benchmarks/reading.py [ROWS]"""

import sys

import pandas as pd
import synthetic
from harness import COMMAND, fastest, print_table, run, scratch_workspace

from tradebandit.data import load
from tradebandit.formats import write_csv


def small_rows(path):
    frame = load(path).bars
    theirs = fastest(lambda: pd.read_csv(path, parse_dates=["date"]), 50)
    yield "`pandas.read_csv`", f"{1000 * theirs:.1f}"
    for name, source in (("a file", path), ("a DataFrame", frame)):
        yield f"`data.load` of {name}", f"{1000 * fastest(lambda source=source: load(source), 50):.1f}"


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
        load("sample:nasdaq").bars.tail(5000).round(4).to_csv(folder / "days.csv")
        print_table(["5,000 daily bars", "Milliseconds"], small_rows(folder / "days.csv"))
        write_csv(synthetic.minutes(count).round(4).reset_index(), folder / "bars.csv")
        print_table([f"{count:,} rows", "Seconds", ""], rows(folder / "bars.csv"))
