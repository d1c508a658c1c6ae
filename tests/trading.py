"""Small accounts for tests."""

import numpy as np
import pandas as pd

from tradebandit import backtest, bot, data
from tradebandit.bots import View, choose_bots
from tradebandit.bots.checking import Checker
from tradebandit.ledger import Panel, Rules
from tradebandit.markets.trading.accounts import PositionAccounts
from tradebandit.markets.trading.lineup import Lineup
from tradebandit.markets.trading.track import Track
from tradebandit.trading.preparing import prepare_all
from tradebandit.trading.settings import Settings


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


def candles(*rows, start="2024-01-02", freq="B"):
    """Bars from rows of (open, high, low, close), or of one price for all four."""
    table = [[row] * 4 if np.isscalar(row) else row for row in rows]
    index = pd.date_range(start, periods=len(rows), freq=freq, name="date")
    return pd.DataFrame(table, index, ["open", "high", "low", "close"], float)


def on_bars(buy=(), sell=(), *shorts, **options):
    """A bot whose conditions hold on the bars with those numbers."""

    def script(bars):
        return tuple(np.isin(np.arange(len(bars)), numbers) for numbers in (buy, sell, *shorts))

    return bot(script, **options)


def exactly(bars, script, **flags):
    """A run of hand-made bars, on which no jump is a fault, with no fee unless one is given."""
    frames = bars.values() if isinstance(bars, dict) else [bars]
    jumps = sorted({f"{day:%Y-%m-%d}" for frame in frames for day in frame.index})
    return run(
        bars, bots=[script], **{"fee_bps": 0, "accept_jumps": jumps, "look_ahead_check": False} | flags
    )


def fills(result):
    """Each as its bar's number, its price and its reason."""
    trades = result.trades
    bars = result.equity.index.get_indexer(trades.date)
    return list(zip(bars.tolist(), trades.price.round(9).tolist(), trades.reason, strict=True))
