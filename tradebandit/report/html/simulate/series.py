"""Each measure over the rounds, and a study's cases side by side."""

import numpy as np
import pandas as pd

from tradebandit.report.html import charts
from tradebandit.report.html.page import Chart, Figure, side_by_side
from tradebandit.report.html.simulate.saved import Saved
from tradebandit.report.sentences import ranking
from tradebandit.report.simulations import label

UNITS = {
    "regret": ("Regret, summed", "The reward given up so far, against the best choice. Flat means learnt."),
    "mean_reward": ("Reward a round", "What each policy earned as it went."),
    "loss": ("Demand × travel time", "The drivers' mean loss in each round."),
    "congestion": ("Delay ÷ free-flow time", "The mean over the links in each round."),
    "unanswered": ("Share of rounds", "How often the viewer had no film of the genre left."),
}
NOISY = ("mean_reward", "unanswered")
STRETCHES = 25


def over_time(saved: Saved) -> list[Chart]:
    table, headline = saved.run.table("series.parquet"), saved.summary["headline"]
    measures = [name for name in table["measure"].unique() if name in headline or name.endswith("_loss")]
    made = []
    for measure in sorted(measures, key=lambda name: name != "regret"):
        unit, caption = UNITS.get(measure, (label(measure), ""))
        cases = table[table["measure"] == measure].groupby("case", sort=False)
        views = {case: _figure(saved, rows, unit, measure in NOISY) for case, rows in cases}
        stretches = min(STRETCHES, saved.summary["rounds"])
        caption += " Lines are means over seeds, and "
        caption += (
            f"over each of {stretches} stretches." if measure in NOISY else "bands hold the middle 90%."
        )
        made.append(Chart(f"{label(measure)} over time", caption, views))
    return made if len(saved.policies) > 6 and len(made) == 2 else side_by_side(made)


def _figure(saved: Saved, rows: pd.DataFrame, unit: str, smoothed: bool) -> Figure:
    bands, lines = [], []
    for name, own in rows.groupby("policy", sort=False):
        colour = saved.colours[name]
        if smoothed:
            own = own.groupby(np.arange(len(own)) * STRETCHES // len(own))[["round", "mean"]].mean()
        else:
            bands.append(charts.band(name, own["round"], own["p5"], own["p95"], colour, opacity=0.8))
        lines.append(charts.line(name, own["round"], own["mean"], colour, 2, dash=saved.dash(name)))
    x, y = charts.axis("Round", hover=",.0f"), charts.axis(unit, hover=",.4~r")
    return charts.figure(bands + lines, x, y, 370, showlegend=True)


def across_cases(saved: Saved) -> list[Chart]:
    """Where a study plays the same policies in each case."""
    cases = list(saved.cases.values())
    if len(cases) < 2 or any(list(case["policies"]) != saved.policies for case in cases):
        return []
    figure, places, traces = ranking(cases[0])[0], range(len(cases)), []
    for name, colour in saved.colours.items():
        spreads = [case["policies"][name]["seeds"][figure] for case in cases]
        low, mean, high = ([spread[key] for spread in spreads] for key in ("p5", "mean", "p95"))
        traces += [
            charts.band(name, places, low, high, colour),
            charts.line(name, places, mean, colour, 2, mode="lines+markers"),
        ]
    view = charts.figure(
        traces, charts.name_axis(list(saved.cases)), charts.axis(label(figure), hover=",.4~r")
    )
    return [Chart("Across the cases", "Means over seeds, with the middle 90%.", {"": view})]
