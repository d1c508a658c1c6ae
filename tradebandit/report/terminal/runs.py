"""Saved runs in the terminal: a list, or a few side by side."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from tradebandit.report.catalogue import Entry, Listing
from tradebandit.report.comparing import LETTERS, Comparison, main_figures
from tradebandit.report.html.page import spell
from tradebandit.report.terminal.tables import note, table


def render(document: Any) -> Iterator[RenderableType]:
    return _comparison(document) if "figures" in document else _listing(document)


def _listing(listing: Listing) -> Iterator[RenderableType]:
    for run in listing["runs"]:
        yield Text(_named(run), style="bold", overflow="fold")
        yield Padding.indent(Text(run["sentence"]), 2)
    yield from (note(f"Damaged: {one['error']}") for one in listing["damaged"])
    if not listing["total"]:
        yield "No runs are saved here yet. Try: tradebandit backtest sample:nasdaq"
    elif listing["total"] > len(listing["runs"]):
        yield f"The newest {len(listing['runs'])} of {listing['total']:,} runs. --all lists the rest."


def _comparison(compared: Comparison) -> Iterator[RenderableType]:
    for letter, run in zip(LETTERS, compared["runs"], strict=False):
        yield Text.assemble((f"{letter}: {_named(run)}", "bold"), f"\n   {run['sentence']}")
    if compared["same_data"] is False:
        yield note("These were run on different prices.")
    rows = table("", *LETTERS[: len(compared["runs"])])
    for name, values in compared["settings"].items():
        rows.add_row(name, *map(spell, values), style="bold")
    rows.add_section()
    for cells in main_figures(compared):
        rows.add_row(*cells)
    yield rows


def _named(run: Entry) -> str:
    return run["name"] if run["title"] == run["label"] else f"{run['name']} ({run['title']})"
