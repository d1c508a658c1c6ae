"""From adjusted prices, on which the ledger walks, to real shares and the events that change their number."""

from dataclasses import dataclass

import numpy as np

from tradebandit.data import Prices
from tradebandit.engine import Floats

ROUNDING = 1e-4
"""Without an event, a smaller change in the vendor's adjustment is rounding."""


@dataclass(frozen=True)
class Event:
    bar: int
    kind: str
    """A split, a dividend, or a rescale: a change of the prices' scale that the source does not explain."""
    value: float
    """New shares for an old one, or the dividend on a share."""
    multiplier: float
    """Of the shares held."""


def real_shares(prices: Prices, first: int, expected: float | None) -> tuple[Floats, list[Event]]:
    """For each bar from `first` on, a real share's price over the adjusted one; and the events after `first`.

    The scale changes only at events, so shares stay constant between them whatever the vendor's rounding.
    `expected` is the scale that the account's shares have on bar `first`, if it has any yet.
    """
    index = prices.bars.index[first:]
    stated, dividends, splits = np.ones(len(index)), np.zeros(len(index)), np.ones(len(index))
    tolerance = 0.0
    if prices.quotes is not None:
        # The quotes are in the shares of their newest day, which may lie after the last bar.
        quotes, tolerance = prices.quotes.loc[index[0] :], ROUNDING
        later_splits = (quotes["split"][::-1].cumprod() / quotes["split"]).loc[index].to_numpy()
        quotes = quotes.loc[index]
        stated = quotes["close"].to_numpy() * later_splits / prices.bars["close"].to_numpy()[first:]
        dividends, splits = quotes["dividend"].to_numpy() * later_splits, quotes["split"].to_numpy()
    events = []
    scale = stated[0] if expected is None else expected
    if abs(scale / stated[0] - 1) > tolerance:
        events.append(Event(0, "rescale", scale / stated[0], scale / stated[0]))
        scale = stated[0]
    scales = np.full(len(index), scale)
    unexplained = np.abs(stated[:-1] / stated[1:] / splits[1:] - 1) > ROUNDING
    for bar in (np.flatnonzero((splits[1:] != 1) | (dividends[1:] != 0) | unexplained) + 1).tolist():
        if splits[bar] != 1:
            events.append(Event(bar, "split", splits[bar], splits[bar]))
            scale /= splits[bar]
        if dividends[bar] or unexplained[bar - 1]:
            multiplier = scale / stated[bar]
            kind, value = ("dividend", dividends[bar]) if dividends[bar] else ("rescale", multiplier)
            events.append(Event(bar, kind, value, multiplier))
            scale = stated[bar]
        scales[bar:] = scale
    return scales, events
