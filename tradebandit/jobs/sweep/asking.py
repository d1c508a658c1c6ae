"""Ask a grid's bots: a few as thoroughly as a backtest does, and the rest quickly."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tradebandit import indicators
from tradebandit.bots import Answer, Bot
from tradebandit.bots.answers import ask, side_by_side, with_exits
from tradebandit.bots.checking import Checker
from tradebandit.errors import LookAheadError, TradebanditError
from tradebandit.trading.preparing import answer_of, assemble
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup
from tradebandit.trading.universe import Universe
from tradebandit.usercode.state import Snapshot

REHEARSED = 4
"""Variants, on each of two symbols."""


class Asker:
    """Gets bots' answers unchecked, and runs a function once for variants that differ only in their exits."""

    def __init__(self, setup: Setup, fresh: Snapshot | None = None) -> None:
        """Each run of a function starts from `fresh`, if that is given."""
        self._universe, self._short, self._fresh = setup.universe, setup.settings.short, fresh
        self._latest = len(self._universe.index) - 2
        self._said: dict[tuple[bool, bool], list[Answer]] = {}

    def __call__(self, bot: Bot, same_parameters: bool = False) -> Answer:
        """`same_parameters` is whether it differs from the last bot only in its options."""
        universe, options = self._universe, bot.options
        options.check(bot.name)
        if not same_parameters:
            self._said.clear()
        views = universe.views_for(bot.is_portfolio)
        key = options.every is None, options.sized
        if (said := self._said.get(key)) is None:
            said = []
            for view in views:
                if self._fresh:
                    self._fresh.restore()
                said.append(ask(bot, view, self._short))
            self._said[key] = said
        if len(views) == 1:
            answer = with_exits(said[0], bot, views[0])
        else:
            answers = [with_exits(own, bot, view) for own, view in zip(said, views, strict=True)]
            answer = side_by_side(answers, universe.places, len(universe.index))
        if answer.warmup > self._latest:
            raise _never_ready(bot, answer, universe)
        return answer


def _never_ready(bot: Bot, answer: Answer, universe: Universe) -> TradebanditError:
    return TradebanditError(
        f"Too few bars: {bot.name} needs {answer.warmup:,} to warm up, and there are {len(universe.index):,}."
    )


def survey(
    universe: Universe, bots: Iterable[Bot], settings: Settings, checker: Checker, known: Setup | None = None
) -> Setup:
    """Some variants, added to those `known`, as a backtest makes them ready: checked, and probed for their
    warm-up. One that fails is left out here, and reported when its cell's turn comes.
    """
    found = (
        {bot.name: (bot, said) for bot, said in zip(known.bots, known.answers, strict=True)} if known else {}
    )
    with indicators.remembering():
        for bot in {bot.name: bot for bot in bots if bot.name not in found}.values():
            try:
                said = answer_of(bot, universe, settings, checker)
            except LookAheadError:
                raise
            except TradebanditError:
                continue
            if said.warmup <= len(universe.index) - 2:
                found[bot.name] = bot, said
    if known and len(found) == len(known.bots):
        return known
    kept, answers = zip(*found.values(), strict=True) if found else ((), ())
    return assemble(universe, kept, answers, settings)


@dataclass(frozen=True)
class Habits:
    """What a rehearsal shows of the user's functions."""

    seconds: float = 0.0
    """For one answer. Tasks are sized by it."""
    remembers: bool = False
    """Whether what one keeps from a variant or a symbol changes its next answer."""

    @classmethod
    def of(cls, surveys: Sequence[Setup]) -> "Habits":
        times, remembers = [], False
        with indicators.remembering():
            for setup in surveys[:2]:
                theirs = [pair for pair in zip(setup.bots, setup.answers, strict=True) if pair[0].file]
                for bot, said in theirs[:: 1 + len(theirs) // (REHEARSED + 1)]:
                    began = time.perf_counter()
                    try:
                        remembers |= not np.array_equal(
                            Asker(setup)(bot).table(), said.table(), equal_nan=True
                        )
                    except TradebanditError:
                        remembers = True
                    times.append(time.perf_counter() - began)
        return cls(float(np.median(times)) if times else 0.0, remembers)
