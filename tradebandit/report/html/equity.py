"""Equity on a log scale."""

from typing import Any

import numpy as np

from tradebandit.report.html import charts
from tradebandit.report.html.charts import Trace
from tradebandit.report.html.page import Figure

HOLDING = "buy-and-hold"


def curve(name: str, times: Any, equity: Any, colour: str, width: float, **more: Any) -> list[Trace]:
    """A log scale has no zero, so a ruined account ends in a cross."""
    times, equity = np.asarray(times), np.asarray(equity, float)
    more.setdefault("most", charts.detail(times, 6000))
    if equity[-1] > 0:
        return [charts.line(name, times, equity, colour, width, **more)]
    end = max(1, int(np.argmax(equity <= 0)))
    alive = charts.line(name, times[:end], equity[:end], colour, width, **more)
    cross = charts.dots(name, times[end - 1 : end], equity[end - 1 : end], colour, 12, "x", showlegend=False)
    return [alive, cross | {"legendgroup": alive["legendgroup"], "hovertemplate": "ruined"}]


def log_figure(traces: list[Trace], money: str, height: int = 340) -> Figure:
    y = charts.axis(f"Equity in {money}, log scale", charts.AMOUNT, ",.0f", type="log", nticks=7)
    return charts.figure(traces, charts.time_axis(), y, height, hovermode="x unified")
