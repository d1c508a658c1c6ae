"""What markets and policies say to each other. Every array has the lane as its last axis."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tradebandit.engine.arrays import Floats, Ints
from tradebandit.engine.lanes import Lanes

ROUND = np.dtype([
    ("years", "f8"),
    ("interest", "f8"),  # what cash earned
    ("before_fill", "f8"),  # the market's log return up to the fill, and from it net of interest
    ("after_fill", "f8"),
    ("squares", "f8"),  # the summed squares of its bars' log returns
    ("trading_cost", "f8"),  # as shares of a position
    ("borrow_cost", "f8"),
])  # fmt: skip
"""What a trading market tells of a round, for each lane, to a policy that needs "years" or "returns"."""


@dataclass(frozen=True)
class Game:
    """What a policy is told before the first round. It never learns the horizon."""

    arms: int
    lanes: Lanes
    gives: frozenset[str] = frozenset()
    """What the market offers beyond the reward: "losses", "advice", "group", "features", or its own."""
    experts: int = 0
    groups: int = 0
    features: int = 0
    extra: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "gives", offers(self.gives))


def offers(names: Iterable[str]) -> frozenset[str]:
    """`gives` or `needs` as a set, however a plug-in has written it."""
    return frozenset([names] if isinstance(names, str) else names)


@dataclass(slots=True)
class Context:
    """What a market shows before a choice. It stays valid until the market shows the next one."""

    round: int
    advice: Ints | None = None
    """(experts, lanes): the arm that each expert would play."""
    group: Ints | None = None
    """(lanes,): a discrete context, below `Game.groups`."""
    features: Floats | None = None
    """(features, lanes): a continuous context, scaled to [0, 1]."""
    extra: Any = None


@dataclass(slots=True)
class Choice:
    probabilities: Floats
    """(arms, lanes)"""
    arm: Ints
    """(lanes,): the arms drawn. Empty on a market that `mixes`."""


@dataclass(slots=True)
class Feedback:
    reward: Floats
    """(lanes,): what the choice earned, on a scale of about 0 to 1."""
    losses: Floats | None = None
    """(arms, lanes): what every arm lost, on a market with full feedback."""
    extra: Any = None


class Market(ABC):
    """Shows a context, then pays for a choice."""

    game: Game
    mixes: bool = False
    """Whether it takes the probabilities as a blend of the arms, so that no arm is drawn."""

    def show(self, round: int) -> Context:
        return Context(round)

    @abstractmethod
    def pay(self, context: Context, choice: Choice) -> Feedback: ...


class Policy(ABC):
    """Answers a context with probabilities over the arms, and learns from what follows.

    All that it learns lives in NumPy arrays among its attributes, or in policies among them, so that it
    can be saved between two rounds. `choose` learns nothing: asked twice, it answers the same.
    """

    needs: frozenset[str] = frozenset()
    """What it must find in `Game.gives`."""
    mixes: bool = False
    """Whether it would rather hold its probabilities as a blend, where a market can do that."""

    @abstractmethod
    def start(self, game: Game) -> None:
        """Forget everything, and make the state for `game`."""

    @abstractmethod
    def choose(self, context: Context) -> Floats:
        """Probabilities shaped (arms, lanes)."""

    @abstractmethod
    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None: ...
