"""A saved backtest, as its charts need it."""

from typing import Any

from tradebandit.report.html import prices
from tradebandit.report.html.account import Account, weights
from tradebandit.runs import SavedRun


class Saved:
    def __init__(self, run: SavedRun) -> None:
        self.run, self.summary = run, run.result
        self.settings: dict[str, Any] = self.summary["settings"]
        self.agent: dict[str, Any] = self.summary["agent"]
        self.name: str = self.agent["name"]
        self.data: list[dict[str, Any]] = self.summary["data"]
        self.symbols: list[str] = [part["symbol"] for part in self.data]
        self.bars_per_year: float = self.summary["bars_per_year"]
        self.money = prices.money(self.data)
        self.chosen = f"seed {self.settings['seed']}" if self.agent["draws"] else self.name
        """What the one run whose trades are saved is called."""
        self.many: bool = self.agent["runs"] > 1
        self.rounds, self.trades = run.table("rounds.csv"), run.table("trades.csv")
        self.curves = run.table("curves.parquet")
        equity, holding = run.table("equity.csv")["equity"], self.curves["buy_and_hold"]
        times = self.curves["date"].to_numpy()
        self.account = Account(
            self.chosen, times, equity.to_numpy(float), holding.to_numpy(float), runs=self.agent["runs"]
        )
        self.colours = weights.colours(self.rounds)
