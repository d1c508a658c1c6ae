"""An account's life between its runs: money in and out, other bots, a pause, and its end."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from tradebandit.console import log
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.paper import booking, choosing, listings, notifying, publishing, ticket, updating
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper.account import Account, State
from tradebandit.jobs.paper.replay import PartReplay, replays_of
from tradebandit.jobs.paper.stepping import Run
from tradebandit.jobs.paper.summary import status
from tradebandit.jobs.settings.paper import CHANGING
from tradebandit.report.figures import number
from tradebandit.settings import kinds, refuse_unknown
from tradebandit.trading.agents import NONE
from tradebandit.trading.loading import load_extra
from tradebandit.trading.settings import Settings
from tradebandit.trading.wording import some_names

AMOUNT = kinds.number("an amount such as 500, up to 1e15", lambda amount: 0 < abs(amount) <= 1e15, "AMOUNT")
Edit = Callable[[Run, Account], Account]


def deposit(name: str, amount: float | str) -> dict[str, Any]:
    """Pay money in, or with a negative amount take it out, at the open after the last booked close.

    It is invested, or sold for, in proportion to what is held. The benchmark gets it too. Returns the status.
    """
    paid = AMOUNT("amount", amount)

    def edit(run: Run, account: Account) -> Account:
        replays = [
            PartReplay(account, part) for part in account.parts if part.balance and part.balance.equity > 0
        ]
        if not replays:
            raise TradebanditError(
                f"{name} holds no money that is trading, so open a new account with --cash."
            )
        worth = [float(one.statement.equity[-1] + one.rules.deposits[-1:].sum()) for one in replays]
        if -paid > sum(worth) + 0.005:
            raise TradebanditError(
                f"{name} is worth {number(sum(worth))}, so {number(-paid)} cannot be taken out."
            )
        changed = {}
        for replay, own in zip(replays, worth, strict=True):
            share, as_of = own / sum(worth) if paid < 0 else 1 / len(replays), int(replay.panel.times[-1])
            replay = replay.having(deposits=[*replay.part.deposits, (as_of, paid * share)])
            run.book("orders", booking.orders(replay, replay.panel.last), replay.panel.dates[-1])
            changed[replay.part.name] = replace(replay.part, levels=ticket.levels(replay, as_of))
        way = "paid in" if paid > 0 else "taken out"
        run.notes.append(f"{number(abs(paid))} is {way} at the open after {_as_of(account)}.")
        return replace(account, parts=[changed.get(part.name, part) for part in account.parts])

    return _edited(name, edit)


def withdraw(name: str, amount: float | str) -> dict[str, Any]:
    """Take money out; see `deposit`."""
    return deposit(name, -abs(AMOUNT("amount", amount)))


def change(name: str, **flags: Any) -> dict[str, Any]:
    """Hand the account to other bots or another agent at its last booked close, and keep its history.

    They start as a new account would, and the next orders take what is held to what they want. With new
    `bots`, the agent and the spacing are chosen anew unless they are given. Returns the status.
    """
    flags = {key: value for key, value in flags.items() if value is not None}
    refuse_unknown(flags, CHANGING)

    def edit(run: Run, account: Account) -> Account:
        account = account.in_workspace()
        dropped = {"agent", "spacing"} if "bots" in flags else set()
        if "agent" in flags and (account.policy == NONE) != (str(flags["agent"]).lower() == NONE):
            dropped.add("spacing")
        usual = Settings().flat()
        kept = {
            key: value
            for key, value in account.given.items()
            if key not in dropped and value != usual.get(key)
        }
        settings, bots = choosing.loadable(Settings.of(kept | flags))
        if len(account.parts) > 1 and any(bot.is_portfolio for bot in bots):
            raise TradebanditError(
                f"{name} is a basket of separate parts, and a portfolio needs one. Open a new account.",
                "bots",
            )
        loaded, run.bots, run.extra = listings.load(account.listings, settings), bots, load_extra(settings)
        closes = [pd.Timestamp(part.balance.as_of) for part in account.parts if part.balance]
        until = updating.just(max(closes)) if closes else settings.end
        shown = [listings.cut(prices, until) for prices in loaded]
        groups = (
            [shown]
            if len(account.parts) == 1
            else [[one if len(one.bars) else whole] for one, whole in zip(shown, loaded, strict=True)]
        )
        setups = choosing.tried(settings, bots, groups, run.extra)
        account, notes = choosing.chosen(account, settings, setups, max(closes, default=settings.start))
        for note in notes:
            log.warning(note)
        agent = "as written" if account.policy == NONE else f"under {account.settings.agent}"
        run.notes.append(f"From {_as_of(account)} on the account runs {some_names(account.bots)}, {agent}.")
        run.begins, run.offline = True, settings.offline
        return updating.update(run, account, loaded, None, until)[0] if closes else account

    return _edited(name, edit)


def pause(name: str) -> dict[str, Any]:
    """Let `run` pass over the account. Once resumed, it catches up on the bars that it has missed."""
    return _put(name, "paused", "Paused")


def resume(name: str) -> dict[str, Any]:
    return _put(name, "active", "Resumed")


def close(name: str) -> dict[str, Any]:
    """End the account for good at its last booked close. Its history stays, and its orders lapse."""
    return _put(name, "closed", "Closed")


def _put(name: str, state: State, done: str) -> dict[str, Any]:
    def edit(run: Run, account: Account) -> Account:
        if account.state != state:
            run.notes.append(f"{done} at {_as_of(account)}.")
        parts = [replace(part, levels=[]) for part in account.parts] if state == "closed" else account.parts
        return replace(account, state=state, parts=parts)

    return _edited(name, edit)


def _edited(name: str, edit: Edit) -> dict[str, Any]:
    with journals.writing(name) as journal:
        account, run = journal.account(), Run(journal, [], {})
        if account.state == "closed":
            raise TradebanditError(
                f"The account {name} is closed. Open a new one with `tradebandit paper init`."
            )
        account = edit(run, account)
        updated = updating.conclude(name, run, account, replays_of(account), notifying.wanted(name))
    for warning in notifying.delivered(name):
        log.warning(warning)
    publishing.redraw(name, updated)
    return status(name)


def _as_of(account: Account) -> str:
    closes = [part.balance.as_of for part in account.parts if part.balance]
    return f"the close of {stamp(max(closes))}" if closes else "its start"
