"""An account's symbols: read their sources again, and lay what is there over the bars that were booked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.data import Prices, clock
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.paper.account import Listing
from tradebandit.jobs.paper.restatement import COLUMNS, QUOTED, Restatement, restate
from tradebandit.jobs.settings.paper import AS_OF
from tradebandit.ledger.panel import MISSING_BARS
from tradebandit.schedule import WEEKLY
from tradebandit.settings.kinds import last_instant
from tradebandit.trading import baselines
from tradebandit.trading.settings import Settings
from tradebandit.trading.universe import Universe


@dataclass(frozen=True, eq=False)
class Update:
    listing: Listing
    """With the new bars."""
    seen: Prices
    """What the bots are shown: the source's own bars, and any booked ones that it no longer has."""
    restatement: Restatement
    changed: bool
    states_quotes: bool
    """Whether the source tells what a real share cost."""


def listing_of(prices: Prices, bars: pd.DataFrame | None = None) -> Listing:
    """By default with no bar booked."""
    return Listing(
        name=prices.name,
        source=prices.source,
        ticker=prices.ticker,
        kind=prices.kind,
        bars_per_year=prices.bars_per_year,
        bar_size=prices.reading.get("bar_size"),
        intraday=prices.intraday,
        closes_only=prices.closes_only,
        currency=prices.currency,
        exchange=prices.exchange,
        timezone=prices.timezone,
        bars=_table(prices).iloc[:0] if bars is None else bars,
    )


def prices_of(listing: Listing) -> Prices:
    return Prices(
        listing.name,
        listing.source,
        listing.kind,
        listing.bars.iloc[:, :QUOTED],
        listing.bars_per_year,
        intraday=listing.intraday,
        closes_only=listing.closes_only,
        currency=listing.currency,
        exchange=listing.exchange,
        timezone=listing.timezone,
        reading={"bar_size": listing.bar_size},
        quoted_scale=listing.bars.to_numpy()[:, QUOTED],
    )


def universe_of(prices: Sequence[Prices], settings: Settings, extra: dict[str, pd.Series]) -> Universe:
    """On all their dates, since an account outlives a symbol."""
    ends = [one.bars.index[-1] for one in prices if len(one.bars)]
    return Universe.of(prices, replace(settings, start=min(ends), end=max(ends)), extra)


def load(listings: Sequence[Listing], settings: Settings) -> list[Prices]:
    """Each one's finished bars, under its own name. A file of many tickers is read once."""
    sources = list(dict.fromkeys(listing.source for listing in listings))
    loaded = []
    for prices in data.load_many(sources, settings.reading, offline=settings.offline, end=settings.end):
        if not isinstance(prices, Prices):
            raise prices
        loaded.append(prices)
    groups = groupby(loaded, key=lambda prices: prices.source)
    found = {source: list(group) for source, (_, group) in zip(sources, groups, strict=True)}
    chosen = []
    for listing in listings:
        own = [one for one in found[listing.source] if listing.ticker in (None, one.ticker)]
        if len(own) != 1:
            problem = "no longer has" if not own else "now has other tickers beside"
            raise TradebanditError(f"{listing.source} {problem} {listing.name}. Restore it.")
        chosen.append(replace(finished(own[0], settings.end), name=listing.name))
    return chosen


def finished(prices: Prices, until: pd.Timestamp | None) -> Prices:
    index = cut(prices, until).bars.index
    # A day's leeway, since a file's clock may be ahead of UTC.
    if len(index) and index[-1] > clock.now().tz_localize(None) + pd.Timedelta(days=1):
        raise TradebanditError(
            f"{prices.source} has a bar for {stamp(index[-1])}, which is still to come. Mend that date."
        )
    return data.finished(prices)


def cut(prices: Prices, until: pd.Timestamp | None) -> Prices:
    return prices if until is None else prices.until(last_instant(until))


def missing_bars(prices: Prices, among: Sequence[Prices], until: pd.Timestamp | None) -> int:
    """How many bars a portfolio has after the last of this symbol's, counted up to twice `MISSING_BARS`."""
    last, end = prices.bars.index[-1], until and last_instant(until)
    later = [
        one.bars.loc[last:end].index[: 2 * MISSING_BARS].to_numpy()
        for one in among
        if one.bars.index[-1] > last
    ]
    dates = np.setdiff1d(np.concatenate(later), last.to_datetime64()) if later else np.empty(0, "M8[ns]")
    on_weekdays = any(WEEKLY < one.bars_per_year < 365 for one in among)
    return int(np.is_busday(dates.astype("M8[D]")).sum()) if on_weekdays else len(dates)


def awaited(portfolio: Sequence[Prices], until: pd.Timestamp | None) -> list[Prices]:
    """The symbols whose newest bars may yet come. One that is up to date by its calendar had a holiday."""
    unsure = (one for one in portfolio if one.kind != "yahoo" or one.stale)
    return [one for one in unsure if 0 < missing_bars(one, portfolio, until) < MISSING_BARS]


def updated(listing: Listing, prices: Prices, accept: bool) -> Update:
    """`prices` are cut where the run ends."""
    source = _table(prices)
    booked, stated = listing.bars, prices.quoted_scale is not None
    if booked.empty:
        change = Restatement(source)
    elif source.empty or source.index[-1] < booked.index[-1]:
        raise shortened(listing)
    else:
        source = source if listing.joined is None else source.loc[pd.Timestamp(listing.joined) :]
        change = restate(listing.name, booked, source, stated, accept)
    if change.joined is not None:
        source = source.loc[change.joined :]
    if len(change.bars) > len(source):
        seen = pd.concat([change.bars.drop(source.index, errors="ignore"), source]).sort_index()
        extra = seen[list(source)[len(COLUMNS) :]].set_axis(prices.extra.columns, axis=1)
        prices = replace(prices, bars=seen.iloc[:, :QUOTED], extra=extra, quoted_scale=None)
    after = replace(
        listing_of(prices, change.bars),
        source=listing.source,
        joined=listing.joined if change.joined is None else change.joined.value,
    )
    changed = len(change.bars) > len(booked) or bool(change.revised or change.joined)
    return Update(after, prices, change, changed, stated)


def shortened(listing: Listing) -> TradebanditError:
    return TradebanditError(
        f"The prices of {listing.name} end before {stamp(listing.bars.index[-1])}, which the account has "
        f"booked. Restore the newer bars of {listing.source}."
    )


def load_benchmark(settings: Settings) -> Prices | None:
    return None if settings.benchmark is None else data.finished(baselines.load_benchmark(settings))


def until(as_of: Any, settings: Settings) -> pd.Timestamp | None:
    """The last day that a run may book."""
    day = None if as_of is None else AS_OF.kind("as_of", as_of)
    return min(filter(None, [day, settings.end]), key=last_instant, default=None)


def _table(prices: Prices) -> pd.DataFrame:
    scale = np.ones(len(prices.bars)) if prices.quoted_scale is None else prices.quoted_scale
    values = np.column_stack([prices.bars.to_numpy(), scale, prices.extra.to_numpy(float)])
    names = [*COLUMNS, *(f"extra {name}" for name in prices.extra.columns)]
    return pd.DataFrame(values, prices.bars.index, pd.Index(names, object), copy=False)
