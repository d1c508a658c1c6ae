import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from tests.generated import random_bars
from tests.trading import run
from tradebandit import TradebanditError, bot, portfolio
from tradebandit.bots import allocation

FRAMES = {name: random_bars(500, seed, deviation=0.005 * (seed + 1)) for seed, name in enumerate("ABCD")}
CLOSES = pd.DataFrame({name: bars.close for name, bars in FRAMES.items()})
A, B, DAYS = FRAMES["A"], FRAMES["B"], CLOSES.index


def last_targets(frames, strategy):
    result = run(frames, bots=f"{strategy}:every=1bars", start=DAYS[-3])
    return np.array([row["target"] for row in result["holdings"]])


@pytest.mark.parametrize("seed", range(3))
def test_the_risk_portfolios_agree_with_an_optimiser(seed):
    rng = np.random.default_rng(seed)
    closes = pd.DataFrame(
        np.exp(np.log(CLOSES / 100).to_numpy() @ (np.eye(4) + rng.uniform(-0.1, 0.5, (4, 4)))),
        DAYS,
        list("ABCD"),
    )
    frames, covariance = (
        {name: closes[name] for name in closes},
        closes.pct_change()[-120:].cov().to_numpy() * 1e4,
    )

    def best(loss):
        budget = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
        return minimize(
            loss, np.full(4, 0.25), method="SLSQP", bounds=[(0, 1)] * 4, constraints=budget, tol=1e-16
        ).x

    inverse = np.diag(covariance) ** -0.5
    assert last_targets(frames, "inverse-vol:120") == pytest.approx(inverse / inverse.sum())
    assert last_targets(frames, "min-variance:120") == pytest.approx(
        best(lambda w: w @ covariance @ w), abs=1e-6
    )
    assert last_targets(frames, "risk-parity:120") == pytest.approx(
        best(lambda w: np.var(w * (covariance @ w) / (w @ covariance @ w))), abs=1e-6
    )


def test_momentum_and_timing_equal_the_same_rules_in_pandas():
    @portfolio(every="month-end", warmup=60)
    def rotate(prices):
        score = prices.close.drop(columns="A").pct_change(60)
        weights = ((score.rank(axis=1, ascending=False) <= 2) & (score > 0)) / 2
        return weights.assign(A=1 - weights.sum(axis=1))

    @portfolio(every="month-end", warmup=209)
    def timing(prices):
        return (prices.close > prices.close.rolling(210).mean()) / 4

    for mine, built_in in ((rotate, "momentum:60:2:safe=a"), (timing, "ma-timing")):
        assert run(FRAMES, bots=[mine]).equity.to_numpy() == pytest.approx(
            run(FRAMES, bots=built_in).equity.to_numpy()
        )


def test_default_windows_scale_with_the_bars_in_a_year():
    monthly = {name: random_bars(60, seed, freq="ME") for seed, name in enumerate("AB")}
    assert run(monthly, bots="ma-timing").equity.equals(run(monthly, bots="ma-timing:10").equity)


def test_missing_dates_repeat_and_nan_is_nothing():
    table = pd.DataFrame({"A": [0.5, np.nan], "B": [0.25, 0.25]}, DAYS[[10, 20]])
    result = run(FRAMES, bots=table, fee_bps=0)
    assert result.trades[["symbol", "target"]][:3].to_numpy().tolist() == [["A", 0.5], ["B", 0.25], ["A", 0]]
    assert result.holdings.A[DAYS[11] : DAYS[20]].min() > 0.45 and not result.holdings.A[DAYS[21] :].any()


def test_a_one_symbol_bot_runs_on_each_symbol_with_an_equal_share():
    result = run(FRAMES, bots=[bot(lambda bars: 0.8), "equal"], agent="none")
    assert result.trades.target[:4].tolist() == [0.2] * 4 and "parts" not in result.summary
    held = run(FRAMES, bots="long,equal", agent="none")
    assert (
        held.metrics.total_return
        == held.benchmark.total_return
        == pytest.approx(run(FRAMES, bots="long").metrics.total_return)
    )


def test_conditions_make_a_trade_for_each_symbol():
    rising = portfolio(lambda prices: prices.close > prices.close.shift(5), size=0.1, warmup=5)
    trades = run(FRAMES, bots=[rising]).trades
    assert set(trades.target) == {0, 0.1} and set(trades.reason) == {"signal"}
    with pytest.raises(TradebanditError, match="times the equity"):
        run(FRAMES, bots=[rising.using(size=0.3)])


def test_a_stop_sells_its_symbol_alone():
    result = run(FRAMES, bots="equal:stop=0.05")
    stops = result.trades.query("reason == 'stop'")
    assert len(stops) >= 3
    for day, symbol in zip(stops.date, stops.symbol, strict=True):
        assert result.holdings.loc[day, symbol] == 0 and result.holdings.loc[day].sum() > 0.2


def test_by_default_it_runs_over_the_shared_dates_and_says_who_limits_them():
    result = run({"A": A[:400], "B": B[100:]}, bots="equal")
    assert result.equity.index.equals(DAYS[100:400])
    assert "first bar of B" in result["notes"][0] and "last bar of A" in result["notes"][1]


def test_a_late_symbol_is_nan_until_it_lists_and_a_delisted_one_is_sold_on_its_tenth_missing_bar():
    result = run({"A": A, "B": B[100:290]}, bots="equal", start=DAYS[0], end=DAYS[-1])
    assert not result.holdings.B[: DAYS[100]].any() and result.holdings.A[DAYS[50]] == pytest.approx(1)
    gone = result.trades.query("symbol == 'B'").iloc[-1]
    assert (gone.date, gone.price, gone.reason) == (DAYS[299], B.close.iloc[289], "delisted")
    assert result.holdings.A.iloc[-1] == pytest.approx(1)


