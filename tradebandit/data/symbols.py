"""Prices for Yahoo symbols: from the cache, which is replaced only by a download that is at least as good."""

import os
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tradebandit.data import adjustment, cache, calendars, checks, clock, yahoo
from tradebandit.data.bars import restate, to_prices
from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import Prices
from tradebandit.data.yahoo import History, RateLimited, Unavailable
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp

PATIENCE = pd.Timedelta(days=5)
"""How long a null day holds later ones back, before it is taken for a day without trading."""
LONGEST_HOLIDAY = pd.Timedelta(days=12)
FORCE = "If Yahoo is right, run data fetch --force"


@dataclass
class Fetcher:
    """Loads the symbols of one batch, and makes no more calls once Yahoo has asked for a pause."""

    options: ReadOptions
    offline: bool
    end: pd.Timestamp | None
    force: bool
    traded: bool = True
    """False for rates and indicators, which may jump, and be zero or negative."""
    limited: RateLimited | None = None

    def load(self, symbol: str) -> Prices:
        entry, stale = self.entry(symbol)
        history = entry.history
        prices = to_prices(symbol, _rows(history.table), self.options, self.end)
        notes = [stale] if stale else []
        if history.lacks_gains and history.exchange is None:
            notes.append(f"The cache may count a fund's capital gains twice until {symbol} is fetched again.")
        if history.null_days:
            notes.append(f"Days without prices were dropped: {checks.listed(history.null_days)}.")
        return replace(
            prices,
            source=symbol,
            kind="yahoo",
            bars_per_year=365.0 if history.exchange == calendars.ALWAYS_OPEN else prices.bars_per_year,
            currency=history.currency,
            notes=(*notes, *prices.notes),
            stale=stale,
            exchange=history.exchange,
            timezone=history.timezone,
            reading={**prices.reading, "fetched": entry.fetched.isoformat(timespec="seconds")},
        )

    def entry(self, symbol: str) -> tuple[cache.Entry, str | None]:
        """The best history there is, and why it is stale if it is."""
        entry, failure = cache.read(symbol), None
        if entry is None or self.force or not self._is_fresh(entry) or entry.history.lacks_gains:
            try:
                entry = self._refresh(symbol, None if self.force else entry)
            except Unavailable as error:
                if entry is None or self.force:
                    raise TradebanditError(
                        f"Cannot get {symbol}: {error}.\n"
                        "Give a file of prices instead, or try sample:nasdaq or sample:sp500."
                    ) from error
                failure = str(error)
        if self._is_fresh(entry) or _may_have_been_closed(entry):
            return entry, None
        last = entry.history.table.index[-1]
        age = (clock.now().tz_localize(None) - last).days
        cause = failure or f"Yahoo has no prices for {stamp(entry.next_day)} yet"
        return entry, f"The prices of {symbol} are stale, ending on {stamp(last)} ({age} days ago): {cause}."

    def _is_fresh(self, entry: cache.Entry) -> bool:
        return clock.now() < entry.next_due or (self.end is not None and self.end < entry.next_day)

    def _refresh(self, symbol: str, old: cache.Entry | None) -> cache.Entry:
        if self.offline or os.environ.get("TRADEBANDIT_OFFLINE", "").lower() not in ("", "0", "false", "no"):
            raise Unavailable("tradebandit is offline" + ("" if old else ", and has no usable cached copy"))
        if self.limited:
            raise self.limited
        asked = clock.now()  # A day that finishes during the download is not finished in it.
        try:
            history = yahoo.download(symbol)
        except RateLimited as error:
            self.limited = error
            raise
        table = _finished(history, asked, old.history.table.index[-1] if old else None, self.traded)
        if old:
            cached = old.history.table
            table = self._without_late_faults(symbol, table, cached.index[-1]) if self.traded else table
            if flaw := _lost_days(table, cached) or (
                self.traded and _flaw(symbol, table, cached, self.options)
            ):
                raise Unavailable(f"the new download was refused, because {flaw}")
        nulls = history.table.loc[table.index[0] : table.index[-1]].index.difference(table.index)
        history = replace(history, table=table, null_days=tuple(map(stamp, nulls)))
        next_day = calendars.next_trading_day(history.exchange, table.index[-1] + calendars.DAY)
        due = calendars.accepted_at(history.exchange, history.timezone, next_day)
        entry = cache.Entry(history, asked, next_day, due)
        cache.write(symbol, entry)
        return entry

    def _without_late_faults(
        self, symbol: str, table: pd.DataFrame, cached_until: pd.Timestamp
    ) -> pd.DataFrame:
        """A new bad bar after `end` is no reason to go without the good ones before it."""
        if self.end is not None:
            for fault in _faults(symbol, table, self.options):
                if fault.time > max(self.end, cached_until, table.index[0]):
                    return _until(table, fault.time - calendars.DAY)
        return table


