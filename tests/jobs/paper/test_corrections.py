"""Bad prices do no lasting damage, and another symbol's are refused."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from tests.fake_yahoo import chart
from tests.generated import random_bars
from tests.jobs.paper.helpers import (
    HOLD,
    PRICES,
    assert_equals_backtest,
    assert_past_stands,
    flat,
    on_nyse,
    run,
    scaled,
    tables,
)
from tradebandit import data, paper
from tradebandit.jobs.paper.restatement import is_same_symbol

BARS = on_nyse(random_bars(220, seed=16, start="2023-01-03", drift=0.004, deviation=0.008))
DAY = BARS.index[100]
FEE = 5e-4


def replayed(rounds, bars):
    """What 10,000 make by following long-or-cash decisions, worked out without the ledger."""
    cash, shares = 10_000.0, 0.0
    for date, long in zip(rounds["date"], rounds["target"], strict=True):
        if date < bars.index[-1] and bool(long) != bool(shares):
            price = bars["open"].iloc[bars.index.get_loc(date) + 1]
            cash, shares = (0.0, cash / price / (1 + FEE)) if long else (shares * price * (1 - FEE), 0.0)
    return cash + shares * bars["close"].iloc[-1]


def assert_rows_add_up(status):
    """The journal's fills and actions alone give the shares and the cash."""
    trades, actions = tables()["trades"], tables()["actions"]
    bought = trades["shares"] * np.where(trades["side"] == "buy", 1, -1)
    assert bought.sum() + (actions["shares_after"] - actions["shares_before"]).sum() == pytest.approx(
        status["shares"], abs=1e-6
    )
    spent = (bought * trades["price"] + trades["fee"]).sum()
    assert 10_000 - spent + actions["cash"].sum() == pytest.approx(status["cash"], abs=1e-6)


@pytest.mark.parametrize("flags", [{"bots": "ma-cross:3:15"}, {"spacing": 1}], ids=["a bot", "exp4"])
@pytest.mark.parametrize(("factor", "late"), [(2 / 3, 3), (0.97, 1), (2 / 3, 70)])
def test_an_adjustment_however_late(publish, flags, factor, late):
    raw = scaled(BARS, 1 / factor, slice(100))
    paper.init("a", publish(raw[:100]), start=BARS.index[60], **flags)
    publish(raw[: 100 + late])
    false, before = run(accept_jumps=DAY), tables()
    publish(BARS[: 103 + late])
    outcome = run()
    assert "adjusted late" in outcome["notes"][0]
    assert outcome["equity"] == pytest.approx(replayed(tables()["rounds"], BARS[: 103 + late]))
    holding = 10_000 / (1 + FEE) * BARS["close"].iloc[102 + late] / BARS["open"].iloc[61]
    assert outcome["buy_and_hold_equity"] == pytest.approx(holding)
    if "bots" in flags:
        assert [one["kind"] for one in outcome["actions"]] == ["correction"]
        assert outcome["actions"][0]["value"] == pytest.approx(false["equity"] * (1 / factor - 1))
        assert paper.status("a")["metrics"]["max_drawdown"] > -0.1
    assert_past_stands(before)
    assert_rows_add_up(outcome)
    assert run()["actions"] == []


def test_a_stop_that_fired_on_a_split_that_yahoo_told_late_is_undone(yahoo):
    traded, flags = BARS.copy(), {"bots": "long:trail=0.2", "whole_shares": True, "start": BARS.index[60]}
    traded.loc[DAY:, PRICES] /= 1.5

    def evening(bar, **events):
        yahoo.serve("ACME", chart(traded, as_of=BARS.index[bar], **events))
        yahoo.set_time(BARS.index[bar] + pd.Timedelta(hours=23))

    evening(99)
    paper.init("a", "ACME", **flags)
    held = run()["shares"]
    evening(102)
    assert run(accept_jumps=DAY)["shares"] == 0
    evening(103, splits={DAY: 1.5})
    outcome = run()
    assert outcome["shares"] == pytest.approx(1.5 * held)
    assert outcome["equity"] == pytest.approx(outcome["buy_and_hold_equity"])
    assert list(tables()["trades"]["reason"]) == ["signal", "trail"]
    assert_rows_add_up(outcome)


