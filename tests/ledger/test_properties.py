"""What holds for any bots, costs and prices."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.generated import random_bars
from tests.trading import run
from tradebandit import bot, indicators, portfolio

COUNT = 160
EXITS = st.fixed_dictionaries(
    {},
    optional={
        "stop": st.sampled_from([0.02, "1atr"]),
        "trail": st.sampled_from([0.03, "2atr"]),
        "take": st.sampled_from([0.03, "1.5atr"]),
        "max_bars": st.integers(1, 9),
        "every": st.sampled_from(["3bars", "week-end"]),
    },
)
COSTS = st.fixed_dictionaries(
    {"fee_bps": st.sampled_from([0, 30]), "borrow_bps": st.just(0), "margin_bps": st.just(0)},
    optional={
        "slippage_bps": st.just(20),
        "commission": st.just(2),
        "min_fee": st.just(6),
        "per_share": st.just(0.05),
        "whole_shares": st.just(True),
        "short": st.just(True),
        "leverage": st.just(1.5),
        "fill": st.just("close"),
    },
)
SEEDS = st.integers(0, 9999)


def markets(seed, count, holidays=True):
    frames = {
        name: random_bars(COUNT, seed + place, deviation=0.02) for place, name in enumerate("ABC"[:count])
    }
    if count > 1 and holidays:
        frames["B"] = frames["B"].drop(frames["B"].index[30:-30:11])
    return frames


def chance(seed, columns):
    return np.random.default_rng(seed).random((COUNT, columns))


def trader(seed, costs, name="one", **options):
    """Random conditions, or random weights."""
    draws, most = chance(seed, 4), costs.get("leverage", 1)
    if seed % 2:
        sides = 4 if costs.get("short") and seed % 3 else 2
        size = most if seed % 5 else 0.4
        return bot(lambda bars: tuple(draws[: len(bars), :sides].T < 0.15), name=name, size=size, **options)
    weights = (draws[::8, 0].repeat(8) - 0.4 * costs.get("short", 0)).round(1) * most
    return bot(lambda bars: weights[: len(bars)], name=name, **options)


def allocator(seed, costs, name="one", **options):
    draws = chance(seed, 3)[::6].repeat(6, axis=0)
    weights = np.where(draws < 0.3, 0, draws - 0.6 * costs.get("short", 0))
    weights *= costs.get("leverage", 1) / np.abs(weights).sum(axis=1, keepdims=True).clip(0.5)
    return portfolio(
        lambda p: pd.DataFrame(weights[: len(p)], p.index, list("ABC"))[p.symbols], name=name, **options
    )


def played(frames, bots, costs, **flags):
    return run(frames, bots=bots, look_ahead_check=False, **costs, **flags)


def scenario(seed, exits, costs):
    count, agent = (1, 3)[seed // 2 % 2], ("none", "adahedge", "ucb1")[seed % 3]
    make = allocator if count > 1 else trader
    flags = {"agent": agent} | ({} if agent == "none" else {"spacing": 5, "seeds": 1})
    return markets(seed, count), [make(seed, costs, **exits), make(seed + 7, costs, "two", stop=0.03)], flags


@settings(max_examples=60)
@example(  # one bot's stop within a bar, and another's at its open
    4,
    {"take": 0.03, "stop": 0.02, "trail": 0.03, "every": "3bars", "max_bars": 4},
    {"fee_bps": 0, "borrow_bps": 0, "margin_bps": 0, "min_fee": 6},
)
@given(SEEDS, EXITS, COSTS)
def test_money_is_conserved_and_every_fill_lies_within_its_bar(seed, exits, costs):
    frames, bots, flags = scenario(seed, exits, costs)
    result = played(frames, bots, costs, **flags)
    trades, days = result.trades, result.equity.index
    sign = np.where(trades.side == "buy", 1, -1)
    cash = (
        10_000
        - (sign * trades.shares * trades.price + trades.fee)
        .groupby(trades.date)
        .sum()
        .reindex(days, fill_value=0)
        .cumsum()
    )
    value = 0
    for name, bars in frames.items():
        own = trades.symbol == name
        shares = (sign * trades.shares)[own].groupby(trades.date).sum().reindex(days, fill_value=0).cumsum()
        value += shares * bars.close.reindex(days, method="ffill")
        quotes = trades.price[own] / (1 + sign[own] * costs.get("slippage_bps", 0) / 1e4)
        low, high = (bars[side][trades.date[own]].to_numpy() for side in ("low", "high"))
        assert ((low - 1e-9 <= quotes) & (quotes <= high + 1e-9)).all()
    assert result.equity.to_numpy() == pytest.approx((cash + value).to_numpy(), rel=1e-10)
    fees = costs.get("commission", 0) + trades.shares * (
        costs.get("per_share", 0) + trades.price * costs["fee_bps"] / 1e4
    )
    assert trades.fee.to_numpy() == pytest.approx(fees.clip(lower=costs.get("min_fee", 0)).to_numpy())
    assert result.round_trips.profit.sum() == pytest.approx(result.equity.iloc[-1] - 10_000, abs=1e-6)
    assert not costs.get("whole_shares") or (trades.shares % 1 == 0).all()
    if "leverage" not in costs and not costs.get("short"):  # only a sale's own fee may overdraw the cash
        assert cash.min() >= -1e-7 - trades.fee[sign < 0].sum() * any(
            key in costs for key in ("commission", "min_fee")
        )


@given(SEEDS, st.sampled_from([1, 1.5, 3]))
def test_cash_never_falls_below_what_the_leverage_allows(seed, leverage):
    costs = {"leverage": leverage, "fee_bps": 50, "slippage_bps": 20, "fill": "close"}
    result = played(markets(seed, 3, holidays=False), [allocator(seed, costs, every="1bars")], costs)
    gross = result.holdings.sum(axis=1)
    bought = result.trades.query("side == 'buy'").date
    assert gross[bought].max() == pytest.approx(leverage, abs=1e-9)


@settings(max_examples=40)
@given(SEEDS, EXITS, COSTS, st.integers(60, 150))
def test_cutting_the_future_changes_nothing_earlier(seed, exits, costs, cut):
    frames, bots, flags = scenario(seed, exits, costs)
    last = frames["A"].index[cut]
    flags |= {
        "deposit": 300,
        "deposit_every": 9,
        "interest": 3,
        "exchange": "24/5",
        "end": frames["A"].index[-1],
    }
    whole = played(frames, bots, costs, **flags)
    early = played({name: bars[:last] for name, bars in frames.items()}, bots, costs, **flags)
    assert early.equity.equals(whole.equity[:last])
    pd.testing.assert_frame_equal(
        early.trades, whole.trades[whole.trades.date <= last], check_exact=True, check_dtype=False
    )


@settings(max_examples=60)
@given(SEEDS, EXITS, COSTS, st.sampled_from(["adahedge", "ucb1", "fixed-share"]))
def test_an_agent_with_one_bot_makes_that_bots_fills(seed, exits, costs, agent):
    frames, bots, _ = scenario(seed, exits, costs)
    costs = costs | {"interest": 4, "borrow_bps": 200, "margin_bps": 300}
    alone, followed = (
        played(frames, bots[:1], costs),
        played(frames, bots[:1], costs, agent=agent, spacing=4, seeds=1),
    )
    pd.testing.assert_frame_equal(followed.trades, alone.trades, rtol=1e-8)
    assert followed.equity.to_numpy() == pytest.approx(alone.equity.to_numpy(), rel=1e-9)


@given(SEEDS, EXITS, st.sampled_from([1, 3]), st.booleans())
def test_between_decisions_a_blend_is_the_sum_of_its_bots(seed, exits, count, short):
    costs = {"fee_bps": 0, "borrow_bps": 0, "margin_bps": 0, "short": short, "leverage": 3, "fill": "close"}
    make, frames = allocator if count > 1 else trader, markets(seed, count, holidays=False)
    bots = [make(seed + place, {"short": short}, f"b{place}", warmup=14, **exits) for place in range(3)]
    result = played(frames, bots, costs, agent="fixed-share", spacing=9, band=0)
    own = pd.concat([played(frames, [one], costs).equity for one in bots], axis=1)
    weights = result.rounds.set_index("date").filter(like="weight_")
    held = (weights.to_numpy() / own.loc[weights.index]).reindex(own.index, method="ffill").shift()
    expected = (held * own).sum(axis=1) / (held * own.shift()).sum(axis=1) - 1
    assert result.returns.to_numpy() == pytest.approx(expected[1:].to_numpy(), abs=1e-10)


def test_opposite_orders_at_one_open_are_netted():
    days = bot(lambda bars: np.arange(len(bars)) // 5 % 2 == 0, name="days")
    others = bot(lambda bars: np.arange(len(bars)) // 5 % 2 == 1, name="others")
    result = played(markets(1, 1), [days, others], {}, agent="hedge:eta=1e-9", spacing=999)
    assert result.trades.date.is_unique
    assert result.metrics.fees < min(result["bots"][name]["fees"] for name in ("days", "others")) / 5


@example(  # on one bar, a take within it comes before another symbol's at the open
    4976,
    {"max_bars": 2, "stop": 0.02, "every": "week-end", "trail": 0.03, "take": 0.03},
    {
        "leverage": 1.5,
        "short": True,
        "commission": 2,
        "whole_shares": True,
        "fee_bps": 30,
        "borrow_bps": 0,
        "margin_bps": 0,
    },
)
@given(SEEDS, EXITS, COSTS)
def test_the_order_of_the_symbols_changes_nothing(seed, exits, costs):
    frames, bots = (
        markets(seed, 3),
        [allocator(seed, costs, **exits), "momentum:10:2:every=5", "risk-parity:20", "rsi:5"],
    )
    one, other = (played({name: frames[name] for name in order}, bots, costs) for order in ("ABC", "CAB"))
    assert one.stats.to_numpy() == pytest.approx(other.stats.to_numpy(), rel=1e-7, abs=1e-9, nan_ok=True)


@given(SEEDS, EXITS, COSTS)
def test_a_portfolio_of_one_symbol_equals_the_bot_with_the_same_targets(seed, exits, costs):
    def weight(prices):
        return (indicators.rsi(prices.close, 5) / 100 - 0.3 * costs.get("short", 0)).round(1)

    one, other = (played(markets(seed, 1), [mark(weight, **exits)], costs) for mark in (bot, portfolio))
    assert one.trades.equals(other.trades) and one.equity.equals(other.equity)
