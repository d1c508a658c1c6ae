"""What must be sold, so that money can be taken out."""

import numpy as np

from tradebandit.engine import step
from tradebandit.ledger.book import Record, Rules
from tradebandit.ledger.broker import fee_of, rounded, scale_at
from tradebandit.ledger.panel import Panel

ROUNDS = 8
"""Of selling more to pay for selling. Each adds about a fee's share of the one before."""


@step
def _cost_of_closing(rules: Rules, shares: float, quote: float, scale: float) -> float:
    price = quote * (1 - np.sign(shares) * rules.slippage)
    return shares * (quote - price) + fee_of(rules, abs(shares), price, scale) if shares else 0.0


@step
def payable(panel: Panel, rules: Rules, account: Record, holdings: np.ndarray, field: int, bar: int) -> float:
    """The cash that would be left of the equity once everything was closed."""
    left = account.equity
    for symbol in range(len(holdings)):
        quote, scale = panel.prices[field, symbol, bar], scale_at(panel, symbol, bar)
        left -= _cost_of_closing(rules, holdings[symbol].shares, quote, scale)
    return left


@step
def raise_cash(
    panel: Panel, rules: Rules, account: Record, holdings: np.ndarray, field: int, bar: int
) -> None:
    """Lower the targets, so that the sales for a withdrawal also pay their costs and are whole shares."""
    equity, costs = account.equity, 0.0
    for _ in range(ROUNDS):
        kept, costs = equity - costs, 0.0
        for symbol in range(len(holdings)):
            holding = holdings[symbol]
            quote, scale = panel.prices[field, symbol, bar], scale_at(panel, symbol, bar)
            holding.change = holding.shares - holding.target * kept / quote
            if holding.change > 0 and holding.shares > 0 and holding.target >= 0:
                holding.change = min(-rounded(rules, -holding.change, scale), holding.shares)
                costs += _cost_of_closing(rules, holding.change, quote, scale)
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        if holding.change > 0 and holding.shares > 0 and holding.target >= 0:
            holding.target = (holding.shares - holding.change) * panel.prices[field, symbol, bar] / equity
