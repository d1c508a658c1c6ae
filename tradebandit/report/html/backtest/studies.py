"""The indicators that a run's built-in bots read, to be drawn with the candles. A user's bot gets none."""

from collections.abc import Iterable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import indicators
from tradebandit.bots.builtin import BOTS
from tradebandit.engine import Ints
from tradebandit.report.html import charts, palette
from tradebandit.report.html.charts import Trace

Windows = dict[str, dict[str, Any]]
DRAWN = ("ma-cross", "rsi", "macd-bb")


@dataclass(frozen=True)
class Panel:
    """A strip below the candles."""

    traces: list[Trace]
    axis: dict[str, Any]


def windows(bots: Iterable[str]) -> Windows:
    """The parameters of the first bot of each kind that is drawn.

    >>> windows(["ma-cross:10:stop=0.05", "ma-cross", "mine.py"])
    {'ma-cross': {'fast': 10, 'slow': 20}}
    """
    found: Windows = {}
    for name, *given in (bot.split(":") for bot in bots):
        if name in DRAWN and name not in found:
            _, *parameters = signature(BOTS[name]).parameters.values()
            found[name] = values = {parameter.name: parameter.default for parameter in parameters}
            for place, text in enumerate(given):
                key, _, value = text.rpartition("=")
                if (key := key or parameters[place].name) in values:
                    values[key] = int(value) if value.isdigit() else float(value)
    return found


def draw(bots: Windows, close: pd.Series, times: np.ndarray, kept: Ints) -> tuple[list[Trace], list[Panel]]:
    """The lines over the candles, and the panels below. They are of every bar, and drawn at those `kept`."""

    def line(name: str, values: pd.Series, colour: str, width: float = 1.2, **more: Any) -> Trace:
        return charts.line(name, times, values.to_numpy()[kept], colour, width, len(times), **more)

    over, panels = [], []
    if given := bots.get("rsi"):
        rsi = indicators.rsi(close, given["window"])
        axis = charts.axis("RSI", "", ".0f", range=[0, 100], tickvals=[given["low"], given["high"]])
        panels.append(Panel([line(f"RSI {given['window']}", rsi, palette.FAINT, showlegend=False)], axis))
    if given := bots.get("macd-bb"):
        lower, upper = indicators.bollinger(close, given["window"], given["deviations"])
        name = f"Bollinger {given['window']}"
        quiet: Trace = {"width": 0, "hoverinfo": "skip"}
        over += [
            line(name, lower, palette.OTHER, showlegend=False, **quiet),
            line(
                name,
                upper,
                palette.OTHER,
                fill="tonexty",
                fillcolor=palette.faded(palette.OTHER, 0.18),
                **quiet,
            ),
        ]
        macd = indicators.macd(close, given["fast"], given["slow"], given["signal"])
        gap = line(
            "MACD less signal, of price", (macd.line - macd.signal) / close, palette.FAINT, fill="tozeroy"
        )
        reach = 1.3 * np.quantile(np.abs(np.nan_to_num(gap["y"])), 0.99) or 0.01  # a crash would flatten it
        axis = charts.axis("MACD", charts.PERCENT, ".2%", range=[-reach, reach], nticks=4)
        panels.append(Panel([gap | {"showlegend": False}], axis))
    if given := bots.get("ma-cross"):
        for window, colour in ((given["fast"], "#e69f00"), (given["slow"], "#332288")):
            over.append(line(f"mean of {window}", indicators.sma(close, window), colour))
    return over, panels
