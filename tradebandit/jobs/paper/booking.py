"""The journal's rows for one part: what its walk did on the new bars, in real shares and quoted prices."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tradebandit.jobs.paper.account import Balance
from tradebandit.jobs.paper.deciding import Decided
from tradebandit.jobs.paper.listings import Update
from tradebandit.jobs.paper.replay import PartReplay
from tradebandit.ledger.book import AT_OPEN
from tradebandit.ledger.panel import CLOSE, TRADING
from tradebandit.trading.rounds import round_columns
from tradebandit.trading.sheet import Columns

ROUNDING = 1e-4
"""Without an event, a smaller change in a vendor's adjustment is rounding."""
NEGLIGIBLE = 1e-5
"""Of the equity. New prices that change an account by less need no correction."""


class Action(NamedTuple):
    date: np.datetime64
    symbol: str
    kind: str
    value: float
    shares_before: float = np.nan
    shares_after: float = np.nan
    cash: float = 0.0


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


def decisions(decided: Decided) -> tuple[Columns, float | None]:
    """The new ones, and the reward of the one before them if the same strategy made it."""
    replay, new = decided.replay, slice(-decided.count, None)
    strategy = replay.part.strategies[-1]
    rounds = round_columns(replay.accounts(strategy, strategy.start), replay.statement, decided.reasons)

    def packed(prefix: str) -> np.ndarray:
        rows = np.column_stack([values[new] for name, values in rounds.items() if name.startswith(prefix)])
        return np.array(list(map(json.dumps, rows.tolist())), object)

    rows = {name: rounds[name][new] for name in ("date", "position", "probability", "reward", "target")}
    rows |= {"advice": packed("advice_"), "weights": packed("weight_"), "symbol": np.array(replay.part.name)}
    earlier = rounds["reward"][: -decided.count].tolist()
    return rows | {"strategy": np.array(len(replay.part.strategies) - 1)}, earlier[-1] if earlier else None


def carried_out(replay: PartReplay, bar: int) -> float:
    """The position that a decision on `bar` had led to by the next close."""
    statement, row = replay.statement, bar + 1 - replay.first
    held = statement.shares[:, row] @ replay.panel.prices[CLOSE, :, bar + 1]
    return round(held / statement.equity[row], 12) if statement.equity[row] > 0 else 0.0


def equity(replay: PartReplay, first: int) -> Columns:
    statement, panel, rows = replay.statement, replay.panel, slice(first - replay.first, None)
    value, closes = statement.equity[rows], panel.prices[CLOSE, :, first:-1]
    held = (statement.shares[:, rows] * closes).sum(axis=0)
    return {
        "date": panel.dates[first:],
        "symbol": np.array(replay.part.name),
        "equity": value,
        "buy_and_hold": replay.held.equity[rows],
        "position": np.divide(held, value, out=np.zeros(len(value)), where=value > 0).round(12),
        "close": closes[0] * panel.quoted[0, first:-1] if panel.symbols == 1 else np.array(np.nan),
        "interest": panel.interest[first:-1],
    }


def fills(replay: PartReplay, first: int) -> Columns:
    made = replay.statement.fills
    return replay.sheet.columns(made[made["bar"] >= first])


def orders(replay: PartReplay, first: int) -> Columns:
    """Those given at the closes from `first` on, each with the position that was then held."""
    statement, panel = replay.statement, replay.panel
    made = np.concatenate([statement.fills, statement.orders], dtype=statement.fills.dtype)
    made = made[(made["bar"] > first) & (made["phase"] == AT_OPEN)]
    symbols, bars = made["symbol"], made["bar"] - 1
    held = statement.shares[symbols, bars - replay.first] * panel.prices[CLOSE, symbols, bars]
    columns = replay.sheet.columns(made)
    del columns["price"], columns["fee"]
    return columns | {
        "date": panel.dates[bars],
        "held": (held / statement.equity[bars - replay.first]).round(12),
    }


def actions(rows: list[Action]) -> Columns:
    ordered = sorted(rows, key=lambda row: row.date)
    columns = {name: np.array([getattr(row, name) for row in ordered]) for name in Action._fields}
    return columns | {"date": columns["date"].astype("M8[ns]")}


def events(replay: PartReplay, updates: Sequence[Update], first: int) -> Iterator[Action]:
    """What changed the shares or the cash without a fill, from bar `first` on."""
    panel = replay.panel
    for symbol, update in enumerate(updates):
        multipliers = panel.quoted[symbol, first - 1 : -2] / panel.quoted[symbol, first:-1]
        splits, dividends = _stated_events(update, panel.dates[first:])
        unexplained = np.abs(multipliers / splits - 1) > (ROUNDING if update.states_quotes else 1e-9)
        listed = panel.listed[symbol, first - 1 : -2] & (panel.status[symbol, first:-1] == TRADING)
        for row in np.flatnonzero(listed & ((splits != 1) | (dividends != 0) | unexplained)).tolist():
            date, name = panel.dates[first + row], update.listing.name
            held, split = replay.real_shares(first + row - 1)[symbol], splits[row]
            if split != 1:
                yield Action(date, name, "split", split, held, held * split)
            if dividends[row] or unexplained[row]:
                kind, value = (
                    ("dividend", dividends[row]) if dividends[row] else ("rescale", multipliers[row] / split)
                )
                yield Action(date, name, kind, value, held * split, held * multipliers[row])
    paid_in = replay.statement.paid_in[first - replay.first :]
    for row in np.flatnonzero(paid_in).tolist():
        kind = "deposit" if paid_in[row] > 0 else "withdrawal"
        yield Action(panel.dates[first + row], replay.part.name, kind, abs(paid_in[row]), cash=paid_in[row])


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
            Action(
                date, replay.part.symbols[symbol], "correction", values[symbol] + cash, before, after, cash
            )
        )
        cash = 0.0  # the first row has it all
    return rows


def _stated_events(update: Update, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The splits, and the dividends on a share of their own day."""
    if (quotes := update.seen.quotes) is None:
        return np.ones(len(dates)), np.zeros(len(dates))
    # The quotes are in the shares of their newest day, which may lie after the last bar.
    splits, rows = quotes["split"].to_numpy(), quotes.index.get_indexer(dates)
    dividends = quotes["dividend"].to_numpy() * splits[::-1].cumprod()[::-1] / splits
    return np.where(rows < 0, 1.0, splits[rows]), np.where(rows < 0, 0.0, dividends[rows])
