"""Small accounts for tests."""

import numpy as np
import pandas as pd

from tradebandit import backtest, data
from tradebandit.bots import View, choose_bots
from tradebandit.bots.checking import Checker
from tradebandit.ledger import Panel, Rules
from tradebandit.markets.trading.accounts import PositionAccounts
from tradebandit.markets.trading.lineup import Lineup
from tradebandit.markets.trading.track import Track
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import prepare_all


def account(closes, positions, opens=None, days=None, interest=0.0, **rules):
    """1,000 that decides `positions` on the first bars. By default a bar opens at the close before."""
    closes = np.array(closes, float)
    opens = np.append(closes[0], closes[:-1]) if opens is None else np.array(opens, float)
    times = pd.Timestamp("2020-01-01").value + np.array(days or range(len(closes))) * 86_400 * 10**9
    panel = Panel.of(times, [[opens, closes, closes, closes]], interest=interest)
    track = Track(panel, Rules(**rules), 1000.0, np.arange(len(positions)), Lineup.of([], []), out=-1)
    return PositionAccounts.holding(track, np.array([positions], float))


def setup_of(source, **flags):
    settings = Settings.of(flags)
    return prepare_all([data.load(source, settings.reading)], choose_bots(settings.bots), settings)[0]


def track_of(source, **flags):
    """An agent's."""
    return setup_of(source, **flags).tracks(learner=True)[0]


def answer_of(bot, bars):
    bots = choose_bots([bot])
    return Checker(bots).answer(bots[0], View.of(bars))


def run(*sources, **flags):
    return backtest(*sources, save=False, **flags)
