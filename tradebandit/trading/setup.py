"""One account made ready to trade: its prices, its rules, its bots' answers and its first decision."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from tradebandit import data
from tradebandit.bots import Answer, Bot
from tradebandit.bots.portfolios import OPTIMISERS
from tradebandit.bots.targets import targets_of
from tradebandit.engine import Ints
from tradebandit.ledger import Panel, Rules, Targets
from tradebandit.ledger.panel import CLOSE
from tradebandit.markets.trading.lineup import Group, Lineup, grouped
from tradebandit.markets.trading.track import Track
from tradebandit.schedule import Calendar, Spacing, evenly
from tradebandit.trading.settings import Settings
from tradebandit.trading.universe import Universe

MOST_OPTIMISED = 1000
"""Symbols times start days, since each start day solves for its weights afresh."""


@dataclass(frozen=True, eq=False)
class Setup:
    universe: Universe
    settings: Settings
    bots: tuple[Bot, ...]
    answers: tuple[Answer, ...]
    panel: Panel
    first: int
    """The bar of the first decision with money."""
    learn_from: int | None = None
    notes: tuple[str, ...] = ()
    player: int = 0
    parts: int = 1
    """How many accounts share the cash and the deposits: more than one in a basket."""
    _written: dict[Any, tuple[Group, ...]] = field(default_factory=dict, init=False)

    @property
    def name(self) -> str:
        return " ".join(self.universe.symbols)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(bot.name for bot in self.bots)

    @property
    def is_portfolio(self) -> bool:
        return any(bot.is_portfolio for bot in self.bots)

    @property
    def cash(self) -> float:
        return self.settings.cash / self.parts

    @cached_property
    def rules(self) -> Rules:
        return rules_of(self.settings, self.universe.calendar, self.first, self.parts)

    @property
    def spacing(self) -> Spacing:
        """An agent's. By default it decides when its bots do, if they all keep one schedule."""
        schedules = {bot.options.every for bot in self.bots}
        shared = schedules.pop() if len(schedules) == 1 else None
        return self.settings.spacing or shared or self.settings.spacing_for(self.universe.calendar.intraday)

    def tracks(self, learner: bool, spacing: Spacing | None = None, start_days: bool = False) -> list[Track]:
        """The track, or one for each start day, of an agent or else of the bots as written.

        With no `learner`, a spacing is the bots' `every`, and the rounds are the first bot's closes.
        """
        calendar = self.universe.calendar
        spacing = spacing or (self.spacing if learner else self.settings.spacing)
        schedules = tuple(bot.options.every if learner else every_of(bot, spacing) for bot in self.bots)
        shifts = {one: calendar.start_days(one) for one in {spacing if learner else None, *schedules} if one}
        count = max(map(len, shifts.values()), default=1) if start_days else 1
        if count > 1 and any(bot.function in OPTIMISERS for bot in self.bots):
            count = min(count, max(2, MOST_OPTIMISED // self.panel.symbols))
        learn_from = self.learn_from if learner else None
        tracks = []
        for day in range(count):
            shifted = {one: evenly(days, count)[day] for one, days in shifts.items()}
            bars = {
                one: calendar.decisions(one, self.first, shift, learn_from) for one, shift in shifted.items()
            }
            leading = spacing if learner else schedules[0]
            decisions = bars[leading] if leading else calendar.bars[self.first :]
            key = learner, schedules, tuple(shifted[one] for one in dict.fromkeys(schedules) if one)
            if key not in self._written:
                self._written[key] = grouped({
                    place: self.targets(place, bars[every] if every else None)
                    for place, every in enumerate(schedules)
                    if not (learner and self._polled[place])
                })  # fmt: skip
            polled = self._polled if learner else np.zeros(len(self.bots), bool)
            groups = (*self._written[key], *([self._asked_at(decisions)] if polled.any() else []))
            tracks.append(self.track(decisions, Lineup(self.names, groups, polled)))
        return tracks

    def track(self, decisions: Ints, bots: Lineup) -> Track:
        learning, settings = int(decisions.searchsorted(self.first)), self.settings
        out, reward = -settings.short, settings.reward
        return Track(self.panel, self.rules, self.cash, decisions, bots, learning, out, reward, self.player)

    def targets(self, bot: int, schedule: Ints | None) -> Targets:
        """Of the bot at that place, as written. It trades on the closes of `schedule`, or on all."""
        bars, leverage = self.universe.calendar.bars, self.settings.leverage
        return targets_of(self.bots[bot].options, self.answers[bot], bars, schedule, self._closes, leverage)

    @cached_property
    def _closes(self) -> np.ndarray:
        return self.panel.prices[CLOSE, :, :-1].T

    @cached_property
    def _polled(self) -> np.ndarray:
        return np.array([bot.polled for bot in self.bots])

    @cached_property
    def _polled_targets(self) -> Targets:
        return Targets.stack([self.targets(bot, None) for bot in np.flatnonzero(self._polled).tolist()])

    def _asked_at(self, decisions: Ints) -> Group:
        signals = self._polled_targets.signals.take(decisions, axis=2)
        return np.flatnonzero(self._polled), self._polled_targets._replace(bars=decisions, signals=signals)

    def fingerprint(self) -> str:
        """Of the prices, the rates and the answers: all that a result depends on besides the settings."""
        digest = sha256(
            f"{[*map(data.fingerprint, self.universe.prices)]} {self.first} {self.learn_from}".encode()
        )
        digest.update(self.panel.interest.data)
        for bot, said in zip(self.bots, self.answers, strict=True):
            digest.update(bot.name.encode() if said.on_demand else said.table().tobytes())
        return digest.hexdigest()

    def described(self) -> list[dict[str, Any]]:
        """Each symbol's source and dates."""
        described = []
        for prices, places in zip(self.universe.prices, self.universe.places, strict=True):
            traded = places[places.searchsorted(self.first) :]
            start, end = self.panel.dates[traded[[0, -1]] if len(traded) else [self.first, -1]]
            described.append({
                "symbol": prices.name,
                "source": prices.source,
                "kind": prices.kind,
                "currency": prices.currency,
                "start": start,
                "end": end,
                "bars": len(traded),
                "bars_per_year": prices.bars_per_year,
                "fingerprint": data.fingerprint(prices),
                "notes": prices.notes,
            })  # fmt: skip
        return described


def every_of(bot: Bot, spacing: Spacing | None) -> Spacing | None:
    """With no agent, `--spacing` is a bot's `every`, unless its name says otherwise."""
    return bot.options.every if spacing is None or ("every" in bot.typed and bot.options.every) else spacing


def rules_of(settings: Settings, calendar: Calendar, first: int, parts: int = 1) -> Rules:
    deposits = np.empty(0)
    if settings.deposit_every:
        deposits = np.zeros(len(calendar.times))
        deposits[calendar.decisions(settings.deposit_every, first)[1:]] = settings.deposit / parts
    return Rules(
        fee=settings.fee_bps / 1e4,
        slippage=settings.slippage_bps / 1e4,
        borrow=settings.borrow_bps / 1e4,
        margin=settings.margin_bps / 1e4,
        leverage=float(settings.leverage),
        at_close=settings.fill == "close",
        commission=float(settings.commission),
        per_share=float(settings.per_share),
        min_fee=float(settings.min_fee),
        whole_shares=settings.whole_shares,
        deposits=deposits,
    )
