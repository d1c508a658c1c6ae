"""Deposits, other bots, a pause and an end; what was to be expected; and the account's page."""

import numpy as np
import pandas as pd
import pytest

from tests.generated import bars_from_returns, random_bars
from tests.jobs.paper.helpers import (
    HOLD,
    assert_equals_backtest,
    assert_past_stands,
    dump,
    flat,
    run,
    scaled,
    tables,
)
from tradebandit import TradebanditError, backtest, paper
from tradebandit.report import orders

BARS = random_bars(200, seed=18, start="2023-01-02")
START, TODAY = BARS.index[[60, 120]]


def test_a_deposit_buys_units_and_a_withdrawal_sells_them(cli, publish):
    bars = flat([100, 100, 110, 99, 99])
    paper.init("a", publish(bars[:3]), start="2024-06-03", **HOLD)
    run()
    status = cli("paper", "deposit", "a", 1000, "--json").json
    assert (status["pending_deposit"], status["next_order"]["shares"]) == pytest.approx((1000, 1000 / 110))
    publish(bars[:4])
    outcome = run()
    assert [outcome[key] for key in ("equity", "buy_and_hold_equity", "total_return")] == pytest.approx(
        [1890, 1890, -0.01]
    )
    assert "1,890.00, so 2,000.00 cannot" in cli("paper", "withdraw", "a", 2000).err
    assert cli("paper", "deposit", "a", "-900", "--json").json["next_order"]["side"] == "sell"
    publish(bars)
    assert (run()["shares"], paper.status("a")["metrics"]["paid_in"]) == pytest.approx((10, 1100))
    assert tables()["actions"][["kind", "cash"]].to_numpy().tolist() == [
        ["deposit", 1000],
        ["withdrawal", -900],
    ]
    for wrong in ("0", "nan", "lots"):
        assert "an amount such as 500" in cli("paper", "deposit", "a", wrong).err


def test_the_sale_for_a_withdrawal_is_not_put_down_to_an_agent_that_is_not_there(publish):
    flags = {"bots": "long", "agent": "none", "whole_shares": True, "cash": 1090}
    paper.init("a", publish(flat([100, 100, 100])), start="2024-06-03", **flags)
    run()
    paper.withdraw("a", 500)
    assert "asked by the account (rebalance)" in orders.order_line(paper.status("a")["next_order"])


@pytest.mark.parametrize(
    "flags",
    [
        {"bots": "ma-cross:3:8:stop=0.02", "short": True},
        {"spacing": 3, "short": True},
        {"bots": "equal,momentum:window=9:top=1"},
    ],
)
def test_deposits_by_hand_equal_the_backtests(publish, flags):
    sources = publish(BARS[:150], "A"), publish(random_bars(150, seed=1, start="2023-01-02"), "B")
    paper.init("a", *sources, start=START, **flags)
    run(as_of=TODAY)
    paper.deposit("a", 4000)
    assert run()["notes"] == []
    assert_equals_backtest("a", *sources, start=START, deposit=4000, deposit_every="60bars", **flags)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"bots": "long"}, {"bots": "ma-cross:3:8:trail=0.02"}),
        ({"bots": "long:stop=0.9"}, {"bots": "rsi,ma-cross,switching", "spacing": 3}),
        ({"spacing": 5}, {"agent": "adahedge"}),
        ({"bots": "long"}, {"bots": "ma-cross:3:8:take=0.02,short:stop=0.1"}),
    ],
)
def test_other_bots_go_on_as_their_own_backtest_from_today(publish, before, after):
    path = publish(BARS)
    paper.init("a", path, start=START, fee_bps=0, **before)
    equity, past = run(as_of=TODAY)["equity"], tables()
    status = paper.change("a", **after)
    assert (status["equity"], status["as_of"]) == (pytest.approx(equity), str(TODAY.date()))
    assert run(as_of=BARS.index[150])["notes"] == run()["notes"] == []
    flags = (before if "bots" not in after else {}) | after
    expected = backtest(path, start=TODAY, learn_from="2023", fee_bps=0, seeds=1, save=False, **flags).equity
    growth = tables()["equity"].set_index("date")["equity"][TODAY:]
    assert (growth / growth.iloc[1])[1:].tolist() == pytest.approx((expected / expected.iloc[1])[1:].tolist())
    assert_past_stands(past)
    assert "the account runs" in paper.status("a")["notes"][0]["note"]


def test_a_correction_reaches_back_past_a_change_of_bots(publish):
    for name, bars in (("a", scaled(BARS, 1.05, slice(100))), ("b", BARS)):
        paper.init(name, publish(bars[:121]), start=START, bots="long")
        run(name)
        paper.change(name, bots="switching")
    publish(BARS)
    assert run("a")["equity"] == pytest.approx(run("b")["equity"], rel=1e-12)


