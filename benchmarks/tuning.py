"""Tuning a strategy, against raptorbt and vectorbt: python benchmarks/tuning.py PRICES_FOLDER [WORD]

The folder holds SPY.csv and the other daily files. Everything runs on one core, warm, without the verdict
and the report. Our time is that of `sweep`, saving included, less that of a sweep of one cell. WORD picks
the jobs whose name holds it.
"""

import gc
import math
import sys
from functools import partial
from itertools import product
from pathlib import Path
from timeit import timeit
from types import SimpleNamespace

import pandas as pd
import peer_tuning as peer
from harness import COMMAND, best_run, fastest, print_table, scratch_workspace

import tradebandit
from tradebandit import data, indicators

CROSSES = {"fast": range(2, 102), "slow": range(110, 309, 2), "stop": [0.05], "take": [0.1]}
LEVELS = {"window": range(2, 27), "low": range(20, 40), "high": range(61, 81)}
ROTATIONS = {"window": range(5, 255, 5), "top": range(1, 11), "every": ["5bars", "21bars"]}
TIMINGS = {"window": range(5, 255), "every": ["5bars", "21bars"]}
TURNS = 6
PEER_CELLS, PEER_PORTFOLIOS = 2000, 20


def cross(bars, fast=10, slow=200):
    quick, steady = indicators.sma(bars.close, fast), indicators.sma(bars.close, slow)
    return quick > steady, quick < steady


@tradebandit.portfolio(every="month-end")
def rotate(prices, window=126, top=3):
    score = prices.close.pct_change(window)
    return (score.rank(axis=1, ascending=False) <= top) / top


def sample(params, count):
    """Some of the cells, spread over the grid."""
    cells = list(product(*params.values()))
    return cells[:: len(cells) // count | 1]


def rates(play, sources, bot, params):
    """The peer's runs a second, and ours. They take turns, so that a busy spell slows both alike."""
    sweep = partial(tradebandit.sweep, sources, bots=[bot], workers=1, verdict=False, report=False)
    one = {name: values[:1] for name, values in params.items()}
    calls, runs = [play, partial(sweep, params=one), partial(sweep, params=params)], len(play())
    turns = [[timeit(call, gc.enable, number=1) for call in calls] for _ in range(TURNS)]
    theirs, start_up, seconds = map(min, zip(*turns, strict=True))
    return runs / theirs, math.prod(map(len, params.values())) / (seconds - start_up)


def in_the_bot(function, prices, params):
    """Seconds a cell in the user's own function. Cells that differ only in their options share a call."""
    own = {name: values for name, values in params.items() if name not in ("stop", "take", "every")}
    calls = [dict(zip(own, values, strict=True)) for values in sample(own, 50)]
    with indicators.remembering():
        seconds = fastest(lambda: [function(prices, **values) for values in calls], 9) / len(calls)
    return seconds * math.prod(map(len, own.values())) / math.prod(map(len, params.values()))


def table_of(universe, column):
    return pd.DataFrame({name: bars[column] for name, bars in universe.items()})


def jobs(folder):
    spy = data.load(folder / "SPY.csv").bars.tail(5000)
    every = {
        file.stem: data.load(file).bars for file in sorted(folder.glob("*.csv")) if "-USD" not in file.stem
    }
    longest = sorted(every, key=lambda name: -len(every[name]))[:50]
    dates = pd.concat([every[name].close for name in longest], axis=1, join="inner").index[-4900:]
    universe = {name: every[name].loc[dates] for name in longest}
    open_, close = table_of(universe, "open"), table_of(universe, "close")

    def crosses():
        pairs = [cell[:2] for cell in sample(CROSSES, PEER_CELLS)]
        return peer.raptor(spy, peer.crosses(spy, pairs), 0.05, 0.1)

    def levels():
        return peer.raptor(spy, peer.rsi_levels(spy, sample(LEVELS, PEER_CELLS)))

    def portfolios(weigh, params):
        cells = sample(params, PEER_PORTFOLIOS)
        return lambda: peer.vectorbt_portfolios(
            open_, close, [(weigh(close, *own), int(step[:-4])) for *own, step in cells], 250
        )

    rotations, timings = portfolios(peer.rotation, ROTATIONS), portfolios(peer.timing, TIMINGS)
    return [
        ("Grid, built-in `ma-cross`", "raptorbt", crosses, spy, "ma-cross", CROSSES),
        ("Grid, a pandas bot", "raptorbt", crosses, spy, cross, CROSSES),
        ("Grid, built-in `rsi`", "raptorbt", levels, spy, "rsi", LEVELS),
        ("Rotation, built-in `momentum`", "vectorbt", rotations, universe, "momentum", ROTATIONS),
        ("Rotation, a pandas `rotate`", "vectorbt", rotations, universe, rotate, ROTATIONS),
        ("Built-in `ma-timing`", "vectorbt", timings, universe, "ma-timing", TIMINGS),
    ]


def against_peers(folder, word):
    for name, rival, play, sources, bot, params in jobs(folder):
        if word in name:
            (theirs, rate), share = rates(play, sources, bot, params), ""
            if callable(bot):
                prices = sources if bot is cross else SimpleNamespace(close=table_of(sources, "close"))
                share = f"{1 - in_the_bot(bot, prices, params) * rate:.0%}"
            yield name, f"{rival} {theirs:,.0f}", f"{rate:,.0f}", f"**{rate / theirs:,.1f}×**", share


def large_grids(folder, scratch):
    data.load(folder / "SPY.csv").bars.tail(5000).to_csv(file := scratch / "SPY.csv")
    grid = [*COMMAND, "sweep", file, "--bots", "ma-cross", "--no-report", "--workers", 1]
    grid += ["--param", "fast=2:101", "--param", "slow=110:308:100", "--param", "take=0.1", "--param"]
    for name, flags in {
        "10,000 cells, `--no-verdict`": ["stop=0.05", "--no-verdict"],
        "10,000 cells": ["stop=0.05"],
        "10,000 cells, `--walk-forward`": ["stop=0.05", "--walk-forward"],
        "100,000 cells": ["stop=0.01:0.1:10"],
    }.items():
        seconds, megabytes = best_run([*grid, *flags], 1)
        yield name, f"{seconds:.1f}", f"{megabytes:.0f}"


if __name__ == "__main__":
    prices, word = Path(sys.argv[1]), "".join(sys.argv[2:])
    with scratch_workspace() as scratch:
        headings = ["Job", "Peer, runs/s", "Ours, runs/s", "Ratio", "Our share of the time"]
        print_table(headings, against_peers(prices, word))
        if not word:
            print_table(["Command", "Seconds", "Peak MB"], large_grids(prices, scratch))
