"""Equity and drawdowns."""

import numpy as np

from tradebandit.formats import stamp
from tradebandit.report.figures import count, percent
from tradebandit.report.html import charts, palette
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.backtest.series import Falls, drawdown
from tradebandit.report.html.equity import HOLDING, curve, log_figure
from tradebandit.report.html.page import Chart, Row, Table

DETAIL = 6000
"""Points in a main line: every day of twenty years."""
WORST = 5


def equity(saved: Saved) -> Chart:
    times, curves = saved.times, saved.curves
    own = curve(HOLDING, times, saved.holding, palette.HOLDING, 1.5, most=DETAIL, legendrank=3)
    own += curve(
        saved.chosen, times, saved.equity, palette.AGENT, 0.9 if saved.many else 2, most=DETAIL, legendrank=2
    )
    caption = "After costs. Drag to zoom, and click a name to hide its line."
    if saved.many:
        band, name = saved.run.table("band.parquet"), f"{saved.name}, median"
        edges = band[["p5", "p95"]].to_numpy()
        low, high = edges.clip(edges[edges > 0].min()).T
        own.insert(0, charts.band(name, band["date"], low, high, palette.AGENT))
        own += curve(name, band["date"].to_numpy(), band["p50"].to_numpy(), palette.AGENT, 2.8, legendrank=1)
        caption = f"The band holds the middle 90% of runs, which differ only in their random draws. {caption}"
    others = []
    if "recommended" in curves:
        others += curve("recommended", times, curves["recommended"], palette.SECOND, 1.3, legendrank=4)
    if saved.run.has("unsupervised.parquet"):
        before = saved.run.table("unsupervised.parquet")["equity"]
        others += curve(f"{saved.chosen}, unsupervised", times, before, palette.FAINT, 1.3, legendrank=4)
    bots = [
        trace | {"opacity": 0.75}
        for bot, colour in saved.colours.items()
        for trace in curve(bot, times, curves[f"bot_{bot}"].to_numpy(), colour, 0.9, most=800)
    ]
    if len(saved.colours) < len(saved.summary["bots"]):
        caption += (
            f" Of {len(saved.summary['bots']):,} bots, the {len(saved.colours)} with most weight are drawn."
        )
    return Chart("Equity", caption, {"": log_figure(bots + others + own, saved.money, 460)})


def drawdowns(saved: Saved) -> list[Chart | Table]:
    times, under = saved.times, drawdown(saved.equity)
    fill = {"fill": "tozeroy", "fillcolor": palette.faded(palette.AGENT, 0.18)}
    traces = [
        charts.line(saved.chosen, times, under, palette.AGENT, 1.2, 2000) | fill,
        charts.line(HOLDING, times, drawdown(saved.holding), palette.HOLDING, 1, 2000),
    ]
    falls, rows, troughs = Falls.of(under), [], []
    for peak, end, depth in zip(falls.peaks[:WORST], falls.ends, falls.depths, strict=False):
        troughs.append(peak + under[peak:end].argmin())
        recovered = stamp(times[end]) if end < len(times) else "not yet"
        length = duration(times[min(end, len(times) - 1)] - times[peak])
        rows.append(Row([percent(depth), stamp(times[peak]), stamp(times[troughs[-1]]), recovered, length]))
    traces.append(charts.dots("the worst", times[troughs], under[troughs], palette.LOSS))
    figure = charts.figure(
        traces, charts.time_axis(), charts.axis("Below the peak", charts.PERCENT, ".1%"), 260
    )
    caption = f"The deepest falls of {saved.chosen}." if rows else "The account never fell."
    return [
        Chart("Drawdown", "How far the account stood below its highest value so far.", {"": figure}, False),
        Table("Worst drawdowns", caption, ["Depth", "Peak", "Trough", "Recovered", "Length"], rows, False),
    ]


def duration(span: np.timedelta64) -> str:
    hours = span / np.timedelta64(1, "h")
    return count(round(hours / 24), "day") if hours >= 24 else f"{hours:.1f} hours"
