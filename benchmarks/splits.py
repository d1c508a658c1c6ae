"""How many splits planted in real daily prices are refused: python benchmarks/splits.py FOLDER"""

import sys

import numpy as np
from harness import print_table

from tradebandit.data import load, load_many
from tradebandit.errors import TradebanditError

TRIES = 1000
SPLITS = {"5:4": 5 / 4, "4:3": 4 / 3, "3:2": 3 / 2, "2:1": 2, "3:1": 3, "10:1": 10}


def shares(histories, ratio, closes_only):
    """Refused, and at least named. Every second split is a reverse one, and each day keeps its own move."""
    rng, refused, named = np.random.default_rng(0), 0, 0
    for attempt in range(TRIES):
        bars = histories[rng.integers(len(histories))]
        row = rng.integers(1, len(bars))
        day, bars = bars.index[row], bars[max(row - 30, 0) : row + 30]
        factor = np.where(bars.index < day, ratio if attempt % 2 else 1 / ratio, 1)
        planted = bars.mul(factor, axis=0).assign(volume=bars["volume"] / factor)
        try:
            named += str(day.date()) in " ".join(load(planted["close"] if closes_only else planted).notes)
        except TradebanditError as error:
            refused += str(day.date()) in str(error)
    return f"{refused / TRIES:.1%}", f"{(refused + named) / TRIES:.1%}"


if __name__ == "__main__":
    histories = [prices.bars for prices in load_many([sys.argv[1]])]
    rows = (
        (name, *shares(histories, ratio, False), *shares(histories, ratio, True))
        for name, ratio in SPLITS.items()
    )
    print_table(["Split", "Refused", "Refused or named", "Closes only: refused", "Refused or named"], rows)
