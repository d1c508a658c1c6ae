"""Choosing on the past, against choosing in hindsight."""

from typing import Any

import pandas as pd

from tradebandit.formats import stamp
from tradebandit.report import cells as naming
from tradebandit.report.figures import number
from tradebandit.report.html import palette, prices
from tradebandit.report.html.equity import curve, log_figure
from tradebandit.report.html.page import Chart, Row, Table
from tradebandit.report.metrics import METRIC_FORMS, between
from tradebandit.runs import SavedRun

COLOURS = {
    "stitched": palette.AGENT,
    "recommended": "#009e73",
    "in_sample": "#cc79a7",
    "buy_and_hold": palette.HOLDING,
}
COLUMNS = ("cagr", "sharpe", "max_drawdown", "trades", "total_return")


def blocks(run: SavedRun) -> list[Chart | Table]:
    summary = run.result
    if not (walks := summary["walk_forward"]):
        return []
    equity, windows = run.table("walk_forward_equity.csv"), run.table("walk_forward.csv")
    lines = {key: name for key, name in naming.walks(summary).items() if key in equity}
    drawn = sorted(walks, key=lambda symbol: symbol != summary["best"]["symbol"])[: prices.MOST_TABS]
    views = {}
    for symbol in drawn:
        own = equity[equity["symbol"] == symbol]
        traces = [t for key in lines for t in curve(lines[key], own["date"], own[key], COLOURS[key], 1.6)]
        views[symbol] = log_figure(traces, prices.money(summary["data"]), 380)
    ranges = ["5% to 95%"] if summary["runs"] > summary["cells"] else []
    figures = [
        Row(
            [
                f"{symbol}, {name}" if len(walks) > 1 else name,
                *(METRIC_FORMS[metric][1](walk[key][metric]["p50"]) for metric in COLUMNS),
                *(between(walk[key]["total_return"]) for _ in ranges),
            ],
            COLOURS[key],
        )
        for symbol, walk in walks.items()
        for key, name in lines.items()
    ]
    caption = (
        "Each window trades the cell that was best before it, as you could have. The gap to the best cell in "
        "hindsight is what the ranking overstates."
    )
    if "recommended" in lines:
        caption += " The recommended agent picks none: it holds a blend, weighted on the past alone."
    head = ["", *(METRIC_FORMS[metric][0] for metric in COLUMNS), *ranges]
    return [
        Chart("Walk-forward against in-sample", caption, views),
        Table(
            "Over the same dates", "Medians over seeds, as the lines are." if ranges else "", head, figures
        ),
        _chosen(summary, windows[windows["symbol"] == drawn[0]], drawn[0]),
    ]


def _chosen(summary: dict[str, Any], windows: pd.DataFrame, symbol: str) -> Table:
    axes = {axis: name for axis, name in naming.axes(summary).items() if windows[axis].notna().any()}
    rows = [
        Row([
            stamp(cell["date"]),
            naming.family(cell),
            *(naming.spell(cell[axis]) for axis in axes),
            number(cell["past_sharpe"]),
        ])
        for cell in windows.to_dict("records")
    ]  # fmt: skip
    return Table(
        "Cells chosen", f"For {symbol}.", ["From", "Cell", *axes.values(), "Sharpe until then"], rows
    )
