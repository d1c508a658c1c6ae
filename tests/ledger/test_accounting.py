from operator import attrgetter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.generated import random_bars
from tests.trading import account, candles, exactly, fills, on_bars, run, track_of
from tradebandit.ledger.summaries import FEES, WORST_FALL
from tradebandit.markets.records import RUIN_LOSS
from tradebandit.markets.trading.accounts import PositionAccounts
from tradebandit.markets.trading.side_accounts import LongOrCashAccounts
from tradebandit.trading.agents import Agent
from tradebandit.trading.playing import Runs, play_runs
from tradebandit.trading.verifying import to_vectorbt


def statement(*arguments, **costs):
    return account(*arguments, **costs).statement()


def test_a_signal_fills_at_the_next_open():
    assert statement([100, 121], [1], opens=[100, 110]).equity.tolist() == pytest.approx([1000, 1100])


def test_a_decision_on_the_last_bar_stays_pending():
    assert [len(made) for made in attrgetter("fills", "orders")(statement([100, 121], [0, 1]))] == [0, 1]


def test_a_reversal_fills_whole():
    done = statement([100, 80, 80], [1, -1])
    assert (done.fills["shares"].tolist(), done.equity[-1]) == ([10, -20], 800)


def test_both_legs_of_a_reversal_pay_the_fee():
    assert statement([100, 100, 100], [1, -1], fee=0.001).fills["fee"][1] == pytest.approx(2 / 1.001)


def test_fees_leave_cash():
    done = statement([100, 100, 100], [1, 0], fee=0.01)
    assert done.fills["shares"][0] == pytest.approx(9.90099, abs=5e-6)
    assert done.equity[-1] == pytest.approx(980.198, abs=5e-4)


def test_an_exit_is_made_even_if_its_fee_exceeds_its_proceeds():
    done = statement([100, 0.1, 0.1], [0.5, 0], min_fee=5.0, whole_shares=True)
    assert done.fills[["shares", "fee"]].tolist() == [(5, 5), (-5, 5)] and done.equity[-1] == pytest.approx(
        490.5
    )


def test_slippage_is_always_against_us():
    assert statement([100, 100, 100], [1, 0], slippage=0.01).fills["price"].tolist() == [101, 99]


def test_a_short_is_not_negated_returns():
    assert statement([100, 100, 50, 100], [-1, -1, -1]).equity[1:].tolist() == [1000, 1500, 1000]


def test_a_ruined_account_stays_ruined():
    assert statement([100, 150, 210, 100, 50], [-1, -1, 1, -1]).equity.tolist() == [1000, 500, 0, 0, 0]


def test_a_short_pays_the_dividend():
    closes = np.array([100, 100, 99.0])
    adjusted = closes * [0.99, 0.99, 1]
    assert statement(adjusted, [-1]).equity[-1] == pytest.approx(1000)


def test_borrow_fees_run_by_calendar_days():
    # Short 10 at 100 on day 1, then three days at 3.65% a year: 1,000 × 0.0001 × 3.
    done = statement([100, 100, 100], [-1], days=[0, 1, 4], borrow=0.0365)
    assert done.equity.tolist() == pytest.approx([1000, 1000, 999.7])


def test_cash_earns_the_rate_that_was_known_at_the_close_before():
    done = statement([100, 100, 100], [0], days=[0, 1, 4], interest=np.array([0.0365, 0.073, 9.0]))
    assert done.equity.tolist() == pytest.approx([1000, 1000.1, 1000.1 * 1.0006])


@pytest.mark.parametrize("bar", [0, 2, 4])
@pytest.mark.parametrize(
    ("size", "costs"),
    [(10, {"fee_bps": 2000}), (10, {"fee_bps": 2000, "min_fee": 1}), (1, {"commission": 1500})],
)
def test_an_account_that_the_fee_of_a_close_ruins_is_closed_down_there(bar, size, costs):
    script = on_bars([], [], [bar], [], size=size, warmup=0)
    flags = {"short": True, "leverage": 10, "fill": "close", "cash": 1000, "borrow_bps": 0, "start": "2024"}
    result = exactly(candles(100, 100, 100, 20, 20), script, **flags, **costs)
    price = 100 if bar < 3 else 20
    assert fills(result) == [(bar, price, "signal"), (bar, price, "ruin")]
    assert result.equity.tolist() == [1000] * bar + [0] * (5 - bar)
    assert (result.metrics.total_return, result["holdings"][0]["shares"]) == (-1, 0)


