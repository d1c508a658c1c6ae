"""Agents: a policy, and the trading market that suits it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tradebandit import engine
from tradebandit.engine import Ints, PerLane, Policy
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.markets.one_symbol.following import BotMarket
from tradebandit.markets.one_symbol.market import TradingMarket
from tradebandit.markets.one_symbol.sides import SideMarket
from tradebandit.markets.one_symbol.track import Track
from tradebandit.plugins import parameters
from tradebandit.policies import SYMBOLS, make_policy, policy_class, split_policy
from tradebandit.trading.settings import Settings

AGENTS = {
    "exp4": "The thesis's agent: draws long or out, and learns whether the call was right.",
    "recommended": "Our best agent, with nothing to tune. Holds a blend of the bots.",
    "adahedge": "Holds a blend of the bots, weighted by their net returns at a self-tuning rate.",
    "fixed-share": "A blend that keeps a little weight on every bot, so that it can change leaders.",
    "ml-poly": "A blend of only those bots that have done better than itself.",
    "exp4-ix": "Exp4 that explores through its estimates instead of at random.",
}
RECOMMENDED = "bayes-kelly"


@dataclass(frozen=True)
class Agent:
    name: str
    """As it was typed: any policy that trading can feed, with any parameters."""
    band: float = 0.1
    confidence: float | None = 0.9

    @classmethod
    def of(cls, settings: Settings, name: str | None = None) -> "Agent":
        confidence = None if isinstance(settings.confidence, str) else settings.confidence
        return cls(name or settings.agent, settings.band, confidence)

    @cached_property
    def draws(self) -> bool:
        """Whether its runs differ by seed. One that draws nothing plays a single lane."""
        return not self.policy().mixes

    @cached_property
    def takes_advice(self) -> bool:
        """Whether its arms are long and out. Otherwise they are the bots."""
        return "advice" in self.policy().needs

    def heeds(self, rate: str) -> bool:
        """Whether it has a use for "learning_rate" or "exploration"."""
        name, fixed = split_policy(self.policy_name)
        return rate in parameters(policy_class(name)) and rate not in {SYMBOLS.get(key, key) for key in fixed}

    @property
    def policy_name(self) -> str:
        return RECOMMENDED if self.name.lower() == "recommended" else self.name

    def policy(self, **rates: Any) -> Policy:
        return make_policy(self.policy_name, confidence=self.confidence, **rates)

    def notes(self, symbols: Sequence[Symbol]) -> list[str]:
        """Where it cannot do with these symbols what a user would expect."""
        notes = []
        if self.takes_advice and symbols[0].settings.short:
            cash = np.any(
                [(one.advice.positions[one.first :] == 0).any(axis=(0, 1)) for one in symbols], axis=0
            )
            if cash.any():
                notes.append(
                    f"With --short, {self.name} is always long or short, so it reads advice to hold cash "
                    f"(from {symbols[0].bots[cash.argmax()]}{' and others' * bool(cash.sum() > 1)}) as short."
                )
        if self.draws and any(
            one.prices.closes_only and np.diff(one.track().decisions).max(initial=1) == 1 for one in symbols
        ):
            notes.append(
                f"With closes only and a decision on every bar, no move is left to score, so {self.name} "
                "learns nothing. Use a wider --spacing, or --agent recommended."
            )
        return notes

    def start(
        self, tracks: Sequence[Track], seeds: Sequence[Ints], learning_rate: PerLane, exploration: PerLane
    ) -> tuple[TradingMarket, Policy]:
        """A market with the lanes `seeds[i]` on `tracks[i]`, and a policy that is ready to play it."""
        policy = self.policy(learning_rate=learning_rate, exploration=exploration)
        market = (
            SideMarket(tracks, seeds) if self.takes_advice else BotMarket(tracks, seeds, policy, self.band)
        )
        engine.start(market, policy)
        return market, policy
