"""A saved backtest, as its charts need it."""

from functools import cached_property

import pandas as pd

from tradebandit.report.backtests import Outcome
from tradebandit.report.html import palette, prices
from tradebandit.report.html.account import EquityCurve, weights
from tradebandit.runs import SavedRun


class Saved(Outcome):
    def __init__(self, run: SavedRun) -> None:
        super().__init__(run.result)
        self.run, self.money = run, prices.money(self.data)
        self.trades, self.curves, self.equity = map(run.table, ["trades.csv", "curves.parquet", "equity.csv"])
        self.account = EquityCurve(
            self.chosen,
            self.curves["date"].to_numpy(),
            self.equity.get("unit_value", self.equity["equity"]).to_numpy(float),
            self.curves["buy_and_hold"].to_numpy(float),
            self.benchmark,
            self.subject["runs"],
        )

    @cached_property
    def rounds(self) -> pd.DataFrame:
        return self.run.table("rounds.csv")

    @cached_property
    def positions(self) -> pd.DataFrame:
        """Each symbol's value over the equity, at each close."""
        table = self.run.table("holdings.parquet").drop(columns="date")
        return table.rename(columns=lambda name: name.removeprefix("weight_"))

    @cached_property
    def colours(self) -> dict[str, str]:
        """For the bots that charts tell apart: those with the most weight or, with no agent, the best."""
        if self.has_agent:
            return weights.colours(self.rounds)
        best = set(self.best_bots()[: len(palette.BOTS)])
        return dict(zip((bot for bot in self.other_bots if bot in best), palette.BOTS, strict=False))

    @property
    def tabs_note(self) -> str:
        if len(self.symbols) <= prices.MOST_TABS:
            return ""
        return f" These {prices.MOST_TABS} of the {len(self.symbols):,} symbols made or lost most."

    @cached_property
    def charted(self) -> list[str]:
        """The symbols in the order of their tabs. Of too many, those that made or lost most lead."""
        if len(self.symbols) <= prices.MOST_TABS:
            return self.symbols
        return [
            row["symbol"] for row in sorted(self.summary["holdings"], key=lambda row: -abs(row["profit"]))
        ]
