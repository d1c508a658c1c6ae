"""How a sweep's cells are named, in the terminal and on pages alike."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tradebandit.report.figures import count
from tradebandit.report.metrics import METRIC_FORMS

SETTINGS = {"spacing": "Spacing", "learning_rate": "Learning rate", "exploration": "Exploration"}
HOLDING = "buy-and-hold"
WALKS = {
    "stitched": "chosen on the past",
    "recommended": "recommended, over all cells",
    "in_sample": "best in hindsight",
}


def walks(summary: dict[str, Any]) -> dict[str, str]:
    """The names of walk-forward's accounts."""
    return WALKS | {"buy_and_hold": summary.get("benchmark", HOLDING)}


def held(summary: dict[str, Any]) -> str:
    """What the cells are compared with, in a few letters."""
    return "holding" if summary.get("benchmark", HOLDING) == HOLDING else summary["benchmark"]


def axes(summary: dict[str, Any]) -> dict[str, str]:
    """The headings of the columns of `cells.csv` that set cells apart: parameters, and then settings."""
    return {name: name for name in summary.get("parameters", ())} | SETTINGS


def spell(value: Any, missing: str = "–") -> str:
    """A setting or a parameter. One that is off, or that the cell has no use for, is `missing`."""
    if pd.isna(value) or value == "":
        return missing
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def family(cell: Mapping[Any, Any]) -> str:
    """The cell's agent or, with none, its bot without the parameters."""
    return str(cell["bot"]).partition(":")[0] if cell["agent"] == "none" else str(cell["agent"])


def describe(summary: dict[str, Any], cell: Mapping[Any, Any]) -> str:
    values = (
        f"{axis.replace('_', ' ')} {spell(cell[axis])}" for axis in axes(summary) if spell(cell[axis], "")
    )
    return ", ".join([family(cell), *values])


def neighbourhood(summary: dict[str, Any]) -> str:
    """How the cells one step from the best one did; empty where there are none."""
    if not (near := summary.get("neighbours")):
        return ""
    name, form = METRIC_FORMS[metric := summary["rank_by"]]
    figures = [cell[f"{metric}_p50"] for cell in near if cell[f"{metric}_p50"] is not None] or [None]
    span = " to ".join(dict.fromkeys(map(form, (figures[-1], figures[0]))))
    theirs = summary["buy_and_hold"][summary["best"]["symbol"]][metric]
    return (
        f"{name}: {form(summary['best'][f'{metric}_p50'])} for the best cell, {span} for its "
        f"{count(len(near), 'neighbour')}, and {form(theirs)} for {held(summary)}."
    )


def failures(summary: dict[str, Any], most: int) -> list[str]:
    """What was skipped. Variants that failed alike share a line."""
    alike: dict[str, dict[str, str]] = {}
    for failure in summary["failures"]:
        name = failure.get("bot", failure["source"])
        alike.setdefault(failure["error"].replace(name, ""), {}).setdefault(name, failure["error"])
    lines = []
    for errors in alike.values():
        name, more = next(iter(errors)), f" and {len(errors) - 1:,} more" if len(errors) > 1 else ""
        lines.append(f"Skipped {name}{more}: {errors[name]}")
    if len(lines) > most:
        lines[most:] = [f"In all, {len(summary['failures']):,} were skipped; --json lists them."]
    return lines
