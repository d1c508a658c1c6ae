"""Stops, trails, takes and limits on a trade's length.

Prices are multiplied by the side, so that for a short too a stop lies below and a take above.
"""

import numpy as np

from tradebandit.engine import step
from tradebandit.ledger.book import AT_GAP, GONE, INSIDE, MAX_BARS, STOP, TAKE, TRAIL, Record, Rules
from tradebandit.ledger.broker import fill, order, scale_at
from tradebandit.ledger.panel import DELISTED, HIGH, LOW, OPEN, TRADING, Panel

STRIDE = 16


@step
def levels(options: Record, holding: Record, side: float, peak: float) -> tuple[float, float, float]:
    """The stop, the trail and the take. Like them, `peak` is multiplied by the side."""
    entry = holding.entry
    return (
        side * entry - entry * options.stop - holding.stop_gap,
        peak - abs(peak) * options.trail - holding.trail_gap,
        side * entry + entry * options["take"] + holding.take_gap,  # a record's .take is a method
    )


@step
def stop_and_take(options: Record, holding: Record) -> tuple[float, float]:
    """As plain prices, the stop being the nearer of the stop and the trail."""
    side = np.sign(holding.shares)
    stop, trail, take = levels(options, holding, side, side * holding.peak)
    return side * max(stop, trail), side * take


@step
def _calm(worst: np.ndarray, best: np.ndarray, side: float, guard: float, take: float) -> int:
    """How many of the first bars surely reach neither level. They are ruled out a vector at a time."""
    count = 0
    while count + STRIDE <= len(worst):
        lows, highs, reached = worst[count:], best[count:], False
        for bar in range(STRIDE):
            reached |= (side * lows[bar] <= guard) | (side * highs[bar] >= take)
        if reached:
            break
        count += STRIDE
    return count


@step
def first_exit(panel: Panel, options: Record, holdings: np.ndarray, start: int, end: int) -> int:
    """The first bar from `start` on which a holding may be left by a rule; past `end` if there is none."""
    found = end + 1
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        if holding.shares == 0:
            continue
        if panel.delists:
            for bar in range(start, found):
                if panel.status[symbol, bar] == DELISTED:
                    found = bar
                    break
        if not options.has_exits:
            continue
        if options.max_bars:
            found = min(found, start + max(0, options.max_bars - holding.age - 1))
        side = np.sign(holding.shares)
        worst = panel.prices[LOW if side > 0 else HIGH, symbol, start:found]
        best = panel.prices[HIGH if side > 0 else LOW, symbol, start:found]
        peak = side * holding.peak
        stop, trail, take = levels(options, holding, side, peak)
        guard, trails = max(stop, trail), options.trail < np.inf
        for offset in range(0 if trails else _calm(worst, best, side, guard, take), len(worst)):
            if side * worst[offset] <= guard or side * best[offset] >= take:
                found = start + offset
                break
            if trails and side * best[offset] > peak:
                peak = side * best[offset]
                guard = max(stop, levels(options, holding, side, peak)[1])
    return found


@step
def show_levels(options: Record, holdings: np.ndarray, shown: np.ndarray, bar: int) -> None:
    """`shown` has either no bars, or two rows for the last symbol's stop and take on each."""
    holding = holdings[-1]
    if shown.shape[1] and holding.shares:
        shown[0, bar], shown[1, bar] = stop_and_take(options, holding)


@step
def grow_older(
    panel: Panel, options: Record, holdings: np.ndarray, shown: np.ndarray, start: int, end: int
) -> None:
    """Count the bars from `start` to `end`, raise the peaks, and show the levels that stood on each."""
    if options.trail == np.inf and not options.max_bars and not shown.shape[1]:
        for symbol in range(len(holdings)):
            holdings[symbol].age += end + 1 - start
        return
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        side = np.sign(holding.shares)
        for bar in range(start, end + 1 if side else start):
            if shown.shape[1]:
                show_levels(options, holdings, shown, bar)
            if panel.status[symbol, bar] == TRADING:
                best = panel.prices[HIGH if side > 0 else LOW, symbol, bar]
                if holding.age >= 0 and side * best > side * holding.peak:
                    holding.peak = best
                holding.age += 1


@step
def _shut(options: Record, holding: Record) -> None:
    """Keep the bot out until it has a new reason to enter."""
    holding.taken, holding.target = 0, 0.0
    if not options.scheduled:
        holding.side, holding.waiting = 0, holding.spent


@step
def leave(
    panel: Panel,
    rules: Rules,
    options: Record,
    account: Record,
    holdings: np.ndarray,
    fills: np.ndarray,
    bar: int,
) -> None:
    """Fill every exit that `bar` reaches."""
    for symbol in range(len(holdings)):
        holding, status = holdings[symbol], panel.status[symbol, bar]
        if holding.shares == 0:
            continue
        side = np.sign(holding.shares)
        stop, trail, take = levels(options, holding, side, side * holding.peak)
        guard, reason = max(stop, trail), STOP if stop >= trail else TRAIL
        price, phase = side * panel.prices[OPEN, symbol, bar], AT_GAP
        if status == DELISTED:
            reason, phase, holding.spent = GONE, INSIDE, 0
        elif status != TRADING or holding.age < 0:
            continue
        elif price <= guard:
            pass
        elif price >= take and not panel.closes_only[symbol]:
            reason = TAKE
        elif side * panel.prices[LOW if side > 0 else HIGH, symbol, bar] <= guard:
            price, phase = guard, INSIDE
        elif side * panel.prices[HIGH if side > 0 else LOW, symbol, bar] >= take:
            price, phase, reason = take, INSIDE, TAKE
        else:
            continue
        _shut(options, holding)
        account.due -= holding.due
        holding.due, holding.reason = False, reason
        scale = scale_at(panel, symbol, bar)
        fill(rules, account, holding, fills, bar, phase, symbol, -holding.shares, side * price, scale)


@step
def expire(options: Record, account: Record, holdings: np.ndarray) -> bool:
    """Order the end of the trades that have had their bars. Returns whether there was one."""
    expired = False
    for symbol in range(len(holdings) if options.max_bars else 0):
        holding = holdings[symbol]
        if holding.age >= options.max_bars and holding.shares * holding.target > 0:
            _shut(options, holding)
            order(account, holding, 0.0, MAX_BARS)
            expired = True
    return expired
