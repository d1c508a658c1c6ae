"""Wall time and peak memory of every command and Python entry point: python benchmarks/paths.py [WORD...]

Each job runs on generated prices of 500 bars, 5,000 (twenty years) and 50,000 (hourly), or at the sizes that
its row names. With words, only the rows that hold one of them run. "Python" is the same call at the middle
size, in a process that is already warm.
"""

import logging
import sys
from itertools import count

import pandas as pd
import synthetic
from harness import COMMAND, fastest, print_table, run, scratch_workspace

import tradebandit
from tradebandit import data, paper, supervise
from tradebandit.trading.agents import AGENTS

SIZES = (500, 5000, 50_000)
names = (f"n{number}" for number in count())


def write_prices(folder, bars, seed):
    frame = synthetic.noise(seed + 500, bars=bars)
    if bars > 10_000:
        frame = frame**0.2
        frame.index = pd.date_range("2015-01-01", periods=bars, freq="h", name="date")
    frame.round(5).to_csv(path := folder / f"p{bars}-{seed}.csv")
    return path


def job(function, *arguments, **flags):
    """The same job as a command line and as a Python call."""
    words = [
        word
        for key, value in flags.items()
        for word in (f"--{key.replace('_', '-')}", value)
        if word is not True
    ]
    command = [function, *arguments, *words]
    keywords = {"params" if key == "param" else key: value for key, value in flags.items()}
    return lambda: command, lambda: getattr(tradebandit, function)(*arguments, **keywords)


def jobs(folder):
    files = [write_prices(folder, bars, 0) for bars in SIZES]
    basket = [write_prices(folder, 5000, seed) for seed in range(54)]

    def each(function, **flags):
        return [job(function, file, **flags) for file in files]

    def every_bar(function, **flags):
        return each(function, spacing="1bars", **flags)

    yield "backtest, one bot with exits", each("backtest", bots="strategies/breakout.py:stop=2atr:risk=0.02")
    for bots in ("momentum", "portfolios"):
        yield (
            f"backtest --bots {bots}, 2 / 10 / 54 symbols",
            [job("backtest", *basket[:n], bots=bots) for n in (2, 10, 54)],
        )
    windows = [f"slow=30:{29 + n}:{n}" for n in (30, 300, 3000)]
    yield (
        "sweep --param, 30 / 300 / 3,000 cells",
        [job("sweep", files[1], bots="ma-cross", param=one) for one in windows],
    )
    yield "choose, 2 / 10 / 54 records", [job("choose", *basket[:n]) for n in (2, 10, 54)]
    for agent in ("exp4", "recommended", "adahedge", "ucb1"):
        yield f"backtest --agent {agent}", each("backtest", agent=agent)
    yield "backtest --spacing 1bars", every_bar("backtest")
    yield "backtest --short", each("backtest", short=True)
    yield "backtest, a user's bot", each("backtest", bots="default,strategies/breakout.py")
    yield "backtest --supervisor", each("backtest", supervisor=True)
    yield "backtest --verify", each("backtest", verify=True)
    yield (
        "backtest, 100 / 1,000 / 10,000 seeds",
        [job("backtest", files[1], seeds=n) for n in (100, 1000, 10_000)],
    )
    pairs = [
        f"ma-cross:{'/'.join(map(str, range(2, 12)))}:{'/'.join(str(20 + n) for n in range(bots // 10))}"
        for bots in (50, 500, 5000)
    ]
    yield "backtest, 50 / 500 / 5,000 bots", [job("backtest", files[1], bots=bots) for bots in pairs]
    yield "backtest, 1 / 5 / 54 symbols", [job("backtest", *basket[:symbols]) for symbols in (1, 5, 54)]
    grid = {"spacing": "1bars,5bars,18bars", "learning_rate": "0.01:0.5:20"}
    yield "sweep, 60 cells", each("sweep", **grid)
    yield (
        "sweep, 60 cells, --walk-forward --start-days",
        each("sweep", walk_forward=True, window="200bars", start_days=True, **grid),
    )
    yield "sweep, every agent × 10 spacings", each("sweep", spacing="1:10bars", agent=",".join(AGENTS))
    yield (
        "sweep, 1 / 5 / 54 symbols × 50 spacings",
        [job("sweep", *basket[:n], spacing="1:50") for n in (1, 5, 54)],
    )
    cells = {"learning_rate": "0.01:0.5:1000"}
    yield (
        "sweep, 1,000 cells × 100 / 1,000 / 10,000 seeds",
        [job("sweep", files[1], seeds=n, **cells) for n in (100, 1000, 10_000)],
    )
    for market, sizes in (
        ("testbed", (1000, 10_000, 100_000)),
        ("portfolio", (1000, 10_000)),
        ("traffic", (15, 150)),
    ):
        yield (
            f"simulate {market}, {' / '.join(f'{n:,}' for n in sizes)} rounds",
            [job("simulate", market, rounds=n) for n in sizes],
        )
    yield "simulate movies, 2 / 20 / 200 seeds", [job("simulate", "movies", seeds=n) for n in (2, 20, 200)]
    yield "data show", [(lambda f=f: ["data", "show", f], lambda f=f: data.load(f)) for f in files]
    yield (
        "paper init",
        [
            (lambda f=f: ["paper", "init", next(names), f], lambda f=f: paper.init(next(names), f))
            for f in files
        ],
    )
    for file in files:
        paper.init(file.stem, file, start="1990")
    for verb in ("run", "status", "report", "export", "cron"):
        yield (
            f"paper {verb}",
            [
                (lambda f=f, v=verb: ["paper", v, f.stem], lambda f=f, v=verb: getattr(paper, v)(f.stem))
                for f in files
            ],
        )
    training = ["--bot", "switching", "--spacing", "1bars", "--replace", "--name"]
    yield (
        "supervise train",
        [
            (
                lambda f=f: ["supervise", "train", f, *training, f.stem],
                lambda f=f: supervise.train(f, "switching", spacing="1bars", replace=True, name=f.stem),
            )
            for f in files
        ],
    )
    for verb in ("run", "stats"):
        yield (
            f"supervise {verb}",
            [
                (
                    lambda f=f, v=verb: ["supervise", v, f.stem],
                    lambda f=f, v=verb: getattr(supervise, v)(f.stem),
                )
                for f in files
            ],
        )
    saved = [tradebandit.backtest(file, report=False).run_dir for file in files]
    yield "report", [(lambda path=path: ["report", path], None) for path in saved]
    for command in (
        ["--help"],
        ["list"],
        ["runs"],
        ["data", "list"],
        ["paper", "list"],
        ["supervise", "list"],
    ):
        yield " ".join(command), [(lambda command=command: command, None)]


def rows(folder, words):
    for label, sizes in jobs(folder):
        if words and not any(word in label for word in words):
            continue
        run([*COMMAND, *sizes[0][0]()])
        cells = ["{:.1f} s, {:,.0f} MB".format(*run([*COMMAND, *command()])) for command, _ in sizes]
        call = sizes[len(sizes) // 2][1]
        yield label, *cells, *[""] * (3 - len(cells)), f"{fastest(call, 1):.2f} s" if call else ""


if __name__ == "__main__":
    logging.disable()  # the notes on generated prices would break up the table
    with scratch_workspace() as folder:
        print_table(["Job", "Small", "Usual", "Ten times", "Python"], rows(folder, sys.argv[1:]))
