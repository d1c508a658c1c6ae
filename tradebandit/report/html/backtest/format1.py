"""A backtest that was saved in format 1, with what later ones save worked out from its fills."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import ledger
from tradebandit.evaluation.statistics import curve_statistics, trade_statistics
from tradebandit.ledger.book import FILL
from tradebandit.report.html.equity import HOLDING
from tradebandit.runs import SavedRun, UnsavedRun


def upgraded(run: SavedRun) -> SavedRun:
    summary, trades, bars = run.result, run.table("trades.csv"), run.table("bars.parquet")
    equity, holding = run.table("equity.csv"), run.table("curves.parquet")["buy_and_hold"].to_numpy(float)
    times, values = equity["date"].to_numpy(), equity["equity"].to_numpy(float)
    parts = run.table("parts.parquet") if "parts" in summary else equity
    if "parts" not in summary:
        trades, bars, parts = (
            one.assign(symbol=summary["data"][0]["symbol"]) for one in (trades, bars, parts)
        )
    trades = trades.rename(columns={"position": "target"}).astype({"date": times.dtype})
    weights, holdings, every_trip = {}, [], []
    own_bars, own_parts = (one.groupby("symbol") for one in (bars, parts))
    for latest in summary["latest"]:
        symbol = latest["symbol"]
        closes, part = own_bars.get_group(symbol).set_index("date")["close"], own_parts.get_group(symbol)
        shares, trips = _replayed(
            trades[trades["symbol"] == symbol], closes, part["date"][part["equity"] <= 0]
        )
        value = (shares * closes).reindex(times, method="ffill").fillna(0.0).to_numpy()
        weights[f"weight_{symbol}"] = np.divide(value, values, out=np.zeros(len(times)), where=values > 0)
        every_trip.append(trips.assign(symbol=symbol))
        holdings.append({
            "symbol": symbol, "shares": shares.iloc[-1], "close": closes.iloc[-1], "value": value[-1],
            "position": weights[f"weight_{symbol}"][-1], "target": latest["position"],
            "profit": trips["profit"].sum(), "fees": trips["fees"].sum(),
            "trades": (trades["symbol"] == symbol).sum(), "stop": None, "take": None,
        })  # fmt: skip
    trips = pd.concat(every_trip).sort_values("opened", kind="stable", ignore_index=True)
    finished = trips.dropna(subset="closed").sort_values("closed", kind="stable")
    own = trade_statistics(finished) | curve_statistics(times, values, holding) | {"final_equity": values[-1]}
    held = curve_statistics(times, holding, holding) | {"final_equity": holding[-1]}
    added: dict[str, Any] = {
        "agent": summary["agent"] | {"run": summary["agent"]["run"] | own},
        "buy_and_hold": summary["buy_and_hold"] | held,
        "benchmark": HOLDING,
        "policy": summary["agent"]["name"],
        "portfolio": False,
        "every": summary["settings"]["spacing"],
        "unchecked": [],
        "latest": [latest | {"target": latest["position"]} for latest in summary["latest"]],
        "holdings": holdings,
        "cash": values[-1] - sum(row["value"] for row in holdings),
        "next_orders": None,
    }
    made = {
        "trades.csv": trades,
        "round_trips.csv": trips,
        "holdings.parquet": pd.DataFrame({"date": times, **weights}),
    }
    tables = {file.name: partial(run.table, file.name) for file in run.path.iterdir()}
    tables |= {name: partial(table.copy) for name, table in made.items()}
    return UnsavedRun(run.path, run.kind, run.header["label"], summary | added, tables)


def _replayed(trades: pd.DataFrame, closes: pd.Series, ruined: pd.Series) -> tuple[pd.Series, pd.DataFrame]:
    """The shares of one symbol that were held at each close, and its round trips."""
    if len(ruined):  # no fill recorded the end of the position
        end = {"date": ruined.iloc[0], "price": closes[ruined.iloc[0]], "fee": 0.0, "target": 0.0}
        trades = pd.concat([trades, pd.DataFrame([end])], ignore_index=True)
    out = (trades["target"] == 0).to_numpy()
    signed = trades["shares"].where(trades["side"] == "buy", -trades["shares"]).mask(out, 0.0)
    fills = np.zeros(len(trades), FILL)
    fills["bar"], fills["price"], fills["fee"] = (
        closes.index.searchsorted(trades["date"]),
        trades["price"],
        trades["fee"],
    )
    fills["held"] = signed.groupby(out.cumsum()).cumsum()
    fills["shares"] = np.diff(fills["held"], prepend=0.0)
    dates = closes.index.to_numpy("M8[ns]")
    found = ledger.round_trips(
        fills, ledger.Panel.of(dates.view(np.int64), [[closes.to_numpy(float)] * 4], True)
    )
    trips = pd.DataFrame(found[["shares", "entry_price", "exit_price", "fees", "profit", "gain"]]).assign(
        side=np.where(found["side"] > 0, "long", "short"),
        opened=dates[found["opened"]],
        closed=pd.Series(dates[found["closed"]]).where(found["finished"]),
        bars=found["closed"] - found["opened"],
    )
    held = np.append(0.0, fills["held"])[fills["bar"].searchsorted(np.arange(len(dates)), "right")]
    return pd.Series(held, closes.index), trips
