"""The journal's rows for one part: what its walk did on the new bars, in real shares and quoted prices."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tradebandit.jobs.paper.account import Balance
from tradebandit.jobs.paper.deciding import Decided
from tradebandit.jobs.paper.listings import Update
from tradebandit.jobs.paper.replay import PartReplay
from tradebandit.ledger.book import AT_OPEN
from tradebandit.ledger.panel import CLOSE, TRADING
from tradebandit.trading.rounds import rounds_table

ROUNDING = 1e-4
"""Without an event, a smaller change in a vendor's adjustment is rounding."""
NEGLIGIBLE = 1e-5
"""Of the equity. New prices that change an account by less need no correction."""
Action = tuple[np.datetime64, str, str, float, float, float, float]
ACTION = ["date", "symbol", "kind", "value", "shares_before", "shares_after", "cash"]


def balance_at(replay: PartReplay, bar: int) -> Balance:
    statement, row = replay.statement, bar - replay.first
    cash = statement.equity[row] - statement.shares[:, row] @ replay.panel.prices[CLOSE, :, bar]
    return Balance(
        int(replay.panel.times[bar]),
        float(statement.equity[row]),
        float(cash) if abs(cash) > 1e-11 * statement.equity[row] else 0.0,
        replay.real_shares(bar).tolist(),
        float(replay.held.equity[row]),
    )


def decisions(decided: Decided) -> pd.DataFrame:
    """The new ones, after the one before them if the same strategy made it."""
    replay = decided.replay
    strategy = replay.part.strategies[-1]
    table = rounds_table(replay.accounts(strategy, strategy.start), replay.statement, decided.reasons)
    table = table.iloc[-decided.count - 1 :]

    def packed(prefix: str) -> list[str]:
        return list(map(json.dumps, table.filter(regex=f"^{prefix}_").to_numpy().tolist()))

    return table[["date", "position", "probability", "reward", "target"]].assign(
        advice=packed("advice"),
        weights=packed("weight"),
        symbol=replay.part.name,
        strategy=len(replay.part.strategies) - 1,
    )


def carried_out(replay: PartReplay, bar: int) -> float:
    """The position that a decision on `bar` had led to by the next close."""
    statement, row = replay.statement, bar + 1 - replay.first
    held = statement.shares[:, row] @ replay.panel.prices[CLOSE, :, bar + 1]
    return round(held / statement.equity[row], 12) if statement.equity[row] > 0 else 0.0


def equity(replay: PartReplay, first: int) -> pd.DataFrame:
    statement, panel, rows = replay.statement, replay.panel, slice(first - replay.first, None)
    value, held = statement.equity[rows], statement.values[:, rows].sum(axis=0)
    closes = (panel.prices[CLOSE, 0] * panel.quoted[0])[first:-1]
    return pd.DataFrame({
        "date": panel.dates[first:],
        "symbol": replay.part.name,
        "equity": value,
        "buy_and_hold": replay.held.equity[rows],
        "position": np.divide(held, value, out=np.zeros(len(value)), where=value > 0).round(12),
        "close": closes if panel.symbols == 1 else np.nan,
        "interest": panel.interest[first:-1],
    })  # fmt: skip


def fills(replay: PartReplay, first: int) -> pd.DataFrame:
    made = replay.statement.fills
    return replay.sheet.table(made[made["bar"] >= first])


def orders(replay: PartReplay, first: int) -> pd.DataFrame:
    """Those given at the closes from `first` on, each with the position that was then held."""
    statement, panel = replay.statement, replay.panel
    made = np.concatenate([statement.fills, statement.orders], dtype=statement.fills.dtype)
    made = made[(made["bar"] > first) & (made["phase"] == AT_OPEN)]
    rows = made["bar"] - 1 - replay.first
    held = statement.values[made["symbol"], rows] / statement.equity[rows]
    table = replay.sheet.table(made).drop(columns=["price", "fee"])
    return table.assign(date=panel.dates[made["bar"] - 1], held=held.round(12))


def events(replay: PartReplay, updates: Sequence[Update], first: int) -> Iterator[Action]:
    """What changed the shares or the cash without a fill, from bar `first` on."""
    panel = replay.panel
    for symbol, update in enumerate(updates):
        multipliers = panel.quoted[symbol, first - 1 : -2] / panel.quoted[symbol, first:-1]
        splits, dividends = _stated_events(update, panel.dates[first:])
        unexplained = np.abs(multipliers / splits - 1) > (ROUNDING if update.states_quotes else 1e-9)
        listed = panel.listed[symbol, first - 1 : -2] & (panel.status[symbol, first:-1] == TRADING)
        for row in np.flatnonzero(listed & ((splits != 1) | (dividends != 0) | unexplained)).tolist():
            about, held = (
                (panel.dates[first + row], update.listing.name),
                replay.real_shares(first + row - 1)[symbol],
            )
            after = held * multipliers[row]
            if splits[row] != 1:
                yield *about, "split", splits[row], held, held * splits[row], 0.0
            if dividends[row]:
                yield *about, "dividend", dividends[row], held * splits[row], after, 0.0
            elif unexplained[row]:
                yield *about, "rescale", multipliers[row] / splits[row], held * splits[row], after, 0.0
    paid_in = replay.statement.paid_in[first - replay.first :]
    for row in np.flatnonzero(paid_in).tolist():
        kind = "deposit" if paid_in[row] > 0 else "withdrawal"
        yield (
            panel.dates[first + row],
            replay.part.name,
            kind,
            abs(paid_in[row]),
            np.nan,
            np.nan,
            paid_in[row],
        )


def corrections(replay: PartReplay, booked: Balance, right: Balance) -> list[Action]:
    """What takes the account from the balance that it booked to the one that the corrected prices give."""
    panel, bar = replay.panel, replay.bar(booked.as_of)
    closes = panel.prices[CLOSE, :, bar] * panel.quoted[:, bar]
    values, cash = (np.array(right.shares) - booked.shares) * closes, right.cash - booked.cash
    least, date = NEGLIGIBLE * max(booked.equity, right.equity), panel.dates[min(bar + 1, panel.last)]
    changed = np.flatnonzero(np.abs(values) > least).tolist() or ([0] if abs(cash) > least else [])
    rows = []
    for symbol in changed:
        before, after = booked.shares[symbol], right.shares[symbol]
        rows.append(
            (date, replay.part.symbols[symbol], "correction", values[symbol] + cash, before, after, cash)
        )
        cash = 0.0  # the first row has it all
    return rows


def _stated_events(update: Update, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The splits, and the dividends on a share of their own day."""
    if (quotes := update.seen.quotes) is None:
        return np.ones(len(dates)), np.zeros(len(dates))
    # The quotes are in the shares of their newest day, which may lie after the last bar.
    later_splits = quotes["split"][::-1].cumprod()[::-1] / quotes["split"]
    dividends = quotes["dividend"] * later_splits
    return quotes["split"].reindex(dates, fill_value=1.0).to_numpy(), dividends.reindex(
        dates, fill_value=0.0
    ).to_numpy()
