"""Where a backtest ends: what is held, what was last decided, and what to do next."""

from typing import Any

import numpy as np

from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.ledger.book import AT_OPEN
from tradebandit.markets.trading.accounts import BotAccounts


def outlook(comparison: Comparison) -> dict[str, Any]:
    subject, names = comparison.subjects[0], comparison.setups[0].names
    sheet = comparison.sheet(subject.chosen)
    holdings, latest, weights = sheet.holdings(), [], []
    rows = iter(holdings)
    for setup, account, statement, reasons in zip(
        comparison.setups, subject.chosen.parts, sheet.statements, subject.reasons, strict=True
    ):
        track, own = account.track, [next(rows) for _ in setup.universe.symbols]
        levels = np.full((len(own), 2), np.nan)
        if isinstance(account, BotAccounts) and any(setup.bots[0].options.distances):
            levels = account.levels()[1] * (track.panel.quoted[:, -1:] if sheet.quoted else 1.0)
        for row, (stop, take) in zip(own, levels, strict=True):
            row |= {"stop": stop, "take": take}
        if len(own) == 1:
            own[0]["target"] = account.positions()[0, -1]
        decided = track.traded[-1]
        if (
            reasons is None
            and len(track.traded) == len(track.times)
            and len(statement.fills)
            and not len(statement.orders)
        ):
            made = statement.fills[-1]  # a bot that is read at every close last decided when it last traded
            decided = made["bar"] - (made["phase"] == AT_OPEN)
        weights.append(reasons.weights[-1] if reasons else np.arange(len(names)) == 0)
        latest += [
            {
                "symbol": row["symbol"],
                "date": track.panel.dates[decided],
                "target": row["target"],
                "position": row["value"] / statement.equity[-1] if row["value"] else 0.0,
                "probability": reasons.probability[-1] if reasons and len(own) == 1 else np.nan,
                "pending": decided == track.panel.last and not track.rules.at_close,
                "advice": dict(zip(names, reasons.advice[-1], strict=True))
                if reasons and len(own) == 1
                else {},
            }
            for row in own
        ]
    return {
        "weights": dict(zip(names, np.mean(weights, axis=0), strict=True)),
        "latest": latest,
        "holdings": holdings,
        "cash": sheet.equity[-1] - sum(row["value"] for row in holdings),
        "next_orders": sheet.next_orders(),
    }
