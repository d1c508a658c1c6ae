"""Results as terminal text. Each kind of run has a module here with `render(summary)`."""

from importlib import import_module
from typing import Any

from rich.console import Console, Group
from rich.text import Text


def show(kind: str, summary: dict[str, Any], console: Console | None = None) -> None:
    # Markup stays off, so that a name such as "[red]" is printed as it is.
    console = console or Console(markup=False, highlight=False, emoji=False)
    console.print(Group(*import_module(f"{__name__}.{kind}").render(summary)))
    for label, key in (("Backtest it", "best_command"), ("Saved", "run_dir"), ("Report", "report")):
        if summary.get(key):
            console.print(Text(f"{label}: {summary[key]}", style="dim"), soft_wrap=True)
