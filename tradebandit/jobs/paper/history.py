"""An account's past: its tables, shaped as a backtest's, and their metrics."""

import json
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.evaluation.metrics import Period, measure, merged_year, named, years_of
from tradebandit.jobs.paper.account import Account
from tradebandit.jobs.paper.journal import Journal
from tradebandit.markets.one_symbol import ledger


class History:
    def __init__(self, journal: Journal, account: Account) -> None:
        self._account = account
        self.decisions, self.orders, self.fills, self.actions, self.bars, self.notes = map(
            journal.table, ["decisions", "orders", "fills", "actions", "equity", "notes"]
        )

    @cached_property
    def equity(self) -> pd.DataFrame:
        """Of the whole. A part keeps its last value while its market is shut, and its cash until it opens."""
        cash = self._account.part_cash
        curves = {key: self._by_part(self.bars[key], cash).sum(axis=1) for key in ("equity", "buy_and_hold")}
        caught_up = self.bars.groupby("date")["caught_up"].all()
        return pd.DataFrame({**curves, "caught_up": caught_up}).reset_index()

    def tables(self) -> dict[str, pd.DataFrame]:
        reasons = [
            pd.DataFrame(
                map(json.loads, self.decisions[column]), columns=[prefix + bot for bot in self._account.bots]
            )
            for column, prefix in (("advice", "advice_"), ("weights", "weight_"))
        ]
        rounds = pd.concat([self.decisions[["date", "position", "probability", "reward"]], *reasons], axis=1)
        rounds = rounds.astype({"reward": float}).join(self.decisions[["caught_up", "symbol"]])
        tables = {"rounds": rounds, "orders": self.orders, "trades": self.fills, "actions": self.actions}
        return {"equity.csv": self.equity} | {
            f"{name}.csv": self.arranged(rows) for name, rows in tables.items()
        }

    def arranged(self, rows: pd.DataFrame) -> pd.DataFrame:
        """By date, whichever runs wrote them. Only a basket's rows name their symbol."""
        rows = rows.sort_values(["date", "symbol"], kind="stable", ignore_index=True)
        symbols = rows.pop("symbol")
        return rows.assign(symbol=symbols) if len(self._account.parts) > 1 else rows

    def metrics(self) -> dict[str, dict[str, Any]]:
        """Of the agent, and those of buy-and-hold that follow from its equity."""
        bars, cash = self.bars, self._account.settings.cash
        if bars.empty:
            return {"metrics": {}, "buy_and_hold": {}}
        rates = bars["interest"].mask(~bars["symbol"].duplicated(), 0.0)
        in_cash = self._by_part((1 + rates).groupby(bars["symbol"]).cumprod(), 1.0).mean(axis=1)
        interest = in_cash.pct_change().fillna(0.0).to_numpy(copy=True)
        summaries = np.zeros((2, ledger.FIELDS))
        for summary, key in zip(summaries, ("equity", "buy_and_hold"), strict=True):
            ledger.summarise(np.array(self.equity[key] / cash), interest, summary)
        own, rewards = summaries[0], self.decisions["reward"].dropna()
        own[ledger.FEES], own[ledger.TRADES] = self.fills["fee"].sum() / cash, len(self.fills)
        own[ledger.INVESTED] = self._by_part(bars["position"].abs(), 0.0).mean(axis=1).sum()
        own[ledger.REWARD] = rewards.sum()
        times = self.equity["date"].to_numpy()
        dates = {symbol: rows["date"].to_numpy() for symbol, rows in bars.groupby("symbol")}
        opened = (part for part in self._account.parts if part.symbol in dates)
        bars_per_year = merged_year(times, [(dates[part.symbol], part.bars_per_year) for part in opened])
        period = Period(len(times) - 1, years_of(times), bars_per_year, len(rewards), cash)
        agent, holding = map(named, measure(summaries, period).T)
        untracked = ("regret", "trades", "fees", "exposure", "mean_reward")
        return {
            "metrics": {key: value for key, value in agent.items() if key != "regret"},
            "buy_and_hold": {key: value for key, value in holding.items() if key not in untracked},
        }

    def _by_part(self, values: pd.Series, before: float) -> pd.DataFrame:
        """A column of the booked bars as (dates, parts)."""
        wide = self.bars.assign(value=values.astype(float)).pivot(
            index="date", columns="symbol", values="value"
        )
        return wide.reindex(columns=[part.symbol for part in self._account.parts]).ffill().fillna(before)
