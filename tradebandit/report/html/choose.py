"""The page of a choice among records."""

from typing import Any

import numpy as np
import pandas as pd

from tradebandit.report import records
from tradebandit.report.figures import count, number, percent
from tradebandit.report.html import charts, palette
from tradebandit.report.html.account import EquityCurve, drawdowns, returns, weights
from tradebandit.report.html.equity import curve, log_figure
from tradebandit.report.html.page import Chart, Page, Row, Section, Table, Tile, facts, side_by_side
from tradebandit.report.metrics import METRIC_FORMS, unsigned
from tradebandit.runs import SavedRun

MOST_ROWS, MOST_BARS = 300, 20
COLOURS = {
    "equity": palette.AGENT,
    "equal": palette.HOLDING,
    "best_so_far": palette.SECOND,
    "buy_and_hold": palette.TAKE,
}
FIGURES = ("cagr", "volatility", "sharpe", "max_drawdown")


def page(run: SavedRun) -> Page:
    summary, equity, held = run.result, run.table("equity.csv"), run.table("weights.csv")
    drawn = (
        run.table("returns.parquet")
        .set_index("date")
        .rename(columns=lambda name: name.removeprefix("return_"))
    )
    name, colours, ranked = summary["agent"]["name"], weights.colours(held), records.by_weight(summary)
    times, own, equal = (equity[key].to_numpy() for key in ("date", "equity", "equal"))
    account = EquityCurve(name, times, own, equal, "equal weights")
    history = weights.chart(held, [""], colours, name)
    history.caption = "What was held at each date, from the returns up to it."
    return Page(
        f"Choosing among {count(len(ranked), 'record')}",
        records.heading(summary),
        summary["sentence"],
        _tiles(summary),
        [
            Section(
                "Now",
                [
                    *side_by_side([_now(summary, ranked, colours), *_outlook(ranked, colours)]),
                    _strategies(summary, ranked, colours),
                ],
            ),
            Section(
                "Following",
                [
                    _equity(summary, equity),
                    _accounts(summary),
                    history,
                    *drawdowns.blocks(account),
                    returns.monthly(account),
                ],
            ),
            Section("Records", [*_own_curves(drawn, colours, summary), *_correlations(drawn)]),
            Section("Settings", [facts("Settings", summary["settings"], wide=True)]),
        ],
        summary["notes"],
    )


def _tiles(summary: dict[str, Any]) -> list[Tile]:
    tiles, found = [], summary["strategies"].values()
    for key in ("sharpe", "cagr", "max_drawdown"):
        label, form = METRIC_FORMS[key]
        tiles.append(
            Tile(label, form(summary["agent"]["run"][key]), f"equal weights: {form(summary['equal'][key])}")
        )
    for label, key in (("Held now", "weight"), ("Show skill", "skill"), ("May be the best", "may_be_best")):
        tiles.append(Tile(label, f"{sum(bool(one[key]) for one in found):,}", f"of {len(found):,}"))
    return tiles


def _now(summary: dict[str, Any], ranked: list[tuple[str, dict[str, Any]]], colours: dict[str, str]) -> Chart:
    held = [(name, one["weight"]) for name, one in ranked if one["weight"]]
    if rest := held[MOST_BARS:]:
        held[MOST_BARS:] = [(f"{len(rest):,} more", sum(weight for _, weight in rest))]
    names, shares = [name for name, _ in held], [weight for _, weight in held]
    paint = [colours.get(name, palette.OTHER) for name in names]
    bars = charts.bars(
        "", shares, range(len(held)), paint, orientation="h", hovertemplate="%{x:.1%}<extra></extra>"
    )
    figure = charts.figure(
        [bars],
        charts.axis("Weight", charts.PERCENT),
        charts.name_axis(names, longest=28, autorange="reversed"),
        380,
    )
    return Chart("Weights to hold", f"As of {summary['as_of']}.", {"": figure})


