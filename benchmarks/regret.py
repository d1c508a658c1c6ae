"""Each agent's mean regret on four kinds of market: python benchmarks/regret.py FOLDER_OF_PRICES

`recommended` was developed on every other file and on the even seeds. This reports on the rest.
"""

import sys
from pathlib import Path

import numpy as np
import synthetic
from harness import print_table, scratch_workspace

from tradebandit import backtest, data, sweep
from tradebandit.trading.agents import AGENTS, NONE

LEARNERS = [name for name in AGENTS if name != NONE]


def markets(folder):
    real = [data.load(file).bars for file in sorted(Path(folder).glob("*.csv"))[1::2]]
    seeds = range(1, 2 * len(real), 2)
    return {
        "Real": real,
        "Mirrored": [synthetic.mirrored(bars) for bars in real],
        "Trending": [synthetic.trending(seed) for seed in seeds],
        "Reverting": [synthetic.reverting(seed) for seed in seeds],
    }


def rows(kinds):
    for spacing in (1, 18):
        regret = {name: [] for name in [*LEARNERS, "buy-and-hold"]}
        for frames in kinds.values():
            flags = {"spacing": spacing, "report": False}
            cells = sweep(frames, agent=LEARNERS, verdict=False, **flags).cells
            assert cells.symbol.nunique() == len(frames)
            for name, mean in cells.groupby("agent").regret_mean.mean().items():
                regret[name].append(mean)
            held = [backtest(bars, seeds=1, save=False, **flags)["buy_and_hold"]["regret"] for bars in frames]
            regret["buy-and-hold"].append(np.mean(held))
        for name, means in regret.items():
            ratio = np.mean(means) / np.mean(regret["exp4"])
            yield spacing, name, *(f"{100 * mean:.1f}" for mean in [*means, np.mean(means)]), f"{ratio:.2f}"


if __name__ == "__main__":
    with scratch_workspace():
        kinds = markets(sys.argv[1])
        print_table(["Spacing", "Agent", *kinds, "Mean", "Of Exp4's"], rows(kinds))
