"""A supervisor's record in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType

from tradebandit.report.figures import count
from tradebandit.report.terminal.supervise import amount, heading, outcome, verdict
from tradebandit.report.terminal.tables import table

MOST_TRADES = 40


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    unit, trades = summary["unit"], summary["trades"]
    yield from heading(summary, f"{count(len(trades), 'trade')} from {summary['start']} to {summary['end']}")
    rows = table("Entry", "Exit", "Side", "Predicted", "Reliab.", "Corrected", "", "Result")
    for trade in trades[-MOST_TRADES:]:
        rows.add_row(
            trade["entry"] or "next open",
            trade["exit"] or "",
            trade["side"],
            amount(trade["prediction"], unit),
            "" if trade["reliability"] is None else f"{trade['reliability']:.3g}",
            amount(trade["corrected"], unit),
            verdict(trade["allowed"]),
            "open" if trade["result"] is None else amount(trade["result"], unit),
        )
    if trades:
        yield rows
    if len(trades) > MOST_TRADES:
        yield f"These are the latest {MOST_TRADES}; supervisor.csv and --json have them all."
    yield from outcome(summary)
