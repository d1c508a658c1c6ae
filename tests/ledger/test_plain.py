"""Random bots, exits, costs and holidays, against a ledger that is written the plain and slow way."""

import numpy as np
import pandas as pd
import pytest
import talib

from tests.generated import random_bars
from tests.ledger.plain import Account
from tests.trading import run
from tradebandit import bot, portfolio

COUNT, FIRST = 130, 20
OPTIONS = {
    "stop": [0.02, "1atr"],
    "trail": [0.03, "2atr"],
    "take": [0.03, "1.5atr"],
    "max_bars": [1, 2, 7],
    "every": ["3bars", "week-end"],
}
FLAGS = {"slippage_bps": [20], "interest": [4], "short": [True], "leverage": [1.5], "fill": ["close"]}
SIZED_FLAGS = {"commission": [2], "min_fee": [6], "per_share": [0.05], "whole_shares": [True]}


def some(rng, choices):
    return {key: values[rng.integers(len(values))] for key, values in choices.items() if rng.random() < 0.4}


def prices(rng):
    frames = {
        name: random_bars(COUNT, rng.integers(9999), deviation=0.02) for name in "ABC"[: rng.choice([1, 3])]
    }
    for name in list(frames)[1:]:
        frames[name] = frames[name].drop(rng.choice(frames[name].index[FIRST + 1 : -1], 8))
    return frames


def conditions(rng, flags):
    said = rng.random((COUNT, 4)) < rng.choice([0.1, 0.5])
    said[:, 0] = said[::3, 0].repeat(3)[:COUNT]
    said[:, 2] &= "short" in flags
    return said


def weights(rng, flags, symbols):
    draws = rng.random((COUNT, symbols))[:: (step := rng.choice([2, 9, 40]))].repeat(step, axis=0)[:COUNT]
    said = np.where(draws < 0.3, 0, draws - 0.6 * flags.get("short", 0))
    return said * flags.get("leverage", 1) / np.abs(said).sum(axis=1, keepdims=True).clip(0.5)


def schedule(every, days):
    if every == "week-end":
        return {FIRST, *np.flatnonzero(days.day_of_week == 4)}
    return range(FIRST, COUNT, 3 if every else 1)


def with_atr(bars, days, in_a_table):
    """On all the days. In a portfolio's tables, a holiday is a bar at the last close."""
    close = bars.close.reindex(days).ffill()
    seen = bars.reindex(days).apply(lambda column: column.fillna(close)) if in_a_table else bars
    return bars.reindex(days).assign(atr=talib.ATR(seen.high, seen.low, seen.close))


def both(seed):
    rng = np.random.default_rng(seed)
    frames, options, flags = prices(rng), some(rng, OPTIONS), some(rng, FLAGS)
    days, names = frames["A"].index, list(frames)
    flags |= {"cash": 1e5, "fee_bps": 10, "borrow_bps": 300, "margin_bps": 200}
    if makes_trades := seed % 2:
        risks = ("stop" in options or "trail" in options) and rng.random() < 0.5
        options |= {"risk": 0.02} if risks else {"size": rng.choice([0.4, flags.get("leverage", 1)])}
        said = conditions(rng, flags)
        strategy = bot(lambda bars: tuple(said[days.get_indexer(bars.index)].T), **options)
        table = dict.fromkeys(names, said.tolist())
    else:
        options |= some(rng, {"drift": [0.01, 0.2]})
        frame = pd.DataFrame(weights(rng, flags, len(names)), days, names)
        strategy, table = portfolio(lambda _: frame, **options), frame.to_dict("list")
    if makes_trades or ("every" in options and "drift" not in options):  # a drift is that of exact shares
        flags |= some(rng, SIZED_FLAGS)
    ours = run(
        frames, bots=[strategy, "equal"], agent="none", start=days[FIRST], look_ahead_check=False, **flags
    )
    plain = Account({name: with_atr(frames[name], days, not makes_trades) for name in names}, options, flags)
    return ours, plain, plain.run(FIRST, table, schedule(options.get("every"), days))


@pytest.mark.parametrize("seed", range(60))
def test_fills_and_equity_equal_those_of_a_plain_ledger(seed):
    ours, plain, equity = both(seed)
    theirs = pd.DataFrame(plain.fills, columns=["date", "symbol", "reason", "shares", "price"])
    fills = ours.trades.assign(shares=lambda table: table.shares.where(table.side == "buy", -table.shares))
    fills, theirs = (one.sort_values(["date", "symbol"], ignore_index=True) for one in (fills, theirs))
    pd.testing.assert_frame_equal(fills[theirs.columns], theirs, check_dtype=False, rtol=1e-8)
    assert ours.equity.to_numpy() == pytest.approx(equity, rel=1e-10)
