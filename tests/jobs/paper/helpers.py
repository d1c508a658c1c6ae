import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tradebandit import backtest
from tradebandit.jobs import paper
from tradebandit.jobs.paper.journal import FILE, folder_of
from tradebandit.jobs.paper.summary import status_and_history

PRICES = ["open", "high", "low", "close"]
HOLD = {"bots": "long", "exploration": 0, "spacing": 1, "fee_bps": 0, "cash": 1000}
"""An account that buys at the first open and never sells."""


def flat(closes, start="2024-06-03", opens=None):
    """Bars that open at the close before, unless `opens` says otherwise."""
    close = pd.Series(closes, pd.bdate_range(start, periods=len(closes), name="date"), float)
    open_ = close.shift().fillna(close) if opens is None else pd.Series(opens, close.index, float)
    high, low = np.maximum(open_, close) * 1.001, np.minimum(open_, close) / 1.001
    return pd.DataFrame({"open": open_, "high": high, "low": low, "close": close, "volume": 1000.0})


def scaled(bars, factor, rows=slice(None)):
    bars = bars.copy()
    bars.iloc[rows, :4] *= factor
    return bars


def run(name="a", **flags):
    (outcome,) = paper.run(name, **flags)
    assert outcome["ok"], outcome["error"]
    return outcome


def tables(name="a"):
    return {file.removesuffix(".csv"): table for file, table in status_and_history(name)[1].tables().items()}


def dump(name="a"):
    with closing(sqlite3.connect(folder_of(name) / FILE)) as connection:
        return list(connection.iterdump())


def assert_equals_backtest(name, *sources, **flags):
    """Decisions with their reasons, fills, equity and metrics."""
    expected = backtest(*sources, seeds=1, report=False, **flags)
    ours, status = tables(name), paper.status(name)
    order = ["date", "symbol"][: min(len(sources), 2)]
    for mine, theirs in (
        (ours["rounds"], expected.rounds),
        (ours["trades"], expected.trades.drop(columns=["shares", "price"])),  # the backtest's are adjusted
        (ours["equity"], expected.equity.reset_index()),
    ):
        theirs = theirs.sort_values(order if "symbol" in theirs else "date", ignore_index=True)
        assert len(mine) == len(theirs)
        if len(mine):
            pd.testing.assert_frame_equal(
                mine[theirs.columns], theirs, check_dtype=False, rtol=1e-8, atol=1e-9
            )
    for mine, theirs in (
        (status["metrics"], expected["agent"]["run"]),
        (status["buy_and_hold"], expected["buy_and_hold"]),
    ):
        keys = mine.keys() - ({"exposure"} if len(sources) > 1 else set())
        assert {key: mine[key] for key in keys} == pytest.approx(
            {key: theirs[key] for key in keys}, 1e-6, 1e-9
        )
    assert status["equity"] == pytest.approx(expected.equity.iloc[-1], rel=1e-9)
    return expected
