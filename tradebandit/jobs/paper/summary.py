"""What an account shows. Nothing here reads a price source, runs a bot, or writes."""

from typing import Any

import pandas as pd

from tradebandit.errors import TradebanditError
from tradebandit.formats import plain
from tradebandit.jobs.paper import expectation, lastrun, outlook
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper.account import Account
from tradebandit.jobs.paper.history import History, growth
from tradebandit.jobs.paper.journal import Journal
from tradebandit.jobs.paper.outlook import Outlook
from tradebandit.jobs.paper.replay import Replay
from tradebandit.jobs.paper.updating import Updated
from tradebandit.jobs.paper.wording import status_sentence
from tradebandit.trading.baselines import HOLDING

PAGE = "account.html"
TICKET = ["symbol", "kind", "side", "shares", "price", "change", "reason", "bots"]


def status(name: str) -> dict[str, Any]:
    """What is held, the next orders and their reasons, and the result beside what was to be expected."""
    with journals.reading(name) as journal:
        return _status(name, journal, *_replayed(journal)) | {"rounds": journal.rounds()}


def status_and_tables(name: str) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    with journals.reading(name) as journal:
        account, replay = _replayed(journal)
        summary = _status(name, journal, account, replay) | {"rounds": journal.rounds()}
        return summary, History(journal, account, replay).tables()


def for_page(name: str, updated: Updated | None = None) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """Only what a page shows. After a run, the account has just been checked and walked."""
    with journals.reading(name, check=updated is None) as journal:
        account, replay = (updated.account, updated.replay) if updated else _replayed(journal)
        history = History(journal, account, replay)
        tables = {
            "growth.csv": growth(replay),
            "trades.csv": history.rows("fills"),
            "actions.csv": history.rows("actions"),
        }
        if account.agent:
            tables["rounds.csv"] = history.rounds()
        return _status(name, journal, account, replay, updated.outlook if updated else None), tables


def accounts() -> list[dict[str, Any]]:
    """Every account in the workspace. One that cannot be opened has only its `name` and `error`."""
    found = []
    for name in journals.names():
        try:
            with journals.reading(name) as journal:
                found.append(plain(_overview(name, journal, *_replayed(journal))) | {"error": None})
        except TradebanditError as error:
            found.append({"name": name, "error": str(error)})
    return found


def orders(name: str) -> pd.DataFrame:
    """What to place before the next open: the orders, sales first, and then the stops and targets."""
    with journals.reading(name) as journal:
        ahead = outlook.of_account(journal, *_replayed(journal))
    rows = [
        one | {"kind": "market", "change": "set", "bots": ", ".join(one["asked_by"])}
        for one in ahead["next_orders"]
    ]
    rows += [{**one, "reason": one["kind"], "bots": one["bot"]} for one in ahead["levels"]]
    return pd.DataFrame(rows, columns=TICKET).astype({"shares": float, "price": float}).round(10)


def equity(name: str) -> pd.DataFrame:
    """At each close, on the prices as now known: `equity`, `buy_and_hold`, and a `unit` of each."""
    with journals.reading(name) as journal:
        return growth(_replayed(journal)[1])


def _replayed(journal: Journal) -> tuple[Account, Replay | None]:
    account = journal.account()
    return account, Replay(account) if any(part.balance for part in account.parts) else None


def _status(
    name: str, journal: Journal, account: Account, replay: Replay | None, ahead: Outlook | None = None
) -> dict[str, Any]:
    own, held = replay.metrics(journal.rewards()) if replay else ({}, {})
    summary = plain({
        **_overview(name, journal, account, replay, ahead),
        "opened": replay.basket.times[0] if replay else None,
        "caught_up": len(replay.basket.times) - journal.days_on_time() if replay else 0,
        "metrics": own,
        "buy_and_hold": held,
        "expected": replay and _expected(account, replay),
        "notes": journal.table("notes").to_dict("records"),
        "settings": account.given | {"sources": list(dict.fromkeys(one.source for one in account.listings))},
    })  # fmt: skip
    return {"sentence": status_sentence(summary), **summary}


def _overview(
    name: str, journal: Journal, account: Account, replay: Replay | None, ahead: Outlook | None = None
) -> dict[str, Any]:
    settings, page = account.settings, journals.folder_of(name) / PAGE
    booked = [
        (one, pd.Timestamp(part.balance.as_of))
        for part in account.parts
        if part.balance
        for one in part.listings
    ]
    stale = outlook.staleness(booked, settings.end, "booked bars")
    return {
        "name": name,
        "agent": settings.agent,
        "policy": account.policy,
        "bots": account.bots,
        "benchmark": account.benchmark.name if account.benchmark else HOLDING,
        "starting_cash": settings.cash,
        "stale": stale if account.state == "active" else None,
        "last_run": lastrun.read(name),
        "unsent": len(journal.outbox()),
        "page": page if page.is_file() else None,
        **(ahead or outlook.of_account(journal, account, replay)),
    }


def _expected(account: Account, replay: Replay) -> expectation.Expected | None:
    began = min(one.panel.dates[one.bar(one.part.strategies[-1].start)] for one in replay.parts)
    return expectation.expected(
        account.backtested, replay.sheet.units[replay.basket.times.searchsorted(began) :]
    )
