"""The page of a sweep."""

from typing import Any

import pandas as pd

from tradebandit.report.figures import count, number, percent, share
from tradebandit.report.html import palette, prices
from tradebandit.report.html.page import Page, Row, Section, Table, Tile, facts
from tradebandit.report.html.sweep import grid, luck, walk_forward
from tradebandit.report.metrics import METRIC_FORMS, between, unsigned
from tradebandit.runs import SavedRun

MOST_RANKED = 50


def page(run: SavedRun) -> Page:
    summary, cells = run.result, run.table("cells.csv")
    data, pictures = summary["data"], grid.Pictures(summary, cells)
    sections = [
        Section("Skill or luck", luck.blocks(summary)),
        Section("Settings compared", [*pictures.curves(), *pictures.heat_maps()]),
        Section("Ranking", [_ranking(summary, cells, pictures.colours)]),
        Section("Walk-forward", walk_forward.blocks(run)),
        Section("Assumptions", [prices.table(data), facts("Settings", summary["settings"], wide=True)]),
    ]
    return Page(
        prices.title(data),
        f"Sweep {prices.dates(data)} · {count(summary['cells'], 'cell')} · {count(summary['runs'], 'run')}",
        summary["sentence"],
        _tiles(summary),
        sections,
        prices.notes(data) + [f"Skipped {one['source']}: {one['error']}" for one in summary["failures"]],
    )


def _tiles(summary: dict[str, Any]) -> list[Tile]:
    best, verdict = summary["best"], summary["verdict"]
    held = summary["buy_and_hold"][best["symbol"]]
    tiles = [
        Tile(
            "Best cell, in hindsight", percent(best["total_return_p50"]), grid.describe(best), palette.AGENT
        ),
        Tile("Buy-and-hold", percent(held["total_return"]), best["symbol"], palette.HOLDING),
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


def _ranking(summary: dict[str, Any], cells: pd.DataFrame, colours: dict[str, str]) -> Table:
    metrics = list(dict.fromkeys([summary["rank_by"], "sharpe", "max_drawdown", "total_return"]))
    several = len(summary["data"]) > 1
    before = ["unsupervised_total_return_p50"] * ("unsupervised_total_return_p50" in cells)
    axes = {axis: name for axis, name in grid.AXES.items() if cells[axis].nunique() > 1}
    top = cells.head(MOST_RANKED)
    rows = [
        Row(
            [
                f"{place}. " + f"{cell['symbol']}, " * several + str(cell["agent"]),
                *(grid.spell(cell[axis]) for axis in axes),
                *(METRIC_FORMS[metric][1](cell[f"{metric}_p50"]) for metric in metrics),
                between({end: cell[f"total_return_{end}"] for end in ("p5", "p95")}),
                share(cell["beat_buy_and_hold"], cell["runs"]),
                *(percent(cell[key]) for key in before),
            ],
            colours[cell["agent"]],
        )
        for place, cell in enumerate(top.astype(object).where(top.notna(), None).to_dict("records"), 1)
    ]
    held = [
        Row(
            [f"hold {symbol}", *[""] * len(axes), *(METRIC_FORMS[m][1](figures[m]) for m in metrics)],
            palette.HOLDING,
            "strong",
        )
        for symbol, figures in summary["buy_and_hold"].items()
        if symbol in set(top["symbol"])
    ]
    head = [
        "",
        *axes.values(),
        *(METRIC_FORMS[metric][0] for metric in metrics),
        "5% to 95%",
        "Beat holding",
    ]
    caption = (
        f"The best {len(top)} of {count(len(cells), 'cell')}, ranked by the first figure. Figures are "
        "medians over seeds, and cells.csv has them all."
    )
    return Table("Best cells", caption, head + ["Unsupervised return"] * len(before), held + rows)
