from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tradebandit as tb
from tests.generated import random_bars


def records(rounds=120, count=4, seed=0, freq="ME"):
    dates = pd.date_range("2005-01-31", periods=rounds, freq=freq, name="date")
    return pd.DataFrame(np.random.default_rng(seed).normal(0.005, 0.03, (rounds, count)), dates).add_prefix(
        "s"
    )


def ragged():
    table = records()
    table.iloc[:30, 0] = table.iloc[90:, 1] = np.nan
    return table


def choose(*sources, **settings):
    return tb.choose(*sources, report=False, **settings)


def by_hand(weights, returns, fee):
    """Sales first, and then as much of the purchases as the cash pays for."""
    cash, held, curve = 1.0, np.zeros(returns.shape[1]), []
    for target, earned in zip(weights, np.nan_to_num(returns), strict=True):
        change = target * (cash + held.sum()) - held
        sold, bought = np.maximum(-change, 0), np.maximum(change, 0)
        cash += sold.sum() * (1 - fee)
        bought *= min(1, cash / (1 + fee) / max(bought.sum(), 1e-300))
        cash, held = cash - bought.sum() * (1 + fee), held - sold + bought
        curve.append(cash + held.sum())
        held *= 1 + earned
    return np.array([*curve[1:], cash + held.sum()])


def test_weights_earn_the_next_return_less_the_fee():
    table = ragged()
    result = choose(table, fee_bps=50)
    present = table.notna().shift().bfill().astype(float)
    equal = present.div(present.sum(axis=1), axis=0)
    for weights, figures in ((result.history[:-1], result["agent"]["run"]), (equal, result["equal"])):
        curve = by_hand(weights.to_numpy(), table.to_numpy(), 0.005)
        changes = np.diff(curve, prepend=1) / np.append(1, curve[:-1])
        assert figures["total_return"] == pytest.approx(curve[-1] - 1, rel=1e-9)
        assert figures["sharpe"] == pytest.approx(changes.mean() / changes.std(ddof=1) * 12**0.5, rel=1e-9)
    assert result.weights.to_dict() == result.history.iloc[-1].to_dict()
    assert (result.weights["s1"], result["strategies"]["s1"]["why"]) == (0, "has stopped")


def test_best_so_far_is_all_on_the_best_past_sharpe_ratio():
    table = records()
    past = table.expanding(2)
    picks = (past.mean() / past.std()).shift()[2:].to_numpy().argmax(axis=1)
    earned = np.append(table[:2].mean(axis=1), table[2:].to_numpy()[np.arange(118), picks])
    assert choose(table, fee_bps=0)["best_so_far"]["total_return"] == pytest.approx(np.prod(1 + earned) - 1)


def test_each_record_is_measured_over_its_own_dates():
    table = ragged()
    found = choose(table, interest=2)["strategies"]
    for name, own in table.items():
        own = own.dropna()
        excess = own - 0.02 * own.index.days_in_month / 365
        assert found[name]["total_return"] == pytest.approx((1 + own).prod() - 1)
        assert found[name]["sharpe"] == pytest.approx(excess.mean() / excess.std() * 12**0.5)
    assert (found["s0"]["start"], found["s1"]["end"]) == ("2007-06-30", "2012-06-30")


@pytest.mark.parametrize(("freq", "cut"), [("ME", 25), ("ME", 91), ("B", 47), ("B", 92), ("W", 31)])
def test_cutting_the_future_changes_no_earlier_weight(freq, cut):
    table = (ragged() / 3).set_axis(records(freq=freq).index)
    whole, early = choose(table).history, choose(table[:cut]).history
    assert early.reindex(columns=list(table), fill_value=0).to_numpy() == pytest.approx(
        whole[: cut + 1], abs=1e-7
    )


def test_start_moves_the_measuring_and_not_the_learning():
    whole, late = choose(records()), choose(records(), start="2010-01-01")
    assert (late["start"], late["rounds"], late["weights"]) == ("2010-01-31", 59, whole["weights"])


def test_skill_is_found_and_the_verdict_says_so():
    result = choose(records(240, 6) - records(240, 6).mean() + [0.015, 0, 0, 0, 0, 0])
    assert (
        result.strategies["skill"].tolist()
        == result.strategies["may_be_best"].tolist()
        == [True] + [False] * 5
    )
    assert result.weights.idxmax() == "s0" and "strong record" in result["strategies"]["s0"]["why"]
    assert "s0 beat cash by more than luck" in result["skill_sentence"]
    assert "a lead that is more than luck" in result["sentence"]


def test_a_daily_benchmark_is_compared_by_month_over_the_dates_that_it_covers():
    bars = random_bars(1000).set_axis(pd.bdate_range("2006-12-29", periods=1000))
    monthly = bars.rename(columns=str.lower)["close"].resample("ME").last().pct_change()
    result = choose(records().assign(geared=2 * monthly), benchmark=bars)
    assert (result["start"], result["end"], result["as_of"]) == ("2006-12-31", "2010-10-31", "2014-12-31")
    assert result["buy_and_hold"]["total_return"] == pytest.approx((1 + monthly).prod() - 1)
    assert result["strategies"]["geared"]["p_value"] == 1
    assert (
        choose(records(), benchmark="s2")["buy_and_hold"]["sharpe"]
        == choose(records())["strategies"]["s2"]["sharpe"]
    )


