"""A run's round trips, and how they went."""

from typing import Any

import pandas as pd

from tradebandit.evaluation.statistics import trade_statistics
from tradebandit.formats import stamp
from tradebandit.report.figures import count, number, price, shares
from tradebandit.report.html import charts, palette
from tradebandit.report.html.account.ledger import MOST_ROWS
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Chart, Row, Table
from tradebandit.report.html.thinning import extremes
from tradebandit.report.metrics import TRIPS, fine, whole

MOST_DOTS = 2000
BY_EXIT = ("round_trips", "win_rate", "mean_gain", "median_days_held")


def blocks(saved: Saved) -> list[Chart | Table]:
    trips = saved.run.table("round_trips.csv")
    if trips.empty:
        return []
    finished = trips.dropna(subset="closed")
    if finished.empty:
        return [_listed(saved, trips)]
    finished = finished.sort_values("closed", kind="stable")
    figures = saved.subject["run"]
    rows = [Row([label, form(figures[key])]) for key, (label, form) in TRIPS.items()]
    caption = (
        "From opening a position to leaving it, after fees and before interest. An open one is left out."
    )
    return [
        Table("Round trips", caption, ["", saved.chosen], rows, False),
        _gains(saved, finished),
        *_by_exit(finished),
        _listed(saved, trips),
    ]


def _gains(saved: Saved, trips: pd.DataFrame) -> Chart:
    gain = trips["gain"].to_numpy(float)
    drawn, y = trips.iloc[extremes(gain, MOST_DOTS)], charts.axis("Gain", charts.PERCENT, ".2%")
    sides = {
        "won": (drawn[drawn["profit"] > 0], palette.GAIN),
        "lost": (drawn[drawn["profit"] <= 0], palette.LOSS),
    }

    def dots(column: str) -> list[charts.Trace]:
        return [
            charts.dots(name, some[column], some["gain"].to_numpy(float), colour, 8)
            | {"text": [charts.text(symbol) for symbol in some["symbol"]], "hoverinfo": "x+y+text"}
            for name, (some, colour) in sides.items()
        ]

    views = {
        "By date": charts.figure(dots("closed"), charts.time_axis(), y, 370),
        "By length": charts.figure(dots("bars"), charts.axis("Bars held", zeroline=False), y, 370),
    }
    caption = f"What each made of the money put into it, on the day that it ended: {saved.account.whose}."
    if len(drawn) < len(trips):
        caption += " Of so many, the best and the worst of each stretch are drawn."
    return Chart("Each round trip", caption, views, False)


def _by_exit(trips: pd.DataFrame) -> list[Table]:
    if "reason" not in trips or trips["reason"].isin(["signal", "rebalance"]).all():
        return []
    rows = []
    for reason, some in trips.groupby("reason"):
        figures = trade_statistics(some)
        rows.append(
            Row(
                [str(reason), *(TRIPS[key][1](figures[key]) for key in BY_EXIT), number(some["profit"].sum())]
            )
        )
    head = ["Exit", *(TRIPS[key][0] for key in BY_EXIT), "Profit"]
    return [Table("Exits", "The round trips by what ended them.", head, rows, sortable=True)]


def _listed(saved: Saved, trips: pd.DataFrame) -> Table:
    columns: dict[str, tuple[str, Any]] = {
        "opened": ("Opened", stamp),
        "closed": ("Closed", lambda closed: "open" if pd.isna(closed) else stamp(closed)),
        "symbol": ("Symbol", str),
        "side": ("Side", str),
        "bars": ("Bars", whole),
        "shares": ("Shares", shares),
        "entry_price": ("Entry", price),
        "exit_price": ("Exit", price),
        "reason": ("Reason", lambda reason: "" if pd.isna(reason) else reason),
        "profit": ("Profit", number),
        "gain": ("Gain", fine),
    }
    keys = [key for key in columns if key in trips and (key != "symbol" or len(saved.symbols) > 1)]
    latest = trips.tail(MOST_ROWS)[::-1]
    full = float(latest["gain"].abs().quantile(0.95))
    rows = [
        Row(
            [columns[key][1](trip[key]) for key in keys],
            shades=[*[""] * (len(keys) - 1), palette.shade(trip["gain"], full)],
        )
        for trip in latest.to_dict("records")
    ]
    caption = f"{count(len(trips), 'position')} of {saved.chosen}, the newest first."
    caption += " An open one is valued at the last close."
    if len(trips) > MOST_ROWS:
        caption += f" These are the latest {MOST_ROWS}."
    return Table("List of round trips", caption, [columns[key][0] for key in keys], rows, sortable=True)
