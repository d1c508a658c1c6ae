"""How often the verdict claims an edge, rightly and wrongly: python benchmarks/calibration.py"""

import numpy as np
import synthetic
from harness import print_table, scratch_workspace

from tradebandit import sweep

MARKETS = 100
KINDS = {
    "Noise, flat": synthetic.noise,
    "Noise, rising 0.15% a day": lambda seed: synthetic.noise(seed + 1000, 0.0015),
    "Noise, falling 0.15% a day": lambda seed: synthetic.noise(seed + 2000, -0.0015),
    "Trending, with a drift of ±0.5%": lambda seed: synthetic.trending(seed, 0.005),
}


def rows():
    for kind, make in KINDS.items():
        verdicts = [sweep(make(seed), spacing=[1, 5, 18], report=False)["verdict"] for seed in range(MARKETS)]
        shares = (
            np.mean([one[key] < 0.05 for one in verdicts]) for key in ("p_holding", "p_timing", "p_value")
        )
        yield kind, *(f"{share:.0%}" for share in shares)


if __name__ == "__main__":
    with scratch_workspace():
        print_table(["Market", "Passes against holding", "Passes timing", "Edge claimed"], rows())
