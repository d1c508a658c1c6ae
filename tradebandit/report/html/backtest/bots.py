"""Whom the agent trusted, and whether they deserved it."""

import numpy as np

from tradebandit.report.html import charts, palette
from tradebandit.report.html.account import weights
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Chart


def blocks(saved: Saved) -> list[Chart]:
    over_time = weights.chart(saved.rounds, saved.symbols, saved.colours, saved.chosen)
    return [over_time, _reward_and_weight(saved), _agreement(saved)]


def _reward_and_weight(saved: Saved) -> Chart:
    bots, final = saved.summary["bots"], saved.summary["weights"]
    groups = [(bot, [bot], colour, 14) for bot, colour in saved.colours.items()]
    if others := [bot for bot in bots if bot not in saved.colours]:
        groups.insert(0, (f"{len(others):,} more", others, palette.OTHER, 8))
    traces = [
        charts.dots(
            name, [bots[bot]["mean_reward"] for bot in some], [final[bot] for bot in some], colour, size
        )
        | {"text": [charts.text(bot) for bot in some], "hoverinfo": "x+y+text", "cliponaxis": False}
        for name, some, colour, size in groups
    ]
    x = charts.axis("Mean reward a decision", "", ".3f", zeroline=False)
    y = charts.axis("Final weight", charts.PERCENT, ".1%", rangemode="tozero")
    caption = "A bot is rewarded for calling the next move's direction. The best stand on the right."
    return Chart(
        "Reward against weight", caption, {"": charts.figure(traces, x, y, 360, showlegend=True)}, False
    )


def _agreement(saved: Saved) -> Chart:
    bots = list(saved.colours)
    sides = np.sign([saved.rounds[f"advice_{bot}"].to_numpy(np.float32) for bot in bots])
    same = [(sides == side).mean(axis=1) for side in sides]
    trace = charts.heat(same, "", ".0%", cells=True, zmin=0, zmax=1, showscale=False)
    figure = charts.figure(
        [trace],
        charts.name_axis(bots, longest=14),
        charts.name_axis(bots, longest=14, autorange="reversed"),
        360,
    )
    caption = "The share of decisions on which two bots took the same side. Bots that agree add little."
    return Chart("Agreement", caption, {"": figure}, False)
