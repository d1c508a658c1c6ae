"""Carry money over the new bars with the backtest's ledger, and say what happened in real shares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tradebandit.engine import Floats, Ints
from tradebandit.jobs.paper.account import Purse
from tradebandit.jobs.paper.shares import Event
from tradebandit.markets.one_symbol import ledger
from tradebandit.markets.one_symbol.ledger import Quotes


@dataclass(frozen=True)
class Booked:
    """The arrays have an entry for each bar, from the one on which the money stood."""

    purse: Purse
    equity: Floats
    positions: Floats
    shares: Floats
    fills: pd.DataFrame
    orders: pd.DataFrame


def book(purse: Purse, worth: float, quotes: Quotes, scales: Floats, bars: Ints, wanted: Floats) -> Booked:
    """Take `purse` from the first of `quotes` to the last, aiming at `wanted[i]` from the close of `bars[i]`.

    `worth` is how many adjusted shares one of the purse's is.
    """
    times, last = quotes.times.view("datetime64[ns]"), len(quotes.times) - 1
    equity, fills = np.empty(last + 1), np.empty((len(bars), 3))
    account = (purse.position, purse.cash, purse.shares * worth)
    (position, cash, units), _ = ledger.walk(
        quotes.table, quotes.costs, bars, wanted, last, account, equity, fills
    )
    rounds = np.flatnonzero(fills[:, ledger.TRADED])
    filled, (traded, price, fee) = bars[rounds] + 1, fills[rounds].T
    alive = np.append(equity[0], equity[:-1]) > 0
    positions = np.append(purse.position, np.repeat(wanted, np.diff(bars, append=last))) * alive
    changes = np.zeros(last + 1)
    changes[0], changes[filled] = account[2], traded
    shares = np.where((positions != 0) & (equity > 0), changes.cumsum() / scales, 0.0)
    held = np.append(purse.position, wanted[:-1])
    orders = pd.DataFrame(
        {"date": times[bars], "side": side(wanted - held), "held": held, "position": wanted}
    )
    last_fill = int(quotes.times[filled[-1]]) if len(filled) else purse.filled
    return Booked(
        Purse(position, cash, units / scales[-1], equity[-1], last_fill),
        equity,
        positions,
        shares,
        pd.DataFrame({
            "date": times[filled],
            "side": side(traded),
            "shares": np.abs(traded) / scales[filled],
            "price": price * scales[filled],
            "fee": fee,
            "position": wanted[rounds],
        }),
        orders[(wanted != held) & (equity[bars] > 0)],
    )  # fmt: skip


def side(change: Floats | float) -> np.ndarray:
    return np.where(change > 0, "buy", "sell")


def actions(events: list[Event], times: Ints, opening_shares: float, shares: Floats) -> pd.DataFrame:
    """Each event with the shares before and after it. It comes before any fill on its day."""
    rows, bar, held = [], 0, opening_shares
    for event in events:
        if event.bar != bar:
            bar, held = event.bar, shares[event.bar - 1]
        rows.append((times[max(bar, 1)], event.kind, event.value, held, held * event.multiplier))
        held *= event.multiplier
    columns = ["date", "kind", "value", "shares_before", "shares_after"]
    return pd.DataFrame(rows, columns=columns).astype({"date": "datetime64[ns]"})
