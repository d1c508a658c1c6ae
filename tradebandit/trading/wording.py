"""Phrases that the messages about an account share."""

from collections.abc import Sequence

from tradebandit.data import Prices
from tradebandit.formats import stamp


def span_of(prices: Prices) -> str:
    index = prices.bars.index
    return f"{prices.name} has {len(index):,} bars, from {stamp(index[0])} to {stamp(index[-1])}"


def some_names(names: Sequence[str], most: int = 4) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
