"""How often the verdict claims an edge, rightly and wrongly: python benchmarks/calibration.py [SPY.csv]"""

import sys

import numpy as np
import synthetic
from harness import print_table, scratch_workspace

from tradebandit import data, sweep

MARKETS = 400
PAIRS = "ma-cross:5/10/20:30/50/100/150/200"
KINDS = {
    "Noise, flat": synthetic.noise,
    "Noise, rising 0.15% a day": lambda seed: synthetic.noise(seed + 1000, 0.0015),
    "Noise, falling 0.15% a day": lambda seed: synthetic.noise(seed + 2000, -0.0015),
    "Noise with GARCH volatility and fat tails": synthetic.stormy,
    "Trending, with a drift of ±0.2%": lambda seed: synthetic.trending(seed, 0.002),
}


def seer(bars, seed):
    """In cash, but on 3% of the days it is told whether the next day's trade would gain."""
    told = np.random.default_rng(seed).random(len(bars)) < 0.03
    return ((bars.open.shift(-2) > bars.open.shift(-1)) & told).astype(float)


def shares(sweeps):
    verdicts = []
    for bars, bots in sweeps:
        wild = bars.index[np.abs(np.log(bars.close).diff()) > 0.15]  # generated, and so no splits
        flags = {"agent": "none", "accept_jumps": list(wild.strftime("%Y-%m-%d")), "save": False}
        verdicts.append(sweep(bars, bots=bots, **flags)["verdict"])
    passes = [[one["p_holding"] < 0.05, one["p_timing"] < 0.05, one["edge"] is True] for one in verdicts]
    return (f"{share:.1%}" for share in np.mean(passes, axis=0))


def rows():
    for kind, make in KINDS.items():
        yield kind, *shares((make(seed), PAIRS) for seed in range(MARKETS))
    for file in sys.argv[1:]:
        bars = data.load(file).bars
        for kind, others in (("alone", []), ("among the 15 pairs", [PAIRS])):
            sweeps = ((bars, [seer(bars, seed), *others]) for seed in range(MARKETS))
            yield f"A bot that knows 3% of the next days, {kind}", *shares(sweeps)


if __name__ == "__main__":
    with scratch_workspace():
        print_table(["Market", "Passes against holding", "Passes timing", "Edge claimed"], rows())
