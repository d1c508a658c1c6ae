"""Read a bot at a close: from its signals or its weights to orders."""

from typing import Any

import numpy as np

from tradebandit.engine import step
from tradebandit.ledger.book import REBALANCE, SIGNAL, Record, Rules
from tradebandit.ledger.broker import order
from tradebandit.ledger.panel import CLOSE, HOLIDAY, TRADING, Panel
from tradebandit.ledger.targets import BUY, COVER, OFF_SCHEDULE, SELL, SHORT, STARTS_SHORT, Targets

STRIDE = 32
ROUNDING = 5e-4
"""Weights may pass the leverage by this much, as six times 0.1667 does."""


@step
def next_side(side: int, flags: int) -> int:
    """Where an entry and its exit both hold, a flat bot enters and a holding one leaves."""
    buy, short = flags & BUY != 0, flags & SHORT != 0
    if side > 0:
        return (-1 if short else 0) if flags & SELL or (short and not buy) else 1
    if side < 0:
        return (1 if buy else 0) if flags & COVER or (buy and not short) else -1
    return 1 if buy else -1 if short else 0


@step
def _cell(table: np.ndarray, row: int, symbol: int) -> float:
    return table[min(row, len(table) - 1), min(symbol, table.shape[1] - 1)]


@step
def _may_enter(gaps: np.ndarray, row: int, symbol: int) -> bool:
    """No trade is entered before its exits are defined."""
    return _cell(gaps[0], row, symbol) + _cell(gaps[1], row, symbol) + _cell(gaps[2], row, symbol) >= 0


@step
def _aim(
    account: Record, holding: Record, gaps: np.ndarray, row: int, symbol: int, target: float, reason: int
) -> None:
    if target and target * holding.shares <= 0:
        holding.stop_gap = _cell(gaps[0], row, symbol)
        holding.trail_gap = _cell(gaps[1], row, symbol)
        holding.take_gap = _cell(gaps[2], row, symbol)
        holding.spent = np.sign(target)
    order(account, holding, target, reason)


@step
def _watched(holding: Record, flags: int) -> int:
    """The flags whose change could move a settled bot. A long one is deaf to its buy signal, for one."""
    watched = BUY | SHORT
    if holding.side > 0:
        watched = SELL | SHORT | (BUY if flags & SHORT else 0)
    elif holding.side < 0:
        watched = COVER | BUY | (SHORT if flags & BUY else 0)
    watched |= BUY if holding.spent > 0 else SHORT if holding.spent < 0 else 0
    return watched | (OFF_SCHEDULE if holding.side != holding.taken else 0)


@step
def _alike(flags: np.ndarray, watched: int) -> int:
    """How many of `flags`, from the first on, agree with it in `watched`. Most go a vector at a time."""
    count = 1
    while count + STRIDE <= len(flags) and not (flags[count] ^ flags[0]) & watched:
        some, differ = flags[count:], np.uint8(0)
        for place in range(STRIDE):
            differ = np.uint8(differ | (some[place] ^ flags[0]))
        if differ & watched:
            break
        count += STRIDE
    later = flags[count:]
    for place in range(len(later)):
        if (later[place] ^ flags[0]) & watched:
            return count + place
    return len(flags)


