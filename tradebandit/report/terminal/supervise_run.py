"""The verdicts that `supervise run` wrote."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType

from tradebandit.report.terminal.supervise import verdict
from tradebandit.report.terminal.tables import note, table


def render(outcome: dict[str, Any]) -> Iterator[RenderableType]:
    rows = table("Network", "As of", "Side", "Predicted", "Reliability", "Corrected", "")
    for row in outcome["signals"]:
        figures = (f"{row[key]:.4g}" for key in ("prediction", "reliability", "corrected"))
        rows.add_row(row["network"], row["date"], row["side"], *figures, verdict(row["allowed"]))
    if outcome["signals"]:
        yield rows
        yield f"Written to {outcome['database']}"
    if outcome["disabled"]:
        yield f"Switched off, so skipped: {', '.join(outcome['disabled'])}."
    yield from map(note, outcome["notes"])
