"""Fills as round trips: from opening a position to leaving it."""

import numpy as np

from tradebandit.ledger.panel import CLOSE, Panel

TRIP = np.dtype([
    ("symbol", "i8"),
    ("side", "i8"),
    ("first_fill", "i8"),  # its places in the list of fills
    ("last_fill", "i8"),
    ("opened", "i8"),  # bars; an open trip is valued at the last
    ("closed", "i8"),
    ("finished", "?"),
    ("reason", "i8"),  # of the last fill
    ("shares", "f8"),  # all that were entered
    ("entry_price", "f8"),  # the means of the entries, and of the exits
    ("exit_price", "f8"),
    ("fees", "f8"),
    ("profit", "f8"),  # after fees, and before interest
    ("gain", "f8"),  # the profit over what was put in
])  # fmt: skip


def round_trips(fills: np.ndarray, panel: Panel) -> np.ndarray:
    """One lane's trips, by their entry. A fill that changes sides is shared between two."""
    places = np.argsort(fills["symbol"], kind="stable")
    symbol, held, shares = (fills[field][places] for field in ("symbol", "held", "shares"))
    before = np.where(np.diff(symbol, prepend=-1) == 0, np.roll(held, 1), 0.0)
    turns = np.sign(held) != np.sign(before)
    # Each fill has a leg that ends a trip, and one that begins or changes one. Either may be empty.
    ending = np.where(turns, -before, 0.0)
    real = np.column_stack([ending != 0, held != 0]).ravel()
    of_fill = places.repeat(2)[real]
    traded = np.column_stack([ending, np.where(turns, held, shares)]).ravel()[real]
    starts = np.flatnonzero(np.column_stack([np.zeros_like(turns), turns]).ravel()[real])
    trips = np.zeros(len(starts), TRIP)
    if not len(starts):
        return trips
    legs, ends = fills[of_fill], np.append(starts[1:], len(traded)) - 1

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts)

    side = np.sign(traded[starts])
    inward = traded * side.repeat(ends + 1 - starts)
    entered, left = inward.clip(min=0), (-inward).clip(min=0)
    finished = np.tile([True, False], len(places))[real][ends]
    kept = np.where(finished, 0.0, np.abs(legs["held"][ends]))
    stake = total(entered * legs["price"])
    returned = total(left * legs["price"]) + kept * panel.prices[CLOSE, legs["symbol"][ends], panel.last]
    trips["symbol"], trips["side"], trips["finished"] = legs["symbol"][starts], side, finished
    trips["first_fill"], trips["last_fill"] = of_fill[starts], of_fill[ends]
    trips["opened"], trips["closed"] = legs["bar"][starts], np.where(finished, legs["bar"][ends], panel.last)
    trips["reason"], trips["shares"] = legs["reason"][ends], total(entered)
    trips["entry_price"], trips["exit_price"] = stake / trips["shares"], returned / trips["shares"]
    trips["fees"] = total(legs["fee"] * np.abs(traded / legs["shares"]))
    trips["profit"] = side * (returned - stake) - trips["fees"]
    trips["gain"] = trips["profit"] / stake
    return trips[np.argsort(trips["first_fill"], kind="stable")]
