"""Figures that are not traded, such as rates and indicators, by the moment from which each is known."""

from dataclasses import replace

import pandas as pd

from tradebandit.data.finding import Found, Source, find_one
from tradebandit.data.options import DEFAULTS, ReadOptions
from tradebandit.data.periods import period_ends
from tradebandit.data.reading.prices import Reading
from tradebandit.data.symbols import Fetcher
from tradebandit.data.timeline import is_intraday
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp


def load_series(
    source: Source, options: ReadOptions = DEFAULTS, *, offline: bool = False, end: pd.Timestamp | None = None
) -> pd.Series:
    """A source's closes, which may be any numbers, each at the end of its own period.

    `attrs["stale"]` says why new values may be missing. Where the source's zone is known, `attrs["offsets"]`
    pairs each moment (in UTC) at which it changes with how far it is then ahead of UTC.
    """
    try:
        found, read = _read(source, DEFAULTS)
    except TradebanditError:
        # The flags may be meant for the prices alone, so they settle only what this source leaves open.
        found, read = _read(source, options)
    if read is None:
        entry, stale = Fetcher(DEFAULTS, offline, end, force=False, traded=False).entry(found.name)
        series = entry.history.table["adj_close"]
        noons = series.index + pd.Timedelta(hours=12)
        ahead = noons - noons.tz_localize(entry.history.timezone).tz_convert(None)
        offsets = pd.Series(ahead, noons - ahead)
    else:
        series, stale = _distinct(found.name, read), None
        offsets = read.offsets if is_intraday(series.index) else None
    series = pd.Series(series.to_numpy(), period_ends(series.index).rename("known"), name=found.name)
    series.attrs["stale"] = stale
    if offsets is not None:
        series.attrs["offsets"] = tuple(offsets[offsets != offsets.shift()].items())
    return series


def load_rates(
    source: Source, options: ReadOptions = DEFAULTS, *, offline: bool = False, end: pd.Timestamp | None = None
) -> pd.Series:
    """Yearly rates as fractions, from a source that has them in percent, by the moment each is known."""
    percent = load_series(source, options, offline=offline, end=end)
    if len(wrong := percent[(percent < -20) | (percent > 200)]):
        raise TradebanditError(
            f"{percent.name}: {wrong.iloc[0]:g} is no yearly rate in percent. Check the source."
        )
    return percent / 100


def _read(source: Source, options: ReadOptions) -> tuple[Found, Reading | None]:
    found = find_one(source, options)
    if (table := found.table) and not table.matches("close") and (rates := table.matches("rate")):
        found = replace(found, table=replace(table, given=table.given | {"close": rates[0]}))
    return found, found.read(options)


def _distinct(name: str, read: Reading) -> pd.Series:
    rows = pd.DataFrame({"date": read.rows["date"], "value": read.rows.get("adj_close", read.rows["close"])})
    series = rows.dropna().drop_duplicates().set_index("date")["value"]
    if series.empty:
        raise TradebanditError(f"{name} has no row with a number. Check the source.")
    if len(twice := series.index[series.index.duplicated()]):
        raise TradebanditError(f"{name} has two different values for {stamp(twice[0])}. Remove one.")
    return series
