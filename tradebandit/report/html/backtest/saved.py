"""A saved account, as its charts need it."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats
from tradebandit.report.html import palette, prices
from tradebandit.report.html.equity import HOLDING
from tradebandit.report.html.prices import MOST_TABS
from tradebandit.runs import SavedRun


class Saved:
    def __init__(self, run: SavedRun) -> None:
        self.run, self.summary = run, run.result
        self.settings: dict[str, Any] = self.summary["settings"]
        self.agent: dict[str, Any] = self.summary["agent"]
        self.name: str = self.agent["name"]
        self.data: list[dict[str, Any]] = self.summary["data"]
        self.symbols: list[str] = [part["symbol"] for part in self.data]
        self.bars_per_year: float = max(part["bars_per_year"] for part in self.data)
        self.money = prices.money(self.data)
        self.chosen = f"seed {self.settings['seed']}" if self.agent["draws"] else self.name
        """What the one run whose trades are saved is called."""
        self.many: bool = self.agent["runs"] > 1
        self.rounds, self.trades = run.table("rounds.csv"), run.table("trades.csv")
        self.curves = run.table("curves.parquet")
        self.times: np.ndarray = self.curves["date"].to_numpy()
        self.equity: Floats = run.table("equity.csv")["equity"].to_numpy(float)
        self.holding: Floats = self.curves["buy_and_hold"].to_numpy(float)
        self.pair = ((self.chosen, self.equity, palette.AGENT), (HOLDING, self.holding, palette.HOLDING))

    @cached_property
    def colours(self) -> dict[str, str]:
        """The bots that charts tell apart: all, or else those with the most weight over time."""
        bots = list(self.summary["bots"])
        if len(bots) > len(palette.BOTS):
            heaviest = sorted(bots, key=lambda bot: -self.rounds[f"weight_{bot}"].mean())[: len(palette.BOTS)]
            bots = [bot for bot in bots if bot in heaviest]
        return dict(zip(bots, palette.BOTS, strict=False))

    def by_symbol(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        if len(self.symbols) == 1:
            return {self.symbols[0]: table}
        return {symbol: table[table["symbol"] == symbol] for symbol in self.symbols[:MOST_TABS]}

    @property
    def tabs_note(self) -> str:
        many = len(self.symbols) > MOST_TABS
        return f" These are the first {MOST_TABS} of {len(self.symbols):,} symbols." * many
