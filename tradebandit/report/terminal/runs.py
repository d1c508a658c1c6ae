"""Saved runs in the terminal: a list, or two side by side."""

import re
from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from tradebandit.report.html.page import spell
from tradebandit.report.metrics import METRIC_FORMS, amount
from tradebandit.report.terminal.tables import note, table

MAIN = "total_return|cagr|sharpe|max_drawdown|trades|fees"
SHOWN = {
    rf"agent\.seeds\.({MAIN})\.p50": r"agent, median \1",
    r"agent\.seeds\.(total_return)\.p(5|95)": r"agent, \2% \1",
    r"buy_and_hold\.(total_return|sharpe|max_drawdown)": r"buy-and-hold \1",
    r"bots\.(.*)\.(total_return)": r"\1 \2",
    rf"best\.({MAIN})_p50": r"best, median \1",
    r"best\.(symbol|agent|spacing|learning_rate|exploration)": r"best \1",
    r"verdict\.(edge|p_value|deflated_sharpe|pbo)": r"\1",
    r"policies\.((?:(?!\.seeds\.).)*)\.([a-z_]+)": r"\1 \2",
    rf"metrics\.({MAIN})": r"account \1",
    r"(with|without)\.profit": r"profit \1",
    r"test\.error": "test error",
    r"([a-z_]+)": r"\1",
}
"""Which figures fit a screen, and what each is called. `--json` has the rest."""


def render(document: dict[str, Any]) -> Iterator[RenderableType]:
    if "figures" in document:
        yield from _comparison(document)
        return
    for run in document["runs"]:
        yield Text(run["name"], style="bold", overflow="fold")
        yield Padding.indent(Text(run["sentence"]), 2)
    if not document["total"]:
        yield "No runs are saved here yet. Try: tradebandit backtest sample:nasdaq"
    elif document["total"] > len(document["runs"]):
        yield f"The newest {len(document['runs'])} of {document['total']:,} runs. --all lists the rest."


def _comparison(document: dict[str, Any]) -> Iterator[RenderableType]:
    for letter, run in zip("AB", document["runs"], strict=True):
        yield Text.assemble((f"{letter}: {run['name']}", "bold"), f"\n   {run['sentence']}")
    if document["same_data"] is False:
        yield note("The two were run on different prices.")
    rows = table("", "A", "B")
    for name, pair in document["settings"].items():
        rows.add_row(name, *map(spell, pair), style="bold")
    rows.add_section()
    for pattern, called in SHOWN.items():
        for path, pair in document["figures"].items():
            if found := re.fullmatch(pattern, path):
                name = found.expand(called)
                rows.add_row(name, *(_spelt(path, name.split()[-1], value) for value in pair))
    yield rows


def _spelt(path: str, figure: str, value: Any) -> str:
    if not isinstance(value, float | int) or isinstance(value, bool):
        return spell(value)
    if figure in METRIC_FORMS and not path.startswith("policies."):
        return METRIC_FORMS[figure][1](value)
    return f"{value:,}" if isinstance(value, int) else amount(value)