def test_a_portfolio_changes_to_another_and_a_basket_cannot(publish):
    sources = publish(BARS, "A"), publish(random_bars(200, seed=1, start="2023-01-02"), "B")
    for name, bots in (("a", "fixed:A=1"), ("b", "long")):
        paper.init(name, *sources, start=START, bots=bots)
        run(name, as_of=TODAY)
    orders = paper.change("a", bots="fixed:B=0.5")["next_orders"]
    assert [(one["side"], one["symbol"], round(one["position"], 2)) for one in orders] == [
        ("sell", "A", 0),
        ("buy", "B", 0.5),
    ]
    before = dump("b")
    with pytest.raises(TradebanditError, match="basket"):
        paper.change("b", bots="equal")
    assert dump("b") == before


def test_an_edited_stop_takes_effect_from_today_and_an_edited_helper_stops_the_account(publish, tmp_path):
    code = "from tradebandit import bot\nfrom numbers_of_mine import STOP\n"
    code += "@bot(stop=STOP)\ndef mine(bars):\n    return 1\n"
    (tmp_path / "mine.py").write_text(code)
    (tmp_path / "numbers_of_mine.py").write_text("STOP = 0.9\n")
    paper.init("a", publish(BARS), start=START, bots=tmp_path / "mine.py")
    equity = run(as_of=TODAY)["equity"]
    (tmp_path / "numbers_of_mine.py").write_text("STOP = 0.001\n")
    assert "numbers_of_mine.py has changed" in paper.run("a")[0]["error"]
    outcome = run(as_of=TODAY, accept_changes=True)
    assert outcome["equity"] == pytest.approx(equity)
    assert outcome["levels"][0]["price"] == pytest.approx(0.999 * BARS["close"][TODAY])
    assert [fill["reason"] for fill in run()["fills"]][-1] == "stop"


def test_a_paused_account_is_passed_over_and_a_closed_one_stays_closed(cli, publish):
    path, flags = publish(BARS[:100]), {"start": START, "bots": "switching"}
    paper.init("a", path, **flags)
    assert cli("paper", "pause", "a", "--json").json["stale"] is None
    path.unlink()
    assert (run()["bars"], "paused" in cli("paper", "list").out) == (0, True)
    assert f"paused, so this is as of {START.date()}" in cli("paper", "orders", "a").out
    cli("paper", "resume", "a")
    publish(BARS[:100])
    run()
    assert_equals_backtest("a", path, **flags)
    closed = cli("paper", "close", "a", "--json").json
    assert (closed["state"], closed["next_orders"], closed["next_decision"]) == ("closed", [], None)
    publish(BARS)
    assert run()["as_of"] == closed["as_of"]
    for command in (["resume", "a"], ["deposit", "a", 5], ["change", "a", "--bots", "long"]):
        assert "is closed" in cli("paper", *command).err
    assert cli("paper", "status", "a").code == 0


def test_status_sets_the_account_beside_stretches_of_its_backtest(cli, publish):
    returns = np.r_[np.random.default_rng(0).normal(0.001, 0.002, 150), np.full(20, -0.01)]
    bars = bars_from_returns(returns)
    paper.init("a", publish(bars), start=bars.index[149], bots="long", fee_bps=0)
    run()
    expected = paper.status("a")["expected"]
    stretches = pd.Series(np.r_[bars["open"].iloc[1], bars["close"][1:150]]).pct_change(20).dropna()
    assert list(expected["usual_return"].values()) == pytest.approx(
        list(stretches.quantile([0.05, 0.5, 0.95])), abs=1e-6
    )
    assert (expected["bars"], expected["percentile"]) == (20, 0)
    assert "is below that range" in " ".join(cli("paper", "status", "a").out.split())


def test_the_page_keeps_its_address_and_follows_each_run(publish, home, pages, caplog):
    page = home / "paper/a/account.html"
    assert paper.init("a", publish(BARS[:100]), start=START, bots="ma-cross:3:8:stop=0.05")["page"] == str(
        page
    )
    paper.deposit("a", 100)
    run()
    assert f"as of {BARS.index[99].date()}" in page.read_text("utf-8")
    drawn = page.stat().st_mtime_ns
    run()
    assert page.stat().st_mtime_ns == drawn
    publish(BARS).unlink()
    paper.run("a")
    assert "failed" in page.read_text("utf-8").partition("<script>")[0]
    assert "not drawn" not in caplog.text


def test_a_workspace_whose_path_begins_with_two_slashes_opens(publish, home, monkeypatch):
    monkeypatch.setattr("tradebandit.workspace.home", lambda: type(home)(f"/{home}"))
    paper.init("a", publish(BARS), start=START)
    assert run()["bars"] == 139
