"""Bring one part of an account up to the newest of its bars, and write what happened into the journal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.bots import Bot
from tradebandit.data import checks
from tradebandit.jobs.paper import booking, deciding, listings, wording
from tradebandit.jobs.paper.account import Account, Part, Strategy
from tradebandit.jobs.paper.deciding import Decided
from tradebandit.jobs.paper.journal import Journal, stamps
from tradebandit.jobs.paper.listings import Update
from tradebandit.jobs.paper.replay import PartReplay
from tradebandit.markets.trading.track import Track
from tradebandit.trading.interest import yearly_rates
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup
from tradebandit.trading.sheet import Columns

CONTEXT = 60
"""Booked bars against which a new one is judged to be odd."""


@dataclass
class Run:
    """One transaction's work on an account."""

    journal: Journal
    bots: Sequence[Bot]
    extra: dict[str, pd.Series]
    accept: bool = False
    """Whether to go on with edited code or a different history."""
    begins: bool = False
    """Whether the account's bots or agent are new, and take over at the last close."""
    offline: bool = False
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)
    waiting: str | None = None
    """Why it has stopped short of a newest bar that is there."""
    behind: str | None = None
    """Why Yahoo's newest bars are missing."""
    stale: str | None = None

    def book(self, table: str, columns: Columns, newest: np.datetime64) -> None:
        """A column may be a single value."""
        if len(dates := columns["date"]):
            columns = columns | {"date": stamps(dates), "caught_up": dates < newest}
            values = (np.broadcast_to(column, len(dates)).tolist() for column in columns.values())
            rows = [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
            self.journal.append(table, rows)
            self.rows[table] += rows


def step(run: Run, account: Account, part: Part, updates: Sequence[Update]) -> PartReplay | None:
    """None if the part has nothing new, or its first decision is still to come."""
    settings, booked = account.settings, part.balance
    unrecorded = booked and not part.strategies[-1].said
    if not (any(update.changed for update in updates) or run.begins or run.accept or unrecorded):
        return None
    if not any(len(update.seen.bars) for update in updates):
        return None
    universe = listings.universe_of([update.seen for update in updates], settings, run.extra)
    index = universe.index
    if booked is None and len(index) <= max(part.warmup, index.searchsorted(settings.start)):
        return None
    part = replace(
        part,
        listings=[update.listing for update in updates],
        rates=_rates(replace(settings, offline=run.offline), part, index),
    )
    replay = PartReplay(account, part)
    setup = deciding.ask(
        settings, run.bots, universe, pd.Timestamp(booked.as_of) if booked else settings.first_advice
    )
    if booked:
        deciding.refuse_cold(replay, setup, booked.as_of)
    else:
        setup = replace(setup, first=max(setup.first, part.warmup))
    strategy, fresh = _strategy(run, replay, setup)
    decided = deciding.decide(replay, strategy, fresh, part.as_of)
    _book(run, decided, updates)
    changes: dict[str, Any] = {"balance": booking.balance_at(decided.replay, replay.panel.last)}
    if settings.supervisor:
        changes |= _unsupervised(decided.replay, setup, fresh)
    decided.replay.note(**changes)
    return decided.replay


def _rates(settings: Settings, part: Part, index: pd.DatetimeIndex) -> pd.Series | None:
    """Interest that has been paid stands."""
    if not isinstance(settings.interest, str):
        return None
    first = len(index) - 1 if part.balance else max(part.warmup, int(index.searchsorted(settings.start)))
    rates = pd.Series(yearly_rates(replace(settings, end=index[-1]), index, first)[0], index)
    return rates if part.rates is None else part.rates.iloc[:-1].combine_first(rates)


def _strategy(run: Run, replay: PartReplay, setup: Setup) -> tuple[Strategy, Track]:
    """The one that runs the part now, and its backtest's track."""
    part, settings = replay.part, replay.settings
    if part.balance is None:
        assert settings.start is not None
        strategy = deciding.begun(replay, setup, settings.start, settings.learn_from)
        return strategy, deciding.fresh_track(replay, setup, strategy)
    if not run.begins:
        fresh = deciding.fresh_track(replay, setup, part.strategies[-1])
        if deciding.goes_on(part.strategies[-1], fresh):
            return part.strategies[-1], fresh
        run.notes.append("The bots have other options than before, so they start afresh from the last close.")
    strategy = deciding.begun(replay, setup, pd.Timestamp(part.balance.as_of), replay.universe.index[0])
    return strategy, deciding.fresh_track(replay, setup, strategy)


def _book(run: Run, decided: Decided, updates: Sequence[Update]) -> None:
    replay = decided.replay
    part, panel, booked = replay.part, replay.panel, replay.part.balance
    first, newest = replay.bar(booked.as_of) + 1 if booked else replay.first, panel.dates[-1]
    actions = []
    if booked:
        right = booking.balance_at(replay, first - 1)
        actions = booking.corrections(replay, booked, right)
        run.notes += wording.restatement_notes(updates, booked, right, bool(actions))
        run.notes += _odd_moves(replay, updates, booked.as_of)
        latest = run.journal.latest_decision(part.name)
        estimated = latest["target"] is not None and pd.Timestamp(latest["date"]).value == booked.as_of
        if estimated and first <= panel.last:
            run.journal.complete_latest(part.name, position=booking.carried_out(replay, first - 1))
    actions += booking.events(replay, updates, max(first, replay.first + 1))
    first_order = first
    if decided.count:
        rounds, reward = booking.decisions(decided)
        if reward is not None:
            run.journal.complete_latest(part.name, reward=reward)
        run.book("decisions", rounds, newest)
        first_order = min(first, int(panel.dates.searchsorted(rounds["date"][0])))
    run.book("actions", booking.actions(actions), newest)
    run.book("orders", booking.orders(replay, first_order), newest)
    run.book("fills", booking.fills(replay, first), newest)
    run.book("equity", booking.equity(replay, first), newest)
    rounds_apart = replay.settings.whole_shares and any(
        one.restatement.factor != 1 and not one.states_quotes for one in updates
    )
    if (
        rounds_apart
        and wording.ROUNDS_APART not in run.notes
        and not run.journal.has_noted(wording.ROUNDS_APART)
    ):
        run.notes.append(wording.ROUNDS_APART)


def _odd_moves(replay: PartReplay, updates: Sequence[Update], as_of: int) -> Iterator[str]:
    """The warnings that the new bars add to those about the last booked ones."""
    for update in updates:
        bars, reading = update.seen.bars, replay.settings.reading
        booked = int(bars.index.searchsorted(pd.Timestamp(as_of), "right"))
        if 0 < booked < len(bars):
            recent = max(0, booked - CONTEXT)
            if notes := list(checks.odd_moves(bars.iloc[recent:], reading)):
                known = list(checks.odd_moves(bars.iloc[recent:booked], reading))
                yield from (f"{update.seen.name}: {note}" for note in notes if note not in known)


def _unsupervised(replay: PartReplay, setup: Setup, supervised: Track) -> dict[str, Any]:
    """What the present bots would have made without the supervisor, and those that it holds back now."""
    last = replay.part.strategies[-1]
    afresh = Strategy(last.bots, last.start, last.learn_from, last.start, last.spacing)
    plain = deciding.fresh_track(
        replay, replace(setup, settings=replace(setup.settings, supervisor=False)), afresh
    )
    earlier = replay.having(strategies=[one for one in replay.part.strategies if one.start < last.start])
    twin = deciding.decide(earlier, afresh, plain, None).replay
    vetoed = (plain.positions[:, -1] != 0) & (supervised.positions[:, -1] == 0)
    return {
        "unsupervised_equity": float(twin.statement.equity[-1]),
        "vetoed": [bot for bot, held_back in zip(last.bots, vetoed, strict=True) if held_back],
    }