@step
def _read_signals(
    panel: Panel, targets: Targets, lane: int, account: Record, holdings: np.ndarray, row: int
) -> int:
    """Returns the next row that can change anything."""
    signals = targets.signals[min(lane, len(targets.signals) - 1)]
    sizes = targets.weights[min(lane, len(targets.weights) - 1)]
    gaps = targets.gaps[min(lane, len(targets.gaps) - 1)]
    settled = True
    for symbol in range(len(holdings)):
        holding, status = holdings[symbol], panel.status[symbol, targets.bars[row]]
        flags: Any = np.int64(signals[min(symbol, len(signals) - 1), row])
        if status != TRADING:
            settled &= flags == 0
        else:
            if holding.spent and not flags & (BUY if holding.spent > 0 else SHORT):
                holding.spent = holding.waiting = 0
            if flags & STARTS_SHORT and not (holding.entry or holding.side):
                flags |= SHORT
            shut = BUY if holding.waiting > 0 else SHORT if holding.waiting < 0 else 0
            side = next_side(holding.side, flags & ~shut)
            settled &= side == holding.side
            holding.side = side
        if holding.side != holding.taken and not flags & OFF_SCHEDULE and status <= HOLIDAY:
            settled, size = False, _cell(sizes, row, symbol)
            holding.taken = holding.side if size > 0 and _may_enter(gaps, row, symbol) else 0
            holding.waiting = 0 if holding.taken else holding.waiting
            _aim(account, holding, gaps, row, symbol, holding.taken * size if holding.taken else 0.0, SIGNAL)
    if not settled:
        return row + 1
    until = signals.shape[1]
    for symbol in range(len(holdings)):
        later = signals[min(symbol, len(signals) - 1), row:until]
        trades = panel.status[symbol, targets.bars[row]] == TRADING
        until = row + _alike(later, _watched(holdings[symbol], later[0]) if trades else ~0)
    return until


@step
def _read_weights(
    panel: Panel, targets: Targets, lane: int, account: Record, holdings: np.ndarray, row: int
) -> int:
    """Returns the next row that can change anything."""
    weights = targets.weights[min(lane, len(targets.weights) - 1)]
    options = targets.options[min(lane, len(targets.options) - 1)]
    gaps = targets.gaps[min(lane, len(targets.gaps) - 1)]
    bar, apart, net, changed = targets.bars[row], 0.0, 0.0, False
    for symbol in range(len(holdings)):
        holding, target = holdings[symbol], _cell(weights, row, symbol)
        if not (target or holding.shares or holding.target):
            holding.change, holding.waiting = 0.0, 0
            continue
        if target * holding.waiting <= 0:
            holding.waiting = 0
        if target and target * holding.shares <= 0:
            listed = panel.status[symbol, bar] <= HOLIDAY
            target = target if listed and not holding.waiting and _may_enter(gaps, row, symbol) else 0.0
        held = holding.target if holding.due else 0.0
        if holding.shares and not holding.due:
            held = holding.shares * panel.prices[CLOSE, symbol, bar] / account.equity
        holding.change = target
        apart, net = apart + abs(target - held), net + target - held
        changed |= target != holding.target
    drifted, position = (apart + abs(net)) / 2 > options.drift + 1e-12, holdings[0].change
    at_an_end = position == options.out or (position == 1 and options.out <= 0)
    if changed if at_an_end else drifted if options.out <= 0 else changed or drifted:
        for symbol in range(len(holdings)):
            holding, target = holdings[symbol], holdings[symbol].change
            if (target or holding.shares or holding.due) and not (holding.due and target == holding.target):
                _aim(
                    account,
                    holding,
                    gaps,
                    row,
                    symbol,
                    target,
                    REBALANCE if target == holding.target else SIGNAL,
                )
            holding.target = target
    # All in one symbol, or all out, nothing drifts, so the same weight would again change nothing.
    weight = weights[min(row, len(weights) - 1), 0]
    still = len(holdings) == 1 and not account.due and (position == weight or holdings[0].waiting != 0)
    still &= options.drift >= 0 and (position == 0 or (position == 1 and account.cash == 0))
    row += 1
    while (at_an_end or still) and row < len(weights) and weights[row, 0] == weight:
        row += 1
    return row


@step
def read(
    panel: Panel, rules: Rules, targets: Targets, lane: int, account: Record, holdings: np.ndarray, row: int
) -> int:
    """Order what the bot wants on `row`. Returns the next row that must be read."""
    if targets.signals.shape[2]:
        following = _read_signals(panel, targets, lane, account, holdings, row)
    else:
        following = _read_weights(panel, targets, lane, account, holdings, row)
    if account.due and not account.excess:
        asked = 0.0
        for symbol in range(len(holdings)):
            asked += abs(holdings[symbol].target)
        if asked > rules.leverage * (1 + ROUNDING):
            account.excess, account.excess_bar = asked, targets.bars[row]
    return following
