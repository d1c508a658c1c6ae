"""An account's rules, its state between two bars, and the record of a fill."""

from typing import Any, NamedTuple

import numpy as np

from tradebandit.engine import Floats

Record = Any
"""One element of a record array, whose fields numba reads as attributes."""

REASONS = ("signal", "rebalance", "stop", "trail", "take", "max_bars", "delisted", "ruin")
SIGNAL, REBALANCE, STOP, TRAIL, TAKE, MAX_BARS, GONE, RUIN = range(len(REASONS))
# The order within a bar: orders due at the open, a level that the open has passed, a level that the bar
# reaches, and orders filled at the close.
AT_OPEN, AT_GAP, INSIDE, AT_CLOSE = range(4)

ACCOUNT = np.dtype([
    ("cash", "f8"),
    ("equity", "f8"),
    ("shorted", "f8"),  # the value of its shorts at the last close
    ("per_unit", "f8"),  # a unit's value over the equity
    ("fees", "f8"),
    ("trades", "i8"),
    ("due", "i8"),  # how many orders wait
    ("unfilled", "i8"),  # entries for which the cash was too little
    ("excess", "f8"),  # the first sum of weights that was past the leverage
    ("excess_bar", "i8"),
    ("lane", "i8"),
    ("listed", "i8"),  # how many fills the walk has made, over all its lanes
], align=True)  # fmt: skip
HOLDING = np.dtype([
    ("shares", "f8"),
    ("target", "f8"),  # the weight last ordered
    ("change", "f8"),  # scratch: what an order or a bot asks for
    ("entry", "f8"),
    ("peak", "f8"),  # the best price of earlier bars, a short's being the lowest
    ("stop_gap", "f8"),  # the parts of the exits' distances that are amounts of money
    ("trail_gap", "f8"),
    ("take_gap", "f8"),
    ("age", "i4"),  # closes since the entry
    ("due", "?"),
    ("reason", "i1"),
    ("side", "i1"),  # what the bot's signals want
    ("taken", "i1"),  # the side last ordered
    ("spent", "i1"),  # the side whose signal has been on ever since the entry
    ("waiting", "i1"),  # the side that an exit has shut
], align=True)  # fmt: skip
FILL = np.dtype([
    ("lane", "i4"),
    ("bar", "i4"),
    ("symbol", "i8"),
    ("phase", "i8"),
    ("reason", "i8"),
    ("shares", "f8"),  # negative for a sale
    ("quote", "f8"),  # the price before slippage
    ("price", "f8"),
    ("fee", "f8"),
    ("held", "f8"),  # the shares after it
    ("target", "f8"),
    ("position", "f8"),  # their value over the equity
], align=True)  # fmt: skip


def in_order(fills: np.ndarray) -> np.ndarray:
    """Lane by lane, and in order of time. A walk lists a bar's exits by symbol, whichever came first."""
    moments = (fills["lane"].astype(np.int64) << 34) + (fills["bar"].astype(np.int64) << 2) + fills["phase"]
    return fills[np.argsort(moments, kind="stable")] if (moments[1:] < moments[:-1]).any() else fills


class Rules(NamedTuple):
    """Rates are fractions, and those that accrue are yearly. Give floats: an int compiles a second copy."""

    fee: float = 0.0
    slippage: float = 0.0
    borrow: float = 0.0
    margin: float = 0.0
    leverage: float = 1.0
    at_close: bool = False
    """Whether an order fills at the close that gave it, and not at the next open."""
    commission: float = 0.0
    per_share: float = 0.0
    min_fee: float = 0.0
    whole_shares: bool = False
    deposits: Floats = np.empty(0)
    """For each bar, what is paid in with the orders of its close. Empty where there is never any."""

    @property
    def free(self) -> "Rules":
        """Without all that depends on the size of the account."""
        return Rules(*self[:6])

    @property
    def is_free(self) -> bool:
        return not (any(self[6:-1]) or len(self.deposits))


class Book(NamedTuple):
    """Some lanes' accounts at a close that their bots have not yet read. A walk changes it in place."""

    accounts: np.ndarray
    """(lanes,) of `ACCOUNT`"""
    holdings: np.ndarray
    """(lanes, symbols) of `HOLDING`"""

    @classmethod
    def opened(cls, lanes: int, symbols: int, cash: float = 1.0) -> "Book":
        accounts = np.zeros(lanes, ACCOUNT)
        accounts["cash"], accounts["equity"], accounts["per_unit"] = cash, cash, 1 / cash
        return cls(accounts, np.zeros((lanes, symbols), HOLDING))

    def copied(self) -> "Book":
        return Book(self.accounts.copy(), self.holdings.copy())
