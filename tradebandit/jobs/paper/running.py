"""`paper run`: book every bar that an account has not yet seen, once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pandas as pd

from tradebandit import data, workspace
from tradebandit.bots import Bot, choose_bots
from tradebandit.data import clock
from tradebandit.errors import TradebanditError, unknown
from tradebandit.formats import plain, stamp
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper import outlook, stepping
from tradebandit.jobs.paper.account import Account, Part
from tradebandit.jobs.paper.journal import Journal
from tradebandit.jobs.paper.wording import run_sentence
from tradebandit.jobs.trading.symbols import Symbol, prepare
from tradebandit.trading import usersfiles, values


@dataclass
class Work:
    """What one run has added to a journal."""

    rows: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)

    def records(self, table: str) -> list[dict[Any, Any]]:
        return [row for rows in self.rows[table] for row in rows.to_dict("records")]


def run(
    *names: str, as_of: Any = None, accept_changes: bool = False, offline: bool = False, **reading: Any
) -> list[dict[str, Any]]:
    """Bring the named accounts, or all, up to date, and say for each what was done.

    An account that fails has `ok` false and its `error`, and does not stop the others. `reading` takes the
    flags that say how to read a source, such as `accept_jumps`; the account remembers them.
    """
    until = None if as_of is None else last_day(as_of)
    reading = {key: value for key, value in reading.items() if value}
    for key in reading.keys() - (known := asdict(data.ReadOptions())):
        raise unknown("setting", key, known)
    named = [str(one) for name in names for one in values.several(name)]
    if not (chosen := list(dict.fromkeys(named)) or journals.names()):
        raise journals.no_accounts()
    outcomes = []
    for name in chosen:
        try:
            outcomes.append(_run_one(name, until, accept_changes, offline, reading))
        except Exception as error:  # whatever it is, the other accounts must still run
            cause = str(error) if isinstance(error, TradebanditError) else f"{type(error).__name__}: {error}"
            outcomes.append({"name": name, "ok": False, "error": cause})
    return outcomes


def last_day(as_of: Any) -> pd.Timestamp:
    try:
        return values.moment("end", as_of)
    except TradebanditError:
        raise values.refusal("as_of", "a date such as 2019-12-31", as_of) from None


def _run_one(
    name: str, until: pd.Timestamp | None, accept: bool, offline: bool, reading: dict[str, Any]
) -> dict[str, Any]:
    work = Work()
    with journals.opened(name, writing=True) as journal:
        stored = journal.account()
        account = _rereading(stored.moved_to(workspace.home()), reading)
        settings = account.settings
        bots = choose_bots(settings.bots)
        account = replace(account, files=_checked_files(name, account, bots, accept, work))
        until = min(filter(None, [until, settings.end]), key=values.last_instant, default=None)
        loaded = []
        sources = [part.source for part in account.parts]
        for prices in data.load_many(sources, settings.reading, offline=offline, end=until):
            if isinstance(prices, TradebanditError):
                raise prices
            loaded.append(prices)
        account = advance(journal, account, bots, loaded, until, accept, work)
        if work.rows or account.setup != stored.setup:
            journal.save(account)
        outcome = outlook.of_account(journal, account)
    behind = [prices.stale for prices in loaded if prices.stale]
    ends = [(part, prices.bars.index[-1]) for part, prices in zip(account.parts, loaded, strict=True)]
    old_files = outlook.staleness([(part, end) for part, end in ends if part.kind != "yahoo"], until)
    booked = pd.concat(work.rows["equity"]) if work.rows else pd.DataFrame(columns=["date", "caught_up"])
    outcome = plain({
        "name": name,
        "ok": not behind,
        "error": " ".join(behind) or None,
        "stale": " ".join(filter(None, [*behind, old_files])) or None,
        "bars": booked["date"].nunique(),
        "caught_up": booked["date"][booked["caught_up"].astype(bool)].nunique(),
        "decisions": sum(map(len, work.rows["decisions"])),
        "fills": work.records("fills"),
        "actions": work.records("actions"),
        "notes": work.notes,
        **outcome,
    })  # fmt: skip
    return outcome | {"sentence": run_sentence(outcome)}


def advance(
    journal: Journal,
    account: Account,
    bots: Sequence[Bot],
    loaded: Sequence[data.Prices],
    until: pd.Timestamp | None,
    accept: bool,
    work: Work,
) -> Account:
    """Append each part's new rows to the journal, and return the account as it then stands."""
    parts = []
    for part, prices in zip(account.parts, loaded, strict=True):
        if symbol := _with_new_bars(account, part, bots, prices, until):
            step = stepping.step(account, symbol, part.standing, accept)
            if account.settings.supervisor:
                plain_symbol = replace(symbol, settings=replace(symbol.settings, supervisor=False))
                twin = stepping.step(account, plain_symbol, part.unsupervised, accept)
                part = replace(part, unsupervised=twin.standing)
            if step.reward is not None:
                journal.reward_latest(part.symbol, step.reward)
            newest = step.standing.as_of
            for table, rows in step.rows.items():
                if len(rows):
                    rows = rows.assign(symbol=part.symbol, caught_up=rows["date"] < newest)
                    journal.append(table, rows)
                    work.rows[table].append(rows)
            work.notes += step.notes
            part = replace(part, standing=step.standing)
        parts.append(part)
    now = clock.now().isoformat(timespec="seconds")
    journal.append("notes", pd.DataFrame({"time": now, "note": work.notes}))
    return replace(account, parts=parts)


