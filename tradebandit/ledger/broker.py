"""Orders become fills here, and fills cost money. Nothing else changes an account's cash or shares."""

import math

import numpy as np

from tradebandit.engine import step
from tradebandit.ledger.book import AT_CLOSE, AT_OPEN, Record, Rules
from tradebandit.ledger.panel import CLOSE, HOLIDAY, OPEN, TRADING, Panel

DUST = 1e-11
"""An order, or cash, below this share of the equity is rounding."""


@step
def fee_of(rules: Rules, shares: float, price: float, scale: float) -> float:
    """For `shares` adjusted shares, which are `shares / scale` of those quoted."""
    return max(
        rules.min_fee, rules.commission + rules.per_share * shares / scale + rules.fee * shares * price
    )


@step
def scale_at(panel: Panel, symbol: int, bar: int) -> float:
    return panel.quoted[symbol, min(bar, panel.quoted.shape[1] - 1)]


@step
def rounded(rules: Rules, shares: float, scale: float) -> float:
    """A positive number of shares, less what cannot be traded."""
    return np.floor(shares / scale * (1 + 1e-12) + 1e-9) * scale if rules.whole_shares else shares


@step
def accrued(panel: Panel, rules: Rules, cash: float, shorted: float, bar: int) -> float:
    """Interest less the cost of borrowed cash and shares, from the close before to that of `bar`."""
    owed = shorted * rules.borrow - min(cash, 0.0) * rules.margin
    return cash * panel.interest[bar] - owed * panel.years[bar]


@step
def revalue(panel: Panel, account: Record, holdings: np.ndarray, field: int, bar: int) -> None:
    account.equity = account.cash
    for symbol in range(len(holdings)):
        if holdings[symbol].shares:
            account.equity += holdings[symbol].shares * panel.prices[field, symbol, bar]


@step
def order(account: Record, holding: Record, target: float, reason: int) -> None:
    """Ask for `target` times the equity, at the symbol's next price."""
    account.due += not holding.due
    holding.due, holding.target, holding.reason = True, target, reason


@step
def fill(
    rules: Rules,
    account: Record,
    holding: Record,
    fills: np.ndarray,
    bar: int,
    phase: int,
    symbol: int,
    shares: float,
    quote: float,
    scale: float,
) -> None:
    """Trade `shares` for the holding's reason."""
    price = quote * (1 + math.copysign(rules.slippage, shares))
    fee = fee_of(rules, abs(shares), price, scale)
    before = holding.shares
    holding.shares += shares
    account.cash -= shares * price + fee
    account.equity -= shares * (price - quote) + fee
    account.fees += fee
    account.trades += 1
    if abs(account.cash) < DUST * account.equity:
        account.cash = 0.0
    if holding.shares * before <= 0:
        holding.entry, holding.peak, holding.age = price, price, 0
    if account.listed < len(fills):
        row = fills[account.listed]
        row.lane, row.reason, row.target = account.lane, holding.reason, holding.target
        row.bar, row.phase, row.symbol = bar, phase, symbol
        row.shares, row.quote, row.price, row.fee, row.held = shares, quote, price, fee, holding.shares
        row.position = holding.shares * quote / account.equity if holding.shares else 0.0
    account.listed += 1


@step
def _tradable(rules: Rules, holding: Record, fraction: float, scale: float, rounds: bool) -> float:
    """The size of an order: all that it closes, and `fraction` of the rest."""
    size, closed = abs(holding.change), 0.0
    if holding.change * holding.shares < 0 and size >= abs(holding.shares):
        closed = abs(holding.shares)
    rest = (size - closed) * (fraction if holding.shares + holding.change > 0 else 1.0)
    return closed + (rounded(rules, rest, scale) if rounds else rest)


@step
def _outlay(
    panel: Panel, rules: Rules, holdings: np.ndarray, field: int, bar: int, fraction: float, rounds: bool
) -> float:
    """The buying power that `fraction` of the purchases takes. A cost lowers what may be borrowed, too."""
    total = 0.0
    for symbol in range(len(holdings)):
        if holdings[symbol].change > 0:
            quote, scale = panel.prices[field, symbol, bar], scale_at(panel, symbol, bar)
            shares = _tradable(rules, holdings[symbol], fraction, scale, rounds)
            if shares > 0:
                price = quote * (1 + rules.slippage)
                costs = shares * (price - quote) + fee_of(rules, shares, price, scale)
                total += shares * quote + rules.leverage * costs
    return total


@step
def _affordable(
    panel: Panel, rules: Rules, account: Record, holdings: np.ndarray, field: int, bar: int
) -> float:
    """The largest fraction of every purchase that the account can pay for."""
    power = account.cash + (rules.leverage - 1) * account.equity
    whole = _outlay(panel, rules, holdings, field, bar, 1.0, rules.whole_shares)
    if whole <= power + DUST * account.equity:
        return 1.0
    if rules.commission + rules.min_fee == 0 and not rules.whole_shares:
        least = _outlay(panel, rules, holdings, field, bar, 0.0, False)
        return max(0.0, (power - least) / (whole - least)) if whole > least else 0.0
    low, high = 0.0, 1.0
    for _ in range(54):
        middle = (low + high) / 2
        if _outlay(panel, rules, holdings, field, bar, middle, False) <= power:
            low = middle
        else:
            high = middle
    return low


@step
def execute(
    panel: Panel, rules: Rules, account: Record, holdings: np.ndarray, fills: np.ndarray, bar: int
) -> None:
    """Fill the orders that are due: the sales, and then as much of the purchases as the cash pays for.

    An order waits through its symbol's holiday, and so does what was to be bought with its proceeds.
    """
    field, phase = (CLOSE, AT_CLOSE) if rules.at_close else (OPEN, AT_OPEN)
    revalue(panel, account, holdings, field, bar)
    equity, sale_waits = max(account.equity, 0.0), False
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        holding.change = 0.0
        if holding.due:
            quote = panel.prices[field, symbol, bar]
            change = holding.target * equity / quote - holding.shares
            if panel.status[symbol, bar] == TRADING:
                holding.change = change if abs(change) * quote > DUST * equity or not holding.target else 0.0
            sale_waits |= panel.status[symbol, bar] == HOLIDAY and change < 0
    fraction = 1.0
    for side in (-1, 1):
        if side > 0:
            fraction = _affordable(panel, rules, account, holdings, field, bar)
        for symbol in range(len(holdings)):
            holding = holdings[symbol]
            if holding.change * side > 0:
                quote, scale = panel.prices[field, symbol, bar], scale_at(panel, symbol, bar)
                shares = _tradable(rules, holding, fraction if side > 0 else 1.0, scale, rules.whole_shares)
                entering = (holding.shares + side * shares) * holding.shares <= 0
                if shares * quote > DUST * equity or (shares > 0 and not holding.target):
                    fill(rules, account, holding, fills, bar, phase, symbol, side * shares, quote, scale)
                    # Without an open, the entry is at a close, and the bar is over.
                    holding.age -= entering and panel.closes_only[symbol] and not rules.at_close
                else:
                    account.unfilled += holding.shares == 0 and not sale_waits and bar < len(panel.times)
    account.due = 0
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        if holding.due:
            unpaid = sale_waits and fraction < 1 and holding.change > 0
            holding.due = panel.status[symbol, bar] == HOLIDAY or unpaid
            account.due += holding.due
