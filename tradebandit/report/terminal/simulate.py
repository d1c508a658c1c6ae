"""A comparison of policies in the terminal."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report.figures import count, number
from tradebandit.report.metrics import amount, between
from tradebandit.report.simulations import headline, label
from tradebandit.report.terminal.tables import note, table

RANGED = 2
"""How many of the leading figures get their range over seeds."""


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    if summary["study"]:
        yield Text(summary["study"]["description"], style="bold")
    cases = summary["cases"] or [summary]
    for case in cases:
        title = ", ".join(filter(None, [summary["market"], case.get("case")]))
        yield Text.assemble(
            (title, "bold"), f": {count(case['rounds'], 'round')}, {count(case['seeds'], 'seed')}"
        )
        yield _comparison(case)
        if (oracle := next(iter(case["policies"].values())).get("oracle_reward")) is not None:
            yield f"An oracle that knows the true means earns {number(oracle, 3)} a round."
        if case["recommended"] and "recommended" in map(str.lower, case["policies"]):
            yield f"Here recommended is {case['recommended']}."
    if "regret_growth" in summary["headline"]:
        yield "Regret growth is the power of T that regret follows: 1 is linear, 0.5 is √T."
    yield from map(note, dict.fromkeys(text for case in cases for text in case["notes"]))
    yield Text(summary["sentence"], style="bold")


def _comparison(case: dict[str, Any]) -> Table:
    policies = case["policies"]
    columns = {}
    for place, figure in enumerate(headline(case)):
        means = [figures.get(figure) for figures in policies.values()]
        if all(mean is None for mean in means):
            continue
        size = max(abs(mean) for mean in means if mean is not None)
        form = number if figure == "regret_growth" else partial(amount, largest=size)
        cells = [list(map(form, means))]
        if place < RANGED and case["seeds"] > 1:
            spreads = (figures["seeds"].get(figure) for figures in policies.values())
            cells.append(
                [between(spread, form) if spread and spread["p5"] is not None else "" for spread in spreads]
            )
        columns[label(figure).replace(" ", "\n", 1)] = cells
    rows = table(
        "Policy", *(text for name, cells in columns.items() for text in (name, "5% to 95%")[: len(cells)])
    )
    if max(map(len, policies)) <= 24:
        rows.columns[0].no_wrap = True
    for row in zip(policies, *(column for cells in columns.values() for column in cells), strict=True):
        rows.add_row(*row)
    return rows
