"""A sweep's cells as curves and heat maps: slices of the grid through an agent's or a bot's best cell."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.report import cells as naming
from tradebandit.report.html import charts, palette
from tradebandit.report.html.equity import HOLDING
from tradebandit.report.html.page import Chart, Figure, side_by_side
from tradebandit.report.html.prices import MOST_TABS
from tradebandit.report.metrics import LOWER_IS_BETTER, METRIC_FORMS, RATIOS

MOST_STEPS = 100
"""A heat map shows about this many values of a parameter at most."""
MOST_MAPS = 45
RING = "#e6b800"


class Pictures:
    def __init__(self, summary: dict[str, Any], cells: pd.DataFrame) -> None:
        self.summary, self.metric = summary, summary["rank_by"]
        self.axes = {axis: name for axis, name in naming.axes(summary).items() if _varies(cells[axis])}
        self.families = cells["agent"]
        if "bot" in cells:
            self.families = self.families.mask(
                cells["agent"] == "none", cells["bot"].str.replace(":.*", "", regex=True)
            )
        self.colours = palette.assign(sorted(self.families.unique()))
        symbols = cells["symbol"].unique()
        self.by_symbol = {symbol: cells[cells["symbol"] == symbol] for symbol in symbols[:MOST_TABS]}
        self.note = (
            f" These are the best {MOST_TABS} of {len(symbols):,} symbols."
            if symbols[MOST_TABS:].size
            else ""
        )
        self.has_ranges = cells["runs"].max() > 1

    def curves(self) -> list[Chart]:
        made = []
        several = len(self.by_symbol) > 1
        metrics = [self.metric] if several else list(dict.fromkeys([self.metric, "total_return", "sharpe"]))
        ranges = "The median, and the middle 90% of runs. " if self.has_ranges else ""
        caption = f"{ranges}All else stays as in the best cell, which flatters it.{self.note}"
        for axis, name in self.axes.items():
            views = {}
            for symbol, cells in self.by_symbol.items():
                slices = dict(self._slices(cells, axis))
                for metric in metrics if slices else []:
                    tab = symbol if several else METRIC_FORMS[metric][0]
                    views[tab] = self._curve(symbol, slices, axis, metric)
            made += [Chart(f"Against {_within(axis, name)}", caption, views)] if views else []
        return side_by_side(made)

    def heat_maps(self) -> list[Chart]:
        return side_by_side(list(islice(self._heat_maps(), MOST_MAPS)))

    def _heat_maps(self) -> Iterator[Chart]:
        caption = (
            f"{METRIC_FORMS[self.metric][0]}{', as medians' if self.has_ranges else ''}: blue is better than "
            "buy-and-hold, and orange worse. The ring marks the best cell; trust a broad patch more than one "
            f"bright cell.{self.note}"
        )
        for across, up in combinations(self.axes, 2):
            maps = [
                (f"{symbol}, {family}" if len(self.by_symbol) > 1 else family, symbol, some)
                for symbol, cells in self.by_symbol.items()
                for family, some in self._slices(cells, across, up)
            ]
            if views := {tab: self._heat(symbol, some, across, up) for tab, symbol, some in maps[:MOST_TABS]}:
                yield Chart(f"{self.axes[across]} and {_within(up, self.axes[up])}", caption, views)

    def _slices(self, cells: pd.DataFrame, *free: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """For each family that varies along all of `free`, its ranked cells with all else at its best."""
        for family, own in islice(cells.groupby(self.families, sort=False), MOST_TABS):
            for axis in self.axes.keys() - set(free):
                best = own[axis].iloc[0]
                own = own[own[axis].isna() if pd.isna(best) else own[axis] == best]
            if all(_varies(own[axis]) for axis in free):
                yield str(family), own.drop_duplicates(list(free))

    def _steps(self, values: pd.Series) -> list[Any]:
        """The values in the grid's order. Numbers are put in theirs."""
        if values.dtype.kind in "if" and values.notna().all():
            return sorted(values.unique().tolist())
        settings = self.summary["settings"]
        listed = (
            settings["spacing"] if values.name == "spacing" else settings.get("params", {}).get(values.name)
        )
        place = {_spell(value): place for place, value in enumerate(listed or ())}
        return sorted(map(_spell, values.unique()), key=lambda value: (place.get(value, -1), value))

    def _places(self, values: pd.Series) -> tuple[list[Any], np.ndarray]:
        """The steps, and the place of each value among them."""
        steps = self._steps(values)
        return steps, pd.Index(steps).get_indexer(values.map(_spell) if isinstance(steps[0], str) else values)

    def _title(self, axis: str, steps: list[Any]) -> str:
        return "Spacing in days" if axis == "spacing" and not isinstance(steps[0], str) else self.axes[axis]

    def _curve(self, symbol: str, slices: dict[str, pd.DataFrame], axis: str, metric: str) -> Figure:
        together = pd.concat(slices, names=["family"])
        steps, places = self._places(together[axis])
        worded = isinstance(steps[0], str)
        x = np.array([charts.text(step) for step in steps] if worded else steps)
        traces = []
        for family, cells in (
            together.assign(_place=places).sort_values("_place").groupby(level=0, sort=False)
        ):
            low, median, high = (cells[f"{metric}_{p}"].to_numpy(float) for p in ("p5", "p50", "p95"))
            name, own = str(family), x[cells["_place"]]
            colour, mode = self.colours[name], "lines+markers" if len(own) <= 30 else "lines"
            traces += [charts.band(name, own, low, high, colour)] if self.has_ranges else []
            traces.append(charts.line(name, own, median, colour, 2.2, mode=mode))
        held = self.summary["buy_and_hold"][symbol][metric]
        traces.append(charts.line(HOLDING, [x[0], x[-1]], [held, held], palette.HOLDING, dash="dash"))
        title = self._title(axis, steps)
        if worded:
            across = charts.axis(title, type="category", categoryarray=x.tolist())
        elif x[0] > 0 and x[-1] > 5 * x[len(x) // 2]:
            across = charts.axis(f"{title}, log scale", charts.AMOUNT, type="log", dtick="D2")
        else:
            across = charts.axis(title, type="linear", zeroline=False)
        forms = ("", ",.3~f") if metric in RATIOS else (charts.PERCENT, ".1%")
        return charts.figure(traces, across, charts.axis(METRIC_FORMS[metric][0], *forms), 300)

    def _heat(self, symbol: str, cells: pd.DataFrame, across: str, up: str) -> Figure:
        (x, columns), (y, rows) = self._places(cells[across]), self._places(cells[up])
        x_axis, y_axis = (
            charts.axis(self._title(*pair), type="category", showgrid=False, nticks=12)
            for pair in ((across, x), (up, y))
        )
        kept_x, kept_y = _through(columns[0], len(x)), _through(rows[0], len(y))
        values = np.full((len(kept_y), len(kept_x)), np.nan)
        shown = np.isin(columns, kept_x) & np.isin(rows, kept_y)
        figures = cells[f"{self.metric}_p50"].to_numpy(float)
        values[kept_y.searchsorted(rows[shown]), kept_x.searchsorted(columns[shown])] = figures[shown]
        x, y = ([charts.text(_spell(step), 1000) for step in steps] for steps in (x, y))
        numbered = len(kept_x) <= 7 and len(kept_y) <= 12
        trace = charts.heat(
            values,
            METRIC_FORMS[self.metric][0],
            ",.2f" if self.metric in RATIOS else ".0%",
            cells=numbered,
            x=[x[place] for place in kept_x],
            y=[y[place] for place in kept_y],
            **self._scale(figures, self.summary["buy_and_hold"][symbol][self.metric]),
        )
        ring = charts.dots(
            "best cell", [x[columns[0]]], [y[rows[0]]], RING, 38 if numbered else 16, "circle-open",
            hoverinfo="skip", showlegend=False, cliponaxis=False,
        )  # fmt: skip
        x_axis["range"], y_axis["range"] = [-0.5, len(kept_x) - 0.5], [-0.5, len(kept_y) - 0.5]
        return charts.figure([trace, ring], x_axis, y_axis, 340)

    def _scale(self, figures: np.ndarray, held: float | None) -> dict[str, Any]:
        """White at buy-and-hold. Cells beyond Tukey's fences take the last colour, not the whole scale."""
        figures = figures[np.isfinite(figures)]
        if not len(figures):
            return {}
        lower, middle, upper = np.percentile(figures, [25, 50, 75], method="nearest")
        reach, white = 1.5 * (upper - lower) or np.inf, middle if held is None else held
        low = min(max(figures.min(), lower - reach), white - 1e-9)
        high = max(min(figures.max(), upper + reach), white + 1e-9)
        colours = [colour for _, colour in palette.DIVERGING][:: -1 if self.metric in LOWER_IS_BETTER else 1]
        stops = [0, float(np.clip((white - low) / (high - low), 1e-6, 1 - 1e-6)), 1]
        return {"scale": [list(stop) for stop in zip(stops, colours, strict=True)], "zmin": low, "zmax": high}


def _spell(value: Any) -> str:
    return naming.spell(value, "none")


def _varies(values: pd.Series) -> bool:
    return values.nunique(dropna=False) > 1


def _within(axis: str, heading: str) -> str:
    """A heading in the middle of a title. A parameter keeps its case."""
    return heading.lower() if axis in naming.SETTINGS else heading


def _through(best: int, steps: int) -> np.ndarray:
    """Evenly spread places that include the best one."""
    stride = -(-steps // MOST_STEPS)
    return np.arange(best % stride, steps, stride)
