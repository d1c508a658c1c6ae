"""The parts that figures share. Whatever takes a name or a title here escapes it."""

from collections.abc import Sequence, Sized
from html import escape
from typing import Any

import numpy as np

from tradebandit.report.html import palette
from tradebandit.report.html.page import Figure
from tradebandit.report.html.thinning import extremes

Trace = dict[str, Any]
FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", sans-serif'
PERCENT, AMOUNT = ",~%", ",~f"
LONGEST_LABEL = 32
WHOLE = 10_000


def text(name: object, longest: int = LONGEST_LABEL) -> str:
    """A name as a label. plotly would read tags and entities in it, and mathematics between dollars.

    >>> text("<b>$A&B$")
    '&lt;b&gt;&#36;A&amp;B&#36;'
    """
    name = str(name)
    if len(name) > longest:
        name = f"{name[: longest // 2]}…{name[1 - longest // 2 :]}"
    return escape(name, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def axis(title: str = "", ticks: str = "", hover: str = "", **more: Any) -> dict[str, Any]:
    """`ticks` and `hover` are d3 formats."""
    return {
        **({"title": {"text": text(title, 80), "standoff": 8, "font": {"size": 12}}} if title else {}),
        "ticklabelstandoff": 4,
        "ticks": "",
        "tickformat": ticks,
        "hoverformat": hover,
        "gridcolor": palette.GRID,
        "zerolinecolor": "#c5ccd6",
        "automargin": True,
        **more,
    }


def detail(times: Sized, most: int) -> int:
    """How many points a line over time keeps: all of a daily history, to zoom into, and else `most`."""
    return max(len(times), 4) if len(times) <= WHOLE else most


def time_axis(**more: Any) -> dict[str, Any]:
    return axis(type="date", showgrid=False, linecolor="#c5ccd6", **more)


def name_axis(names: Sequence[object], title: str = "", longest: int = 20, **more: Any) -> dict[str, Any]:
    """Labels for the places 0, 1, 2 and so on. Unlike categories, two that look alike stay apart."""
    labels = [text(name, longest) for name in names]
    places = list(range(len(names)))
    return axis(
        title,
        tickvals=places,
        ticktext=labels,
        showgrid=False,
        zeroline=False,
        ticklabeloverflow="allow",
        **more,
    )


def figure(
    traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 320, **more: Any
) -> Figure:
    layout = {
        "template": {},
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 24, "b": 8},
        "font": {"family": FONT, "size": 12, "color": palette.FAINT},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "traceorder": "normal",
            "tracegroupgap": 0,
            "font": {"color": palette.INK},
        },
        "hoverlabel": {"namelength": -1},
        "xaxis": x,
        "yaxis": y,
    }
    return {"data": list(traces), "layout": layout | more}


def line(
    name: str,
    x: Any,
    y: Any,
    colour: str,
    width: float = 1.6,
    most: int = 1500,
    dash: str = "solid",
    **more: Any,
) -> Trace:
    """A line of at most `most` points, with its peaks and troughs."""
    y = np.asarray(y, float)
    kept = extremes(y, most)
    return {
        "type": "scatter",
        "mode": "lines" if len(y) > 1 else "markers",
        "name": text(name),
        "legendgroup": text(name, 1000),
        "x": np.asarray(x)[kept],
        "y": y[kept],
        "line": {"color": colour, "width": width, "dash": dash, "shape": more.pop("shape", "linear")},
        **more,
    }


def band(name: str, x: Any, low: Any, high: Any, colour: str, **more: Any) -> Trace:
    """A range, which a click on the line of the same name hides too."""
    x, low, high = np.asarray(x), np.asarray(low, float), np.asarray(high, float)
    known = np.isfinite(low + high)
    return {
        "type": "scatter",
        "mode": "none",
        "name": text(name),
        "legendgroup": text(name, 1000),
        "x": np.concatenate([x[known], x[known][::-1]]),
        "y": np.concatenate([high[known], low[known][::-1]]),
        "fill": "toself",
        "fillcolor": palette.faded(colour, 0.15),
        "hoverinfo": "skip",
        "showlegend": False,
        **more,
    }


