"""The bots' colours, and their weights over time. `rounds` is a run's `rounds.csv`."""

from collections.abc import Callable

import pandas as pd

from tradebandit.report.html import charts, palette, prices
from tradebandit.report.html.page import Chart, Figure
from tradebandit.report.html.thinning import averaged

MOST_POINTS = 600


def colours(rounds: pd.DataFrame) -> dict[str, str]:
    """For the bots that charts tell apart: all, or else those with the most weight over time."""
    bots = _bots(rounds)
    if len(bots) > len(palette.BOTS):
        heaviest = sorted(bots, key=lambda bot: -rounds[f"weight_{bot}"].mean())[: len(palette.BOTS)]
        bots = [bot for bot in bots if bot in heaviest]
    return dict(zip(bots, palette.BOTS, strict=False))


def chart(
    rounds: pd.DataFrame,
    symbols: list[str],
    colours: dict[str, str],
    name: str,
    label: Callable[[str], str] = str,
) -> Chart:
    parts = prices.by_symbol(rounds, symbols)
    caption = f"How much say each bot had in each decision of {name}.{prices.tabs_note(symbols)}"
    if max(map(len, parts.values())) > MOST_POINTS:
        caption += " Neighbouring decisions are averaged."
    return Chart(
        "Weights", caption, {symbol: _figure(rows, colours, label) for symbol, rows in parts.items()}
    )


def _bots(rounds: pd.DataFrame) -> list[str]:
    return [column.removeprefix("weight_") for column in rounds if column.startswith("weight_")]


def _figure(rounds: pd.DataFrame, colours: dict[str, str], label: Callable[[str], str]) -> Figure:
    last, means = averaged(rounds[[f"weight_{bot}" for bot in colours]].to_numpy(float).T, MOST_POINTS)
    layers = list(zip(map(label, colours), means, colours.values(), strict=True))
    if others := len(_bots(rounds)) - len(colours):
        layers.append((f"{others:,} more", 1 - means.sum(axis=0), palette.OTHER))
    return charts.stack(rounds["date"].to_numpy()[last], layers, charts.time_axis())
