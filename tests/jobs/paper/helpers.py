import sqlite3
from contextlib import closing
from itertools import count

import numpy as np
import pandas as pd
import pytest

from tradebandit import backtest
from tradebandit.data import calendars
from tradebandit.jobs import paper
from tradebandit.jobs.paper.journal import FILE, folder_of
from tradebandit.jobs.paper.summary import status_and_tables

PRICES = ["open", "high", "low", "close"]
WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
HOLD = {"bots": "long", "exploration": 0, "spacing": 1, "fee_bps": 0, "cash": 1000}
"""An account that buys at the first open and never sells."""


def flat(closes, start="2024-06-03", opens=None):
    """Bars that open at the close before, unless `opens` says otherwise."""
    close = pd.Series(closes, pd.bdate_range(start, periods=len(closes), name="date"), float)
    open_ = close.shift().fillna(close) if opens is None else pd.Series(opens, close.index, float)
    high, low = np.maximum(open_, close) * 1.001, np.minimum(open_, close) / 1.001
    return pd.DataFrame({"open": open_, "high": high, "low": low, "close": close, "volume": 1000.0})


def on_nyse(bars):
    return bars.loc[[calendars.next_trading_day("XNYS", day) == day for day in bars.index]]


def scaled(bars, factor, rows=slice(None)):
    bars = bars.copy()
    bars.iloc[rows, :4] *= factor
    return bars


def run(name="a", **flags):
    (outcome,) = paper.run(name, **flags)
    assert outcome["ok"], outcome["error"]
    return outcome


def tables(name="a"):
    return {file.removesuffix(".csv"): table for file, table in status_and_tables(name)[1].items()}


def dump(name="a"):
    with closing(sqlite3.connect(folder_of(name) / FILE)) as connection:
        return list(connection.iterdump())


def assert_past_stands(before, name="a"):
    """No row of the earlier tables has changed, but for the reward that the last decision was waiting for."""
    now = tables(name)
    before["rounds"].iloc[-1, before["rounds"].columns.get_loc("reward")] = now["rounds"]["reward"][
        len(before["rounds"]) - 1
    ]
    for key in ("rounds", "orders", "trades", "actions", "equity"):
        if len(old := before[key]):
            pd.testing.assert_frame_equal(
                now[key][: len(old)][old.columns], old, check_exact=True, check_dtype=False
            )


def fail_at_each_write(monkeypatch, is_unharmed, every=1):
    """Run the account `a`, failing its first write, then a later one, until a run gets through."""
    connect = sqlite3.connect

    def failing(*args, **kwargs):
        connection, writes = connect(*args, **kwargs), count()

        def authorise(action, *details):
            writing = action in WRITES or details[0] == "COMMIT"
            return sqlite3.SQLITE_DENY if writing and next(writes) == number else sqlite3.SQLITE_OK

        connection.set_authorizer(authorise)
        return connection

    number = 0
    while True:
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", failing)
            if paper.run("a")[0]["ok"]:
                return number
        assert is_unharmed()
        number += every


def assert_equals_backtest(name, *sources, rtol=1e-8, **flags):
    """Every column of the decisions, the fills and the equity, and every metric."""
    expected = backtest(*sources, seeds=1, save=False, **flags)
    ours, status = tables(name), paper.status(name)
    close = {"check_dtype": False, "rtol": rtol, "atol": rtol}
    order = ["date", "symbol"] if len(status["parts"]) > 1 else ["date"]
    trades = expected.trades.sort_values(order, kind="stable", ignore_index=True)
    if len(trades) and len(trades) == len(ours["trades"]) and not flags.get("whole_shares"):
        # The backtest's shares are adjusted ones, of which a real share is so many.
        scale = ours["trades"]["price"] / trades["price"]
        trades = trades.assign(shares=trades["shares"] / scale, price=trades["price"] * scale)
    for mine, theirs in (
        (ours["rounds"], expected.rounds.sort_values(order, kind="stable", ignore_index=True)),
        (ours["trades"], trades),
        (ours["equity"], expected.equity.reset_index()),
    ):
        assert len(mine) == len(theirs)
        if len(mine):
            pd.testing.assert_frame_equal(mine[theirs.columns], theirs, **close)
    assert_same_metrics(status, expected, rtol)
    return expected


def assert_same_metrics(status, expected, rtol=1e-8):
    for mine, theirs in (
        (status["metrics"], expected["agent"]["run"]),
        (status["buy_and_hold"], expected["buy_and_hold"]),
    ):
        mine, theirs = (pd.Series(figures, dtype=float) for figures in (mine, theirs))
        pd.testing.assert_frame_equal(
            *(pd.DataFrame([one]) for one in (mine, theirs)), rtol=100 * rtol, atol=10 * rtol
        )
    assert status["equity"] == pytest.approx(expected.equity.iloc[-1], rel=rtol)
    assert status["buy_and_hold_equity"] == pytest.approx(expected["buy_and_hold"]["final_equity"], rel=rtol)
    assert [(one["symbol"], one["side"], one["reason"]) for one in status["next_orders"]] == [
        (one["symbol"], one["side"], one["reason"]) for one in expected["next_orders"]
    ]