def dots(
    name: str, x: Any, y: Any, colour: Any, size: float = 9, symbol: str = "circle", **more: Any
) -> Trace:
    marker = {
        "color": colour,
        "size": size,
        "symbol": symbol,
        "line": {"color": "#fff", "width": 2 if symbol.endswith("open") else 1},
    }
    x, y = np.asarray(x), np.asarray(y)
    return {
        "type": "scatter",
        "mode": "markers",
        "name": text(name),
        "x": x,
        "y": y,
        "marker": marker,
        **more,
    }


def bars(name: str, x: Any, y: Any, colour: Any, **more: Any) -> Trace:
    x, y = np.asarray(x), np.asarray(y)
    return {"type": "bar", "name": text(name), "x": x, "y": y, "marker": {"color": colour}, **more}


def histogram(name: str, values: Any, colour: str, edges: Any, **more: Any) -> Trace:
    """Counted here, so that the page need not hold every value."""
    counts = np.histogram(values, edges)[0]
    return bars(name, (edges[:-1] + edges[1:]) / 2, counts, colour, width=np.diff(edges) * 0.92, **more)


def mark(name: str, value: float, colour: str, dash: str = "dash") -> Trace:
    """An upright line across a figure that has `MARKS` in its layout. Its name goes in the legend."""
    return line(name, [value, value], [0, 1], colour, 2, dash=dash, yaxis="y2", hoverinfo="x+name")


MARKS: dict[str, Any] = {"yaxis2": {"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True}}


def heat(
    values: Any, unit: str, form: str, scale: Any = palette.BLUES, cells: bool = False, **more: Any
) -> Trace:
    """`values` is (rows, columns), and `form` a d3 format. With `cells`, each shows its value."""
    bar = {
        "title": {"text": text(unit), "side": "right", "font": {"size": 12}},
        "thickness": 10,
        "outlinewidth": 0,
        "tickformat": form,
    }
    return {
        "type": "heatmap",
        "z": np.asarray(values, float),
        "colorscale": scale,
        "colorbar": bar,
        "hoverongaps": False,
        "hovertemplate": f"%{{x}}, %{{y}}: %{{z:{form}}}<extra></extra>",
        **({"texttemplate": f"%{{z:{form}}}", "xgap": 2, "ygap": 2} if cells else {}),
        **more,
    }


def animated(still: Figure, frames: dict[str, list[Trace]], unit: str) -> Figure:
    """Add a play button and a slider. Each frame holds all the traces, and the last is shown first."""

    def go(names: list[str | None] | None, milliseconds: int) -> dict[str, Any]:
        timing = {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}}
        return {"method": "animate", "args": [names, {"mode": "immediate", "fromcurrent": True, **timing}]}

    place = {"y": 0, "yanchor": "top", "x": 0, "xanchor": "left"}
    buttons = [{"label": "Play", **go(None, 160)}, {"label": "Pause", **go([None], 0)}]
    slider = {
        "steps": [{"label": name, **go([name], 0)} for name in frames],
        "active": len(frames) - 1,
        "currentvalue": {"prefix": f"{unit} ", "xanchor": "right", "font": {"color": palette.INK}},
        "font": {"color": "rgba(0,0,0,0)", "size": 12},
        "ticklen": 0,
        "minorticklen": 0,
        "pad": {"t": 68},
    }
    menu = {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons, "pad": {"t": 52}}
    return {
        "data": [*frames.values()][-1],
        "layout": still["layout"] | {"updatemenus": [menu | place], "sliders": [slider | place]},
        "frames": [{"name": name, "data": traces} for name, traces in frames.items()],
    }


def stack(x: Any, layers: Sequence[tuple[str, Any, str]], x_axis: dict[str, Any]) -> Figure:
    """Weights that add up to 1. A layer is a name, its values and a colour."""
    traces = [
        line(name, x, values, colour, 0, len(x), stackgroup="all", fillcolor=colour)
        for name, values, colour in layers
    ]
    y = axis("Weight", PERCENT, ".1%", range=[0, 1], fixedrange=True)
    return figure(traces, x_axis, y, hovermode="x unified", showlegend=True)
