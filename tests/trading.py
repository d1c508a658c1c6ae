"""Small hand-made tracks for tests."""

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.bots import choose_bots
from tradebandit.jobs.trading.symbols import prepare
from tradebandit.markets.one_symbol.accounts import Accounts
from tradebandit.markets.one_symbol.ledger import Quotes
from tradebandit.markets.one_symbol.track import Track
from tradebandit.trading.settings import Settings


def account(closes, positions, opens=None, days=None, **costs):
    """An account that decides `positions` on the first bars. By default a bar opens at the close before."""
    closes = np.array(closes, float)
    opens = np.append(closes[0], closes[:-1]) if opens is None else np.array(opens, float)
    times = pd.Timestamp("2020-01-01").value + np.array(days or range(len(closes))) * 86_400 * 10**9
    rounds = len(positions)
    track = Track(Quotes.of(times, opens, closes, **costs), np.arange(rounds), np.zeros((rounds, 2, 1)))
    return Accounts.holding(track, np.array([positions], float))


def symbol_of(source, **flags):
    settings = Settings.of(flags)
    return prepare(data.load(source, settings.reading), choose_bots(settings.bots), settings)
