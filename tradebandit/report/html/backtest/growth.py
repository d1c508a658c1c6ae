"""Equity: the subject, over its seeds if it has any, beside the benchmark and the bots."""

from tradebandit.report.html import charts, palette
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.charts import Trace
from tradebandit.report.html.equity import curve, log_figure
from tradebandit.report.html.page import Chart, Figure


def equity(saved: Saved) -> Chart:
    own, bots = _own(saved), _bots(saved)
    figure = log_figure(bots + _other_runs(saved) + own, saved.money, 440)
    floor = min(trace["y"].min() for trace in own) / 100
    if any(trace["y"].min() < floor for trace in bots):  # a bot on its way to ruin would flatten the rest
        figure["layout"]["yaxis"]["autorangeoptions"] = {"clipmin": floor}
    caption = "After costs. Every chart follows a zoom, and a click on a name hides its line."
    if saved.many:
        caption = f"The band holds the middle 90% of runs, which differ only in their random draws. {caption}"
    if len(saved.colours) < len(saved.other_bots):
        which = "with most weight" if saved.has_agent else "best"
        caption += f" Of {len(saved.other_bots):,} bots, the {len(saved.colours)} {which} are drawn."
    if "paid_in" not in saved.equity:
        return Chart("Equity", caption, {"": figure})
    caption += " The first tab follows the starting cash alone, as do the returns and drawdowns."
    return Chart("Equity", caption, {"Without deposits": figure, "With deposits": _with_deposits(saved)})


def _own(saved: Saved) -> list[Trace]:
    account = saved.account
    traces = curve(saved.benchmark, account.times, account.holding, palette.HOLDING, 1.3, legendrank=3)
    traces += curve(
        saved.chosen, account.times, account.equity, palette.AGENT, 0.9 if saved.many else 2, legendrank=2
    )
    if not saved.many:
        return traces
    band, name = saved.run.table("band.parquet"), f"{saved.name}, median"
    edges = band[["p5", "p95"]].to_numpy()
    low, high = edges.clip(edges[edges > 0].min()).T
    median = curve(name, band["date"].to_numpy(), band["p50"].to_numpy(), palette.AGENT, 2.8, legendrank=1)
    return [charts.band(name, band["date"], low, high, palette.AGENT), *traces, *median]


def _other_runs(saved: Saved) -> list[Trace]:
    times, traces = saved.account.times, []
    if "recommended" in saved.curves:
        traces += curve("recommended", times, saved.curves["recommended"], palette.SECOND, 1.3, legendrank=4)
    if saved.run.has("unsupervised.parquet"):
        before = saved.run.table("unsupervised.parquet")["equity"]
        traces += curve(f"{saved.chosen}, unsupervised", times, before, palette.FAINT, 1.3, legendrank=4)
    return traces


def _bots(saved: Saved) -> list[Trace]:
    times = saved.account.times
    most = charts.detail(times, 800)
    return [
        trace | {"opacity": 0.85}
        for bot, colour in saved.colours.items()
        for trace in curve(saved.label(bot), times, saved.curves[f"bot_{bot}"], colour, 1, most=most)
    ]


def _with_deposits(saved: Saved) -> Figure:
    times, table = saved.account.times, saved.equity
    most = charts.detail(times, 3000)
    traces = [
        charts.line(saved.chosen, times, table["equity"], palette.AGENT, 2, most),
        charts.line("paid in", times, table["paid_in"], palette.FAINT, 1.3, most, shape="hv"),
    ]
    y = charts.axis(f"Equity in {saved.money}", charts.AMOUNT, ",.0f")
    return charts.figure(traces, charts.time_axis(), y, 440, hovermode="x unified")
