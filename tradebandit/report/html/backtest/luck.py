"""The spread of outcomes over seeds and over start days."""

from typing import Any

import numpy as np

from tradebandit.engine import Floats
from tradebandit.report.figures import count, share
from tradebandit.report.html import charts, palette
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Chart, Figure, side_by_side

OUTCOMES = {"total_return": "Total return", "sharpe": "Sharpe ratio", "max_drawdown": "Worst drawdown"}
LOPSIDED = 20
"""Where the best outcome is this many times the median, only a log scale shows both."""


def blocks(saved: Saved) -> list[Chart]:
    made = [_over_seeds(saved)] if saved.many else []
    if saved.summary["start_day_count"] > 1:
        made.append(_over_start_days(saved))
    return side_by_side(made)


def _over_seeds(saved: Saved) -> Chart:
    seeds, agent, views = saved.run.table("seeds.parquet"), saved.subject, {}
    for metric, label in OUTCOMES.items():
        marks = [
            (saved.benchmark, saved.summary["buy_and_hold"][metric], palette.HOLDING, "solid"),
            ("median", agent["seeds"][metric]["p50"], palette.AGENT, "solid"),
            (saved.chosen, agent["run"][metric], palette.AGENT, "dot"),
        ]
        known = [mark for mark in marks if mark[1] is not None]
        views[label] = _outcomes(metric, seeds[metric].dropna().to_numpy(), known)
    below = int((seeds["total_return"] < agent["run"]["total_return"] - 1e-12).sum())
    caption = (
        f"The same agent on the same prices, {len(seeds):,} times. Where this page shows one run, it is "
        f"{saved.chosen}, which earned more than {share(below, len(seeds))} of them."
    )
    return Chart("Spread of outcomes", caption, views)


def _outcomes(metric: str, values: Floats, marks: list[tuple[str, float, str, str]]) -> Figure:
    every = np.append(values, [mark[1] for mark in marks] or [0])
    forms = ("", ".2f") if metric == "sharpe" else (charts.PERCENT, ".1%")
    x = charts.axis(OUTCOMES[metric], *forms, zeroline=False)
    if metric == "total_return" and 1 + every.max() > LOPSIDED * max(0.5, 1 + np.median(values)):
        every = np.log10(np.maximum(1 + every, 1e-3))  # a ruined run joins the lowest bar
        powers = np.arange(np.floor(every.min()), every.max() + 1, 1 + np.ptp(every) // 7)
        labels = [f"×{10**power:,g}" for power in powers]
        x = charts.axis("Growth of the account, log scale", tickvals=powers, ticktext=labels, zeroline=False)
    edges = np.linspace(every.min() - 0.002, every.max() + 0.002, 46)
    colour = palette.faded(palette.AGENT, 0.4)
    traces = [charts.histogram("runs", every[: len(values)], colour, edges, showlegend=False)]
    for (name, _, colour, dash), place in zip(marks, every[len(values) :], strict=False):
        traces.append(charts.mark(name, place, colour, dash))
    if "tickvals" in x:  # the places are logarithms, which would mislead
        traces = [trace | {"hoverinfo": "skip"} for trace in traces]
    return charts.figure(traces, x, charts.axis("Runs"), **charts.MARKS)


def _over_start_days(saved: Saved) -> Chart:
    days = saved.summary["start_days"]
    colours = {saved.subject["name"]: palette.AGENT}
    if other := saved.summary["recommended"]:
        colours.setdefault(other["name"], palette.SECOND)
    colours |= saved.colours
    held = charts.mark(
        saved.benchmark, saved.summary["buy_and_hold"]["total_return"], palette.HOLDING, "solid"
    )
    spreads = {saved.label(name): (days[name]["total_return"], colour) for name, colour in colours.items()}
    figure = _ranges(spreads, charts.axis("Total return", charts.PERCENT, ".1%"), [held])
    choices = count(saved.summary["start_day_count"], "day")
    if str(saved.summary["every"]).endswith("-end"):
        caption = f"The same rules, decided on each of the last {choices} of the period."
    else:
        caption = f"The first decision can fall on any of {choices}, which shifts all the others."
    caption += " Dots are medians, and bars span 5% to 95% of the outcomes."
    return Chart("Luck of the start day", caption, {"": figure})


def _ranges(
    spreads: dict[str, tuple[dict[str, float], str]], x: dict[str, Any], marks: list[charts.Trace]
) -> Figure:
    traces = []
    for place, (name, (spread, colour)) in enumerate(spreads.items()):
        quiet = {"showlegend": False, "hoverinfo": "x+name"}
        bar = charts.line(name, [spread["p5"], spread["p95"]], [place] * 2, palette.faded(colour, 0.5), 7)
        traces += [bar | quiet, charts.dots(name, [spread["p50"]], [place], colour, 12) | quiet]
    y = charts.name_axis(list(spreads), longest=24, range=[len(spreads) - 0.4, -0.6])
    return charts.figure(
        traces + marks, x, y, 350 if len(spreads) > 3 else 190, showlegend=True, **charts.MARKS
    )
