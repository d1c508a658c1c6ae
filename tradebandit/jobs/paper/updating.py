"""One transaction's work: take an account to the end of its prices, and leave a message if there is news."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from tradebandit.data import Prices
from tradebandit.formats import stamp
from tradebandit.jobs.paper import listings, outlook, stepping, ticket, wording
from tradebandit.jobs.paper.account import Account, Part
from tradebandit.jobs.paper.journal import Message
from tradebandit.jobs.paper.outlook import Outlook
from tradebandit.jobs.paper.replay import PartReplay, Replay
from tradebandit.jobs.paper.stepping import Run
from tradebandit.settings.kinds import last_instant
from tradebandit.trading.wording import some_names


@dataclass(frozen=True, eq=False)
class Updated:
    account: Account
    outlook: Outlook
    message: Message | None
    replay: Replay | None


def update(
    run: Run, account: Account, loaded: Sequence[Prices], benchmark: Prices | None, until: pd.Timestamp | None
) -> tuple[Account, list[PartReplay]]:
    """`loaded` has the whole history of each of the account's symbols."""
    parts, replays = [], []
    for part, own in account.by_part(loaded):
        end = _end_for(run, part, own, until)
        if part.balance and end is not None and last_instant(end).value < part.balance.as_of:
            replay = None
        else:
            cut = (listings.cut(prices, end) for prices in own)
            updates = [listings.updated(*pair, run.accept) for pair in zip(part.listings, cut, strict=True)]
            replay = stepping.step(run, account, part, updates)
        if replay:
            replay.note(levels=ticket.levels(replay, part.as_of))
        elif part.balance:
            replay = PartReplay(account, part)
        parts.append(replay.part if replay else part)
        replays += [replay] if replay else []
    account = replace(account, parts=parts)
    if account.benchmark and benchmark and replays:
        newest = max(replay.panel.dates[-1] for replay in replays)
        account = replace(
            account,
            benchmark=listings.updated(account.benchmark, benchmark.until(newest), run.accept).listing,
        )
    return account, replays


def conclude(name: str, run: Run, account: Account, replays: list[PartReplay], posts: bool) -> Updated:
    """Save the account with its notes and, if it `posts`, put its message into the outbox."""
    replay = Replay(account, replays) if replays else None
    ahead = outlook.of_account(run.journal, account, replay)
    tasks = wording.tasks(ahead)
    exits = [fill for fill in run.rows["fills"] if fill["reason"] in wording.EXITS]
    message = None
    if exits or (tasks.keys() - account.announced and account.state == "active"):
        message = wording.message(name, ahead, exits, list(tasks.values()))
        if posts:
            run.journal.post(message)
    account = replace(account, announced=list(tasks)) if account.state == "active" else account
    run.journal.note(run.notes)
    run.journal.save(account)
    return Updated(account, ahead, message, replay)


def _end_for(
    run: Run, part: Part, loaded: Sequence[Prices], until: pd.Timestamp | None
) -> pd.Timestamp | None:
    """A portfolio books no day that one of its symbols may still deliver."""
    if run.begins and part.balance:
        return just(pd.Timestamp(part.balance.as_of))
    if len(loaded) == 1 or not (late := listings.awaited(loaded, until)):
        return until
    end = min(prices.bars.index[-1] for prices in late)
    for listing, prices in zip(part.listings, loaded, strict=True):
        if len(listing.bars) and prices.bars.index[-1] < listing.bars.index[-1]:
            raise listings.shortened(listing)
    run.waiting = (
        f"The portfolio waits for the bars of {some_names([one.name for one in late])} after {stamp(end)}."
    )
    return just(max(end, pd.Timestamp(part.balance.as_of)) if part.balance else end)


def just(moment: pd.Timestamp) -> pd.Timestamp:
    """Up to that bar. At midnight the time itself would stand for a whole day of intraday bars."""
    return moment + pd.Timedelta(1, "us")
