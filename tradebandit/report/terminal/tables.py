"""The pieces that terminal results share."""

from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from tradebandit.report.figures import count


class _Fitting(Table):
    """Where it is too wide for the terminal, its columns move closer before any cell is wrapped."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if console.measure(self, options=options.update_width(1000)).maximum > options.max_width:
            self.padding = 0
        return super().__rich_console__(console, options)


def table(first: str, *others: str) -> Table:
    """Names on the left, and figures aligned on the right."""
    made = _Fitting(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, padding=(0, 0, 0, 1))
    made.add_column(first, overflow="fold")
    for heading in others:
        made.add_column(heading, justify="right", overflow="fold")
    return made


def note(text: str) -> Text:
    return Text(text, style="yellow")


def span(data: list[dict[str, Any]]) -> tuple[tuple[str, str], str]:
    """The symbols in bold and their dates, for `Text.assemble`."""
    names = ", ".join(part["symbol"] for part in data) if len(data) <= 6 else count(len(data), "symbol")
    return (names, "bold"), f", {min(part['start'] for part in data)} to {max(part['end'] for part in data)}"


def data_notes(data: list[dict[str, Any]]) -> Iterator[Text]:
    for part in data:
        yield from (note(text if len(data) == 1 else f"{part['symbol']}: {text}") for text in part["notes"])


def checked(summary: dict[str, Any]) -> Iterator[Text]:
    """What --verify found."""
    if check := summary.get("verify"):
        yield Text(f"vectorbt agrees: equity is within {check['max_relative_difference']:.1e} (relative).")
        yield from map(note, check["notes"])
