"""A day's `paper run` of 20 symbols, against the same `backtest`: python benchmarks/paper.py

Each figure is a median over the last few days, of a whole process and of a warm call. Every account reads the
same twenty years of bars, and both commands draw their page.
"""

import statistics
import sys
import time
from pathlib import Path

from harness import COMMAND, print_table, run, scratch_workspace

from tradebandit import backtest, paper

sys.path.append(str(Path(__file__).parents[1]))
from tests.generated import random_bars

SYMBOLS, BARS, DAYS = 20, 5000, 3
JOBS = {
    "A basket under Exp4": {},
    "A basket of one bot with a trail": {"bots": "ma-cross:10:50:trail=0.1"},
    "A rotation with a stop": {"bots": "momentum:stop=0.1"},
    "An agent over `portfolios`": {"bots": "portfolios"},
}
AGES = {"1 year": 252, "18 years": 18 * 252}


def seconds(function, *arguments, **flags):
    began = time.perf_counter()
    function(*arguments, **flags)
    return time.perf_counter() - began


def rows(home):
    files = [home / f"S{seed:02}.csv" for seed in range(SYMBOLS)]
    for seed, file in enumerate(files):
        (bars := random_bars(BARS, seed, drift=0.0003)).round(4).to_csv(file)
    dates = [str(day.date()) for day in bars.index]
    for number, (label, flags) in enumerate(JOBS.items()):
        for age, length in AGES.items():
            name, given = f"job-{number}-{length}", {"start": dates[-length], **flags}
            words = [word for key, value in given.items() for word in (f"--{key}", value)]
            paper.init(name, *files, **given)
            paper.run(name, as_of=dates[-2 * DAYS - 1])
            timings = [
                (
                    run([*COMMAND, "paper", "run", name, "--as-of", day])[0],
                    run([*COMMAND, "backtest", *files, *words])[0],
                    seconds(paper.run, name, as_of=next_day),
                    seconds(backtest, *files, **given),
                )
                for day, next_day in zip(dates[-2 * DAYS :: 2], dates[1 - 2 * DAYS :: 2], strict=True)
            ]
            assert paper.status(name)["as_of"] == dates[-1]
            yield label, age, *(f"{statistics.median(column):.2f}" for column in zip(*timings, strict=True))


if __name__ == "__main__":
    with scratch_workspace() as home:
        headings = ["`paper run`, s", "`backtest`, s", "Warm run, s", "Warm backtest, s"]
        print_table(["Account", "Age", *headings], rows(home))
