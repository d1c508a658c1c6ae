"""Agents: a policy, and the trading market that suits it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tradebandit import engine
from tradebandit.bots import Answer, Bot
from tradebandit.engine import Ints, PerLane, Policy
from tradebandit.errors import TradebanditError
from tradebandit.ledger.targets import STARTS_SHORT
from tradebandit.markets.trading.following import BotMarket
from tradebandit.markets.trading.market import TradingMarket
from tradebandit.markets.trading.sides import SideMarket
from tradebandit.markets.trading.track import Track
from tradebandit.plugins import parameters
from tradebandit.policies import SYMBOLS, make_policy, policy_class, split_policy
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup

NONE = "none"
AGENTS = {
    NONE: "No learner: the bots run as they are written.",
    "exp4": "The thesis's agent: draws long or out, and learns whether the call was right.",
    "recommended": "Our best agent for the bots at hand, with nothing to tune. Holds a blend of them.",
    "adahedge": "Holds a blend of the bots, weighted by their net returns at a self-tuning rate.",
    "fixed-share": "A blend that keeps a little weight on every bot, so that it can change leaders.",
    "ml-poly": "A blend of only those bots that have done better than itself.",
    "exp4-ix": "Exp4 that explores through its estimates instead of at random.",
}


def recommended_for(bots: Sequence[Bot]) -> str:
    """bayes-kelly sizes one position, and has no weights by which to copy trades between its decisions.

    On one symbol the bots are too alike for bayes-sharpe to gain by blending them, and it has more regret.
    """
    if any(bot.is_portfolio for bot in bots):
        return "bayes-sharpe"
    return "bayes-kelly" if all(bot.polled for bot in bots) else "adahedge"


def agent_for(setups: Sequence[Setup]) -> str:
    """The agent that was named, or else the one that suits the bots."""
    settings, bots = setups[0].settings, setups[0].bots
    if settings.agent:
        return NONE if settings.agent.lower() == NONE else settings.agent
    if len(bots) == 1 and not settings.exp4_given:
        return NONE
    answers = ((bot, said, one) for one in setups for bot, said in zip(bots, one.answers, strict=True))
    return "exp4" if all(_all_or_nothing(*each) for each in answers) else "recommended"


def _all_or_nothing(bot: Bot, said: Answer, setup: Setup) -> bool:
    if bot.is_portfolio or bot.options.has_exits or bot.options.size not in (None, 1):
        return False
    if said.weights is not None:
        return bool(np.isin(said.weights[setup.first :], (-setup.settings.short, 1)).all())
    return not setup.settings.short or (said.signals is not None and bool(said.signals[-1, 0] & STARTS_SHORT))


@dataclass(frozen=True)
class Agent:
    name: str
    """As it was typed: any policy that trading can feed, with any parameters."""
    policy_name: str
    band: float = 0.1
    confidence: float | None = 0.9

    @classmethod
    def of(cls, name: str, settings: Settings, bots: Sequence[Bot]) -> "Agent":
        confidence = None if isinstance(settings.confidence, str) else settings.confidence
        return cls(
            name, recommended_for(bots) if name.lower() == "recommended" else name, settings.band, confidence
        )

    @cached_property
    def draws(self) -> bool:
        """Whether its runs differ by seed. One that draws nothing plays a single lane."""
        return not self.policy().mixes

    @cached_property
    def takes_advice(self) -> bool:
        """Whether its arms are long and out. Otherwise they are the bots."""
        return "advice" in self.policy().needs

    @cached_property
    def holds_a_position(self) -> bool:
        """Whether it keeps one position from each decision to the next, and so copies no bot between them."""
        return self.takes_advice or "returns" in self.policy().needs

    def uses(self, rate: str) -> bool:
        """Whether it has a use for "learning_rate" or "exploration"."""
        name, fixed = split_policy(self.policy_name)
        return rate in parameters(policy_class(name)) and rate not in {SYMBOLS.get(key, key) for key in fixed}

    def policy(self, **rates: Any) -> Policy:
        return make_policy(self.policy_name, confidence=self.confidence, **rates)

    def refuse_unfit(self, setup: Setup, track: Track) -> None:
        """Refuse what it would have to change, or could learn nothing from."""
        cure = "Use --agent recommended, or --agent none"
        for bot in setup.bots:
            if self.holds_a_position and (bot.is_portfolio or bot.options.has_exits):
                kind = "is a portfolio" if bot.is_portfolio else "has exits"
                raise TradebanditError(
                    f"{self.name} holds one position between its decisions, so it cannot follow {bot.name}, "
                    f"which {kind}. {cure}.",
                    "agent",
                )
        if self.takes_advice and track.out:
            if setup.settings.supervisor:
                raise TradebanditError(
                    f"A vetoed bot advises cash, but with --short {self.name} can only be long or short. "
                    "Drop --short or --supervisor, or use --agent recommended.",
                    "supervisor",
                )
            if not track.has_positions and (cash := (track.positions == 0).any(axis=1)).any():
                raise TradebanditError(
                    f"With --short, {self.name} is always long or short, so it would read the cash of "
                    f"{setup.names[cash.argmax()]} as short. {cure}.",
                    "agent",
                )
        judges_calls = self.takes_advice or (self.draws and track.has_positions)
        closes_only = track.panel.closes_only[0] and not track.rules.at_close
        if judges_calls and closes_only and np.diff(track.decisions).max(initial=0) == 1:
            raise TradebanditError(
                f"{setup.name} has closes only, so with a decision on every bar no move is left for "
                f"{self.name} to learn from. Use a wider --spacing, --fill close, or --agent recommended.",
                "spacing",
            )

    def notes(self, tracks: Sequence[Track]) -> list[str]:
        """Where it does not do just what the bots ask for."""
        if not self.holds_a_position or tracks[0].has_positions:
            return []
        names, positions = tracks[0].bots.names, np.hstack([track.positions for track in tracks])
        rounded = ~np.isin(positions, (tracks[0].out, 1)) if self.takes_advice else np.abs(positions) > 1
        notes = [f"{self.name} reads the bots only at its decisions. Their own rows are as they are written."]
        if (some := np.flatnonzero(rounded.any(axis=1))).size:
            others = " and others" if len(some) > 1 else ""
            how = "all or nothing" if self.takes_advice else "at most the equity"
            notes.append(
                f"{self.name} rounds the fractional targets of {names[some[0]]}{others} to {how}. --agent "
                "recommended does not."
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