def test_saved_backtests_are_records(cli):
    runs = [
        tb.backtest(random_bars(300), bots=bot, agent="adahedge", report=False)
        for bot in ("long", "long,rsi")
    ]
    found = cli("choose", runs[0].run_dir, runs[1].run_dir.name, "--json", "--no-report").json["strategies"]
    assert [one["total_return"] for one in found.values()] == pytest.approx(
        [run["agent"]["run"]["total_return"] for run in runs]
    )
    assert choose(*runs)["strategies"] == found


ODD = {
    "twins": lambda table: table.assign(s1=table["s0"]),
    "constant": lambda table: table.assign(s1=0.002),
    "all zero": lambda table: 0 * table,
    "ruin": lambda table: table.assign(s1=table["s1"].mask(np.arange(120) == 50, -1)),
    "one": lambda table: table[["s0"]],
    "short": lambda table: table[:3],
    "one date each": lambda table: table.assign(s1=table["s1"][-1:], s2=table["s2"][:1]),
    "hostile": lambda table: table.set_axis(["<script>x</script>", "=1+1", "[red]a", "equal"], axis=1),
}


@pytest.mark.parametrize("case", ODD)
def test_odd_tables_give_a_sound_result_and_a_page(case, cli, tmp_path):
    table = ODD[case](records())
    table.to_csv(tmp_path / "odd.csv")
    result = cli("choose", tmp_path / "odd.csv", "--json").json
    assert list(result["weights"]) == list(table) and sum(result["weights"].values()) == pytest.approx(1)
    assert result["agent"]["run"]["total_return"] > -1
    assert "<script>x" not in Path(result["report"]).read_text("utf-8")
    printed = cli("choose", tmp_path / "odd.csv", "--no-report").out
    assert table.columns[0] in printed and "nan" not in printed


def test_a_ruin_costs_its_share():
    result = choose(ODD["ruin"](records()), fee_bps=0)
    fall = result.equity["equal"].pct_change().iloc[51]
    assert fall == pytest.approx((records().iloc[50].drop("s1").sum() - 1) / 4)
    assert result["strategies"]["s1"]["ruined"] and not result.history["s1"][51:].any()


@pytest.mark.parametrize("agent", ["adahedge", "fixed-share:eta=5", "ml-poly"])
def test_other_blending_agents_run_too(agent):
    weights = choose(ragged(), agent=agent).history
    assert weights.sum(axis=1).to_numpy() == pytest.approx(1) and weights["s2"].std() > 0.005


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"agent": "exp4"}, "cannot learn from records"),
        ({"agent": "none"}, "cannot learn from records"),
        ({"holds": "equity"}, "no equity curve"),
        ({"start": "2020"}, "earlier --start"),
        ({"end": "2000"}, "later --end"),
        ({"spacing": 5}, "Unknown setting"),
        ({"benchmark": records()}, "Give just one"),
        ({"benchmark": records(freq="YE")["s0"]}, "as many dates"),
    ],
)
def test_a_mistake_is_named(settings, cause):
    with pytest.raises(tb.TradebanditError, match=cause):
        choose(records(), **settings)


def test_portfolios_are_followed_by_the_same_learner():
    prices = {name: random_bars(500, seed) for seed, name in enumerate("ABC")}
    bots = ["fixed:A=1", "fixed:B=1", "fixed:C=1"]
    traded = tb.backtest(prices, bots=bots, fee_bps=0, fill="close", spacing="1bars", band=0, save=False)
    closes = pd.DataFrame({name: bars.rename(columns=str.lower)["close"] for name, bars in prices.items()})
    chosen = tb.choose(closes, fee_bps=0, save=False)
    assert traded["policy"] == "bayes-sharpe"
    assert list(traded["weights"].values()) == pytest.approx(chosen.weights.tolist(), abs=1e-3)
    assert traded["agent"]["run"]["sharpe"] == pytest.approx(chosen["agent"]["run"]["sharpe"], abs=1e-3)


def test_a_year_is_counted_where_weekends_come_and_go():
    shares, coin = records(1500, freq="B")["s0"] / 5, records(2100, seed=1, freq="D")["s1"][1400:] / 5
    found = choose(shares, coin)["strategies"]
    assert found["s0"]["sharpe"] == pytest.approx(shares.mean() / shares.std() * 261**0.5, rel=0.01)
    assert found["s1"]["sharpe"] == pytest.approx(coin.mean() / coin.std() * 365**0.5)


def test_a_backtest_with_deposits_counts_by_its_unit_value():
    run = tb.backtest(random_bars(300), bots="long", deposit=1000, deposit_every="month-end", save=False)
    (found,) = choose(run)["strategies"].values()
    assert found["total_return"] == pytest.approx(run["agent"]["run"]["total_return"])
