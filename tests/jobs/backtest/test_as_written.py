"""A bot's row is its own account, whatever else is in the run."""

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tests.trading import on_bars, run
from tradebandit import TradebanditError, backtest, bot, portfolio
from tradebandit import indicators as ind

BARS = random_bars(700, 2)
TEN_FUNDS = ["SPY", "IWM", "EFA", "EEM", "VNQ", "DBC", "GLD", "TLT", "IEF", "TIP"]


def dip(bars):
    return (bars.close > ind.sma(bars.close, 200)) & (ind.rsi(bars.close, 2) < 10), bars.close > ind.sma(
        bars.close, 5
    )


def golden(bars):
    fast, slow = ind.sma(bars.close, 5), ind.sma(bars.close, 20)
    return ind.crosses_above(fast, slow), ind.crosses_below(fast, slow)


SPY, NVDA = (["SPY"], "2001-01-02", "2024"), (["NVDA"], "2015-06-01", "2019")
PAIR, FUNDS = (["SPY", "AGG"], "2008-01-02", "2024"), (TEN_FUNDS, "2008-01-02", "2024")


@pytest.mark.parametrize(
    ("market", "strategy", "flags", "expected"),
    [
        (SPY, dip, {}, (0.731517, -0.149899, 348)),
        (SPY, "rsi:stop=0.05", {}, (1.616329, -0.379571, 82)),
        (NVDA, "ma-cross:10:50", {}, (7.961878, -0.240424, 23)),
        (NVDA, "ma-cross:10:50:stop=0.05:take=0.1", {}, (0.508160, -0.139329, 24)),
        (NVDA, "ma-cross:10:50:trail=3atr", {}, (0.672654, -0.200358, 24)),
        (NVDA, "ma-cross:10:50:stop=2atr:max_bars=20:risk=0.01", {}, (0.054714, -0.052719, 24)),
        (
            NVDA,
            "ma-cross:10:50:trail=0.1",
            {"whole_shares": True, "commission": 1},
            (1.924340, -0.199263, 24),
        ),
        (PAIR, "fixed:SPY=0.6:AGG=0.4", {}, (2.539805, -0.340782)),
        (PAIR, portfolio(lambda prices: {"SPY": 0.6, "AGG": 0.4}), {}, (2.616247, -0.334598)),
        (FUNDS, "momentum:window=126:top=3", {}, (2.485030, -0.213832)),
    ],
)
def test_reference_values(real_data, market, strategy, flags, expected):
    symbols, start, end = market
    found = run(
        [real_data / f"prices/{name}.csv" for name in symbols], bots=[strategy], start=start, end=end, **flags
    ).metrics
    assert (found.total_return, found.max_drawdown, found.trades)[: len(expected)] == pytest.approx(
        expected, abs=5e-7
    )


def test_fabers_published_table(real_data):
    flags = {"fill": "close", "fee_bps": 0, "start": "1972-12-31", "end": "2012"}
    found = run(real_data / "faber", bots="ma-timing:window=10:safe=TBills", **flags).metrics
    assert (found.cagr, found.max_drawdown) == pytest.approx((0.1057, -0.0956), abs=5e-5)


@pytest.mark.parametrize(
    ("flags", "agent"),
    [
        ({"bots": [golden]}, "none"),
        ({"bots": "rsi", "spacing": 5}, "none"),
        ({"bots": "rsi", "exploration": 0.1}, "exp4"),
        ({}, "exp4"),
        ({"bots": ["long", golden, lambda bars: bars.close > bars.open]}, "exp4"),
        ({"bots": ["long", golden], "short": True}, "exp4"),
        ({"bots": ["long", lambda bars: bars.close > bars.open], "short": True}, "recommended"),
        ({"bots": ["long", lambda bars: 0.5]}, "recommended"),
        ({"bots": "long,rsi:stop=0.1"}, "recommended"),
        ({"bots": "long,rsi:size=0.5"}, "recommended"),
        ({"bots": "long,equal"}, "recommended"),
    ],
)
def test_the_agent_is_chosen_from_the_bots(flags, agent):
    assert run(BARS, seeds=2, **flags)["settings"]["agent"] == agent


@pytest.mark.parametrize("agent", ["exp4", "recommended", "ucb1"])
def test_a_users_row_is_its_own_account_at_any_spacing(agent):
    alone = run(BARS, bots=[golden])
    assert alone.metrics.round_trips > 15
    for spacing in (3, 40):
        row = run(BARS, bots=["long", golden], agent=agent, spacing=spacing, seeds=2)["bots"]["golden"]
        assert row | {"regret": 0} == alone["agent"]["run"] | {"regret": 0}


