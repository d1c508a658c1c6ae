"""A day's `paper run` on a new account and on an old one, against `backtest`: python benchmarks/paper.py

Each figure is the median wall time of a whole process. Both accounts read the same twenty years of bars, and
decide on every one, which is a day's most work.
"""

import statistics

from harness import COMMAND, print_table, run, scratch_workspace

from tradebandit import data, paper

SOURCE = "sample:nasdaq"
DAYS = 8


def rows():
    today, *days = (str(day.date()) for day in data.load(SOURCE).bars.index[-DAYS - 1 :])
    paper.init("new", SOURCE, spacing=1, as_of=today)
    paper.init("old", SOURCE, spacing=1, start=f"{int(today[:4]) - 10}-{today[5:7]}")
    paper.run("old", as_of=today)
    commands = {
        "`paper run`, a new account": lambda day: ["paper", "run", "new", "--as-of", day],
        "`paper run`, an account ten years old": lambda day: ["paper", "run", "old", "--as-of", day],
        "`backtest --no-report`": lambda day: ["backtest", SOURCE, "--no-report"],
    }
    timings = [[run([*COMMAND, *command(day)])[0] for command in commands.values()] for day in days]
    assert {account["as_of"] for account in paper.accounts()} == {days[-1]}
    for label, *seconds in zip(commands, *timings[1:], strict=True):  # the first day warms the caches
        yield label, f"{statistics.median(seconds):.2f}"


if __name__ == "__main__":
    with scratch_workspace():
        print_table(["Command", "Seconds"], rows())
