"""All that an account remembers, but for the rows of its journal. Times are in nanoseconds.

Its money is not carried from run to run. Each run walks the recorded decisions over the booked prices again,
which is what lets it correct the money when a source corrects the prices.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit import workspace
from tradebandit.data import Prices
from tradebandit.engine import Floats, Ints
from tradebandit.trading.agents import NONE, Agent
from tradebandit.trading.settings import Settings

State = Literal["active", "paused", "closed"]
Follows = Literal["bot", "positions", "weights"]
"""The first bot as it is written, a position that the agent chose, or the bots by the agent's weights."""
PORTFOLIO = "portfolio"
"""The name of a part that holds several symbols."""


@dataclass(frozen=True, eq=False)
class Listing:
    """A symbol, where its prices come from, and those that the account has booked."""

    name: str
    source: str
    ticker: str | None
    kind: Any
    bars_per_year: float
    bar_size: str | None
    intraday: bool
    closes_only: bool
    currency: str | None
    exchange: str | None
    timezone: str | None
    bars: pd.DataFrame
    """Its whole history, adjusted as in the last run: the usual columns, `quoted`, and any others."""
    joined: int | None = None
    """The bar at which a different history was accepted. Earlier ones are no longer compared."""


@dataclass(frozen=True, eq=False)
class Said:
    """What one bot said, as the ledger's `Targets` but with time on the first axis."""

    times: Ints
    signals: NDArray[np.uint8] | None
    weights: Floats
    distances: Floats | None
    """The gaps of its exits as shares of the close, so that no adjustment changes them."""
    options: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Learner:
    """The agent just before its latest decision, whose round is played again once its reward is known."""

    round: int
    arrays: dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Strategy:
    """The bots and the agent that ran one part for a while, with all that they said and decided."""

    bots: list[str]
    start: int
    """Anchors its schedules."""
    learn_from: int | None
    since: int
    """It takes the money over at its first decision from then on."""
    spacing: int | str | None = None
    follows: Follows = "bot"
    band: float = 0.0
    said: list[Said] = field(default_factory=list)
    polled: list[bool] = field(default_factory=list)
    decisions: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    choices: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    """The agent's, for the last so many decisions: a position, a bot, or a row of weights."""
    learner: Learner | None = None


@dataclass(frozen=True, eq=False)
class Balance:
    """What the journal's rows add up to, at the last booked close."""

    as_of: int
    equity: float
    cash: float
    shares: list[float]
    """Real ones, of each symbol."""
    buy_and_hold: float


class Level(TypedDict):
    """A resting order that closes one bot's share of a holding."""

    symbol: str
    kind: Literal["stop", "take"]
    side: Literal["buy", "sell"]
    price: float
    shares: float
    bot: str
    change: Literal["set", "move", "keep", "cancel"]
    estimated: bool
    """Whether it is measured from the last close, because its entry is still to be filled."""


@dataclass(frozen=True, eq=False)
class Part:
    """A pot of cash with its symbols. A basket has one for each symbol, and any other account just one."""

    listings: list[Listing]
    player: int
    warmup: int
    strategies: list[Strategy] = field(default_factory=list)
    balance: Balance | None = None
    """None until the bar of its first decision has come."""
    deposits: list[tuple[int, float]] = field(default_factory=list)
    """Those made by hand, each with the close after which it is invested."""
    rates: pd.Series | None = None
    """The yearly interest that was known at each close, where it comes from a source."""
    levels: list[Level] = field(default_factory=list)
    unsupervised_equity: float | None = None
    vetoed: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.listings[0].name if len(self.listings) == 1 else PORTFOLIO

    @property
    def as_of(self) -> int | None:
        return self.balance.as_of if self.balance else None

    @property
    def symbols(self) -> list[str]:
        return [listing.name for listing in self.listings]


@dataclass(frozen=True, eq=False)
class Backtested:
    """What the present bots and agent made of the history before they began."""

    first: int
    last: int
    units: NDArray[np.float32]
    """(runs, bars)"""


@dataclass(frozen=True, eq=False)
class Account:
    given: dict[str, Any]
    """The settings, flat and with absolute paths."""
    policy: str
    """What the agent's name meant on the day it was chosen."""
    bots: list[str]
    files: dict[str, str]
    """The SHA-256 of each file of the user's code."""
    parts: list[Part]
    home: str
    """The workspace in which the paths held."""
    state: State = "active"
    benchmark: Listing | None = None
    backtested: Backtested | None = None
    announced: list[str] = field(default_factory=list)
    """The orders and levels that a message has told of."""
    untold: list[str] = field(default_factory=list)
    """Notes for the next run to give."""

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.given)

    @property
    def agent(self) -> Agent | None:
        if self.policy == NONE:
            return None
        return replace(Agent.of(self.given["agent"], self.settings, ()), policy_name=self.policy)

    @property
    def listings(self) -> list[Listing]:
        return [listing for part in self.parts for listing in part.listings]

    @property
    def part_cash(self) -> float:
        return self.settings.cash / len(self.parts)

    def by_part(self, loaded: Sequence[Prices]) -> list[tuple[Part, list[Prices]]]:
        """Each part with its own, of prices that are in the order of `listings`."""
        sources = iter(loaded)
        return [(part, [next(sources) for _ in part.listings]) for part in self.parts]

    def in_workspace(self) -> "Account":
        """With the files that lay inside the workspace looked for where that now is."""

        def moved(listing: Listing) -> Listing:
            return replace(listing, source=workspace.moved(listing.source, self.home))

        return replace(
            self,
            given=workspace.moved(self.given, self.home),
            policy=workspace.moved(self.policy, self.home),
            files=workspace.moved(self.files, self.home),
            parts=[replace(part, listings=list(map(moved, part.listings))) for part in self.parts],
            benchmark=self.benchmark and moved(self.benchmark),
            home=str(workspace.home()),
        )
