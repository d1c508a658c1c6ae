"""A trained supervisor in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType

from tradebandit.report.figures import count, number
from tradebandit.report.terminal.supervise import amount, heading, outcome
from tradebandit.report.terminal.tables import table


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    unit, test = summary["unit"], summary["test"]
    yield from heading(
        summary,
        f"trained on {count(summary['training_trades'], 'trade')} until {summary['trained_until']}, with "
        f"{count(len(summary['features']), 'feature')} as {count(summary['components'], 'component')}",
    )
    rows = table("Hidden units", "Weights", "Epochs", "Validation error", "p, worse than the best")
    least = min(one["error"] for one in summary["topologies"])
    for one in summary["topologies"]:
        rows.add_row(
            f"{one['topology']} (chosen)" if one["chosen"] else one["topology"],
            number(one["weights"], 0),
            number(one["epochs"], 0),
            amount(one["error"], unit, signed=False),
            "the best" if one["error"] == least else number(one["p_value"], 3),
            style="bold" if one["chosen"] else "",
        )
    yield rows
    error, baseline = (amount(test[key], unit, signed=False) for key in ("error", "mean_error"))
    tested = count(test["trades"], "trade")
    yield f"Final test on {tested}: error {error}; always predicting the mean, {baseline}."
    yield from outcome(summary)
