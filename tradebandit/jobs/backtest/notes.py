"""What a user should know before trusting a backtest, and what stops one from meaning anything."""

import numpy as np

from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.ledger.panel import CLOSE
from tradebandit.report.figures import count, number
from tradebandit.trading.notes import setup_notes


def notes(comparison: Comparison) -> list[str]:
    found = setup_notes(comparison.setups)
    if comparison.agents:
        found += comparison.agents[0].notes(comparison.basket.tracks)
    if unfilled := sum(one.unfilled for one in comparison.sheet(comparison.subjects[0].chosen).statements):
        cause = "one share and its fee" if comparison.settings.whole_shares else "the fee"
        found.append(
            f"{count(unfilled, 'order')} to open a position went unfilled: the cash for it was less than "
            f"{cause}."
        )
    return found + _emptied(comparison)


def _emptied(comparison: Comparison) -> list[str]:
    sheet = comparison.sheet(comparison.subjects[0].chosen)
    if sheet.equity[-1] > 0 or sheet.units[-1] <= 0:
        return []
    day = stamp(comparison.basket.times[(sheet.equity > 0).argmin()])
    return [f"The withdrawals emptied the account on {day}. Its figures count no return after that day."]


def refuse_too_little_cash(comparison: Comparison) -> None:
    statements = comparison.sheet(comparison.subjects[0].chosen).statements
    if not comparison.settings.whole_shares or any(len(one.fills) for one in statements):
        return
    for setup, statement in zip(comparison.setups, statements, strict=True):
        panel, first = setup.panel, setup.first
        prices = panel.prices[CLOSE, :, first] * panel.quoted[:, min(first, panel.quoted.shape[1] - 1)]
        cheapest = int(np.where(panel.listed[:, first], prices, np.inf).argmin())
        if statement.unfilled and statement.equity.max() < prices[cheapest]:
            raise TradebanditError(
                f"The cash for {setup.universe.symbols[cheapest]}, {number(setup.cash)}, is too small for "
                f"one share, which costs {number(prices[cheapest])}. Raise --cash, or drop --whole-shares.",
                "cash",
            )
