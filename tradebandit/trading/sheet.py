"""One run's account as a trader reads it: its fills, round trips, holdings and next orders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats
from tradebandit.evaluation.curves import turnover
from tradebandit.evaluation.metrics import money_weighted_return, years_of
from tradebandit.evaluation.statistics import curve_statistics, trade_statistics
from tradebandit.ledger import Statement
from tradebandit.ledger.book import REASONS
from tradebandit.ledger.panel import CLOSE
from tradebandit.trading.basket import Basket

REASON_NAMES = np.array(REASONS, object)
Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Sheet:
    basket: Basket
    statements: Sequence[Statement]
    """One for each of the basket's parts."""
    symbols: Sequence[Sequence[str]]
    """Each part's."""
    quoted: bool = False
    """Whether shares and prices are those that were quoted on their day, and not the adjusted ones."""

    @cached_property
    def _curves(self) -> Floats:
        return self.basket.curves(self.statements)

    @property
    def units(self) -> Floats:
        return self._curves[0]

    @property
    def equity(self) -> Floats:
        return self._curves[1]

    @cached_property
    def paid_in(self) -> Floats:
        """On each bar, the starting cash included."""
        paid = np.zeros(len(self.basket.times))
        paid[0] = self.basket.cash
        for one in self.statements:
            bars = np.flatnonzero(one.paid_in)
            paid[self.basket.times.searchsorted(one.panel.dates[one.first + bars])] += one.paid_in[bars]
        return paid

    def statistics(self, benchmark: Floats) -> dict[str, float]:
        """All that goes beyond the metrics of a summary. `benchmark` is the value of its units."""
        times, trips = self.basket.times, self._trips
        finished = np.flatnonzero(trips["finished"])
        finished = finished[np.lexsort([trips[key][finished] for key in ("gain", "opened", "closed")])]
        traded = sum(
            turnover(times, self.equity, one.panel.dates[one.fills["bar"]], one.traded).sum()
            for one in self.statements
        )
        return {
            "final_equity": self.equity[-1],
            "paid_in": self.paid_in.sum(),
            "money_weighted_return": money_weighted_return(times, self.paid_in, self.equity[-1]),
            "turnover": traded / years if (years := years_of(times)) else np.nan,
            **trade_statistics({key: column[finished] for key, column in trips.items()}),
            **curve_statistics(times, self.units, benchmark),
        }

    def trades(self) -> pd.DataFrame:
        """A row a fill, by date. In a basket, `position` and `target` are shares of the symbol's own part."""
        columns = self._fills([one.fills for one in self.statements])
        return pd.DataFrame(columns).iloc[np.argsort(columns["date"], kind="stable")].reset_index(drop=True)

    def columns(self, fills: np.ndarray) -> Columns:
        """Some fills or orders of an account with one part, in the columns of `trades`."""
        return self._fills([fills])

    def next_orders(self) -> list[dict[str, Any]]:
        """What to trade at the next open, estimated at the last close. Sales come first."""
        columns = self._fills([one.orders for one in self.statements])
        keys = ("symbol", "side", "shares", "price", "target", "reason")
        return [
            {key: columns[key][row] for key in keys}
            for row in np.argsort(columns["side"] == "buy", kind="stable")
        ]

    def round_trips(self) -> pd.DataFrame:
        """By their entry. An open one has no `closed` and no `reason`, and is valued at the last close."""
        trips = pd.DataFrame(self._trips)
        finished = trips.pop("finished")
        trips["closed"], trips["reason"] = trips["closed"].where(finished), trips["reason"].where(finished)
        return trips.sort_values("opened", kind="stable", ignore_index=True)

    def weights(self) -> pd.DataFrame:
        """Each symbol's value over the whole equity at each close. Shorts are negative."""
        values = np.concatenate(
            [one.values[:, places] for one, places in zip(self.statements, self.basket.places, strict=True)]
        )
        values = np.divide(values, self.equity, out=values, where=self.equity > 0)
        index = pd.DatetimeIndex(self.basket.times, name="date")
        return pd.DataFrame(values.T, index, [name for part in self.symbols for name in part], copy=False)

    def holdings(self) -> list[dict[str, Any]]:
        """For every symbol: what is held at the last close, what is aimed at, and what it has made."""
        rows = []
        for one, names in zip(self.statements, self.symbols, strict=True):
            panel, shares, count = one.panel, one.last_shares, len(names)
            close, scale = panel.prices[CLOSE, :, panel.last], self._scale(one, np.arange(count), panel.last)
            fills, targets = one.fills, np.zeros(count)
            for made in (fills, one.orders):
                targets[made["symbol"]] = made["target"]
            fees, spent = (
                np.bincount(fills["symbol"], each, count)
                for each in (fills["fee"], fills["shares"] * fills["price"])
            )
            columns = {
                "symbol": names,
                "shares": self._shares(shares / scale),
                "close": np.where(panel.listed[:, panel.last], close * scale, np.nan),
                "value": shares * close,
                "position": shares * close / self.equity[-1] if self.equity[-1] > 0 else shares,
                "target": targets,
                "profit": shares * close - spent - fees,
                "fees": fees,
                "trades": np.bincount(fills["symbol"], minlength=count),
            }
            rows += [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return rows

    def _scale(self, statement: Statement, symbols: np.ndarray, bars: Any) -> Floats:
        quoted = statement.panel.quoted
        return (
            quoted[symbols, np.minimum(bars, quoted.shape[1] - 1)] if self.quoted else np.ones(len(symbols))
        )

    def _fills(self, by_part: Sequence[np.ndarray]) -> Columns:
        parts = []
        for one, names, fills in zip(self.statements, self.symbols, by_part, strict=True):
            scale = self._scale(one, fills["symbol"], fills["bar"])
            parts.append({
                "date": one.panel.dates[fills["bar"].clip(max=one.panel.last)],
                "side": np.where(fills["shares"] > 0, "buy", "sell"),
                "shares": self._shares(np.abs(fills["shares"]) / scale),
                "price": fills["price"] * scale,
                "fee": fills["fee"],
                "position": fills["position"].round(12),
                "target": fills["target"],
                "symbol": np.array(names, object)[fills["symbol"]],
                "reason": REASON_NAMES[fills["reason"]],
            })  # fmt: skip
        return _joined(parts)

    @cached_property
    def _trips(self) -> Columns:
        parts = []
        for one, names in zip(self.statements, self.symbols, strict=True):
            trips, dates = one.trips, one.panel.dates
            entered, left = (self._scale(one, trips["symbol"], trips[end]) for end in ("opened", "closed"))
            parts.append({
                "symbol": np.array(names, object)[trips["symbol"]],
                "side": np.where(trips["side"] > 0, "long", "short"),
                "opened": dates[trips["opened"]],
                "closed": dates[trips["closed"]],
                "bars": trips["closed"] - trips["opened"],
                "shares": self._shares(trips["shares"] / entered),
                "entry_price": trips["entry_price"] * entered,
                "exit_price": trips["exit_price"] * left,
                **{key: trips[key] for key in ("fees", "profit", "gain", "finished")},
                "reason": REASON_NAMES[trips["reason"]],
            })  # fmt: skip
        return _joined(parts)

    def _shares(self, shares: Floats) -> Floats:
        """Whole shares come out of a vendor's adjustment with rounding noise."""
        whole = self.quoted and self.basket.tracks[0].rules.whole_shares
        return nearly_whole(shares) if whole else shares


def nearly_whole(shares: Floats) -> Floats:
    return np.where(np.abs(shares - np.round(shares)) < 2e-6 * np.abs(shares), np.round(shares), shares)


def _joined(parts: Sequence[Columns]) -> Columns:
    return (
        parts[0]
        if len(parts) == 1
        else {key: np.concatenate([one[key] for one in parts]) for key in parts[0]}
    )
