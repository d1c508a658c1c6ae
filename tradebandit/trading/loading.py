"""Load a trading job's sources, and check that they can share an account."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.data import Prices
from tradebandit.errors import TradebanditError, about
from tradebandit.trading.settings import Settings


def load_prices(sources: Sequence[Any], settings: Settings) -> Iterator[Prices | data.SourceError]:
    """Each symbol of each source in turn, or what is wrong with it. Those with the same name are numbered."""
    typed = Counter(str(source) for source in sources if not isinstance(source, pd.DataFrame | pd.Series))
    if twice := [source for source, times in typed.items() if times > 1]:
        raise TradebanditError(f"{twice[0]} is named twice.", "sources")
    seen: Counter[str] = Counter()
    for prices in data.load_many(sources, settings.reading, offline=settings.offline, end=settings.end):
        if isinstance(prices, Prices):
            seen[prices.name] += 1
            if seen[prices.name] > 1:
                prices = replace(prices, name=f"{prices.name}-{seen[prices.name]}")
        yield prices


def load_all(sources: Sequence[Any], settings: Settings) -> list[Prices]:
    loaded = []
    for prices in load_prices(sources, settings):
        if not isinstance(prices, Prices):
            raise prices
        loaded.append(prices)
    return loaded


def load_extra(settings: Settings) -> dict[str, pd.Series]:
    with about("extra"):
        return {
            name: data.load_series(source, settings.side_reading, offline=settings.offline, end=settings.end)
            for name, source in settings.extra.items()
        }


def refuse_unlike(prices: Sequence[Prices], settings: Settings) -> None:
    """Check that the symbols can be added up."""
    currencies = {one.currency.upper(): one.name for one in prices if one.currency}
    if len(currencies) > 1 and not settings.mix_currencies:
        examples = ", ".join(f"{name} in {currency}" for currency, name in currencies.items())
        raise TradebanditError(
            f"One account cannot add up different currencies ({examples}). Run them apart, or pass "
            "--mix-currencies to add up their returns as if exchange rates never moved.",
            "mix_currencies",
        )
    if len({one.intraday for one in prices}) > 1:
        first, other = (next(one.name for one in prices if one.intraday is kind) for kind in (True, False))
        raise TradebanditError(
            f"One account cannot mix intraday bars ({first}) with daily ones ({other}). Run them apart.",
            "sources",
        )
    zoned = [one for one in prices if one.intraday and one.knows_zone]
    for one in zoned[1:]:
        moment = one.bars.index[-1:].to_numpy(), np.zeros(1, "m8[ns]")
        if one.on_own_clock(*moment) != zoned[0].on_own_clock(*moment):
            raise TradebanditError(
                f"{zoned[0].name} and {one.name} are in different time zones, so their bars would not "
                "line up. Convert them to one zone, or run them apart.",
                "sources",
            )