@pytest.mark.parametrize("new_bars", [0, 1])
def test_a_last_bar_that_was_far_too_high(publish, new_bars):
    flags = {"bots": "long:take=0.28", "start": BARS.index[95]}
    paper.init("a", publish(BARS[:100]), **flags)
    publish(scaled(BARS[:101], 1.3, [-1]))
    assert run(accept_jumps=DAY)["fills"][-1]["reason"] == "take"
    path = publish(BARS[: 101 + new_bars])
    outcome = run()
    assert f"on {DAY.date()} were revised" in outcome["notes"][0]
    paper.init("b", path, **flags)
    right = run("b")
    assert (outcome["shares"], outcome["equity"]) == pytest.approx((right["shares"], right["equity"]))
    assert paper.status("a")["metrics"] == pytest.approx(paper.status("b")["metrics"])
    assert tables()["growth"]["equity"].tolist() == pytest.approx(tables("b")["equity"]["equity"].tolist())
    assert_rows_add_up(outcome)


def test_a_revised_close_that_changes_no_fill_still_says_what_became_of_the_equity(publish):
    paper.init("a", publish(flat([100, 100, 100, 90])), start="2024-06-03", **HOLD)
    run()
    publish(flat([100, 100, 100, 99]))
    outcome = run()
    assert (outcome["actions"], outcome["equity"]) == ([], pytest.approx(990))
    assert "the equity goes from 900.00 to 990.00" in outcome["notes"][0]


def test_a_portfolio_is_corrected_for_one_of_its_symbols(publish):
    other = on_nyse(random_bars(220, seed=1, start="2023-01-03"))
    flags = {"bots": "equal", "start": BARS.index[60]}
    paper.init("a", publish(scaled(BARS, 1.02, slice(100))[:150], "A"), publish(other[:150], "B"), **flags)
    run()
    sources = publish(BARS, "A"), publish(other, "B")
    outcome = run()
    paper.init("b", *sources, **flags)
    assert {one["symbol"] for one in outcome["actions"] if one["kind"] == "correction"} == {"A", "B"}
    assert outcome["equity"] == pytest.approx(run("b")["equity"], rel=1e-12)


def test_whole_shares_stand_when_a_file_is_adjusted_again_and_it_is_said_once(publish):
    paper.init("a", publish(BARS[:100]), bots="ma-cross:3:8", whole_shares=True, start=BARS.index[60])
    run()
    notes = []
    for bar, factor in ((130, 0.99), (160, 0.98)):
        publish(scaled(BARS[:bar], factor))
        notes += run()["notes"]
    assert len(notes) == 1 and "may round differently" in notes[0]
    assert set(tables()["actions"]["kind"]) == {"rescale"}


def test_a_day_that_arrives_late_is_fitted_in(publish):
    flags = {"bots": "long:stop=0.5", "start": BARS.index[60]}
    paper.init("a", publish(BARS[:110].drop(DAY)), **flags)
    run()
    publish(BARS)
    outcome = run()
    assert (outcome["actions"], outcome["equity"]) == ([], pytest.approx(outcome["buy_and_hold_equity"]))


def test_a_row_written_while_the_market_is_open_waits(publish, monkeypatch):
    paper.init("a", publish(BARS[:100]), spacing=1, start=BARS.index[60])
    for hour, as_of in ((18, BARS.index[99]), (22, DAY)):
        monkeypatch.setattr(
            data.clock, "now", lambda hour=hour: DAY.tz_localize("UTC") + pd.Timedelta(hours=hour)
        )
        path = publish(BARS[:101] if hour > 20 else scaled(BARS[:101], 1.02, [-1]))
        outcome = run()
        assert (outcome["as_of"], bool(outcome["waiting"])) == (str(as_of.date()), hour < 20)
    assert_equals_backtest("a", path, spacing=1, start=BARS.index[60])


def test_every_swap_of_real_tickers_is_refused_and_no_download_of_the_same(real_data):
    files = sorted((real_data / "prices").glob("*.csv"))
    closes = pd.DataFrame({file.stem: data.load(file).bars["close"] for file in files}).to_numpy().T
    pairs = list(permutations(closes, 2))
    assert len(pairs) == 2862
    for old, new in pairs:
        shared = ~np.isnan(old + new)
        assert not is_same_symbol(old[shared], new[shared])
    for own in closes:
        own = own[~np.isnan(own)]
        dividends = 0.99 ** (np.arange(len(own))[::-1] // 63)
        for again in (
            own.round(2),
            (own / 4).round(2),
            (own * 0.9931).round(4),
            own.astype("f4"),
            own / dividends,
        ):
            assert is_same_symbol(own, again.astype(float))


def test_a_swapped_file_at_the_same_level_is_refused_even_with_no_new_bar(publish):
    paper.init("a", publish(BARS))
    twin = on_nyse(random_bars(220, seed=17, start="2023-01-03", drift=0.004, deviation=0.002))
    publish(scaled(twin, BARS["close"].iloc[-1] / twin["close"].iloc[-1]))
    assert "another symbol" in paper.run("a")[0]["error"]