def _outlook(ranked: list[tuple[str, dict[str, Any]]], colours: dict[str, str]) -> list[Chart]:
    known = {name: one for name, one in ranked[:MOST_ROWS] if one.get("forecast_volatility")}
    if not known:
        return []
    dots = charts.dots(
        "",
        [one["forecast_volatility"] for one in known.values()],
        [one["forecast_return"] for one in known.values()],
        [colours.get(name, palette.OTHER) for name in known],
        text=[charts.text(name, 60) for name in known],
        hovertemplate="%{text}: %{y:.1%} at %{x:.1%}<extra></extra>",
    )
    dots["marker"]["size"] = [7 + 40 * one["weight"] ** 0.5 for one in known.values()]
    x = charts.axis("Volatility a year", charts.PERCENT, rangemode="tozero")
    y = charts.axis("Return a year, above cash", charts.PERCENT, rangemode="tozero")
    caption = "The learner's forecasts, which are rough. A larger dot has more weight."
    return [Chart("What it expects", caption, {"": charts.figure([dots], x, y, 380)})]


def _strategies(
    summary: dict[str, Any], ranked: list[tuple[str, dict[str, Any]]], colours: dict[str, str]
) -> Table:
    rows = [
        Row(
            [
                name,
                unsigned(one["weight"]),
                one.get("why") or "",
                number(one["years"], 1),
                percent(one["cagr"]),
                unsigned(one["volatility"]),
                number(one["sharpe"]),
                percent(one["max_drawdown"]),
                records.p_value(one["p_value"]),
                "yes" if one["skill"] else "",
                "yes" if one["may_be_best"] else "",
            ],
            colours.get(name, palette.OTHER),
        )
        for name, one in ranked[:MOST_ROWS]
    ]
    caption = (
        f"{summary['skill_sentence']} Each is measured over its own dates, and p allows for all the others."
    )
    if len(ranked) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS}; strategies.csv has them all."
    head = [
        "",
        "Hold now",
        "Why",
        "Years",
        "A year",
        "Volatility",
        "Sharpe",
        "Drawdown",
        "p",
        "Skill",
        "May be best",
    ]
    return Table("The records", caption, head, rows, sortable=True)


def _equity(summary: dict[str, Any], equity: pd.DataFrame) -> Chart:
    traces = [
        trace
        for rank, (key, (label, _)) in enumerate(records.accounts(summary).items())
        for trace in curve(
            label, equity["date"], equity[key], COLOURS[key], 1.3 if rank else 2.4, legendrank=rank
        )
    ]
    caption = "After fees. Best so far puts everything on the best past Sharpe ratio."
    return Chart("Equity", caption, {"": log_figure(traces[::-1], "money", 420)})


def _accounts(summary: dict[str, Any]) -> Table:
    keys = ["total_return", *FIGURES, "sortino", "fees"]
    rows = [
        Row(
            [label, *(METRIC_FORMS[key][1](figures.get(key)) for key in keys)],
            COLOURS[column],
            "strong" if column == "equity" else "",
        )
        for column, (label, figures) in records.accounts(summary).items()
    ]
    return Table("How each way did", "", ["", *(METRIC_FORMS[key][0] for key in keys)], rows)


def _own_curves(drawn: pd.DataFrame, colours: dict[str, str], summary: dict[str, Any]) -> list[Chart]:
    traces = []
    for name in sorted(drawn, key=lambda name: name in colours):
        if len(own := drawn[name].dropna()) > 1:
            equity = summary["settings"]["cash"] * np.cumprod(1 + own.to_numpy())
            colour, width = (colours[name], 1.4) if name in colours else (palette.OTHER, 0.8)
            traces += curve(name, own.index, equity, colour, width, most=800, showlegend=name in colours)
    if not traces:
        return []
    figure = log_figure(traces, "money", 420)
    figure["layout"]["hovermode"] = "closest"
    caption = "Each on its own, from its first date."
    if len(summary["strategies"]) > drawn.shape[1]:
        caption += f" These are the {drawn.shape[1]} with most weight."
    return [Chart("Growth", caption, {"": figure})]


def _correlations(drawn: pd.DataFrame) -> list[Chart]:
    if drawn.shape[1] < 2:
        return []
    names = list(drawn)
    heat = charts.heat(
        drawn.corr(), "Correlation", ".2f", palette.DIVERGING, len(names) <= 14, zmin=-1, zmax=1
    )
    figure = charts.figure(
        [heat], charts.name_axis(names), charts.name_axis(names, autorange="reversed"), 220 + 18 * len(names)
    )
    caption = "Over the dates that each pair shares. Records that move together count almost as one."
    return [Chart("Correlations", caption, {"": figure})]
