"""`paper run`: book every bar that an account has not yet seen, once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tradebandit.bots import Bot, choose_bots
from tradebandit.data import Prices, ReadOptions
from tradebandit.errors import TradebanditError
from tradebandit.formats import plain
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper import lastrun, listings, notifying, outlook, publishing, updating, wording
from tradebandit.jobs.paper.account import Account
from tradebandit.jobs.paper.journal import Message
from tradebandit.jobs.paper.replay import PartReplay, replays_of
from tradebandit.jobs.paper.stepping import Run
from tradebandit.jobs.paper.summary import PAGE
from tradebandit.jobs.paper.updating import Updated
from tradebandit.settings import several
from tradebandit.trading import usersfiles
from tradebandit.trading.loading import load_extra
from tradebandit.trading.settings import Settings

ADDED_UP = ("accept_jumps", "split")
"""Reading flags whose new values join those that the account remembers."""


def run(
    *names: str, as_of: Any = None, accept_changes: bool = False, offline: bool = False, **reading: Any
) -> list[dict[str, Any]]:
    """Bring the named accounts, or all, up to date, and say for each what was done.

    An account that fails has `ok` false and its `error`, and does not stop the others. `reading` takes the
    flags that say how to read a source, such as `accept_jumps`; the account remembers them.
    """
    listings.until(as_of, Settings())
    reading = {key: value for key, value in reading.items() if value}
    reading = {key: value for key, value in ReadOptions.of(reading).flat().items() if key in reading}
    named = [str(one) for name in names for one in several(name)]
    if not (chosen := list(dict.fromkeys(named)) or journals.names()):
        raise journals.no_accounts()
    outcomes = []
    for name in chosen:
        try:
            outcome, updated = _run_one(name, as_of, accept_changes, bool(offline), reading)
        except Exception as error:  # whatever it is, the other accounts must still run
            cause = str(error) if isinstance(error, TradebanditError) else f"{type(error).__name__}: {error}"
            outcome, updated = {"name": name, "ok": False, "error": cause}, None
        outcomes.append(_told(outcome, updated) if name in journals.names() else outcome)
    return outcomes


def _run_one(
    name: str, as_of: Any, accept: bool, offline: bool, reading: dict[str, Any]
) -> tuple[dict[str, Any], Updated]:
    with journals.writing(name) as journal:
        account, work = journal.account(), Run(journal, [], {}, accept, offline=offline)
        if account.state == "active":
            account, replays = _brought_up(name, work, _rereading(account.in_workspace(), reading), as_of)
        else:
            replays = replays_of(account)
        updated = updating.conclude(name, work, account, replays, notifying.wanted(name))
    booked = work.rows["equity"]
    outcome = plain({
        "name": name,
        "ok": not work.behind,
        "error": work.behind,
        "stale": " ".join(filter(None, [work.behind, work.stale])) or None,
        "waiting": work.waiting,
        "bars": len({row["date"] for row in booked}),
        "caught_up": len({row["date"] for row in booked if row["caught_up"]}),
        "decisions": len(work.rows["decisions"]),
        "fills": work.rows["fills"],
        "actions": work.rows["actions"],
        "notes": work.notes,
        "message": updated.message and "\n".join(updated.message),
        **updated.outlook,
    })  # fmt: skip
    return outcome | {"sentence": wording.run_sentence(outcome)}, updated


def _brought_up(name: str, work: Run, account: Account, as_of: Any) -> tuple[Account, list[PartReplay]]:
    account, work.bots, accepted = _with_its_bots(name, account, work.accept)
    until = listings.until(as_of, account.settings)
    settings = replace(account.settings, offline=work.offline, end=until)
    loaded, work.extra = listings.load(account.listings, settings), load_extra(settings)
    work.notes, (work.behind, work.stale) = [*account.untold, *accepted], _lateness(account, loaded, until)
    unfinished = (note for prices in loaded for note in prices.notes[-1:] if "before it closed" in note)
    work.waiting = next(unfinished, None)
    return updating.update(
        work, replace(account, untold=[]), loaded, listings.load_benchmark(settings), until
    )


def _told(outcome: dict[str, Any], updated: Updated | None) -> dict[str, Any]:
    """What follows the commit: the messages, the record of the run, and the page.

    A failure is told once, and so is a file that has stopped growing.
    """
    name, error, stale = outcome["name"], outcome["error"], outcome.get("stale")
    last = lastrun.read(name)
    fails_anew = bool(error) and (last is None or last["error"] != error)
    outcome["went_stale"] = bool(stale and not error and not outcome["bars"] and last and not last["stale"])
    if notifying.wanted(name) and (fails_anew or outcome["went_stale"]):
        notifying.report_failure(name, Message(f"{name}: the run failed", str(error or stale)))
    was_stale = bool(last and last["stale"])
    lastrun.write(name, error, was_stale if error else bool(stale))
    outcome["undelivered"] = " ".join(notifying.delivered(name)) or None
    folder = journals.folder_of(name)
    written = [
        file.stat().st_mtime_ns if file.exists() else 0 for file in (folder / PAGE, folder / journals.FILE)
    ]
    if written[0] <= written[1] or (last and (last["error"], was_stale)) != (error, bool(stale)):
        publishing.redraw(name, updated, quietly=bool(error))
    return outcome


def _lateness(
    account: Account, loaded: Sequence[Prices], until: pd.Timestamp | None
) -> tuple[str | None, str | None]:
    """Why Yahoo's newest bars are missing, and which files are stale. A delisted symbol is neither."""
    behind, files = [], []
    for part, own in account.by_part(loaded):
        for listing, prices in zip(part.listings, own, strict=True):
            if listings.missing_bars(prices, own, until) < listings.MISSING_BARS:
                behind += [prices.stale] if prices.stale else []
                files += [(listing, prices.bars.index[-1])] if listing.kind != "yahoo" else []
    return " ".join(behind) or None, outlook.staleness(files, until)


def _rereading(account: Account, reading: dict[str, Any]) -> Account:
    added = {
        key: list(dict.fromkeys([*account.given.get(key, []), *reading[key]]))
        for key in ADDED_UP
        if key in reading
    }
    return replace(account, given=account.given | reading | added)


def _with_its_bots(name: str, account: Account, accept: bool) -> tuple[Account, list[Bot], list[str]]:
    changed = ", ".join(usersfiles.changed(account.files))
    if changed and not accept:
        raise TradebanditError(
            f"{changed} has changed since the account {name} last ran. Restore it or, to go on with the "
            f"new code, run `tradebandit paper run {name} --accept-changes`."
        )
    bots = choose_bots(account.settings.bots)
    if [bot.name for bot in bots] != account.bots:
        raise TradebanditError(
            f"The account {name} runs the bots {', '.join(account.bots)}, but {changed or 'its settings'} "
            f"now gives others. Restore them, or take the new ones with `tradebandit paper change {name}`."
        )
    files = usersfiles.digests([*account.given["bots"], account.given["agent"]], bots)
    notes = [f"The change to {changed} was accepted. Earlier decisions stand."] if changed else []
    return replace(account, files=files), bots, notes
