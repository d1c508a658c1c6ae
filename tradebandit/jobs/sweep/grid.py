"""The grid of a sweep. A cell is an agent, or a bot alone, and a value for each axis that applies to it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.bots import Bot
from tradebandit.bots.options import OPTIONS
from tradebandit.engine import Bools, Ints
from tradebandit.errors import TradebanditError, about
from tradebandit.jobs.sweep.axes import (
    RATES,
    agent_name,
    checked_values,
    column_of,
    in_signature_order,
    setting_values,
    takes,
    typed_values,
)
from tradebandit.jobs.sweep.chosen import Chosen
from tradebandit.jobs.sweep.where import Where
from tradebandit.settings import several
from tradebandit.trading.agents import NONE, Agent
from tradebandit.trading.settings import Settings

MOST_CELLS = 100_000
MOST_BEFORE_WHERE = 5_000_000
MOST_RUNS = 1_000_000_000
UNUSED = -1


@dataclass(frozen=True)
class Grid:
    """Each axis is sorted, so the order in which it was typed changes nothing.

    Cells that can share work are neighbours: a bot's own parameters change slowest, and options fastest.
    """

    agents: dict[str, Agent | None]
    chosen: Chosen
    params: dict[str, str]
    """The name of each `--param`, by its column."""
    values: dict[str, list[Any]]
    """By column: agent, bot, the parameters, spacing and the rates. No spacing stands for the default."""
    steps: dict[str, Ints]
    """By column, each cell's place among the values, or `UNUSED`."""

    @classmethod
    def of(
        cls,
        axes: Mapping[str, Any],
        params: Mapping[str, Any],
        where: str | None,
        chosen: Chosen,
        settings: Settings,
    ) -> "Grid":
        """`axes` holds the agents, and any lists of spacings and rates."""
        names = sorted({agent_name(name) for name in several(axes["agent"])})
        if not names:
            raise TradebanditError("--agent is empty: it has 0 values.", "agent")
        bots = chosen.bots
        agents = {name: None if name == NONE else Agent.of(name, settings, bots) for name in names}
        columns = {column_of(name): name for name in in_signature_order(params, bots)}
        values: dict[str, list[Any]] = {"agent": names, "bot": [bot.name for bot in bots]}
        with about("params"):
            values |= {column: checked_values(name, params[name], bots) for column, name in columns.items()}
        values["spacing"] = setting_values("spacing", axes["spacing"], [])
        values |= {rate: setting_values(rate, axes[rate], [getattr(settings, rate)]) for rate in RATES}
        if values["spacing"] and "every" in params and NONE in agents:
            raise TradebanditError("With no agent, --spacing is the bots' every. Drop it, or --param every.")
        with about("where"):
            return cls(agents, chosen, columns, values, {})._filled(where)

    def _filled(self, where: str | None) -> "Grid":
        """With every combination that `where` allows."""
        blocks = list(self._blocks())
        count = sum(math.prod(map(len, block.values())) for block in blocks)
        if count > (MOST_BEFORE_WHERE if where else MOST_CELLS):
            limit = f"{MOST_BEFORE_WHERE:,} before --where" if where else f"{MOST_CELLS:,}"
            raise TradebanditError(
                f"That grid has {count:,} cells; the limit is {limit}. Use fewer values.", "params"
            )
        meshes = [np.meshgrid(*block.values(), indexing="ij") for block in blocks]
        by_column = np.hstack([np.reshape(mesh, (len(self.values), -1)) for mesh in meshes])
        whole = replace(self, steps=dict(zip(self.values, by_column, strict=True)))
        if not where:
            return whole
        known = {self.params.get(column, column): column for column in [*whole.parameters, *RATES, "spacing"]}
        condition = Where(where, known)
        kept = condition.holds(
            {name: whole.column(column) for name, column in known.items() if name in where}
        )
        if not kept.any():
            raise TradebanditError(f'--where "{where}" leaves none of the {count:,} cells.')
        steps = {column: own[np.broadcast_to(kept, count)] for column, own in whole.steps.items()}
        return replace(self, steps=steps)

    def _blocks(self) -> Iterable[dict[str, Ints]]:
        """For each agent, and with none for each bot: the steps that it takes along each axis."""
        for place, agent in enumerate(self.agents.values()):
            for bot in range(len(self.bots)) if agent is None else [UNUSED]:
                own = self.bots if bot == UNUSED else [self.bots[bot]]
                used = {column for column, key in self.params.items() if any(takes(one, key) for one in own)}
                used |= {rate for rate in RATES if agent and agent.uses(rate)} | {"spacing"}
                steps = {
                    column: range(len(values)) if values and column in used else [UNUSED]
                    for column, values in self.values.items()
                }
                steps |= {"agent": [place], "bot": [bot]}
                yield {column: np.array(taken, np.int32) for column, taken in steps.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Grid, (self.agents, self.chosen, self.params, self.values, self.steps)

    @property
    def bots(self) -> list[Bot]:
        return self.chosen.bots

    def __len__(self) -> int:
        return len(self.steps["agent"])

    def runs(self, seeds: int) -> Ints:
        """How many each cell plays."""
        by_agent = [seeds if agent and agent.draws else 1 for agent in self.agents.values()]
        return np.array(by_agent)[self.steps["agent"]]

    def refuse_too_many(self, symbols: int, seeds: int) -> None:
        cells, runs = symbols * len(self), symbols * int(self.runs(seeds).sum())
        if cells > MOST_CELLS or runs > MOST_RUNS:
            raise TradebanditError(
                f"That grid has {cells:,} cells and {runs:,} runs; the limits are {MOST_CELLS:,} and "
                f"{MOST_RUNS:,}. Use fewer values or seeds."
            )

    def value(self, column: str, cell: int) -> Any:
        step = self.steps[column][cell]
        return None if step == UNUSED else self.values[column][step]

    @cached_property
    def alone(self) -> Bools:
        """Which cells are a bot with no agent."""
        return self.steps["bot"] != UNUSED

    def changes(self, cells: Ints, columns: Iterable[str]) -> Bools:
        """Which of some cells differ from the one before in any of those columns. The first does."""
        changed = np.arange(len(cells)) == 0
        for column in columns:
            changed[1:] |= np.diff(self.steps[column][cells]) != 0
        return changed

    @cached_property
    def own(self) -> list[str]:
        """The columns of those `params` that a bot's function sees. The others are options."""
        known = {name for bot in self.bots for name in bot.defaults}
        return [column for column, name in self.params.items() if name in known or name not in OPTIONS]

    def given(self, cell: int) -> dict[str, Any]:
        """The cell's values of `--param`."""
        used = (column for column in self.params if self.steps[column][cell] != UNUSED)
        return {self.params[column]: self.value(column, cell) for column in used}

    def variants(self, cell: int) -> list[Bot]:
        """The cell's bots, with its parameters."""
        given, bot = self.given(cell), self.steps["bot"][cell]
        bots = self.bots if bot == UNUSED else [self.bots[bot]]
        return [one.using(**{key: given[key] for key in given if takes(one, key)}) for one in bots]

    @cached_property
    def named(self) -> dict[str, list[Any]]:
        """By column, the values that the names of lone bots give, as `ma-cross:5/10:50` does."""
        given = [typed_values(bot) for bot in self.bots] if NONE in self.agents else []
        names = dict.fromkeys(name for own in given for name in own)
        return {column_of(name): [own.get(name) for own in given] for name in names}

    @property
    def parameters(self) -> list[str]:
        """The columns of the bots' parameters and options."""
        return list(dict.fromkeys([*self.named, *self.params]))

    def column(self, column: str) -> np.ndarray:
        """Each cell's value. Numbers come as numbers, with NaN where a cell has none."""
        listed = [getattr(value, "label", value) for value in self.values.get(column, [])]
        places = self.steps.get(column, np.full(len(self), UNUSED))
        if column in self.named:
            by_name = np.where(self.steps["bot"] == UNUSED, UNUSED, len(listed) + self.steps["bot"])
            listed, places = listed + self.named[column], np.where(places == UNUSED, by_name, places)
        listed += [None] if (places == UNUSED).any() else []
        if all(type(value) in (int, float, type(None)) for value in listed):
            return np.array(listed, float if None in listed else None)[places]
        return np.array(listed, object)[places]

    @cached_property
    def names(self) -> np.ndarray:
        """Each cell's bot, as `variants` names it; empty for an agent."""
        names = np.array([*self.values["bot"], ""], object)[self.steps["bot"]]
        for column, name in self.params.items():
            endings = np.array([*(f":{name}={value}" for value in self.values[column]), ""], object)
            names += endings[np.where(self.alone, self.steps[column], UNUSED)]
        return names

    def label(self, cell: int) -> str:
        """The cell in a message."""
        axes = {"spacing": getattr(self.value("spacing", cell), "label", None)}
        axes |= {rate: self.value(rate, cell) for rate in RATES}
        pairs = {} if self.alone[cell] else self.given(cell)
        pairs |= {
            name: value for name, value in axes.items() if len(self.values[name]) > 1 and value is not None
        }
        first = self.names[cell] or self.value("agent", cell)
        return ":".join([first, *(f"{name}={value}" for name, value in pairs.items())])

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns of `cells.csv` that say which cell a row is."""
        columns = {column: self.column(column) for column in ("agent", "spacing", *RATES)}
        if NONE in self.agents:
            columns["bot"] = self.names
        return pd.DataFrame(columns | {column: self.column(column) for column in self.parameters})

    def described(self) -> dict[str, Any]:
        return {
            "agent": self.values["agent"],
            "spacing": [spacing.label for spacing in self.values["spacing"]] or None,
            **{rate: self.values[rate] for rate in RATES},
            "params": {name: self.values[column] for column, name in self.params.items()},
        }
