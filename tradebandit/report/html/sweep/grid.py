"""A sweep's cells as curves and heat maps. Both are slices of the grid through an agent's best cell."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from tradebandit.report.html import charts, palette
from tradebandit.report.html.equity import HOLDING
from tradebandit.report.html.page import Chart, Figure, side_by_side
from tradebandit.report.html.prices import MOST_TABS
from tradebandit.report.html.thinning import stretches
from tradebandit.report.metrics import LOWER_IS_BETTER, METRIC_FORMS, RATIOS

AXES = {"spacing": "Spacing", "learning_rate": "Learning rate", "exploration": "Exploration"}
MOST_STEPS = 50
"""A heat map shows at most this many values of a setting."""


def spell(value: Any) -> str:
    """A setting. One that the agent ignores is missing."""
    return "–" if pd.isna(value) else f"{value:.6g}" if isinstance(value, float) else str(value)


def describe(cell: Mapping[Any, Any]) -> str:
    settings = (
        f"{name.lower()} {spell(cell[axis])}" for axis, name in AXES.items() if not pd.isna(cell[axis])
    )
    return ", ".join([str(cell["agent"]), *settings])


class Pictures:
    def __init__(self, summary: dict[str, Any], cells: pd.DataFrame) -> None:
        self.summary, self.metric = summary, summary["rank_by"]
        self.colours = palette.assign(sorted(cells["agent"].unique()))
        symbols = cells["symbol"].unique()
        self.by_symbol = {symbol: cells[cells["symbol"] == symbol] for symbol in symbols[:MOST_TABS]}
        self.note = f" These are the best {MOST_TABS} of {len(symbols):,} symbols." * (
            len(symbols) > MOST_TABS
        )
        self.in_days = cells["spacing"].dtype.kind == "i"
        self._spacings = [str(one) for one in summary["settings"]["spacing"] or cells["spacing"].unique()]

    def curves(self) -> list[Chart]:
        made = []
        metrics = list(dict.fromkeys([self.metric, "total_return", "sharpe"]))
        for axis, name in AXES.items():
            views = {}
            for symbol, cells in self.by_symbol.items():
                slices = dict(self._slices(cells, axis))
                for metric in metrics[: 1 if len(self.by_symbol) > 1 else None] if slices else []:
                    tab = symbol if len(self.by_symbol) > 1 else METRIC_FORMS[metric][0]
                    views[tab] = self._curve(symbol, slices, axis, metric)
            caption = (
                "The median, and the middle 90% of runs. The other settings stay at each agent's best, which "
                f"flatters it.{self.note}"
            )
            made += [Chart(f"Against {name.lower()}", caption, views)] if views else []
        return side_by_side(made)

    def heat_maps(self) -> list[Chart]:
        made = []
        for across, up in combinations(AXES, 2):
            maps = [
                (", ".join([symbol] * (len(self.by_symbol) > 1) + [agent]), symbol, some)
                for symbol, cells in self.by_symbol.items()
                for agent, some in self._slices(cells, across, up)
            ]
            views = {tab: self._heat(symbol, some, across, up) for tab, symbol, some in maps[:MOST_TABS]}
            caption = (
                "Medians: blue is better than buy-and-hold, and orange worse. Trust a broad patch more than "
                f"one bright cell.{self.note}"
            )
            made += [Chart(f"{AXES[across]} and {AXES[up].lower()}", caption, views)] if views else []
        return side_by_side(made)

    def _slices(self, cells: pd.DataFrame, *free: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """For each agent that varies along all of `free`, its cells with the other settings at their best."""
        for agent, own in cells.groupby("agent", sort=False):
            for axis in AXES.keys() - set(free):
                if not pd.isna(best := own[axis].iloc[0]):
                    own = own[own[axis] == best]
            if all(own[axis].nunique() > 1 for axis in free):
                yield str(agent), own

    def _ordered(self, values: pd.Series) -> list[Any]:
        if values.dtype.kind in "if":
            return sorted(values.unique().tolist())
        return sorted(values.unique(), key=self._spacings.index)

    def _title(self, axis: str) -> str:
        return "Spacing in days" if axis == "spacing" and self.in_days else AXES[axis]

    def _curve(self, symbol: str, slices: dict[str, pd.DataFrame], axis: str, metric: str) -> Figure:
        traces, x = [], []
        for agent, cells in slices.items():
            x = self._ordered(cells[axis])
            low, median, high = (
                cells.set_index(axis)
                .loc[x, [f"{metric}_{p}" for p in ("p5", "p50", "p95")]]
                .T.to_numpy(float)
            )
            colour, mode = self.colours[agent], "lines+markers" if len(x) <= 30 else "lines"
            traces += [
                charts.band(agent, x, low, high, colour),
                charts.line(agent, x, median, colour, 2.2, mode=mode),
            ]
        held = self.summary["buy_and_hold"][symbol][metric]
        traces.append(charts.line(HOLDING, [x[0], x[-1]], [held, held], palette.HOLDING, dash="dash"))
        scale = (
            "category"
            if isinstance(x[0], str)
            else "log"
            if x[-1] > 5 * x[len(x) // 2] and x[0]
            else "linear"
        )
        across = charts.axis(self._title(axis) + ", log scale" * (scale == "log"), type=scale, zeroline=False)
        if scale == "log":
            across |= {"tickformat": charts.AMOUNT, "dtick": "D2"}
        forms = ("", ",.3~f") if metric in RATIOS else (charts.PERCENT, ".1%")
        return charts.figure(traces, across, charts.axis(METRIC_FORMS[metric][0], *forms), 300)

    def _heat(self, symbol: str, cells: pd.DataFrame, across: str, up: str) -> Figure:
        x, y = (
            [steps[i] for i in stretches(len(steps), MOST_STEPS)[0]]
            for steps in (self._ordered(cells[across]), self._ordered(cells[up]))
        )
        values = cells.pivot(index=up, columns=across, values=f"{self.metric}_p50").loc[y, x]
        trace = charts.heat(
            values,
            METRIC_FORMS[self.metric][0],
            ",.2f" if self.metric in RATIOS else ".0%",
            palette.DIVERGING,
            cells=len(x) <= 7 and len(y) <= 12,
            x=list(map(spell, x)),
            y=list(map(spell, y)),
            zmid=self.summary["buy_and_hold"][symbol][self.metric],
            reversescale=self.metric in LOWER_IS_BETTER,
        )
        x_axis, y_axis = (
            charts.axis(self._title(axis), type="category", showgrid=False, nticks=12)
            for axis in (across, up)
        )
        return charts.figure([trace], x_axis, y_axis, 320)
