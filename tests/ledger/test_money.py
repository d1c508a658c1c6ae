"""Worked examples of weights, fees, whole shares, leverage and deposits."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tests.trading import candles, exactly, on_bars, run
from tradebandit import TradebanditError, bot, ledger, portfolio
from tradebandit.ledger.targets import options

BARS = random_bars(600, 3)


def flat(price, bars=4):
    return candles(*[(price, price, price, price)] * (bars - 1), (price, price * 1.001, price, price * 1.001))


def bought(result):
    return (result.trades.shares * result.trades.price).tolist()


def test_purchases_are_cut_alike_to_pay_their_fees():
    result = exactly({"A": flat(10), "B": flat(70)}, "equal", fee_bps=10)
    assert bought(result) == pytest.approx([4995.004995] * 2, abs=1e-6)


@pytest.mark.parametrize("order", permutations("AB"))
def test_sales_go_first_in_any_order_of_symbols(order):
    book, ones = ledger.Book.opened(1, 2, 10_000.0), np.ones(2)
    book.accounts["cash"], book.holdings["shares"][0] = 0, [{"A": 2000, "B": 8000}[name] for name in order]
    weights = np.array([[[{"A": 0.8, "B": 0.2}[name] for name in order]]])
    panel = ledger.Panel.of(np.arange(2), [[ones] * 4] * 2)
    ledger.walk(panel, ledger.Rules(fee=0.001), ledger.Targets(np.arange(1), weights=weights), 0, book=book)
    assert dict(zip(order, book.holdings["shares"][0], strict=True)) == pytest.approx(
        {"A": 7988.011988, "B": 2000}
    )
    assert book.accounts["cash"][0] == 0


@pytest.mark.parametrize(
    ("price", "cash", "fees", "shares", "fee"),
    [
        (100, 1000, {"min_fee": 5}, [9], [5]),
        (100, 1005, {"min_fee": 5}, [10], [5]),
        (100, 104, {"min_fee": 5}, [], []),
        (1.10, 110, {}, [100], [0]),
        (100, 1050, {"commission": 1, "per_share": 0.5, "fee_bps": 100, "min_fee": 2}, [10], [16]),
    ],
)
def test_whole_shares_and_their_fee(price, cash, fees, shares, fee):
    result = exactly(flat(price), "long", cash=cash, whole_shares=True, **fees)
    assert (result.trades.shares.tolist(), result.trades.fee.tolist()) == (shares, pytest.approx(fee))
    assert any("unfilled" in note for note in result["notes"]) == (not shares)


def test_whole_shares_are_those_quoted_on_the_day_before_a_reverse_split():
    raw = pd.concat([flat(2, 3), flat(2000, 3).shift(3, "B")])
    flags = {"split": "2024-01-05:1/1000", "whole_shares": True, "cash": 101, "per_share": 0.01, "fee_bps": 0}
    result = run(raw, bots=[on_bars([0], [3])], look_ahead_check=False, **flags)
    assert result.trades[["shares", "price", "fee"]].to_numpy() == pytest.approx(
        np.array([[50, 2, 0.5], [0.05, 2000, 0.0005]])
    )
    assert not result["notes"]


def test_borrowed_cash_pays_interest_and_the_margin():
    result = exactly(flat(100), on_bars([0], size=2), leverage=2, interest=2.15, margin_bps=150)
    equity = 10_000 * (1 + 0.0215 / 365)
    assert result.equity.iloc[1:3].tolist() == pytest.approx([equity, equity * (1 - 0.0365 / 365)])
    assert result.holdings.iloc[1, 0] == pytest.approx(2)


def test_risk_sets_the_size_from_the_nearer_exit_up_to_the_leverage():
    for risk, leverage, size in ((0.01, 1, 0.25), (0.1, 1, 1), (0.1, 2, 2)):
        result = exactly(flat(100), on_bars([0], stop=0.05, trail=0.04, risk=risk), leverage=leverage)
        assert bought(result) == pytest.approx([10_000 * size])


def test_a_deposit_changes_the_money_weighted_return_and_not_a_units():
    days = pd.to_datetime(["2020-12-31", "2021-01-01", "2021-12-31", "2022-01-01", "2023-01-01"])
    bars = candles(100, 100, (100, 110, 100, 110), 110, (110, 110, 99, 99)).set_axis(days)
    result = exactly(bars, "long", cash=1000, deposit=1000, deposit_every=365)
    for figures in (result.metrics, result.benchmark):
        assert (figures.final_equity, figures.total_return) == pytest.approx((1890, -0.01))
        assert figures.money_weighted_return == pytest.approx(-0.0371, abs=5e-5)
    assert result.returns.tolist() == pytest.approx([0, 0.1, 0, -0.1])


@pytest.mark.parametrize("amount", [250, -60])
@pytest.mark.parametrize("sources", [[BARS], [BARS, random_bars(500, 4, start="2000-03-01")]])
def test_without_fees_deposits_leave_one_accounts_return_as_it_was(amount, sources):
    flags = {"bots": "ma-cross:stop=0.03" if len(sources) == 1 else "equal", "fee_bps": 0}
    plain, paying = run(*sources, **flags), run(*sources, deposit=amount, deposit_every="month-end", **flags)
    assert paying.returns.to_numpy() == pytest.approx(plain.returns.to_numpy(), abs=1e-12)
    months = plain.equity.index[1:-1].to_period("M").nunique() - 1
    assert (
        paying["agent"]["run"]["paid_in"]
        == paying["buy_and_hold"]["paid_in"]
        == pytest.approx(10_000 + amount * months, abs=abs(amount))
    )


def test_small_deposits_add_up_to_whole_shares():
    result = run(BARS, bots="long", cash=500, deposit=30, deposit_every="week-end", whole_shares=True)
    assert (
        result["cash"] < BARS.close.max()
        and len(result.trades) > 20
        and (result.trades.shares % 1 == 0).all()
    )


@pytest.mark.parametrize("whole", [False, True])
def test_a_withdrawal_borrows_nothing_and_stops_when_the_money_is_gone(whole):
    result = run(BARS, bots="long", deposit=-700, deposit_every="month-end", whole_shares=whole, commission=2)
    assert result.holdings.max().item() <= 1 + 1e-9 and result.equity.iloc[-1] == 0
    assert not result["agent"]["run"]["ruined"] and result.returns.min() > -0.1
    flows = result.run.table("equity.csv").set_index("date").paid_in.diff().fillna(10_000)
    years = (flows.index[-1] - flows.index).days / 365.25
    assert (flows * (1 + result.metrics.money_weighted_return) ** years).sum() == pytest.approx(0, abs=1e-6)


def test_a_basket_with_deposits_earns_each_parts_return_by_its_equity():
    other, flags = random_bars(600, 8), {"bots": "rsi", "deposit_every": "month-end"}
    whole = run(BARS, other, deposit=2000, **flags)
    parts = [run(bars, cash=5000, deposit=1000, **flags) for bars in (BARS, other)]
    assert whole.equity.to_numpy() == pytest.approx(sum(one.equity for one in parts).to_numpy())
    expected = sum(one.returns * one.equity.shift() for one in parts) / whole.equity.shift()
    assert whole.returns.to_numpy() == pytest.approx(expected.dropna().to_numpy(), abs=1e-12)
    assert whole.metrics.total_return == pytest.approx((1 + whole.returns).prod() - 1)


def test_a_weight_is_kept_within_its_drift_and_shown_as_it_is_held():
    rising = candles(*[(price / 1.01, price, price / 1.01, price) for price in 100 * 1.01 ** np.arange(200)])
    kept, loose = (exactly(rising, bot(lambda bars: 0.6, drift=drift)) for drift in (0.05, 0.9))
    assert kept.holdings.max().item() == pytest.approx(0.65, abs=0.003) and set(kept.trades.reason[1:]) == {
        "rebalance"
    }
    held = 0.6 * 1.01**199 / (0.6 * 1.01**199 + 0.4)
    assert (loose["latest"][0]["position"], loose["latest"][0]["target"]) == pytest.approx((held, 0.6))
    assert loose.metrics.exposure == pytest.approx(loose.holdings[1:].mean().item())


def test_an_agents_band_is_measured_from_what_it_holds():
    close = 100 * 1.01 ** np.arange(200)
    panel = ledger.Panel.of(np.arange(200), [[close] * 4])
    targets = ledger.Targets(
        np.arange(200), weights=np.full((1, 200, 1), 0.5), options=options(drift=0.1, out=0)
    )
    assert (
        np.diff(ledger.walk(panel, ledger.Rules(), targets, 0, fills=True).fills["bar"]).tolist() == [42] * 4
    )


def test_a_fill_at_the_close_is_at_the_signals_own():
    result = run(BARS, bots=[on_bars([5, 599], [9])], fill="close", look_ahead_check=False)
    assert result.trades.price.tolist() == BARS.close.iloc[[5, 9, 599]].tolist() and not result["next_orders"]


def test_a_benchmark_replaces_holding_the_source():
    other = random_bars(700, 9, start="1999-12-01")
    result = run(BARS, bots="rsi", benchmark=other, interest=2)
    held = run(other, bots="long", start=result.equity.index[0], end=BARS.index[-1], interest=2).metrics
    assert (result.benchmark.total_return, result.benchmark.sharpe) == pytest.approx(
        (held.total_return, held.sharpe)
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"bots": "rsi:stop=-0.05"}, "stop must be a share of the price above 0"),
        ({"bots": "rsi:risk=0.01"}, "risk but no stop"),
        ({"bots": "rsi:size=0.5:risk=0.01:stop=5%"}, "both size and risk"),
        ({"bots": "rsi:stop=0.05:stop=0.1"}, "stop is given twice"),
        ({"bots": "rsi:5:window=7"}, "window is given twice"),
        ({"bots": "rsi:every=fortnight"}, "every must be a spacing"),
        ({"bots": "long:size=1.5"}, "1.5 times the equity on 2000-01-03, but --leverage is 1"),
        (
            {"bots": [lambda bars: (bars.index >= "2001") * 3.0], "leverage": 2},
            "3 times the equity on 2001-01-01",
        ),
        ({"bots": [bot(lambda bars: 0.5, size=0.5)]}, "it gives weights"),
        ({"bots": [on_bars([1], [2], [3], [4])]}, "needs --short"),
        ({"bots": [portfolio(lambda prices: {"prices": -0.5})]}, "needs --short"),
        ({"bots": "long", "cash": 20, "whole_shares": True}, "too small for one share"),
        ({"bots": "long", "benchmark": BARS[100:]}, "does not cover"),
        ({"bots": "long", "leverage": 2, "verify": True}, "cannot replay"),
    ],
)
def test_a_mistake_names_its_cause(flags, cause):
    with pytest.raises(TradebanditError, match=cause):
        run(BARS, **flags)
