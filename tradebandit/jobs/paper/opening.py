"""`paper init`: fix an account's settings, and make its first decision."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from tradebandit import workspace
from tradebandit.bots import choose_bots
from tradebandit.console import log
from tradebandit.errors import TradebanditError
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper.account import Account, Part
from tradebandit.jobs.paper.running import Work, advance, last_day
from tradebandit.jobs.paper.summary import status
from tradebandit.jobs.trading.agents import Agent
from tradebandit.jobs.trading.symbols import Symbol, basket_notes, form_basket, load_symbols
from tradebandit.policies.guarded import GuardedPolicy
from tradebandit.trading import usersfiles
from tradebandit.trading.settings import Settings, gather

IGNORED = ("verify", "report")
"""Taken so that a backtest's settings can be used as they are."""


def init(
    name: str, *sources: Any, strategy: str | Path | None = None, as_of: Any = None, **flags: Any
) -> dict[str, Any]:
    """Open an account on one source or a basket, and return its status. The keywords are `backtest`'s.

    Without `start` it opens on the newest bar, having learnt from all those before.

    >>> init("trial", "sample:nasdaq", start="2018-01-02")["as_of"]
    '2018-01-02'
    """
    if Path(name).suffix and Path(name).is_file():
        raise TradebanditError(f"{name} is a file. Put the account's name first: paper init NAME {name}")
    journals.require_unused(name)
    chosen, given = gather(sources, strategy, flags, extra=IGNORED)
    given = {key: value for key, value in given.items() if key not in IGNORED}
    if any(isinstance(source, pd.DataFrame | pd.Series) for source in chosen):
        raise TradebanditError("A paper account reads its source on every run. Save the DataFrame to a file.")
    settings = Settings.of(given | {"learn_from": given.get("learn_from") if given.get("start") else None})
    settings = replace(
        settings,
        bots=tuple(map(usersfiles.anchored, settings.bots)),
        agent=usersfiles.anchored(settings.agent),
    )
    agent = Agent.of(settings, Agent.of(settings).policy_name)
    policy = agent.policy()  # a wrong name should not wait for the download
    if isinstance(policy, GuardedPolicy) and "returns" not in policy.needs:
        from tradebandit.jobs.simulate.conformance import check_saving

        check_saving(agent.name)  # or the account would drift from its backtest
    if settings.supervisor:
        from tradebandit.jobs.trading.masking import refuse_without_cash_arm

        refuse_without_cash_arm(agent, settings)
    bots = choose_bots(settings.bots)
    # Whole histories, since the start may be unknown yet or still to come.
    end = settings.end if as_of is None else last_day(as_of)
    symbols = []
    # With no start, `learn_from` only tells the look-ahead check where to begin.
    whole = replace(settings, start=None, learn_from=settings.first_advice, end=end, interest=0.0)
    for symbol in load_symbols(chosen, bots, whole):
        if isinstance(symbol, TradebanditError):
            raise symbol
        symbols.append(symbol)
    symbols = form_basket(symbols)
    histories = [symbol.prices.bars.index for symbol in symbols]
    flat = settings.flat() | {"spacing": symbols[0].spacing.label, "offline": False}
    if settings.start is None:
        flat["start"] = max(times[-1] for times in histories)
        flat["learn_from"] = given.get("learn_from") or min(times[0] for times in histories)
    account = Account(
        Settings.of(flat).flat(),
        asdict(agent),
        [bot.name for bot in bots],
        usersfiles.digests([*settings.bots, settings.agent], bots),
        [_part(symbol, source) for symbol, source in zip(symbols, chosen, strict=True)],
        str(workspace.home()),
    )
    start = account.settings.start
    firsts = [
        first
        for symbol, times in zip(symbols, histories, strict=True)
        for first in times[max(symbol.first, times.searchsorted(start)) :][:1]
    ]
    with journals.creating(name) as journal:
        if firsts:
            # Not the time itself: at midnight that would stand for the whole day of intraday bars.
            until = min(firsts) + pd.Timedelta(1, "us")
            account = advance(
                journal, account, bots, [symbol.prices for symbol in symbols], until, False, Work()
            )
        journal.save(account)
    for symbol in symbols:
        for note in symbol.prices.notes:
            log.warning(note if len(symbols) == 1 else f"{symbol.name}: {note}")
    for note in basket_notes(symbols) + agent.notes(symbols):
        log.warning(note)
    return status(name)


def _part(symbol: Symbol, typed: Any) -> Part:
    prices = symbol.prices
    # A link keeps its own path, so that it can be pointed at a newer file.
    is_path = prices.kind == "file" and Path(typed).expanduser().is_file()
    return Part(
        symbol=symbol.name,
        source=str(Path(typed).expanduser().absolute()) if is_path else prices.source,
        kind=prices.kind,
        player=symbol.player,
        warmup=symbol.advice.warmup,
        bars_per_year=prices.bars_per_year,
        intraday=prices.intraday,
        closes_only=prices.closes_only,
        currency=prices.currency,
        exchange=prices.exchange,
        timezone=prices.timezone,
    )