def test_exp4_hears_the_position_that_the_bot_itself_wants():
    wanted = run(BARS, bots=[golden]).rounds.set_index("date").target
    rounds = run(BARS, bots=["long", golden], spacing=7, exploration=1, seeds=1).rounds
    assert rounds.advice_golden.tolist() == wanted[rounds.date].tolist()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"bots": "long,equal"}, "equal, which is a portfolio"),
        ({"bots": "long,rsi:take=0.1"}, "which has exits"),
        ({"bots": [lambda bars: bars.close > bars.open], "short": True}, "read the cash of lambda as short"),
    ],
)
def test_exp4_refuses_what_it_would_have_to_change(flags, cause):
    with pytest.raises(TradebanditError, match=cause):
        run(BARS, agent="exp4", **flags)


def test_closes_alone_at_spacing_one_are_refused_with_the_cure():
    with pytest.raises(TradebanditError, match="--fill close"):
        run(BARS[["close"]], spacing=1)
    assert run(BARS[["close"]], spacing=1, fill="close", seeds=1).rounds.reward.max() == 0.9


def test_with_no_agent_the_spacing_is_every_and_no_signal_is_lost():
    result = run(BARS, bots=[on_bars([3, 22], [14, 26])], spacing="10bars", look_ahead_check=False)
    assert result.trades.date.tolist() == BARS.index[[11, 21]].tolist()
    assert result["start_day_count"] == 10
    assert run(BARS, bots="rsi", spacing=9).equity.equals(run(BARS, bots="rsi:every=9").equity)


def test_a_functions_own_parameter_comes_before_an_option(tmp_path):
    (tmp_path / "mine.py").write_text("def mine(bars, size=1.0):\n    return size / 2\n")
    assert run(BARS, bots=f"{tmp_path / 'mine.py'}:size=0.5").trades.target[0] == 0.25


def test_month_ends_follow_new_yorks_calendar():
    days = pd.bdate_range("2024-01-02", "2024-04-05").drop("2024-03-29")
    bars = random_bars(len(days)).set_axis(days)
    monthly = bot(lambda bars: 0.5, every="month-end")
    assert run(bars, bots=[monthly]).trades.date.dt.strftime("%m-%d").tolist() == [
        "01-03",
        "02-01",
        "03-01",
        "04-01",
    ]
    pending = [
        bool(run(bars[:last], bots=[monthly])["next_orders"])
        for last in ("2024-03-27", "2024-03-28", "2024-04-05")
    ]
    assert pending == [False, True, False]
    assert not run(bars[:"2024-03-28"], bots=[monthly], exchange="XTKS")["next_orders"]


def test_other_columns_and_extras_reach_the_bot_as_they_were_known():
    monthly = pd.Series(np.arange(40.0), pd.date_range("1999-11-01", periods=40, freq="MS"))
    seen = {}

    def curious(bars):
        seen.update(bars.loc["2000-02-28":"2000-03-03"].to_dict("list"))
        return bars.prediction > 0

    flags = {"bots": [curious], "extra": {"jobs": monthly}, "look_ahead_check": False}
    run(BARS.assign(prediction=np.arange(700.0)), **flags)
    assert (seen["prediction"], seen["jobs"]) == ([40, 41, 42, 43, 44], [2, 3, 3, 3, 3])
    for lag, expected in ((2, [2, 2, 2, 3, 3]), ("3bars", [2, 2, 2, 2, 3])):
        run(BARS.assign(prediction=1.0), extra_lag=lag, **flags)
        assert seen["jobs"] == expected


def test_a_series_is_a_bot_and_is_marked_unchecked():
    positions = (BARS.close > BARS.open).astype(float)[50:].rename("mine")
    result = run(BARS, bots=positions)
    assert result["unchecked"] == ["mine"] and "nchecked" in repr(result)
    assert result.equity.equals(
        run(BARS, bots=[lambda bars: bars.close > bars.open], start=positions.index[0]).equity
    )


def test_a_peeking_series_is_called_too_good_to_be_true():
    bars = random_bars(1500)
    verdict = run(bars, bots=(bars.close.shift(-1) > bars.close))["verdict"]
    assert verdict["edge"] is None and "leak" in verdict["sentence"]


def test_saved_or_not_the_tables_are_the_same_and_save_false_writes_nothing(home):
    flags = {"bots": "rsi:5:stop=0.02", "deposit": 10, "deposit_every": 30}
    unsaved = run(BARS, **flags)
    assert unsaved.plot() and "rsi" in repr(unsaved) and not list(home.iterdir())
    saved = backtest(BARS, report=False, **flags)
    assert saved.summary | {"run_dir": None} == unsaved.summary
    for name in ("stats", "trades", "round_trips", "holdings", "rounds", "next_orders"):
        pd.testing.assert_frame_equal(getattr(saved, name), getattr(unsaved, name), check_dtype=False)
    finished = saved.round_trips.dropna()
    assert saved.stats.win_rate.iloc[0] == saved.metrics.win_rate == (finished.profit > 0).mean()
    assert (1 + saved.returns).prod() - 1 == pytest.approx(saved.metrics.total_return)
