"""Animations of what a policy believed about each arm of the testbed."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats
from tradebandit.report.html import charts, palette
from tradebandit.report.html.charts import Trace
from tradebandit.report.html.page import Chart, Figure, side_by_side
from tradebandit.report.html.simulate.saved import Saved

MOST_ARMS = 12
MOST_VIEWS = 8
Frame = dict[str, Floats]


def blocks(saved: Saved) -> list[Chart]:
    kinds: dict[str, list[tuple[str, pd.DataFrame]]] = {column: [] for column in KINDS}
    for tab, rows in saved.tabs("frames.parquet", "round", "arm", "played", "probability").items():
        known = next(column for column in KINDS if column in rows and rows[column].notna().any())
        kinds[known].append((tab, rows))
    for tabs in kinds.values():  # the most telling film first, and the dullest last
        tabs.sort(key=lambda tab: (not tab[0].startswith(("ucb", "softmax")), tab[0].startswith("random")))
    made = []
    for column, (title, caption, draw) in KINDS.items():
        views = {tab: _animation(rows, draw, saved) for tab, rows in kinds[column][:MOST_VIEWS]}
        if views:
            caption += (
                f" From the first seed of {next(iter(views))}."
                if len(views) == 1
                else " From the first seed."
            )
            if kinds[column][0][1]["arm"].max() >= MOST_ARMS:
                caption += f" Only the {MOST_ARMS} favourite arms are drawn."
            made.append(Chart(title, caption, views))
    return side_by_side(made)


def _animation(rows: pd.DataFrame, draw: Callable[[Frame, str], list[Trace]], saved: Saved) -> Figure:
    arms = sorted(rows.groupby("arm")["probability"].sum().nlargest(MOST_ARMS).index)
    rows = rows[rows["arm"].isin(arms)]
    columns = {
        key: values.to_numpy(float).reshape(-1, len(arms))
        for key, values in rows.select_dtypes("number").items()
    }
    colour, places, frames = saved.colours[rows["policy"].iloc[0]], np.arange(len(arms), dtype=float), {}
    means = columns.get("true_mean", np.full((1, 1), np.nan))[0]
    shows_means = draw is not _probabilities and np.isfinite(means).all()
    truth = [charts.dots("true mean", places, means, palette.INK, 18, "line-ew-open")] if shows_means else []
    for index, number in enumerate(columns["round"][:, 0]):
        frame = {key: values[index] for key, values in columns.items()} | {"place": places}
        frames[f"{number:,.0f}"] = draw(frame, colour) + truth
    low, high = (min(0, means.min()), max(1, means.max())) if shows_means else (0, 1)
    room = (high - low) * (0.5 if draw is _bands else 0.02)
    y = (
        charts.axis("Chance of playing it", charts.PERCENT, ".1%")
        if draw is _probabilities
        else charts.axis("Mean reward", hover=".3f")
    )
    x = charts.name_axis(arms, "Arm", range=[-0.6, len(arms) - 0.4])
    still = charts.figure([], x, y | {"range": [low - room, high + room]}, 430, showlegend=True)
    return charts.animated(still, frames, "Round")


def _played(frame: Frame, heights: Any) -> Trace:
    arm = frame["played"] > 0
    return charts.dots(
        "played", frame["place"], np.where(arm, heights, np.nan), palette.INK, 17, "circle-open"
    )


def _bands(frame: Frame, colour: str) -> list[Trace]:
    radius = np.nan_to_num(frame["radius"], nan=1e3)  # an untried arm's is endless
    bars = {"type": "data", "array": radius, "color": palette.faded(colour, 0.4), "thickness": 9, "width": 0}
    estimates = charts.dots("estimate and band", frame["place"], frame["estimate"], colour, 11, error_y=bars)
    return [estimates, _played(frame, frame["estimate"])]


def _posteriors(frame: Frame, colour: str) -> list[Trace]:
    alpha, beta, place = (frame[key][:, None] for key in ("alpha", "beta", "place"))
    mean = alpha / (alpha + beta)
    reach = 4 * np.sqrt(mean * (1 - mean) / (alpha + beta + 1))
    y = np.linspace((mean - reach).clip(1e-4)[:, 0], (mean + reach).clip(max=1 - 1e-4)[:, 0], 25, axis=1)
    log_density = (alpha - 1) * np.log(y) + (beta - 1) * np.log1p(-y)
    width, gap = (
        0.42 * np.exp(log_density - log_density.max(axis=1, keepdims=True)),
        np.full_like(mean, np.nan),
    )
    outline = np.hstack([place - width, (place + width)[:, ::-1], gap]), np.hstack([y, y[:, ::-1], gap])
    fill = {"fill": "toself", "fillcolor": palette.faded(colour, 0.45), "hoverinfo": "skip"}
    return [
        charts.line("posterior", outline[0].ravel(), outline[1].ravel(), colour, 0) | fill,
        _played(frame, mean[:, 0]),
    ]


def _probabilities(frame: Frame, colour: str) -> list[Trace]:
    chances = frame["probability"]
    return [
        charts.bars("probability", frame["place"], chances, colour),
        _played(frame, chances) | {"cliponaxis": False},
    ]


KINDS: dict[str, tuple[str, str, Callable[[Frame, str], list[Trace]]]] = {
    "radius": ("Confidence bands", "An arm's band narrows each time it is played.", _bands),
    "alpha": (
        "Posteriors",
        "Each shape is the belief about an arm's mean: widest where likeliest.",
        _posteriors,
    ),
    "probability": ("Probabilities", "How the policy spread its choice over the arms.", _probabilities),
}
"""By the column that each needs."""