def test_a_blend_learns_on_beside_a_bot_that_its_fees_ruin_at_every_close():
    flags = {"short": True, "leverage": 60, "fill": "close", "fee_bps": 200, "agent": "adahedge"}
    result = run(random_bars(60), bots="short:size=60,long", spacing="5bars", **flags)
    assert result["bots"]["short:size=60"]["total_return"] == -1
    assert result["weights"]["long"] > 0.99
    assert result.equity.between(0, 20_000).all()


def test_a_ruined_shadow_account_takes_a_finite_loss_and_starts_again():
    bars = random_bars(4).assign(open=[100, 100, 250, 125], close=[100, 250, 125, 125])[["open", "close"]]
    jumps = bars.index.strftime("%Y-%m-%d").tolist()
    track = track_of(
        bars, bots="short", short=True, spacing="1bars", fee_bps=0, borrow_bps=0, accept_jumps=jumps
    )
    assert track.losses[:2, 0].tolist() == pytest.approx([RUIN_LOSS, -np.log(1.5)])


@pytest.mark.parametrize("choices", [[0, 1], [-1, 1], [-1, -0.4, 0, 0.3, 0.999, 1], np.linspace(0, 1, 41)])
def test_equity_agrees_with_vectorbt_on_random_positions(choices):
    for seed in range(3):
        track = track_of(
            random_bars(500, seed), spacing=3, fee_bps=20, slippage_bps=7, borrow_bps=0, cash=5000
        )
        ours = PositionAccounts.holding(
            track, np.random.default_rng(seed).choice(choices, (1, track.rounds)).astype(float)
        )
        theirs = to_vectorbt([ours], [["x"]])
        assert ours.statement().equity == pytest.approx(theirs.value().to_numpy(), rel=1e-9)
        assert ours.summaries()[0, WORST_FALL] - 1 == pytest.approx(theirs.max_drawdown())
        assert ours.summaries()[0, FEES] * 5000 == pytest.approx(theirs.orders.fees.sum())


@given(st.integers(0, 99), st.integers(1, 30), st.integers(0, 60), st.sampled_from([0, 4]))
def test_shared_walks_equal_each_lanes_own(seed, spacing, learning, interest):
    bars = random_bars(260, seed)
    flags = {"start": bars.index[40 + learning], "learn_from": bars.index[0], "interest": interest}
    track = track_of(bars, spacing=spacing, slippage_bps=1000 * (seed % 5) + 3, **flags)
    shared = play_runs(Agent("exp4", "exp4"), [Runs(track, np.arange(12), 0.2, 0.3)])[0].accounts
    assert isinstance(shared, LongOrCashAccounts)
    own = PositionAccounts.holding(track, shared.positions())
    assert shared.summaries() == pytest.approx(own.summaries(), rel=1e-9, abs=1e-12)
    assert shared.growth() == pytest.approx(own.growth(), rel=1e-12)
    for marks in (None, np.array([0, 0, 3, 3, 50])):
        assert shared.equity(marks) == pytest.approx(own.equity(marks), rel=1e-12)
    totals = np.zeros((2, 2, 3, 12))
    for accounts, total in zip((shared, own), totals, strict=True):
        accounts.add_to(total, np.array([0, 1, 50]))
    assert totals[0] == pytest.approx(totals[1], rel=1e-12)
    for ours, theirs in zip(*(a.summed_returns(np.array([0, 5, 12])) for a in (shared, own)), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-12)


def test_a_blend_below_zero_within_a_bar_copies_no_empty_exit():
    result = run(
        {"A": random_bars(90, 86), "B": random_bars(90, 87)},
        bots="switching:size=60:stop=0.01,ma-cross:2:5:size=60:trail=0.02",
        agent="adahedge", spacing="4bars", short=True, leverage=60, fee_bps=0, commission=20_000,
        deposit=500, deposit_every="7bars",
    )  # fmt: skip
    assert len(result.trades) and (result.trades.shares > 0).all()
