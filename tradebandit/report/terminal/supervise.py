"""What the supervisor's terminal views share."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from tradebandit.report.figures import UNDEFINED, percent, share
from tradebandit.report.terminal.tables import note, table


def amount(value: float | None, unit: str, signed: bool = True) -> str:
    """A bot's profit is a return. A file's is in the file's own unit.

    >>> amount(0.00123, "return"), amount(-1234.5, "file"), amount(0.00123, "file", signed=False)
    ('+0.12%', '-1,234.50', '0.00123')
    """
    if value is None:
        return UNDEFINED
    sign = "+" if signed and value else ""
    if unit == "return":
        return f"{value:{sign}.2%}" if abs(value) < 1 else percent(value, signed)
    return f"{value:{sign},.2f}" if abs(value) >= 1 else f"{value:{sign}.3g}"


def verdict(allowed: bool) -> Text:
    return Text("allow") if allowed else Text("veto", style="bold")


def heading(summary: dict[str, Any], rest: str) -> Iterator[RenderableType]:
    yield Text.assemble((summary["name"], "bold"), f", for {summary['robot']} on {summary['symbol']}: {rest}")
    yield from map(note, summary["notes"])


def outcome(summary: dict[str, Any]) -> Iterator[RenderableType]:
    unit, rule = summary["unit"], summary["reliability"]
    rows = table("", "Closed trades", "Won", "Mean", "Profit")
    for key, label in (("without", "without the supervisor"), ("with", "with it"), ("avoided", "vetoed")):
        some = summary[key]
        won = share(some["won"], some["trades"]) if some["trades"] else UNDEFINED
        rows.add_row(
            label, f"{some['trades']:,}", won, amount(some["mean"], unit), amount(some["profit"], unit)
        )
    yield rows
    if rule["threshold"] is None:
        yield "Rule: allow every trade. In validation no threshold did better than that."
    else:
        corrected = (
            "uncorrected" if rule["alpha"] is None else f"corrected ({rule['method']}, α = {rule['alpha']:g})"
        )
        threshold = amount(rule["threshold"], unit)
        yield f"Rule: allow a trade if its prediction, {corrected}, exceeds {threshold}."
    yield Text(summary["sentence"], style="bold")
