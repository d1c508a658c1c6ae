"""The road map, coloured by congestion."""

import numpy as np
import pandas as pd

from tradebandit.report.html import charts, palette
from tradebandit.report.html.page import Chart, Figure, side_by_side
from tradebandit.report.html.simulate.saved import Saved
from tradebandit.report.simulations import final_span

CLASSES = {
    "under 0.1": (0, "#b9cfe3", 2),
    "0.1 to 0.5": (0.1, "#f0c45a", 2.8),
    "0.5 to 2": (0.5, "#e8842c", 3.6),
    "2 to 10": (2, "#bb3322", 4.4),
    "over 10": (10, "#4d0a26", 5.2),
}
"""Where each class of congestion starts, its colour and its width. They are the same on every map."""
MOST_DETAILED = 300


def blocks(saved: Saved) -> list[Chart]:
    roads, tabs = saved.tabs("roads.parquet", "tail_x"), saved.tabs("links.parquet", "final_congestion")
    if not roads or not tabs:
        return []
    maps = {tab: _map(roads[links["case"].iloc[0]].merge(links, on="link")) for tab, links in tabs.items()}
    span = final_span(saved.summary["rounds"])
    caption = f"A link's delay as a multiple of its free-flow time, over {span}. Traffic keeps right."
    if not saved.summary["facts"].get("true_map"):
        caption += " The network has no coordinates, so this layout is made up."
    best, *others = sorted(maps, key=lambda tab: tabs[tab]["final_congestion"].mean())
    made = [Chart(f"Road map: {best}", caption, {best: maps[best]})]
    if others:
        title = f"Road map: {others[0]}" if len(others) == 1 else "Road map: the more congested"
        made.append(Chart(title, caption, {tab: maps[tab] for tab in reversed(others)}))
    return side_by_side(made)


def _map(links: pd.DataFrame) -> Figure:
    """Places are complex numbers, which makes a right angle a product."""
    tails, heads = (
        links[f"{end}_x"].to_numpy() + 1j * links[f"{end}_y"].to_numpy() for end in ("tail", "head")
    )
    # Seven digits are too few for raw map coordinates.
    centre, thin = tails.mean(), 1 if len(links) <= MOST_DETAILED else 0.5
    tails, heads = tails - centre, heads - centre
    extent = max(np.ptp(tails.real), np.ptp(tails.imag))
    aside = -1j * np.exp(1j * np.angle(heads - tails)) * extent * 0.007 * thin
    congestion = links["final_congestion"].to_numpy()
    classes = np.searchsorted([start for start, _, _ in CLASSES.values()], congestion, "right") - 1
    traces = []
    for index, (name, (_, colour, width)) in enumerate(CLASSES.items()):
        ends = np.column_stack([tails + aside, heads + aside, np.full(len(links), np.nan + 1j * np.nan)])
        points = np.append(ends[classes == index].ravel(), [complex(np.nan, np.nan)] * 2)
        traces.append(
            charts.line(name, points.real, points.imag, colour, width * thin, len(points), hoverinfo="skip")
        )
    if thin == 1:
        nodes, middles = np.unique(np.append(tails, heads)), (tails + heads) / 2 + aside
        said = [
            f"{a} to {b}: {delay:,.2f}"
            for a, b, delay in zip(links["tail"], links["head"], congestion, strict=True)
        ]
        traces += [
            charts.dots("", nodes.real, nodes.imag, palette.FAINT, 11, showlegend=False, hoverinfo="skip"),
            charts.dots(
                "",
                middles.real,
                middles.imag,
                palette.INK,
                showlegend=False,
                opacity=0,
                text=said,
                hoverinfo="text",
            ),
        ]
    return charts.figure(traces, {"visible": False}, {"visible": False, "scaleanchor": "x"}, 500)
