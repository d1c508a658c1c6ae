"""Hand a run over to vectorbt, and check our ledger against it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError, import_extra
from tradebandit.ledger import Rules, Statement
from tradebandit.ledger.book import AT_CLOSE, AT_OPEN, RUIN
from tradebandit.ledger.panel import CLOSE
from tradebandit.markets.trading.accounts import Accounts

TOLERANCE = 1e-9
AMOUNT, TARGET_PERCENT = 0, 5
"""vectorbt's types of size."""


def refuse_unverifiable(leverage: float, deposits: bool) -> None:
    if leverage > 1 or deposits:
        flag = "--deposit" if deposits else "--leverage"
        raise TradebanditError(f"vectorbt cannot replay a run with {flag}. Drop that, or --verify.", "verify")


def to_vectorbt(parts: Sequence[Accounts], symbols: Sequence[Sequence[str]]) -> Any:
    """The first lane of each part as a `vectorbt.Portfolio`, with no interest and no borrow fee.

    vectorbt takes one order a symbol a row, so a bar with more has a row for each.
    """
    vectorbt, rules = import_extra("vectorbt", "vectorbt"), parts[0].track.rules
    refuse_unverifiable(rules.leverage, bool(len(rules.deposits)))
    columns: dict[str, pd.DataFrame] = {}
    for part, names in zip(parts, symbols, strict=True):
        columns |= dict(zip(names, _orders(_plain(part)), strict=True))
    table = pd.concat(columns, axis=1, sort=True).swaplevel(axis=1).droplevel(1)
    close, size, kind, price, fixed = (
        table[key].squeeze(axis=1) for key in ("close", "size", "kind", "price", "fixed")
    )
    shared = len(parts) < len(columns)
    return vectorbt.Portfolio.from_orders(
        close.ffill().bfill(),
        size=size,
        size_type=kind.fillna(AMOUNT).astype(int),
        price=price,
        val_price=price,
        fees=rules.fee,
        fixed_fees=fixed.fillna(0.0),
        slippage=rules.slippage,
        min_size=1e-300,
        init_cash=parts[0].track.cash,
        group_by=len(columns) > 1 or None,
        cash_sharing=shared,
        call_seq="auto" if shared else "default",
        freq=close.index.unique().to_series().diff().median(),
    )


def verify(parts: Sequence[Accounts], symbols: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Replay each part in vectorbt, and refuse to go on if the equity differs."""
    worst, notes = 0.0, set()
    for part, names in zip(parts, symbols, strict=True):
        track, statement = part.track, _plain(part).statement()
        if track.panel.pays_interest or track.out:
            notes.add("vectorbt knows neither borrow fees nor interest, so both were set to zero to compare.")
        if (
            not _sizes_itself(track.rules, len(names))
            or (statement.fills["phase"] % AT_CLOSE != AT_OPEN).any()
        ):
            notes.add(
                "vectorbt was given our orders, so it checks their costs and the equity, not their size or "
                "price."
            )
        values = to_vectorbt([part], [names]).value()
        theirs = values[~values.index.duplicated(keep="last")].to_numpy() - _unpaid(statement, track.rules)
        if not (alive := statement.equity > 0).all():
            notes.add("vectorbt does not close a ruined account, so the comparison stops at the ruin.")
        worst = max(worst, np.abs(theirs[alive] / statement.equity[alive] - 1).max())
    if not worst <= TOLERANCE:
        raise TradebanditError(
            f"vectorbt's equity differs from ours by up to {worst:.2g}, so nothing was saved."
        )
    return {"agrees": True, "max_relative_difference": worst, "notes": sorted(notes)}


def _plain(part: Accounts) -> Accounts:
    track = part.track
    rules = track.rules._replace(borrow=0.0, margin=0.0)
    return replace(part[:1], track=replace(track, panel=track.panel.with_interest(0.0), rules=rules))


def _fixed_fees(fills: np.ndarray, rules: Rules) -> tuple[Floats, Floats]:
    """What vectorbt is to charge beyond the proportional fee, and what it cannot: more than a sale brings."""
    value = np.abs(fills["shares"]) * fills["price"]
    fixed = (fills["fee"] - rules.fee * value).clip(0) * (not rules.is_free)
    refused = (fills["shares"] < 0) & (fills["fee"] >= value)
    return fixed * ~refused, fixed * refused


def _unpaid(statement: Statement, rules: Rules) -> Floats:
    fills = statement.fills
    return np.bincount(
        fills["bar"] - statement.first, _fixed_fees(fills, rules)[1], len(statement.equity)
    ).cumsum()


def _sizes_itself(rules: Rules, symbols: int) -> bool:
    """Whether vectorbt, given a target, trades the shares that we would."""
    return rules.is_free and symbols == 1


def _orders(part: Accounts) -> list[pd.DataFrame]:
    """For each symbol, a table by time and turn within the bar. Turn 0 is the last, and ends at the close."""
    statement, (panel, rules) = part.statement(), (part.track.panel, part.track.rules)
    fills = statement.fills[statement.fills["reason"] != RUIN]
    made = pd.DataFrame({key: fills[key] for key in ("bar", "symbol", "phase")})
    step = made.groupby(["bar", "phase", "symbol"]).cumcount() + made["phase"].astype(int) * len(made)
    turn = -step.groupby(made["bar"]).rank("dense", ascending=False).astype(int) + 1
    by_target = _sizes_itself(rules, panel.symbols)
    orders = pd.DataFrame(
        {
            "size": fills["target"] if by_target else fills["shares"],
            "kind": TARGET_PERCENT if by_target else AMOUNT,
            "price": fills["quote"],
            "fixed": _fixed_fees(fills, rules)[0],
        },
        pd.MultiIndex.from_arrays([panel.dates[fills["bar"]], turn]),
    )
    times = pd.MultiIndex.from_product([part.track.times, [0]])
    closes = panel.prices[CLOSE, :, statement.first : -1]
    return [
        pd.concat(
            [pd.Series(close, times, name="close"), orders[fills["symbol"] == symbol]], axis=1, sort=True
        )
        for symbol, close in enumerate(closes)
    ]
