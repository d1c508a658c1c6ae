"""A run's fills as round trips, and how those went."""

import numpy as np
import pandas as pd

from tradebandit.report.figures import number, percent
from tradebandit.report.html.account.drawdowns import duration
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Row, Table
from tradebandit.report.metrics import unsigned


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
    won, gain, profit = trips["profit"] > 0, trips["gain"], trips["profit"]
    values = {
        "Finished": number(len(trips), 0),
        "Won": unsigned(won.mean()),
        "Mean win": percent(gain[won].mean() if won.any() else None),
        "Mean loss": percent(None if won.all() else gain[~won].mean()),
        "Best": percent(gain.max()),
        "Worst": percent(gain.min()),
        "Most wins in a row": number(won.groupby((~won).cumsum()).sum().max(), 0),
        "Most losses in a row": number((~won).groupby(won.cumsum()).sum().max(), 0),
        "Median time held": duration((trips["closed"] - trips["opened"]).median().to_timedelta64()),
    }
    if won.any() and (profit < 0).any():
        payoff = gain[won].mean() / -gain[~won].mean()
        values["Payoff ratio"] = number(payoff)
        values["Profit factor"] = number(profit[won].sum() / -profit[~won].sum())
        values["Kelly fraction"] = percent(won.mean() - (1 - won.mean()) / payoff)
    caption = (
        "From opening a position to leaving it, after fees and before interest. An open one is left out."
    )
    return [Table("Round trips", caption, ["", saved.chosen], list(map(Row, values.items())), False)]
