"""Stocks and bonds: settings, studies and heat maps."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tradebandit.engine import Choice, Context, Feedback, Floats, Ints, Lanes, Market, Policy, kernel
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.jobs.simulate.scenario import Case, Scenario, Study
from tradebandit.markets.portfolio import STOCK_SHARES, StocksAndBonds
from tradebandit.plugins import require_within

CELLS = 20
CENTRES = (np.indices((CELLS, CELLS)).reshape(2, -1) + 0.5) / CELLS
PAIR = ("lipschitz", "linucb")


class Portfolio(Scenario):
    """Split savings between stocks and bonds, given market growth and the interest rate."""

    policies = ("random", "ucb1", *PAIR, "recommended")
    recommended = "lipschitz:cells=3:policy=linucb:alpha=0.3:ridge=0.01"
    seeds_per_batch = 1024
    studies: ClassVar = {
        "horizon": Study(
            "A grid of UCB1 against LinUCB, over 10,000 and 100,000 rounds.",
            (Case("short", {}, PAIR, 10_000, 20), Case("long", {}, PAIR, 100_000, 20)),
        ),
        "grid": Study(
            "Finer grids fit better and learn more slowly.",
            (Case("cells a side", {}, tuple(f"lipschitz:cells={cells}" for cells in (1, 2, 3, 5, 10, 20))),),
        ),
        "growth": Study(
            "Growth within ±15% and within ±10%.",
            tuple(Case(f"±{growth}%", {"growth": growth}, ("random", *PAIR)) for growth in (15, 10)),
        ),
    }

    def __init__(self, growth: float = 15.0, interest: float = 8.0) -> None:
        require_within("The growth", growth, 0.01, 1000)
        require_within("The interest", interest, 0.01, 1000)
        self.growth, self.interest = growth, interest

    def market(self, seeds: Ints, rounds: int) -> StocksAndBonds:
        return StocksAndBonds(Lanes(seeds), self.growth, self.interest)

    def recorder(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> Recorder:
        return _HeatMap(market, policy, seeds, rounds)

    def facts(self) -> dict[str, Any]:
        return {"growth": self.growth, "interest": self.interest, "stock_shares": STOCK_SHARES}

    def tables(self) -> dict[str, pd.DataFrame]:
        market = self.market(np.zeros(1, int), 0)
        means = market.expected(Context(0, features=CENTRES))
        best = {"reward": means.max(axis=0), "stock_share": STOCK_SHARES[means.argmax(axis=0)]}
        return {"oracle.parquet": pd.DataFrame(best, _cells(market)).reset_index()}


class _HeatMap(Recorder):
    """Also keeps the reward and the arms chosen in each cell of the context, over the later half."""

    market: StocksAndBonds

    def __init__(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> None:
        super().__init__(market, policy, seeds, rounds)
        self._plays = np.zeros((CELLS**2, len(STOCK_SHARES)))
        self._rewards = np.zeros(CELLS**2)

    def measure(self, context: Context, choice: Choice, feedback: Feedback) -> dict[str, Floats]:
        if context.round >= self.rounds // 2:
            assert context.features is not None
            _count(self._plays, self._rewards, context.features, choice.arm, feedback.reward)
        return super().measure(context, choice, feedback)

    def tables(self) -> dict[str, pd.DataFrame]:
        visits = self._plays.sum(axis=1)
        visits[visits == 0] = np.nan
        columns = {"reward": self._rewards / visits, "stock_share": self._plays @ STOCK_SHARES / visits}
        columns |= {f"arm_{arm}": plays / visits for arm, plays in enumerate(self._plays.T)}
        return {"heatmap.parquet": pd.DataFrame(columns, _cells(self.market))}


def _cells(market: StocksAndBonds) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays(market.economy(CENTRES), names=["growth", "interest"])


@kernel
def _count(plays: Floats, rewards: Floats, features: Floats, played: Ints, reward: Floats) -> None:
    for lane in range(len(played)):
        cell = int(features[0, lane] * CELLS) * CELLS + int(features[1, lane] * CELLS)
        plays[cell, played[lane]] += 1
        rewards[cell] += reward[lane]
