"""How a market joins `simulate`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from tradebandit.engine import Ints, Market, Policy
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.policies import make_policy
from tradebandit.policies.advised import Advised

ALL_ROUNDERS = {"features": "linucb", "group": "per-context:policy=thompson", "losses": "adahedge"}
"""What is recommended where a market says nothing: by the first of these that it gives."""


@dataclass(frozen=True)
class Case:
    """One run of a study. What the user gives wins over it, and it wins over the scenario's defaults."""

    label: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    policies: tuple[str, ...] = ()
    rounds: int | None = None
    seeds: int | None = None


@dataclass(frozen=True)
class Study:
    """A named comparison, run with `--study NAME`."""

    description: str
    cases: tuple[Case, ...]


class Scenario(ABC):
    """A market with its settings, defaults and figures. The docstring's first line describes it to users.

    The constructor's keyword parameters are the settings (`--set NAME=VALUE`, read as the type of the
    default). One called `data` receives `--data` as a `Path`. The constructor runs once a case, so it is the
    place to read files and fit what all seeds share. It may set any default below from what it read.
    """

    rounds: int = 10_000
    seeds: int = 100
    policies: tuple[str, ...] = ("random", "recommended")
    max_rounds: int = 100_000_000
    """A larger `--rounds` is refused."""
    seeds_per_batch: int = 4096
    """How many seeds one market holds at most. This bounds memory."""
    headline: tuple[str, ...] = ("mean_reward", "regret")
    """The figures that the terminal shows."""
    recommended: str = ""
    """What `--policy recommended` stands for, unless `policy` resolves that name itself."""
    own_policies: ClassVar[Mapping[str, str]] = {}
    """The names that `policy` resolves itself, each with a description."""
    studies: ClassVar[Mapping[str, Study]] = {}

    def prepare(self, seeds: Ints) -> None:  # noqa: B027
        """Fit what depends on the seeds and serves every policy, before other processes get their copies."""

    @abstractmethod
    def market(self, seeds: Ints, rounds: int) -> Market:
        """A fresh market, for one policy. Where a seed has several lanes, they lie next to each other."""

    def policy(self, text: str, market: Market) -> Policy:
        """A fresh policy, not yet started, for `text` as typed. Override it to resolve `own_policies`."""
        if text.lower() == "recommended":
            fitting = (name for gift, name in ALL_ROUNDERS.items() if gift in market.game.gives)
            text = self.recommended = self.recommended or next(fitting, "thompson")
        policy = make_policy(text)
        return Advised(policy) if "advice" in policy.needs - market.game.gives else policy

    def recorder(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> Recorder:
        """What watches one started policy on one batch of seeds."""
        return Recorder(market, policy, seeds, rounds)

    def notes(self) -> list[str]:
        """Sentences to show under the table, such as the label of generated data. Asked after the runs."""
        return []

    def facts(self) -> dict[str, Any]:
        """Plain values for the JSON's `facts`. Asked after the runs."""
        return {}

    def tables(self) -> dict[str, pd.DataFrame]:
        """Tables to save that belong to no policy, by file name. Their columns are saved as they are."""
        return {}
