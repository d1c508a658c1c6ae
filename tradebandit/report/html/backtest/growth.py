"""Equity: the agent over its seeds, buy-and-hold and the bots."""

from tradebandit.report.html import charts, palette
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.equity import HOLDING, curve, log_figure
from tradebandit.report.html.page import Chart


def equity(saved: Saved) -> Chart:
    times, curves = saved.account.times, saved.curves
    own = curve(HOLDING, times, saved.account.holding, palette.HOLDING, 1.5, legendrank=3)
    own += curve(
        saved.chosen,
        times,
        saved.account.equity,
        palette.AGENT,
        0.9 if saved.many else 2,
        legendrank=2,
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
    bots: list[charts.Trace] = [
        trace | {"opacity": 0.85}
        for bot, colour in saved.colours.items()
        for trace in curve(
            bot, times, curves[f"bot_{bot}"].to_numpy(), colour, 1, most=charts.detail(times, 800)
        )
    ]
    if len(saved.colours) < len(saved.summary["bots"]):
        caption += (
            f" Of {len(saved.summary['bots']):,} bots, the {len(saved.colours)} with most weight are drawn."
        )
    figure = log_figure(bots + others + own, saved.money, 460)
    floor = min(trace["y"].min() for trace in own) / 100
    if any(trace["y"].min() < floor for trace in bots):  # a bot on its way to ruin would flatten the rest
        figure["layout"]["yaxis"]["autorangeoptions"] = {"clipmin": floor}
    return Chart("Equity", caption, {"": figure})
