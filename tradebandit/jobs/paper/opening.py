"""`paper init`: fix an account's settings, and make its first decision."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from tradebandit import data, workspace
from tradebandit.console import log
from tradebandit.errors import TradebanditError, about
from tradebandit.jobs.paper import choosing, lastrun, listings, notifying, outlook, publishing, updating
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper.account import Account, Part
from tradebandit.jobs.paper.replay import PartReplay
from tradebandit.jobs.paper.stepping import Run
from tradebandit.jobs.paper.summary import status
from tradebandit.jobs.settings.keywords import PaperKeywords
from tradebandit.jobs.settings.paper import IGNORED, SETTINGS
from tradebandit.report.figures import number
from tradebandit.settings import takes
from tradebandit.trading.loading import load_all, load_extra, refuse_unlike
from tradebandit.trading.settings import Settings, gather
from tradebandit.trading.universe import Universe
from tradebandit.trading.wording import span_of


@takes(SETTINGS)
def init(
    name: str,
    *sources: Any,
    strategy: str | Path | None = None,
    as_of: Any = None,
    notify: str | None = None,
    **flags: Unpack[PaperKeywords],
) -> dict[str, Any]:
    """Open an account, and return its status. The keywords are `backtest`'s, and `notify` is an apprise URL.

    Without `start` it opens on the newest bar, having learnt from all those before.

    >>> init("trial", "sample:nasdaq", start="2018-01-02")["as_of"]
    '2018-01-02'
    """
    if Path(name).suffix and Path(name).is_file():
        raise TradebanditError(
            f"{name} is a file. Put the account's name first: paper init NAME {name}", "name"
        )
    with about("name"):
        journals.require_unused(name)
    url = None if notify is None else notifying.checked(notify)
    sources, given = _gathered(sources, strategy, flags)
    # With no start, `learn_from` waits for the newest bar to become one.
    learn_from = given.pop("learn_from", None) if given.get("start") is None else None
    settings, bots = choosing.loadable(Settings.of(given))
    until = listings.until(as_of, settings)
    with about("sources"):
        loaded = [listings.finished(one, until) for one in load_all(sources, replace(settings, end=until))]
    refuse_unlike(loaded, settings)
    shown = [listings.cut(prices, until) for prices in loaded]
    groups = [shown] if any(bot.is_portfolio for bot in bots) else [[prices] for prices in shown]
    if empty := [group for group in groups if not any(len(prices.bars) for prices in group)]:
        whole = next(prices for prices in loaded if prices.name == empty[0][0].name)
        raise TradebanditError(f"No bars lie before --as-of and --end: {span_of(whole)}.", "end")
    if settings.start is None:
        settings = _from_the_newest_bar(settings, groups, learn_from)
    assert settings.start is not None
    extra, benchmark = load_extra(settings), listings.load_benchmark(settings)
    setups = choosing.tried(settings, bots, groups, extra)
    parts = [
        Part(list(map(listings.listing_of, group)), one.player, 0)
        for group, one in zip(groups, setups, strict=True)
    ]
    account = Account(
        {},
        "",
        [],
        {},
        parts,
        str(workspace.home()),
        benchmark=listings.listing_of(benchmark) if benchmark else None,
    )
    account, notes = choosing.chosen(account, settings, setups, settings.start)
    indexes = [(setup.universe.index, setup.first) for setup in setups]
    firsts = [
        first
        for index, warmup in indexes
        for first in index[max(warmup, index.searchsorted(settings.start)) :][:1]
    ]
    with journals.creating(name) as (journal, folder):
        run, replays = Run(journal, bots, extra), list[PartReplay]()
        if firsts:
            account, replays = updating.update(run, account, loaded, benchmark, updating.just(min(firsts)))
            _refuse_too_little_cash(replays)
        if url:
            notifying.keep_url(folder, url)
        updated = updating.conclude(name, run, account, replays, posts=bool(url))
    ends = [(one, prices.bars.index[-1]) for one, prices in zip(account.listings, loaded, strict=True)]
    lastrun.write(name, None, bool(outlook.staleness(ends, until)))
    notes += [
        note if len(loaded) == 1 else f"{prices.name}: {note}" for prices in loaded for note in prices.notes
    ]
    for note in [*notes, *notifying.delivered(name)]:
        log.warning(note)
    publishing.redraw(name, updated)
    return status(name)


def _gathered(
    sources: tuple[Any, ...], strategy: str | Path | None, flags: Mapping[str, Any]
) -> tuple[Any, dict[str, Any]]:
    chosen, given = gather(
        sources, strategy, flags, extra=[name for name in IGNORED if name not in Settings.declared()]
    )
    if Settings.of({"fill": given.get("fill")}).fill == "close":
        raise TradebanditError(
            "A paper account learns of a close only after it, so it cannot trade there. Drop --fill close.",
            "fill",
        )
    for source in chosen:
        choosing.anchored(source)
    return chosen, {key: value for key, value in given.items() if key not in IGNORED}


def _from_the_newest_bar(
    settings: Settings, groups: Sequence[Sequence[data.Prices]], learn_from: Any
) -> Settings:
    """A portfolio starts on the newest date that its symbols share, and learns from the oldest."""
    indexes = [Universe.of(group, settings, {}).index for group in groups]
    given = {
        "start": max(index[-1] for index in indexes),
        "learn_from": learn_from or min(index[0] for index in indexes),
    }
    checked = Settings.of(given)
    return replace(settings, start=checked.start, learn_from=checked.learn_from)


def _refuse_too_little_cash(replays: Sequence[PartReplay]) -> None:
    for replay in replays:
        cash, closes = replay.account.part_cash, replay.closes[replay.panel.listed[:, -1]]
        if replay.settings.whole_shares and not replay.settings.deposit and cash < closes.min():
            raise TradebanditError(
                f"The cash for {replay.part.name}, {number(cash)}, is too small for one share, which costs "
                f"{number(closes.min())}. Raise --cash, or drop --whole-shares.",
                "cash",
            )