def test_an_order_waits_out_a_holiday_and_nothing_spends_its_proceeds_first():
    table = pd.DataFrame({"A": [1, 0], "B": [0, 1]}, DAYS[[0, 20]])
    result = run({"A": A.drop(DAYS[21:23]), "B": B}, bots=table)
    assert result.trades[["date", "symbol", "side"]][1:].to_numpy().tolist() == [
        [DAYS[23], "A", "sell"],
        [DAYS[23], "B", "buy"],
    ]
    assert result.equity[DAYS[20:23]].nunique() == 1 and result.holdings.B[DAYS[23]] == pytest.approx(1)


def test_weekend_bars_are_dropped_unless_every_symbol_has_them():
    coin, other = random_bars(700, 5, freq="D"), random_bars(700, 6, freq="D")
    mixed, coins = run({"A": A, "coin": coin}, bots="equal"), run({"one": coin, "two": other}, bots="equal")
    assert (mixed.equity.index.day_of_week.max(), mixed["bars_per_year"]) == (4, 252)
    assert (len(coins.equity), coins["bars_per_year"]) == (700, 365)


def test_a_folder_and_a_file_of_many_tickers_are_all_their_symbols(tmp_path):
    (tmp_path / "funds").mkdir()
    for name, bars in FRAMES.items():
        bars.to_csv(tmp_path / f"funds/{name}.csv")
    pd.concat(FRAMES, names=["ticker"]).to_csv(tmp_path / "long.csv")
    expected = run(FRAMES, bots="equal").equity.to_numpy()
    for source in ("funds", "long.csv"):
        assert run(tmp_path / source, bots="equal").equity.to_numpy() == pytest.approx(expected)
    assert list(run(tmp_path / "long.csv", bots="equal", ticker="B,D").holdings) == ["B", "D"]


@pytest.mark.parametrize("agent", ["recommended", "adahedge", "ml-poly", "ucb1", "thompson"])
def test_agents_work_over_portfolios_and_start_days_show_the_luck_of_the_day(agent):
    result = run(FRAMES, bots="portfolios", agent=agent, seeds=3)
    assert result["start_day_count"] == 20 and result["settings"]["spacing"] == "month-end"
    assert (
        not result.trades.duplicated(["date", "symbol"]).any()
        and result.holdings.sum(axis=1).max() <= 1 + 1e-9
    )
    days = result["start_days"]["momentum"]["total_return"]
    assert days["p5"] < days["p95"]


def test_the_next_orders_are_those_that_the_next_open_fills():
    cut = {name: bars[:"2001-10-31"] for name, bars in FRAMES.items()}
    orders, later = run(cut, bots="momentum:20:2").next_orders, run(FRAMES, bots="momentum:20:2").trades
    filled = later[later.date == "2001-11-01"]
    assert orders[["symbol", "side"]].to_numpy().tolist() == filled[["symbol", "side"]].to_numpy().tolist()
    assert len(orders) > 1 and orders.side.iloc[0] == "sell"


@pytest.mark.parametrize(
    ("frames", "strategy", "cause"),
    [
        (FRAMES, "fixed:A=0.5:Z=0.5", "Z is not among the sources"),
        (FRAMES, portfolio(lambda prices: {"Z": 1}), "Z is not among the sources"),
        (FRAMES, "momentum:safe=Z", "Z is not among the sources"),
        (FRAMES, "fixed", "needs weights"),
        (FRAMES, "fixed:A=0.6:B=0.6", "1.2 times the equity"),
        (FRAMES, "fixed:A=0.5:B=-0.5", "needs --short"),
        (FRAMES, portfolio(lambda prices: (prices.close * 0).resample("ME").last()), "other dates"),
        (FRAMES, CLOSES.shift(9000, "D") * 0, "other dates"),
        (FRAMES, A.close * 0, "a Series holds the positions of one symbol"),
        ({"A": A[:100], "B": B[200:]}, "equal", "no dates in common"),
        ({"A": A[::5], "B": B[1::5]}, "equal", "no dates in common"),
        ({"A": A, "B": random_bars(900, freq="h")}, "equal", "intraday"),
        ({"A": A, "B": B[::5]}, "equal", "bars of one size"),
    ],
)
def test_a_mistake_names_its_cause(frames, strategy, cause):
    with pytest.raises(TradebanditError, match=cause):
        run(frames, bots=[strategy])


def test_the_shared_dates_do_not_begin_on_a_holiday():
    result = run({"A": A.drop(DAYS[50]), "B": B[50:]}, bots="equal")
    assert result.equity.index[0] == DAYS[51] and result.trades.target[:2].tolist() == [0.5, 0.5]


def test_a_ready_made_table_is_marked_wherever_it_is_named():
    result = run(FRAMES, bots=CLOSES * 0 + 0.25)
    assert result.sentence.startswith("weights (unchecked)") and "weights (unchecked)" in result.stats.index


@pytest.mark.parametrize(("bars", "added"), [(200, 0), (50, 0.05)])
def test_risk_parity_over_many_symbols_has_equal_risks(bars, added):
    rng = np.random.default_rng(0)
    returns = rng.normal(size=(bars, 150)) * rng.uniform(0.5, 2, 150) + rng.normal(size=(bars, 1))
    weights = allocation.equal_risk(returns)
    risks = weights * (returns.T @ returns @ weights + added * (returns**2).sum(axis=0) * weights)
    assert risks == pytest.approx(risks.mean(), rel=1e-7)


def test_a_basket_of_shares_and_coins_has_the_start_days_of_the_shares():
    result = run({"A": A, "COIN": random_bars(700, 1, freq="D")}, bots="rsi", spacing="week-end")
    assert result["start_day_count"] == 5
