"""Where a backtest ends: what is held, what was last decided, and what to do next."""

from typing import Any

import numpy as np

from tradebandit.engine import Floats
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.ledger import Statement
from tradebandit.ledger.book import AT_OPEN
from tradebandit.markets.trading.accounts import Accounts, BotAccounts
from tradebandit.trading.playing import Reasons
from tradebandit.trading.setup import Setup


def outlook(comparison: Comparison) -> dict[str, Any]:
    subject, names = comparison.subjects[0], comparison.setups[0].names
    sheet = comparison.sheet(subject.chosen)
    holdings, latest = sheet.holdings(), []
    rows = iter(holdings)
    for setup, account, statement, reasons in zip(
        comparison.setups, subject.chosen.parts, sheet.statements, subject.reasons, strict=True
    ):
        own = [next(rows) for _ in setup.universe.symbols]
        for row, (stop, take) in zip(own, _levels(setup, account), strict=True):
            row |= {"stop": stop, "take": take}
        if len(own) == 1:
            own[0]["target"] = account.positions()[0, -1]
        decided = _last_decision(account, statement)
        latest += [_latest(row, setup, statement, decided, reasons if len(own) == 1 else None) for row in own]
    weights = [one.weights[-1] if one else np.arange(len(names)) == 0 for one in subject.reasons]
    return {
        "weights": dict(zip(names, np.mean(weights, axis=0), strict=True)),
        "latest": latest,
        "holdings": holdings,
        "cash": sheet.equity[-1] - sum(row["value"] for row in holdings),
        "next_orders": sheet.next_orders(),
    }


def _levels(setup: Setup, account: Accounts) -> Floats:
    """(symbols, 2): the stop and the take for the next bar. An agent has none of its own."""
    if not (isinstance(account, BotAccounts) and any(setup.bots[0].options.distances)):
        return np.full((setup.panel.symbols, 2), np.nan)
    return account.levels()[1] * (setup.panel.quoted[:, -1:] if setup.settings.whole_shares else 1.0)


def _last_decision(account: Accounts, statement: Statement) -> int:
    """Its bar. A bot that is read at every close last decided when it last traded."""
    track = account.track
    every_close = isinstance(account, BotAccounts) and len(track.traded) == len(track.times)
    if not every_close or len(statement.orders) or not len(statement.fills):
        return int(track.traded[-1])
    made = statement.fills[-1]
    return int(made["bar"] - (made["phase"] == AT_OPEN))


def _latest(
    holding: dict[str, Any], setup: Setup, statement: Statement, decided: int, reasons: Reasons | None
) -> dict[str, Any]:
    return {
        "symbol": holding["symbol"],
        "date": setup.panel.dates[decided],
        "target": holding["target"],
        "position": holding["value"] / statement.equity[-1] if holding["value"] else 0.0,
        "probability": reasons.probability[-1] if reasons else np.nan,
        "pending": decided == setup.panel.last and not setup.rules.at_close,
        "advice": dict(zip(setup.names, reasons.advice[-1], strict=True)) if reasons else {},
    }
