"""A run's decisions as a table."""

import numpy as np
import pandas as pd

from tradebandit.ledger import Statement
from tradebandit.ledger.panel import CLOSE
from tradebandit.markets.trading.accounts import Accounts
from tradebandit.trading.playing import Reasons


def rounds_table(account: Accounts, statement: Statement, reasons: Reasons | None) -> pd.DataFrame:
    return pd.DataFrame(round_columns(account, statement, reasons))


def round_columns(account: Accounts, statement: Statement, reasons: Reasons | None) -> dict[str, np.ndarray]:
    """A row for each decision with money. Its `position` is what was held once it had been carried out.

    With no `reasons`, the account is the first bot's own.
    """
    track, targets = account.track, account.positions()[0]
    names = track.bots.names if reasons else track.bots.names[:1]
    reasons = reasons or Reasons(np.full(len(targets), np.nan), targets[:, None], np.ones((len(targets), 1)))
    shares = statement.last_shares
    shares[statement.orders["symbol"]] = statement.orders["held"]
    held = np.append(statement.values.sum(axis=0), shares @ track.panel.prices[CLOSE, :, -1])
    equity = np.append(statement.equity, statement.next_equity)
    done = track.traded - statement.first + (not track.rules.at_close)
    position = np.divide(held[done], equity[done], out=np.zeros(len(done)), where=equity[done] > 0)
    return {
        "date": track.panel.dates[track.traded],
        "position": position.round(12),
        "probability": reasons.probability,
        "reward": np.append(np.broadcast_to(account.rewards()[0], len(targets) - 1), np.nan),
        **{f"advice_{name}": own for name, own in zip(names, reasons.advice.T.astype(float), strict=True)},
        **{f"weight_{name}": own for name, own in zip(names, reasons.weights.T, strict=True)},
        "target": targets,
    }