def _with_new_bars(
    account: Account, part: Part, bots: Sequence[Bot], prices: data.Prices, until: pd.Timestamp | None
) -> Symbol | None:
    settings, standing, times = replace(account.settings, end=until), part.standing, prices.bars.index
    count = len(times) if until is None else times.searchsorted(values.last_instant(until), "right")
    if standing is None:
        if count <= max(part.warmup, times.searchsorted(settings.start)):
            return None
    elif until is not None and values.last_instant(until) <= standing.as_of:
        return None
    elif times[-1] < standing.as_of and (until is None or until >= standing.as_of):
        raise TradebanditError(
            f"The prices of {part.symbol} end on {stamp(times[-1])}, before {stamp(standing.as_of)}, which "
            f"the account has booked. Restore the newer bars of {part.source}."
        )
    elif not count or times[count - 1] <= standing.as_of:
        return None
    # A day's leeway, since a file's clock may be ahead of UTC.
    if times[count - 1] > clock.now().tz_localize(None) + pd.Timedelta(days=1):
        raise TradebanditError(
            f"{part.source} has a bar for {stamp(times[count - 1])}, which is still to come. Mend that date."
        )
    symbol = prepare(replace(prices, name=part.symbol), bots, settings, least_bars=1)
    return replace(symbol, player=part.player)


def _rereading(account: Account, reading: dict[str, Any]) -> Account:
    given = plain(
        {key: value for key, value in asdict(data.ReadOptions(**reading)).items() if key in reading}
    )
    given["accept_jumps"] = sorted({*account.given["accept_jumps"], *given.get("accept_jumps", [])})
    return replace(account, given=account.given | given)


def _checked_files(
    name: str, account: Account, bots: Sequence[Bot], accept: bool, work: Work
) -> dict[str, str]:
    files = usersfiles.digests([*account.given["bots"], account.given["agent"]], bots)
    changed = ", ".join(usersfiles.changed(account.files))
    if [bot.name for bot in bots] != account.bots:
        raise TradebanditError(
            f"The account {name} has learnt about the bots {', '.join(account.bots)}, but "
            f"{changed or 'its settings'} now gives others. Restore them, or open a new account."
        )
    if changed and not accept:
        raise TradebanditError(
            f"{changed} has changed since the account {name} last ran. Restore it or, to go on with the "
            f"new code, run `tradebandit paper run {name} --accept-changes`."
        )
    if changed:
        work.notes.append(f"The change to {changed} was accepted. Earlier decisions stand.")
    return files
