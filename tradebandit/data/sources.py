"""Turn a source, as the user names it, into prices."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from tradebandit.data import calendars, splits
from tradebandit.data.bars import to_prices
from tradebandit.data.finding import SAMPLES, Found, Source, find_all, find_one, label
from tradebandit.data.options import DEFAULTS, ReadOptions
from tradebandit.data.prices import Prices
from tradebandit.data.symbols import Fetcher
from tradebandit.errors import TradebanditError


class SourceError(TradebanditError):
    """Why one symbol of many cannot be loaded."""

    source: Any = None
    """As it was given, or the file's path within a folder."""
    name: str = ""

    @classmethod
    def of(cls, cause: TradebanditError, source: Any, name: str) -> "SourceError":
        error = cls(*cause.args)
        error.source, error.name, error.__cause__ = source, name, cause
        return error


def load(
    source: Source, options: ReadOptions = DEFAULTS, *, offline: bool = False, end: pd.Timestamp | None = None
) -> Prices:
    """The whole history of a Yahoo symbol, a file, a sample or a DataFrame.

    A cache that reaches `end` is fresh enough, and a bad bar after `end` only cuts the history short.
    """
    return _prices(find_one(source, options), Fetcher(options, offline, end, force=False))


def load_many(
    sources: Iterable[Source],
    options: ReadOptions = DEFAULTS,
    *,
    offline: bool = False,
    end: pd.Timestamp | None = None,
    force: bool = False,
) -> Iterator[Prices | SourceError]:
    """The prices of every symbol in `sources`, or its error. A table or a folder may hold many.

    With `force`, Yahoo's symbols are downloaded whatever is cached.
    """
    fetcher, names = Fetcher(options, offline, end, force), []
    unowned = [split for split in options.splits() if splits.is_small(split.ratio) and not split.symbol]
    for source, found in find_all(sources, options):
        names.append(label(source) if isinstance(found, TradebanditError) else found.name)
        if unowned and names[1:]:
            raise TradebanditError(f"Say whose split it is, as in --split {names[0]}={options.split[0]}.")
        try:
            result = found if isinstance(found, TradebanditError) else _prices(found, fetcher)
        except TradebanditError as error:
            result = error
        yield SourceError.of(result, source, names[-1]) if isinstance(result, TradebanditError) else result


def _prices(found: Found, fetcher: Fetcher) -> Prices:
    options = fetcher.options
    if (read := found.read(options)) is None:
        return fetcher.load(found.name)
    prices = to_prices(found.name, read.rows, options, fetcher.end, read.extra)
    notes = (*read.notes, *prices.notes)
    if found.name in SAMPLES:
        notes = (f"This is sample data: {SAMPLES[found.name]} from 1999 to 2018, without dividends.", *notes)
    facts: dict[str, Any] = {
        "currency": options.currency or read.currency,
        "reading": read.how | prices.reading,
    }
    if options.exchange:
        facts["exchange"], zone = calendars.named(options.exchange)
        facts["timezone"] = None if prices.intraday else zone  # Times of day may be on any clock.
    if len(prices.bars) > 100_000:
        pa.default_memory_pool().release_unused()  # Else Arrow keeps about the file's size for itself.
    return replace(prices, notes=notes, offsets=read.offsets, **(facts | found.facts))
