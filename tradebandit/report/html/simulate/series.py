"""Each measure over the rounds, and a study's cases side by side."""

from tradebandit.report.html import charts
from tradebandit.report.html.page import Chart, side_by_side
from tradebandit.report.html.simulate.saved import Saved, label
from tradebandit.report.sentences import ranking

UNITS = {
    "regret": ("Regret, summed", "The reward given up so far, against the best choice. Flat means learnt."),
    "mean_reward": ("Reward a round", "What each policy earned as it went."),
    "loss": ("Demand × travel time", "The drivers' mean loss in each round."),
    "congestion": ("Delay ÷ free-flow time", "The mean over the links in each round."),
}


def over_time(saved: Saved) -> list[Chart]:
    table, headline = saved.run.table("series.parquet"), saved.summary["headline"]
    measures = [name for name in table["measure"].unique() if name in headline or name.endswith("_loss")]
    made = []
    for measure in sorted(measures, key=lambda name: name != "regret"):
        unit, caption = UNITS.get(measure, (label(measure), ""))
        views = {}
        for case, rows in table[table["measure"] == measure].groupby("case", sort=False):
            bands, lines = [], []
            for name, own in rows.groupby("policy", sort=False):
                colour, x = saved.colours[name], own["round"].to_numpy(float)
                bands.append(charts.band(name, x, own["p5"], own["p95"], colour, opacity=0.7))
                lines.append(charts.line(name, x, own["mean"], colour, 1.8, dash=saved.dash(name)))
            x_axis, y_axis = charts.axis("Round", hover=","), charts.axis(unit, hover=",.4~r")
            views[case] = charts.figure(bands + lines, x_axis, y_axis, 370, showlegend=True)
        caption += " Lines are means over seeds, and bands hold the middle 90%."
        made.append(Chart(f"{label(measure)} over time", caption, views))
    return side_by_side(made)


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
