"""A day's `paper run` on a new account and on one ten years old, against a `backtest` command.

python benchmarks/paper.py [--repeats 7]

Each figure is the median wall time of a whole process. Both accounts read the same twenty years of bars, and
decide on every one, which is a day's most work.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

from tradebandit import data
from tradebandit.jobs import paper

SOURCE = "sample:nasdaq"


def seconds(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "tradebandit", *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def main(repeats: int) -> None:
    today, *days = (str(day.date()) for day in data.load(SOURCE).bars.index[-repeats - 2 :])
    paper.init("new", SOURCE, spacing=1, as_of=today)
    paper.init("old", SOURCE, spacing=1, start=f"{int(today[:4]) - 10}-{today[5:7]}")
    paper.run("old", as_of=today)
    timings = [
        (
            seconds("paper", "run", "new", "--as-of", day),
            seconds("paper", "run", "old", "--as-of", day),
            seconds("backtest", SOURCE, "--no-report"),
        )
        for day in days
    ]
    assert {account["as_of"] for account in paper.accounts()} == {days[-1]}
    new, old, backtest = map(statistics.median, zip(*timings[1:], strict=True))  # the first warms the caches
    print(f"paper run, new account     {new:6.2f} s")
    print(f"paper run, ten years old   {old:6.2f} s   {old / new:.2f} of the new one's")
    print(
        f"backtest --no-report       {backtest:6.2f} s   the old account takes {old / backtest:.2f} of this"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    with tempfile.TemporaryDirectory() as workspace:
        os.environ["TRADEBANDIT_HOME"] = workspace
        main(parser.parse_args().repeats)
