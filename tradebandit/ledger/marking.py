"""An account's value at each close."""

import numpy as np

from tradebandit.engine import Floats, step
from tradebandit.ledger.book import AT_CLOSE, RUIN, Record, Rules
from tradebandit.ledger.broker import accrued, fill
from tradebandit.ledger.panel import CLOSE, Panel

# The rows of a path. A unit is worth 1 at first, and deposits buy more of them. GROSS is the value of all
# that is held, shorts included, and PAID_IN the deposit. The last three are of a bot's own account, and the
# levels are those of its last symbol.
UNIT, EQUITY, GROSS, PAID_IN, TARGET, STOP_LEVEL, TAKE_LEVEL = range(7)


@step
def mark(
    panel: Panel, rules: Rules, account: Record, holdings: np.ndarray, path: Floats, start: int, end: int
) -> int:
    """Value the account from `start` to `end`, accruing between them. Returns `end`, or the bar of a ruin."""
    units, equity, gross = path[UNIT, start : end + 1], path[EQUITY, start : end + 1], path[GROSS, start:]
    cash, per_unit, shorted = account.cash, account.per_unit, 0.0
    accrues, holds = cash < 0 or panel.pays_interest, False
    for symbol in range(len(holdings)):
        shares = holdings[symbol].shares
        if shares:
            accrues |= shares < 0
            closes = panel.prices[CLOSE, symbol, start:]
            for bar in range(len(equity)):
                value = shares * closes[bar]
                equity[bar] = equity[bar] + value if holds else value
                gross[bar] = gross[bar] + abs(value) if holds else abs(value)
            holds = True
    if not holds:
        for bar in range(len(equity)):
            equity[bar], units[bar], gross[bar] = 0.0 if accrues else cash, cash * per_unit, 0.0
    if accrues:
        for bar in range(len(equity)):
            if bar:
                cash += accrued(panel, rules, cash, shorted, start + bar)
            shorted = (gross[bar] - equity[bar]) / 2
            equity[bar] += cash
            units[bar] = equity[bar] * per_unit
            if equity[bar] <= 0:
                end = start + bar
                break
    elif holds:
        for bar in range(len(equity)):
            equity[bar] += cash
            units[bar] = equity[bar] * per_unit
    account.cash, account.shorted, account.equity = cash, shorted, path[EQUITY, end]
    return end


@step
def close_down(
    panel: Panel,
    account: Record,
    holdings: np.ndarray,
    path: Floats,
    fills: np.ndarray,
    no_costs: Rules,
    bar: int,
    phase: int,
    unit: float,
) -> None:
    """An account with nothing left loses what it holds, and stays at zero from `bar` on."""
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        holding.due, holding.target, holding.reason = False, 0.0, RUIN
        if holding.shares:
            quote = panel.prices[CLOSE, symbol, bar]
            fill(no_costs, account, holding, fills, bar, phase, symbol, -holding.shares, quote, 1.0)
    account.cash = account.equity = account.shorted = 0.0
    account.due = 0
    for later in range(bar, path.shape[1]):
        path[UNIT, later], path[EQUITY, later], path[GROSS, later] = unit, 0.0, 0.0
        if len(path) > TARGET:
            path[TARGET, later] = 0.0


@step
def mark_after_fills(
    panel: Panel,
    rules: Rules,
    no_costs: Rules,
    account: Record,
    holdings: np.ndarray,
    path: Floats,
    fills: np.ndarray,
    first: int,
    bar: int,
) -> None:
    """Value the account again once a close's orders are filled. Their costs may have ruined it."""
    unit = path[UNIT, first]
    mark(panel, rules, account, holdings, path, bar, bar)
    if account.equity <= 0:
        close_down(panel, account, holdings, path, fills, no_costs, bar, AT_CLOSE, 0.0)
    path[UNIT, first] = unit  # the first fee counts in the first return
