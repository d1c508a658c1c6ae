"""From prices and bots to accounts that are ready to trade: ask the bots, and find the first decision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tradebandit import data, indicators
from tradebandit.bots import Answer, Bot
from tradebandit.bots.answers import side_by_side
from tradebandit.bots.checking import Checker
from tradebandit.errors import TradebanditError
from tradebandit.trading.interest import yearly_rates
from tradebandit.trading.loading import load_extra, refuse_unlike
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup
from tradebandit.trading.universe import Universe
from tradebandit.trading.wording import span_of

MOST_ANSWERS = 200_000_000
"""Bars times symbols times bots."""


def checker_for(bots: Sequence[Bot], settings: Settings, symbols: int = 1) -> Checker:
    return Checker(bots, settings.short, settings.look_ahead_check, symbols)


def answer_of(bot: Bot, universe: Universe, settings: Settings, checker: Checker | None = None) -> Answer:
    """A one-symbol bot among portfolios runs on each symbol, with an equal share."""
    bot.options.check(bot.name)
    views = universe.views_for(bot.is_portfolio)
    _refuse_series(bot, len(views))
    moment, checker = settings.first_advice, checker or checker_for([bot], settings, len(views))
    answers = [
        checker.answer(bot, view, 0 if moment is None else int(view.index.searchsorted(moment)))
        for view in views
    ]
    return answers[0] if len(views) == 1 else side_by_side(answers, universe.places, len(universe.index))


def prepare(
    universe: Universe,
    bots: Sequence[Bot],
    settings: Settings,
    least_bars: int = 2,
    checker: Checker | None = None,
) -> Setup:
    """`least_bars` is how many bars there must be from the first decision on, its own included."""
    index = universe.index
    if len(index) * len(universe.prices) * len(bots) > MOST_ANSWERS:
        raise TradebanditError(
            f"{_longest_span(universe)}; with {len(bots):,} bots and {len(universe.prices):,} symbols "
            f"that is past the limit of {MOST_ANSWERS:,}.",
            "bots",
        )
    checker = checker or checker_for(bots, settings, len(universe.prices))
    with indicators.remembering():
        answers = tuple(answer_of(bot, universe, settings, checker) for bot in bots)
    return assemble(universe, bots, answers, settings, least_bars)


def assemble(
    universe: Universe,
    bots: Sequence[Bot],
    answers: Sequence[Answer],
    settings: Settings,
    least_bars: int = 2,
) -> Setup:
    """`prepare`, for bots that have been asked."""
    index, warmup = universe.index, max((one.warmup for one in answers), default=0)
    if settings.start is not None and settings.start > index[-1]:
        raise TradebanditError(f"No bars lie between --start and --end: {_longest_span(universe)}.", "start")

    def first_bar(moment: Any) -> int:
        return max(warmup, 0 if moment is None else int(index.searchsorted(moment)))

    first = first_bar(settings.start)
    if first + least_bars > len(index):
        raise TradebanditError(
            f"Too few bars: the bots need {warmup} to warm up, and trading needs {least_bars} more "
            f"between --start and --end. {_longest_span(universe)}."
        )
    interest, notes = yearly_rates(settings, index, first)
    learn_from = None if settings.learn_from is None else min(first, first_bar(settings.learn_from))
    panel = universe.panel.with_interest(interest)
    return Setup(
        universe, settings, tuple(bots), tuple(answers), panel, first, learn_from, (*universe.notes, *notes)
    )


def prepare_all(
    prices: Sequence[data.Prices], bots: Sequence[Bot], settings: Settings, least_bars: int = 2
) -> list[Setup]:
    """One account if any bot is a portfolio, and otherwise a basket with a part for each symbol.

    Each part has its own random numbers, whatever the order of the symbols.
    """
    refuse_unlike(prices, settings)
    extra = load_extra(settings)
    if any(bot.is_portfolio for bot in bots):
        return [prepare(Universe.of(prices, settings, extra), bots, settings, least_bars)]
    for bot in bots:
        _refuse_series(bot, len(prices))
    players = {name: place for place, name in enumerate(sorted(one.name for one in prices))}
    checker = checker_for(bots, settings, len(prices))
    parts = (
        prepare(Universe.of([one], settings, extra), bots, settings, least_bars, checker) for one in prices
    )
    return [replace(part, player=players[part.name], parts=len(prices)) for part in parts]


def _refuse_series(bot: Bot, symbols: int) -> None:
    if bot.ready_made and not bot.is_portfolio and symbols > 1:
        raise bot.refusal("a Series holds the positions of one symbol; for several, give a table of weights")


def _longest_span(universe: Universe) -> str:
    return span_of(max(universe.prices, key=lambda one: len(one.bars)))
