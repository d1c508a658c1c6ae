"""Whom the agent trusted, and whether they deserved it."""

from typing import Any

import numpy as np

from tradebandit.evaluation.curves import changes
from tradebandit.report.html import charts, palette
from tradebandit.report.html.account import weights
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Chart


def blocks(saved: Saved) -> list[Chart]:
    if not saved.has_agent:
        return []
    parts = saved.charted if saved.is_basket else [""]
    over_time = weights.chart(saved.rounds, parts, saved.colours, saved.chosen, saved.label)
    if len(saved.colours) == 1:
        return [over_time]
    alike = _agreement(saved) if saved.summary["policy"] == "exp4" else _correlation(saved)
    return [over_time, _merit_and_weight(saved), alike]


def _merit_and_weight(saved: Saved) -> Chart:
    bots, final = saved.summary["bots"], saved.summary["weights"]
    if saved.summary["policy"] == "exp4":
        title, merit, x = (
            "Reward",
            "mean_reward",
            charts.axis("Mean reward a decision", "", ".3f", zeroline=False),
        )
        caption = (
            "A bot is rewarded for calling the next move's direction. Exp4 should favour those on the right."
        )
    else:
        title, merit, x = "Sharpe ratio", "sharpe", charts.axis("Sharpe ratio", "", ".2f", zeroline=False)
        caption = "Each bot's Sharpe ratio over the whole period, and the say that it ended with."
    groups = [(saved.label(bot), [bot], colour, 14) for bot, colour in saved.colours.items()]
    if others := [bot for bot in bots if bot not in saved.colours]:
        groups.insert(0, (f"{len(others):,} more", others, palette.OTHER, 8))
    traces = [
        charts.dots(
            name,
            np.array([bots[bot][merit] for bot in some], float),
            [final[bot] for bot in some],
            colour,
            size,
        )
        | {
            "text": [charts.text(saved.label(bot)) for bot in some],
            "hoverinfo": "x+y+text",
            "cliponaxis": False,
        }
        for name, some, colour, size in groups
    ]
    y = charts.axis("Final weight", charts.PERCENT, ".1%", rangemode="tozero")
    return Chart(
        f"{title} against weight", caption, {"": charts.figure(traces, x, y, 360, showlegend=True)}, False
    )


def _agreement(saved: Saved) -> Chart:
    sides = np.sign([saved.rounds[f"advice_{bot}"].to_numpy(np.float32) for bot in saved.colours])
    same = [(sides == side).mean(axis=1) for side in sides]
    caption = "The share of decisions on which two bots took the same side. Bots that agree add little."
    return _pairs(saved, "Agreement", caption, same, ".0%", zmin=0)


def _correlation(saved: Saved) -> Chart:
    returns = [changes(saved.curves[f"bot_{bot}"].to_numpy(float)) for bot in saved.colours]
    caption = "Of the bots' returns. Bots that move together add little."
    with np.errstate(all="ignore"):  # a bot that stays in cash has none
        pairs = np.corrcoef(returns) if len(returns[0]) > 1 else np.full((len(returns),) * 2, np.nan)
    return _pairs(saved, "Correlation", caption, pairs, ".2f", zmin=-1, scale=palette.DIVERGING)


def _pairs(saved: Saved, title: str, caption: str, values: Any, form: str, **colours: Any) -> Chart:
    names = [f"{saved.label(bot)} · {place}" for place, bot in enumerate(saved.colours, 1)]
    trace = charts.heat(values, "", form, cells=True, zmax=1, showscale=False, **colours)
    x = charts.name_axis(range(1, len(names) + 1), tickangle=0)
    y = charts.name_axis(names, longest=28, autorange="reversed")
    return Chart(title, caption, {"": charts.figure([trace], x, y, 360)}, False)
