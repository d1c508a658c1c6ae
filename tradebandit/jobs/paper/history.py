"""An account's past: its tables, shaped as a backtest's."""

import json

import numpy as np
import pandas as pd

from tradebandit.jobs.paper.account import Account
from tradebandit.jobs.paper.journal import Journal
from tradebandit.jobs.paper.replay import Replay

BOOKED = ["date", "equity", "buy_and_hold", "caught_up"]
GROWTH = ["date", "equity", "buy_and_hold", "unit", "buy_and_hold_unit"]


class History:
    """Reads each table when it is asked for, so the journal must still be open."""

    def __init__(self, journal: Journal, account: Account, replay: Replay | None) -> None:
        self._journal, self._account, self._replay = journal, account, replay

    def tables(self) -> dict[str, pd.DataFrame]:
        """With `growth.csv` once a correction or a deposit has set it apart from what was booked."""
        tables = {
            "equity.csv": self._equity(),
            "rounds.csv": self.rounds(),
            "orders.csv": self.rows("orders"),
        }
        tables |= {"trades.csv": self.rows("fills"), "actions.csv": self.rows("actions")}
        restated, booked = growth(self._replay), tables["equity.csv"][["equity", "buy_and_hold"]]
        grown = restated[["unit", "buy_and_hold_unit"]].to_numpy(float) * self._account.settings.cash
        return (
            tables
            if np.allclose(grown, booked.to_numpy(float), 1e-5, 0)
            else tables | {"growth.csv": restated}
        )

    def rows(self, table: str) -> pd.DataFrame:
        """By date, whichever runs wrote them, with the symbol last. In format 1 a position was the target."""
        rows = self._journal.table(table)
        if "target" in rows:
            rows["target"] = rows["target"].astype(float).fillna(rows["position"].astype(float))
        keys = ["date", "symbol"] if len(self._account.parts) > 1 else ["date"]
        rows = rows.sort_values(keys, kind="stable", ignore_index=True)
        return rows[[*rows.columns.drop("symbol"), "symbol"]]

    def rounds(self) -> pd.DataFrame:
        """A bot's columns are empty for the time in which it was not among the account's."""
        decisions, parts = self.rows("decisions"), {part.name: part for part in self._account.parts}
        groups = decisions.groupby(["symbol", "strategy"]).indices
        reasons: dict[str, np.ndarray] = {}
        for prefix, column in (("advice", "advice"), ("weight", "weights")):
            texts = decisions[column].to_numpy(object)
            for (part, strategy), rows in groups.items():
                values = np.array(json.loads(f"[{','.join(texts[rows])}]"))
                for bot, own in zip(parts[part].strategies[strategy].bots, values.T, strict=False):
                    reasons.setdefault(f"{prefix}_{bot}", np.full(len(decisions), np.nan))[rows] = own
        figures = {key: decisions[key].to_numpy(float) for key in ("position", "probability", "reward")}
        others = {key: decisions[key] for key in ("caught_up", "target", "symbol")}
        return pd.DataFrame({"date": decisions["date"], **figures, **reasons, **others})

    def _equity(self) -> pd.DataFrame:
        """As booked on each day. A part keeps its cash until it opens, and its value while it is shut."""
        bars, replay = self._journal.table("equity"), self._replay
        if replay is None:
            return bars[BOOKED]
        dates, names = pd.DatetimeIndex(replay.basket.times), [part.name for part in self._account.parts]
        wide = bars.pivot(index="date", columns="symbol", values=["equity", "buy_and_hold"])

        def booked(column: str) -> np.ndarray:
            own = wide[column].reindex(index=dates, columns=names)
            return own.ffill().fillna(self._account.part_cash).to_numpy().sum(axis=1)

        benchmark = replay.benchmark.equity if self._account.benchmark else booked("buy_and_hold")
        caught_up = bars.groupby("date")["caught_up"].all().reindex(dates, fill_value=True).to_numpy()
        return pd.DataFrame(dict(zip(BOOKED, [dates, booked("equity"), benchmark, caught_up], strict=True)))


def growth(replay: Replay | None) -> pd.DataFrame:
    """The account and its benchmark on the prices as now known, in money and as the value of a unit."""
    if replay is None:
        return pd.DataFrame(columns=GROWTH)
    own, held = replay.sheet, replay.benchmark
    columns = [replay.basket.times, own.equity, held.equity, own.units, held.units]
    return pd.DataFrame(dict(zip(GROWTH, columns, strict=True)))
