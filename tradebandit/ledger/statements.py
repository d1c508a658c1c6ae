"""One account, bar by bar and fill by fill."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tradebandit.engine import Floats
from tradebandit.ledger.book import Book, in_order
from tradebandit.ledger.exits import stop_and_take
from tradebandit.ledger.marking import EQUITY, GROSS, PAID_IN, UNIT
from tradebandit.ledger.panel import CLOSE, Panel
from tradebandit.ledger.results import Walked
from tradebandit.ledger.targets import Targets
from tradebandit.ledger.trips import round_trips


@dataclass(frozen=True)
class Statement:
    """The curves run from bar `first` to the panel's last. Shares and prices are adjusted ones."""

    panel: Panel
    first: int
    units: Floats
    equity: Floats
    gross: Floats
    paid_in: Floats
    fills: np.ndarray
    """Of `FILL`, in order of time."""
    orders: np.ndarray
    """What the next open would fill at the last close."""
    next_equity: float
    """Once those are filled."""
    unfilled: int
    """Entries for which the cash was too little."""

    ROWS = (UNIT, EQUITY, GROSS, PAID_IN)

    @classmethod
    def of(cls, panel: Panel, first: int, walked: Walked) -> "Statement":
        """From a walk of one lane, with `ROWS` and the fills, to one bar past the last."""
        fills = in_order(walked.fills).copy()  # or it would keep all the room of the walk
        real = int(fills["bar"].searchsorted(panel.last, "right"))
        units, equity, gross, paid_in = walked.paths[:, 0, : panel.last + 1 - first]
        unfilled = int(walked.book.accounts["unfilled"][0])
        made, ordered, next_equity = fills[:real], fills[real:], walked.paths[EQUITY, 0, -1]
        return cls(panel, first, units, equity, gross, paid_in, made, ordered, next_equity, unfilled)

    @cached_property
    def shares(self) -> Floats:
        """(symbols, bars): what is held at each close."""
        latest = np.zeros((self.panel.symbols, len(self.equity)), np.int32)
        latest[self.fills["symbol"], self.fills["bar"] - self.first] = np.arange(1, len(self.fills) + 1)
        return np.append(0.0, self.fills["held"])[np.maximum.accumulate(latest, axis=1, out=latest)]

    @property
    def values(self) -> Floats:
        """(symbols, bars): of what is held at each close. A short's is negative."""
        return self.shares * self.panel.prices[CLOSE, :, self.first : -1]

    @property
    def traded(self) -> Floats:
        """The value of each fill."""
        return np.abs(self.fills["shares"]) * self.fills["price"]

    @property
    def last_shares(self) -> Floats:
        shares = np.zeros(self.panel.symbols)
        shares[self.fills["symbol"]] = self.fills["held"]
        return shares

    @cached_property
    def trips(self) -> np.ndarray:
        return round_trips(self.fills, self.panel)


def standing_levels(book: Book, targets: Targets) -> Floats:
    """(symbols, 2): the prices at which the first lane's holdings are stopped out and taken, or NaN."""
    options = targets.options.view(np.recarray)[0]
    found = np.full((book.holdings.shape[1], 2), np.nan)
    for symbol in np.flatnonzero(book.holdings["shares"][0]):
        found[symbol] = stop_and_take(options, book.holdings.view(np.recarray)[0, symbol])
    return np.where(np.isfinite(found), found, np.nan)
