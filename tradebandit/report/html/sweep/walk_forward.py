"""Choosing on the past, against choosing in hindsight."""

from tradebandit.formats import stamp
from tradebandit.report.figures import number
from tradebandit.report.html import palette, prices
from tradebandit.report.html.equity import HOLDING, curve, log_figure
from tradebandit.report.html.page import Chart, Row, Table
from tradebandit.report.html.sweep.grid import AXES, spell
from tradebandit.report.metrics import METRIC_FORMS, between
from tradebandit.runs import SavedRun

LINES = {
    "stitched": ("chosen on the past", palette.AGENT),
    "in_sample": ("best in hindsight", "#cc79a7"),
    "buy_and_hold": (HOLDING, palette.HOLDING),
}
COLUMNS = ("cagr", "sharpe", "max_drawdown", "trades", "total_return")


def blocks(run: SavedRun) -> list[Chart | Table]:
    if not (walks := run.result["walk_forward"]):
        return []
    equity, windows = run.table("walk_forward_equity.csv"), run.table("walk_forward.csv")
    several, views = len(walks) > 1, {}
    drawn = sorted(walks, key=lambda symbol: symbol != run.result["best"]["symbol"])[: prices.MOST_TABS]
    for symbol in drawn:
        own = equity[equity["symbol"] == symbol]
        traces = [
            t
            for key, (name, colour) in LINES.items()
            for t in curve(name, own["date"], own[key], colour, 1.6)
        ]
        views[symbol] = log_figure(traces, prices.money(run.result["data"]), 380)
    figures = [
        Row(
            [
                f"{symbol}, " * several + name,
                *(METRIC_FORMS[metric][1](walk[key][metric]["p50"]) for metric in COLUMNS),
                between(walk[key]["total_return"]),
            ],
            colour,
        )
        for symbol, walk in walks.items()
        for key, (name, colour) in LINES.items()
    ]
    chosen = [
        Row(
            [
                stamp(cell["date"]),
                cell["agent"],
                *(spell(cell[axis]) for axis in AXES),
                number(cell["past_sharpe"]),
            ]
        )
        for cell in windows[windows["symbol"] == drawn[0]]
        .astype(object)
        .where(windows.notna(), None)
        .to_dict("records")
    ]
    caption = (
        "Each window trades the cell that was best before it, as you could have. The gap to the best cell in "
        "hindsight is what the ranking overstates. Lines are medians over seeds."
    )
    head = ["", *(METRIC_FORMS[metric][0] for metric in COLUMNS), "5% to 95%"]
    return [
        Chart("Walk-forward against in-sample", caption, views),
        Table("Over the same dates", "Medians over seeds.", head, figures),
        Table(
            "Cells chosen", f"For {drawn[0]}.", ["From", "Agent", *AXES.values(), "Sharpe until then"], chosen
        ),
    ]
