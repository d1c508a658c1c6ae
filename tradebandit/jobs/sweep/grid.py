"""The grid of a sweep: from ranges as users type them, to cells."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tradebandit.errors import TradebanditError
from tradebandit.jobs.trading.agents import Agent
from tradebandit.schedule import Spacing
from tradebandit.trading.settings import CHECKS, Settings
from tradebandit.trading.values import several

MOST_CELLS = 100_000
MOST_RUNS = 1_000_000_000
AXES = ("agent", "spacing", "learning_rate", "exploration")


class Cell(NamedTuple):
    """A rate that the agent has no use for is NaN."""

    symbol: str
    agent: str
    spacing: Spacing
    learning_rate: float
    exploration: float

    def described(self) -> dict[str, Any]:
        return self._asdict() | {"spacing": self.spacing.label}


@dataclass(frozen=True)
class Grid:
    """Each axis is sorted, so the order in which it was typed changes nothing."""

    agents: dict[str, Agent]
    spacings: list[Spacing]
    """Empty for each symbol's default."""
    learning_rates: list[float]
    explorations: list[float]

    @classmethod
    def of(cls, given: dict[str, Any], settings: Settings, symbols: int) -> "Grid":
        def axis(name: str, default: list[Any]) -> list[Any]:
            if given.get(name) is None:
                return default
            values = [value for item in several(given[name]) for value in _expand(name, item)]
            if not values:
                raise TradebanditError(f"{_flag(name)} is empty: it has 0 values.")
            return sorted({CHECKS[name](name, value) for value in values})

        grid = cls(
            {name: Agent.of(settings, name) for name in axis("agent", [settings.agent])},
            axis("spacing", []),
            axis("learning_rate", [settings.learning_rate]),
            axis("exploration", [settings.exploration]),
        )
        by_agent = [
            (symbols * max(1, len(grid.spacings)) * math.prod(map(len, grid._rates(agent))), agent)
            for agent in grid.agents.values()
        ]
        cells = sum(count for count, _ in by_agent)
        runs = sum(count * (settings.seeds if agent.draws else 1) for count, agent in by_agent)
        if cells > MOST_CELLS or runs > MOST_RUNS:
            raise TradebanditError(
                f"That grid has {cells:,} cells and {runs:,} runs; the limits are {MOST_CELLS:,} and "
                f"{MOST_RUNS:,}. Use fewer values or seeds."
            )
        return grid

    def cells(self, default_spacings: dict[str, Spacing]) -> Iterator[Cell]:
        """For the symbols named, with cells that can share a batch next to each other."""
        for name, agent in self.agents.items():
            rates = list(product(*self._rates(agent)))
            for spacing in self.spacings or (None,):
                for symbol, default in sorted(default_spacings.items()):
                    yield from (Cell(symbol, name, spacing or default, *pair) for pair in rates)

    def described(self) -> dict[str, Any]:
        spacings = [spacing.label for spacing in self.spacings] or None
        return dict(
            zip(AXES, (list(self.agents), spacings, self.learning_rates, self.explorations), strict=True)
        )

    def _rates(self, agent: Agent) -> tuple[list[float], list[float]]:
        return (
            self.learning_rates if agent.heeds("learning_rate") else [math.nan],
            self.explorations if agent.heeds("exploration") else [math.nan],
        )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _expand(name: str, item: Any) -> list[Any]:
    """`a:b:n` is n evenly spaced values from a to b. Spacings are rounded, and may leave n out.

    >>> _expand("exploration", "0:0.3:4"), _expand("spacing", "2:4bars")
    ([0.0, 0.1, 0.2, 0.3], ['2bars', '3bars', '4bars'])
    """
    if name == "agent" or not isinstance(item, str) or ":" not in item:
        return [item]
    first, last, *rest = item.split(":")
    units = {re.sub(r"[\d.\s]", "", end) for end in (first, last)} - {""} if name == "spacing" else set()
    if len(units) > 1 or not (
        re.fullmatch(r"\s*-?\d+\s*", ":".join(rest)) or (name == "spacing" and not rest)
    ):
        raise TradebanditError(
            f"Write a range as first:last:count, such as 1:50:50, not {_flag(name)} {item}."
        )
    low, high = (CHECKS[name](name, end) for end in (first, last))
    if name == "spacing":
        low, high = low.steps, high.steps
    count = int(rest[0]) if rest else high - low + 1
    if high < low:
        raise TradebanditError(f"{_flag(name)} {item} runs backward, so it has 0 values. Put {last} first.")
    if not 1 + (low < high) <= count <= MOST_CELLS:
        size = "is empty, with" if count < 1 else "asks for"
        raise TradebanditError(
            f"{_flag(name)} {item} {size} {count:,} values; a range takes from 2 to {MOST_CELLS:,}."
        )
    values = np.linspace(low, high, count).tolist()
    if name == "spacing":
        return [f"{round(value)}{''.join(units)}" for value in values]
    return [float(f"{value:.12g}") for value in values]
