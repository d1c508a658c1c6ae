"""The look that terminal tables share."""

from rich import box
from rich.table import Table
from rich.text import Text


def table(first: str, *others: str) -> Table:
    """Names on the left, and figures aligned on the right."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, padding=(0, 0, 0, 1))
    made.add_column(first, overflow="fold")
    for heading in others:
        made.add_column(heading, justify="right", overflow="fold")
    return made


def note(text: str) -> Text:
    return Text(text, style="yellow")
