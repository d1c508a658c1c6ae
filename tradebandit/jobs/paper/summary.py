"""`paper status` and `paper list`. Neither reads a price source."""

from typing import Any

from tradebandit.errors import TradebanditError
from tradebandit.formats import plain
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper import outlook
from tradebandit.jobs.paper.account import Account
from tradebandit.jobs.paper.history import History
from tradebandit.jobs.paper.journal import Journal
from tradebandit.jobs.paper.wording import status_sentence


def status(name: str) -> dict[str, Any]:
    """The position, the pending order and its reasons, the next decision, and the result so far."""
    return status_and_history(name)[0]


def status_and_history(name: str) -> tuple[dict[str, Any], History]:
    with journals.opened(name) as journal:
        account = journal.account()
        summary, history = _overview(name, journal, account), History(journal, account)
    rounds = history.decisions[["date", "position", "probability", "reward", "caught_up", "symbol"]]
    summary = plain({
        **summary,
        **history.metrics(),
        "rounds": history.arranged(rounds).to_dict("records"),
        "notes": history.notes.to_dict("records"),
        "settings": account.given | {"sources": [part.source for part in account.parts]},
    })  # fmt: skip
    return {"sentence": status_sentence(summary), **summary}, history


def accounts() -> list[dict[str, Any]]:
    """Every account in the workspace. One that cannot be opened has only its `name` and `error`."""
    found = []
    for name in journals.names():
        try:
            with journals.opened(name) as journal:
                found.append(plain(_overview(name, journal, journal.account())) | {"error": None})
        except TradebanditError as error:
            found.append({"name": name, "error": str(error)})
    return found


def _overview(name: str, journal: Journal, account: Account) -> dict[str, Any]:
    settings = account.settings
    booked = [(part, part.standing.as_of) for part in account.parts if part.standing]
    return {
        "name": name,
        "agent": settings.agent,
        "policy": account.agent["name"],
        "starting_cash": settings.cash,
        "stale": outlook.staleness(booked, settings.end, "booked bars"),
        **outlook.of_account(journal, account),
    }
