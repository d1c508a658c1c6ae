"""An account's past: its tables, shaped as a backtest's."""

import json
from functools import cached_property

import numpy as np
import pandas as pd

from tradebandit.jobs.paper.account import Account
from tradebandit.jobs.paper.journal import Journal
from tradebandit.jobs.paper.replay import Replay

BOOKED = ["date", "equity", "buy_and_hold", "caught_up"]
GROWTH = ["date", "equity", "buy_and_hold", "unit", "buy_and_hold_unit"]


class History:
    def __init__(self, journal: Journal, account: Account, replay: Replay | None) -> None:
        self._account, self._replay = account, replay
        self.decisions, self.orders, self.fills, self.actions, self._bars, self.notes = map(
            journal.table, ["decisions", "orders", "fills", "actions", "equity", "notes"]
        )
        for rows in (self.decisions, self.orders, self.fills):
            rows["target"] = rows["target"].astype(float).fillna(rows["position"].astype(float))

    @cached_property
    def equity(self) -> pd.DataFrame:
        """As booked on each day. A part keeps its cash until it opens, and its value while it is shut."""
        if (replay := self._replay) is None:
            return self._bars[BOOKED]
        dates, names = pd.DatetimeIndex(replay.basket.times), [part.name for part in self._account.parts]
        wide = self._bars.pivot(index="date", columns="symbol", values=["equity", "buy_and_hold"])

        def booked(column: str) -> np.ndarray:
            own = wide[column].reindex(index=dates, columns=names)
            return own.ffill().fillna(self._account.part_cash).to_numpy().sum(axis=1)

        benchmark = replay.benchmark.equity if self._account.benchmark else booked("buy_and_hold")
        caught_up = self._bars.groupby("date")["caught_up"].all().reindex(dates, fill_value=True).to_numpy()
        return pd.DataFrame(dict(zip(BOOKED, [dates, booked("equity"), benchmark, caught_up], strict=True)))

    def tables(self) -> dict[str, pd.DataFrame]:
        """With `growth.csv` once a correction or a deposit has set it apart from what was booked."""
        rows = {
            "rounds": self._rounds(),
            "orders": self.orders,
            "trades": self.fills,
            "actions": self.actions,
        }
        tables = {"equity.csv": self.equity} | {
            f"{name}.csv": self.arranged(own) for name, own in rows.items()
        }
        restated, booked = growth(self._replay), self.equity[["equity", "buy_and_hold"]].to_numpy(float)
        if not np.allclose(
            restated[GROWTH[3:]].to_numpy(float) * self._account.settings.cash, booked, 1e-5, 0
        ):
            tables["growth.csv"] = restated
        return tables

    def arranged(self, rows: pd.DataFrame) -> pd.DataFrame:
        """By date, whichever runs wrote them, with the symbol last."""
        keys = ["date", "symbol"] if len(self._account.parts) > 1 else ["date"]
        rows = rows.sort_values(keys, kind="stable", ignore_index=True)
        return rows[[*rows.columns.drop("symbol"), "symbol"]]

    def _rounds(self) -> pd.DataFrame:
        """A bot's columns are empty for the time in which it was not among the account's."""
        decisions, strategies = self.decisions, {part.name: part.strategies for part in self._account.parts}
        reasons = []
        for prefix, column in (("advice", "advice"), ("weight", "weights")):
            pieces = []
            for (part, strategy), rows in decisions.groupby(["symbol", "strategy"])[column]:
                piece = pd.DataFrame(json.loads(f"[{','.join(rows)}]"), rows.index)
                bots = strategies[part][strategy].bots[: piece.shape[1]]
                pieces.append(piece.set_axis([f"{prefix}_{bot}" for bot in bots], axis=1))
            reasons += [pd.concat(pieces)] if pieces else []
        figures = decisions[["date", "position", "probability", "reward"]].astype(
            {"probability": float, "reward": float}
        )
        return pd.concat([figures, *reasons, decisions[["caught_up", "target", "symbol"]]], axis=1)


def growth(replay: Replay | None) -> pd.DataFrame:
    """The account and its benchmark on the prices as now known, in money and as the value of a unit."""
    if replay is None:
        return pd.DataFrame(columns=GROWTH)
    own, held = replay.sheet, replay.benchmark
    columns = [replay.basket.times, own.equity, held.equity, own.units, held.units]
    return pd.DataFrame(dict(zip(GROWTH, columns, strict=True)))
