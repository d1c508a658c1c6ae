"""A choice among records in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report import records
from tradebandit.report.figures import count, number, percent
from tradebandit.report.metrics import unsigned
from tradebandit.report.terminal.tables import note, table

MOST_ROWS = 20


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    ranked = records.by_weight(summary)
    yield Text.assemble((count(len(ranked), "record"), "bold"), f", {records.heading(summary)}")
    yield from map(note, summary["notes"])
    yield _strategies(summary, ranked[:MOST_ROWS])
    if rest := ranked[MOST_ROWS:]:
        weight = unsigned(sum(one["weight"] for _, one in rest))
        yield f"The other {len(rest):,} hold {weight}; strategies.csv and --json have them all."
    yield f"Weights are as of {summary['as_of']}. * marks skill, and = what may be the best."
    yield _accounts(summary)
    yield summary["skill_sentence"]
    yield Text(summary["sentence"], style="bold")


def _strategies(summary: dict[str, Any], ranked: list[tuple[str, dict[str, Any]]]) -> Table:
    rows = table("", "Hold now", "A year", "Sharpe", "p")
    if explained := any(one.get("why") for _, one in ranked):
        rows.add_column("Why", overflow="fold")
    for name, one in ranked:
        cells = [
            name,
            unsigned(one["weight"]),
            percent(one["cagr"]),
            number(one["sharpe"]) + ("=" if one["may_be_best"] else " "),
            records.p_value(one["p_value"]) + ("*" if one["skill"] else " "),
        ]
        rows.add_row(*cells, *([one["why"]] if explained else []), style="" if one["weight"] else "dim")
    return rows


def _accounts(summary: dict[str, Any]) -> Table:
    rows = table("Following", "Return", "A year", "Volatility", "Sharpe", "Drawdown")
    for key, (label, figures) in records.accounts(summary).items():
        rows.add_row(
            label,
            percent(figures["total_return"]),
            percent(figures["cagr"]),
            unsigned(figures["volatility"]),
            number(figures["sharpe"]),
            percent(figures["max_drawdown"]),
            style="bold" if key == "equity" else "",
        )
    return rows
