"""A finished backtest, as Python sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.jobs.result import Result
from tradebandit.markets.trading.accounts import Accounts, per_bar_returns
from tradebandit.report.backtests import marked
from tradebandit.runs import SavedRun
from tradebandit.trading import verifying


@dataclass(frozen=True)
class Metrics:
    """The main figures of one account; NaN where undefined. `Backtest.stats` has all the others too."""

    total_return: float
    cagr: float
    money_weighted_return: float
    volatility: float
    sharpe: float
    sortino: float
    max_drawdown: float
    exposure: float
    turnover: float
    fees: float
    final_equity: float
    win_rate: float
    profit_factor: float
    trades: int
    round_trips: int

    @classmethod
    def of(cls, figures: dict[str, Any]) -> "Metrics":
        values: list[Any] = [
            np.nan if figures[one.name] is None else figures[one.name] for one in fields(cls)
        ]
        return cls(*values)


class Backtest(Result):
    """Its tables are those of the subject: the agent's chosen seed or, with no agent, the first bot."""

    def __init__(
        self, run: SavedRun, report: bool, parts: Sequence[Accounts], symbols: Sequence[Sequence[str]]
    ) -> None:
        super().__init__(run, report)
        self._parts, self._symbols = parts, symbols

    @property
    def sentence(self) -> str:
        return self["sentence"]

    @property
    def metrics(self) -> Metrics:
        return Metrics.of(self["agent"]["run"])

    @property
    def benchmark(self) -> Metrics:
        return Metrics.of(self["buy_and_hold"])

    @property
    def stats(self) -> pd.DataFrame:
        """A row for each line of the terminal's table, and a column for every figure."""
        agent, recommended = self["agent"], self["recommended"]
        rows = {agent["name"]: agent["run"]}
        if agent["runs"] > 1:
            for label, at in (("median", "p50"), ("5% of seeds", "p5"), ("95% of seeds", "p95")):
                rows[f"{agent['name']}, {label}"] = {
                    key: spread[at] for key, spread in agent["seeds"].items()
                }
        if "unsupervised" in self.summary:
            rows["unsupervised"] = self["unsupervised"]["agent"]["run"]
        if recommended:
            rows[recommended["name"]] = recommended["run"]
        rows |= {self["benchmark"]: self["buy_and_hold"], **self["bots"]}
        return pd.DataFrame(list(rows.values()), [marked(name, self.summary) for name in rows], dtype=float)

    @property
    def equity(self) -> pd.Series:
        return self.run.table("equity.csv").set_index("date")["equity"]

    @property
    def returns(self) -> pd.Series:
        """Of each bar after the first decision, whatever was paid in or taken out."""
        table = self.run.table("equity.csv").set_index("date")
        values = np.append(self["settings"]["cash"], table.get("unit_value", table["equity"]).to_numpy()[1:])
        return pd.Series(per_bar_returns(values), table.index[1:], name=self["agent"]["name"])

    @property
    def holdings(self) -> pd.DataFrame:
        """Each symbol's value over the equity, at each close."""
        weights = self.run.table("holdings.parquet").set_index("date")
        return weights.rename(columns=lambda name: name.removeprefix("weight_"))

    @property
    def trades(self) -> pd.DataFrame:
        """A row for each fill."""
        return self.run.table("trades.csv")

    @property
    def round_trips(self) -> pd.DataFrame:
        """A row for each position, from its entry to its exit. An open one has no `closed`."""
        trips = self.run.table("round_trips.csv")
        trips = trips.astype({"opened": "datetime64[ns]", "closed": "datetime64[ns]"})
        return trips.assign(reason=trips["reason"].where(trips["closed"].notna()))

    @property
    def next_orders(self) -> pd.DataFrame:
        """What to trade at the next open, estimated at the last close."""
        return pd.DataFrame(
            self["next_orders"], columns=["symbol", "side", "shares", "price", "target", "reason"]
        )

    @property
    def rounds(self) -> pd.DataFrame:
        """A row for each decision."""
        return self.run.table("rounds.csv")

    def to_vectorbt(self) -> Any:
        """The subject as a `vectorbt.Portfolio`, which knows neither interest nor borrow fees."""
        return verifying.to_vectorbt(self._parts, self._symbols)
