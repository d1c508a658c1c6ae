"""The page of a sweep."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from tradebandit.report import cells as naming
from tradebandit.report.figures import count, number, percent, share
from tradebandit.report.html import palette, prices
from tradebandit.report.html.page import Page, Row, Section, Table, Tile, facts
from tradebandit.report.html.sweep import grid, luck, walk_forward
from tradebandit.report.metrics import METRIC_FORMS, between, unsigned
from tradebandit.runs import SavedRun

MOST_RANKED = 50
MOST_FAILURES = 20
RANKING = "Best cells"


def page(run: SavedRun) -> Page:
    summary, cells = run.result, run.table("cells.csv")
    data, pictures = summary["data"], grid.Pictures(summary, cells)
    sections = [
        Section("Skill or luck", luck.blocks(summary)),
        Section("Settings compared", [*pictures.heat_maps(), *pictures.curves()]),
        Section("The best cell", _best(summary, pictures)),
        Section("Ranking", [_ranking(summary, cells, pictures)]),
        Section("Walk-forward", walk_forward.blocks(run)),
        Section("Assumptions", [prices.table(data), facts("Settings", summary["settings"], wide=True)]),
    ]
    runs = f" · {count(summary['runs'], 'run')}" if pictures.has_ranges else ""
    return Page(
        prices.title(data),
        f"Sweep {prices.dates(data)} · {count(summary['cells'], 'cell')}{runs}",
        summary["sentence"],
        _tiles(summary),
        sections,
        [*prices.notes(data), *summary.get("notes", ()), *naming.failures(summary, MOST_FAILURES)],
    )


def _tiles(summary: dict[str, Any]) -> list[Tile]:
    best, verdict = summary["best"], summary["verdict"]
    held, named = summary["buy_and_hold"][best["symbol"]], naming.describe(summary, best)
    tiles = [
        Tile("Best cell, in hindsight", percent(best["total_return_p50"]), named, palette.AGENT),
        Tile(
            "Buy-and-hold",
            percent(held["total_return"]),
            _benchmark(summary, best["symbol"]),
            palette.HOLDING,
        ),
        Tile(
            "Sharpe ratio of that cell", number(best["sharpe_p50"]), f"buy-and-hold {number(held['sharpe'])}"
        ),
    ]
    if verdict and verdict["p_value"] is not None:
        tiles += [
            Tile("p-value", number(verdict["p_value"], 3), "an edge needs less than 0.05"),
            Tile("Chance of overfitting", unsigned(verdict["pbo"]), "50% is a coin toss"),
        ]
    return tiles


def _benchmark(summary: dict[str, Any], symbol: str) -> str:
    return symbol if summary.get("benchmark", naming.HOLDING) == naming.HOLDING else summary["benchmark"]


def _best(summary: dict[str, Any], pictures: grid.Pictures) -> list[Table]:
    made = []
    if near := summary.get("neighbours"):
        caption = (
            f"{naming.neighbourhood(summary)} A neighbour is one step away in one parameter. A cell that "
            "stands far above them was probably lucky."
        )
        named = [("best", summary["best"]), *(("neighbour", cell) for cell in near)]
        made.append(_table("Its neighbours", caption, summary, named, pictures))
    if command := summary.get("best_command"):
        caption = "On the same dates, so with the same figures."
        made.append(Table("Backtest it", caption, (), [Row(["Command", command])]))
    return made


def _ranking(summary: dict[str, Any], cells: pd.DataFrame, pictures: grid.Pictures) -> Table:
    top = cells.head(MOST_RANKED)
    named = []
    for place, cell in enumerate(top.astype(object).where(top.notna(), None).to_dict("records"), 1):
        symbol = f"{cell['symbol']}, " if len(summary["buy_and_hold"]) > 1 else ""
        named.append((f"{place}. {symbol}{naming.family(cell)}", cell))
    caption = (
        f"The best {len(top)} of {count(len(cells), 'cell')}, ranked by "
        f"{METRIC_FORMS[summary['rank_by']][0]}. "
        f"{'Figures are medians over seeds, and ' if pictures.has_ranges else ''}cells.csv has them all."
    )
    return _table(RANKING, caption, summary, named, pictures)


def _table(
    title: str,
    caption: str,
    summary: dict[str, Any],
    named: Sequence[tuple[str, Any]],
    pictures: grid.Pictures,
) -> Table:
    metrics = list(dict.fromkeys([summary["rank_by"], "sharpe", "max_drawdown", "trades", "total_return"]))
    axes, symbols = pictures.axes, {cell["symbol"] for _, cell in named}
    more: dict[str, Any] = {}
    if pictures.has_ranges:
        more["5% to 95%"] = lambda cell: between({end: cell[f"total_return_{end}"] for end in ("p5", "p95")})
        more["Beat holding"] = lambda cell: share(cell["beat_buy_and_hold"], cell["runs"])
    if "unsupervised_total_return_p50" in summary["best"]:
        more["Unsupervised return"] = lambda cell: percent(cell["unsupervised_total_return_p50"])
    held = [
        Row(
            [
                f"hold {_benchmark(summary, symbol)}",
                *[""] * len(axes),
                *(METRIC_FORMS[m][1](figures[m]) for m in metrics),
            ],
            palette.HOLDING,
            "strong",
        )
        for symbol, figures in summary["buy_and_hold"].items()
        if symbol in symbols
    ]
    rows = [
        Row(
            [
                name,
                *(naming.spell(cell[axis]) for axis in axes),
                *(METRIC_FORMS[metric][1](cell[f"{metric}_p50"]) for metric in metrics),
                *(spelt(cell) for spelt in more.values()),
            ],
            pictures.colours[naming.family(cell)],
            key=str(place) if title == RANKING else "",
        )
        for place, (name, cell) in enumerate(named)
    ]
    head = ["", *axes.values(), *(METRIC_FORMS[metric][0] for metric in metrics), *more]
    return Table(title, caption, head, held + rows)
