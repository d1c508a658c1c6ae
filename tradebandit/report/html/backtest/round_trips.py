"""A run's fills as round trips, and how those went."""

import numpy as np
import pandas as pd

from tradebandit.evaluation.statistics import trade_statistics
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Row, Table
from tradebandit.report.metrics import TRIPS


def closed(fills: pd.DataFrame) -> pd.DataFrame:
    """One symbol's finished trips: `opened`, `closed`, `profit` after fees, and `gain` on what was put in.

    A fill that changes sides is shared between the trip that it ends and the one that it begins.
    """
    side = np.sign(fills["position"])
    before = side.shift(fill_value=0)
    traded = fills["shares"].where(fills["side"] == "buy", -fills["shares"])
    ends, begins = (side != before) & (before != 0), (side != before) & (side != 0)
    closing = -traded.cumsum().shift(fill_value=0).where(ends, 0)
    trip = begins.cumsum()
    legs = pd.concat([
        fills.assign(trip=trip - begins, traded=closing, way=before, ends=True)[ends],
        fills.assign(trip=trip, traded=traded - closing, way=side, ends=False)[side != 0],
    ])  # fmt: skip
    value = legs["traded"] * legs["price"]
    legs["profit"] = -value - legs["fee"] * legs["traded"].abs() / legs["shares"]
    legs["stake"] = (value * legs["way"]).clip(lower=0)
    by_trip = legs.groupby("trip")
    trips = by_trip[["profit", "stake", "ends"]].sum()
    trips["opened"], trips["closed"] = by_trip["date"].min(), by_trip["date"].max()
    return trips[trips["ends"] > 0].assign(gain=trips["profit"] / trips["stake"])


def blocks(saved: Saved) -> list[Table]:
    fills = saved.trades
    if not (fills["side"] == "sell").any():
        return []
    parts = [part for _, part in fills.groupby("symbol")] if "symbol" in fills else [fills]
    trips = pd.concat(map(closed, parts)).dropna().sort_values("closed", kind="stable")
    if trips.empty:
        return []
    figures = trade_statistics(trips)
    rows = [Row([label, form(figures[key])]) for key, (label, form) in TRIPS.items()]
    caption = (
        "From opening a position to leaving it, after fees and before interest. An open one is left out."
    )
    return [Table("Round trips", caption, ["", saved.chosen], rows, False)]
