"""The page that lays a few runs over each other."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from textwrap import shorten

import numpy as np
import pandas as pd

from tradebandit import workspace
from tradebandit.evaluation.curves import drawdown
from tradebandit.formats import stamp
from tradebandit.report.catalogue import LONGEST_TITLE, reading
from tradebandit.report.comparing import LETTERS, Comparison, main_figures
from tradebandit.report.figures import percent
from tradebandit.report.headline import Headline, growth, headline
from tradebandit.report.html import FOLDER, charts, palette
from tradebandit.report.html.document import write_page
from tradebandit.report.html.equity import curve, log_figure
from tradebandit.report.html.page import Chart, Figure, Page, Row, Section, Table, Tile, spell
from tradebandit.report.metrics import METRIC_FORMS
from tradebandit.runs import SavedRun

START = 100
"""What every line is worth where it begins."""
BENCHMARK_METRICS = ("total_return", "sharpe", "max_drawdown")


def write_comparison(runs: Sequence[SavedRun], compared: Comparison) -> Path:
    drawn = page(runs, compared)
    digest = sha256(" ".join(run.path.name for run in runs).encode()).hexdigest()[:8]
    path = workspace.writable_folder(FOLDER) / f"comparison-{digest}.html"
    write_page(drawn, None, path)
    return path


def page(runs: Sequence[SavedRun], compared: Comparison) -> Page:
    titles = [shorten(one["title"], LONGEST_TITLE, placeholder=" …") for one in compared["runs"]]
    names, headlines, curves = [], {}, {}
    for letter, title, run in zip(LETTERS, titles, runs, strict=False):
        with reading(run):
            found, grown = headline(run), growth(run)
        names.append(f"{letter}: {found.subject if found and titles.count(title) > 1 else title}")
        if found:
            headlines[names[-1]] = found
        if grown is not None:
            curves[names[-1]] = grown
    colours = palette.assign(names)
    verdicts = [
        Row([name, f"{one['sentence']} ({one['name']})"], colours[name])
        for name, one in zip(names, compared["runs"], strict=True)
    ]
    tiles = [_tile(name, one, colours[name]) for name, one in headlines.items()]
    differences = [_settings(compared), _figures(compared, headlines), Table("Verdicts", "", (), verdicts)]
    different_prices = ["These were run on different prices or dates, which their figures reflect too."]
    return Page(
        "Comparison",
        " · ".join(dict.fromkeys(titles)),
        _sentence(compared, {} if runs[0].kind == "sweep" else headlines),  # a best cell is no result
        tiles,
        [Section("Growth", _charts(curves, colours, runs[0].kind)), Section("Differences", differences)],
        different_prices if compared["same_data"] is False else [],
    )


def _tile(name: str, one: Headline, colour: str) -> Tile:
    own, held = (percent(figures.get("total_return")) for figures in (one.figures, one.benchmark))
    return Tile(name, own, " · ".join(filter(None, [one.basis, f"benchmark {held}", one.dates])), colour)


def _sentence(compared: Comparison, headlines: Mapping[str, Headline]) -> str:
    changed = [name.replace("_", " ") for name in compared["settings"]]
    if not changed:
        said = "These runs have the same settings."
    else:
        said = (
            f"These runs differ in {', '.join(changed) if len(changed) <= 4 else f'{len(changed)} settings'}."
        )
    returns = [
        (one.figures.get("total_return"), one.benchmark.get("total_return")) for one in headlines.values()
    ]
    ahead = [
        name[0]
        for name, (own, held) in zip(headlines, returns, strict=True)
        if own is not None and held is not None and own > held
    ]
    if not headlines:
        return said
    if len(ahead) > 1:
        return f"{said} {', '.join(ahead[:-1])} and {ahead[-1]} made more than their benchmarks."
    return f"{said} {f'Only {ahead[0]}' if ahead else 'None'} made more than its benchmark."


def _charts(curves: Mapping[str, pd.DataFrame], colours: Mapping[str, str], kind: str) -> list[Chart]:
    if not curves:
        return []
    first, last = max(one.index[0] for one in curves.values()), min(one.index[-1] for one in curves.values())
    views = {"Each from its own start": {name: _rebased(one) for name, one in curves.items()}}
    if first < last and any(one.index[0] < first for one in curves.values()):
        shared = {name: _rebased(_between(one, first, last)) for name, one in curves.items()}
        if all(np.isfinite(one.iloc[0]).all() for one in shared.values()):  # else one was ruined by then
            views = {f"Together, from {stamp(first)}": shared} | views
    caption = f"After costs, from {START}. An agent that draws is shown by the median of its runs."
    if kind == "sweep":
        caption = f"Each sweep's walk-forward, which chose on the past only, after costs and from {START}."
    falling = "How far each of those lines stood below its peak. A median falls less than a typical run does."
    return [
        Chart("Equity", caption, {tab: _growth(lines, colours) for tab, lines in views.items()}),
        Chart("Drawdown", falling, {tab: _falls(lines, colours) for tab, lines in views.items()}),
    ]


def _falls(curves: Mapping[str, pd.DataFrame], colours: Mapping[str, str]) -> Figure:
    lines = {name: one["subject"].dropna() for name, one in curves.items()}
    traces = [
        charts.line(name, line.index, drawdown(line.to_numpy()), colours[name], 1.4)
        for name, line in lines.items()
    ]
    below = charts.axis("Below the peak", charts.PERCENT, ".1%")
    return charts.figure(traces, charts.time_axis(), below, 240, hovermode="x unified")


def _between(curves: pd.DataFrame, first: pd.Timestamp, last: pd.Timestamp) -> pd.DataFrame:
    start = curves.interpolate("time").loc[:first].tail(1).set_axis([first])
    return pd.concat([start, curves[(curves.index > first) & (curves.index <= last)]])


def _rebased(curves: pd.DataFrame) -> pd.DataFrame:
    return START * curves / curves.iloc[0]


def _growth(curves: Mapping[str, pd.DataFrame], colours: Mapping[str, str]) -> Figure:
    benchmarks = {name: one["benchmark"].dropna() for name, one in curves.items()}
    first = next(iter(benchmarks.values()))
    # Costs alone, which a benchmark pays once, do not make it another line.
    if all(
        len(one) == len(first) and np.allclose(one, first, rtol=0.01, atol=0) for one in benchmarks.values()
    ):
        traces = curve("benchmark", first.index, first, palette.HOLDING, 1.2)
    else:
        traces = [
            trace
            for name, one in benchmarks.items()
            for trace in curve(f"{name[0]}'s benchmark", one.index, one, colours[name], 1, dash="dot")
        ]
    for name, one in curves.items():
        line = one["subject"].dropna()
        traces += curve(name, line.index, line, colours[name], 2)
    return log_figure(traces, "points", 420)


def _head(compared: Comparison) -> list[str]:
    return ["", *LETTERS[: len(compared["runs"])]]


def _settings(compared: Comparison) -> Table:
    rows = [
        Row([name.replace("_", " "), *map(spell, values)], style="wrapped")
        for name, values in compared["settings"].items()
    ]
    return Table("Settings that differ", "" if rows else "None does.", _head(compared) if rows else (), rows)


def _figures(compared: Comparison, headlines: Mapping[str, Headline]) -> Table:
    if not headlines:
        return Table("Figures", "", _head(compared), [Row(cells) for cells in main_figures(compared)])
    rows = []
    for metric, (label, form) in METRIC_FORMS.items():
        values = [one.figures.get(metric) for one in headlines.values()]
        if any(values):
            rows.append(Row([label, *map(form, values)]))
        if metric in BENCHMARK_METRICS:
            held = (form(one.benchmark.get(metric)) for one in headlines.values())
            rows.append(Row(["the benchmark's", *held], style="faint"))
    return Table("Figures", "Each over its own dates.", _head(compared), rows)