def _may_have_been_closed(entry: cache.Entry) -> bool:
    """Where holidays are not known, a day that Yahoo was asked for and does not have may be one."""
    place, now = (entry.history.exchange, entry.history.timezone), clock.now()
    if not entry.next_due <= entry.fetched <= now <= entry.next_due + LONGEST_HOLIDAY:
        return False
    if calendars.knows_holidays(entry.history.exchange, entry.next_day):
        return False
    return entry.fetched >= calendars.accepted_at(*place, calendars.last_finished_day(*place, now))


def _finished(
    history: History, moment: pd.Timestamp, cached_until: pd.Timestamp | None, traded: bool
) -> pd.DataFrame:
    """The real bars of finished days. An event on a null row moves to the next real bar."""
    table, days = history.table, history.table.index
    limit = calendars.last_finished_day(history.exchange, history.timezone, moment)
    real = (table["close"].notna() & table["adj_close"].notna() & (days <= limit)).to_numpy(copy=True)
    real &= (
        (days < limit) | (table["open"] > 0).to_numpy() | (not traded)
    )  # The newest bar may come in pieces.
    if cached_until is not None and calendars.knows_holidays(history.exchange, limit):
        for day in days[~real & (days > max(cached_until, limit - PATIENCE)) & (days <= limit)]:
            if calendars.next_trading_day(history.exchange, day) == day:
                real &= days < day
    if not real.any():
        raise Unavailable("Yahoo has no finished day with prices")
    table = _until(table, days[real][-1])
    real = real[: len(table)]
    next_real = np.cumsum(real) - real
    return table[real].assign(
        dividend=table["dividend"].groupby(next_real).sum().to_numpy(),
        gain=table["gain"].groupby(next_real).sum().to_numpy(),
        split=table["split"].groupby(next_real).prod().to_numpy(),
    )


def _until(table: pd.DataFrame, last: pd.Timestamp) -> pd.DataFrame:
    """The rows up to `last`, in that day's shares: Yahoo restates them as soon as a later split begins."""
    later = table["split"][table.index > last].prod()
    scale = pd.Series(later, table.columns)
    scale[["volume", "split"]] = 1 / later, 1.0
    return table.loc[:last] * scale


def _rows(table: pd.DataFrame) -> adjustment.Rows:
    return {"date": table.index.to_numpy(), **dict(zip(table.columns, table.to_numpy(float).T, strict=True))}


def _faults(symbol: str, table: pd.DataFrame, options: ReadOptions) -> list[checks.Fault]:
    return restate(symbol, _rows(table), options).sifted(options)[2]


def _restated(symbol: str, table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    return pd.DataFrame(restate(symbol, _rows(table), options).rows).set_index("date")


def _lost_days(new: pd.DataFrame, old: pd.DataFrame) -> str | None:
    shared = old.index.intersection(new.index)
    has_both_ends = old.index[0] in shared and old.index[-1] in shared
    if not has_both_ends or len(new) < len(old) or len(shared) < 0.99 * len(old):
        return f"it lacks cached days, from {stamp(old.index.difference(shared)[0])}. {FORCE}"
    return None


def _flaw(symbol: str, new: pd.DataFrame, old: pd.DataFrame, options: ReadOptions) -> str | None:
    """Why the prices in `new` must not replace `old`."""
    known = {fault.time for fault in _faults(symbol, old, options)}
    if faults := [fault for fault in _faults(symbol, new, options) if fault.time not in known]:
        return checks.refusal(faults).removesuffix(".")
    shared = old.index.intersection(new.index)
    old, new = (_restated(symbol, table, options) for table in (old, new))
    with np.errstate(all="ignore"):
        was, now = (np.abs(np.diff(np.log(table["adj_close"][shared]))) for table in (old, new))
    for day in shared[1:][now > was + 0.1]:
        if stamp(day) not in options.accept_jumps:
            return f"it has a jump on {stamp(day)} that the cache has not. {FORCE}"
    splits = new["split"].prod() / old["split"].prod()
    mended = (was > now + 0.1).any() or (new["split"][shared] != old["split"][shared]).any()
    if not mended and abs((old["close"] / new["close"]).median() / splits - 1) > 0.02:
        return f"its earlier prices do not agree with its splits. {FORCE}"
    return None
