"""What the terminal and the page say of bots as written, portfolios and old runs."""

import re
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import tradebandit as tb
from tests.generated import random_bars
from tests.report.reading import shows, table_in, traces, words
from tradebandit.report.backtests import Outcome
from tradebandit.report.html import page_of, write_report
from tradebandit.runs import SavedRun

FIXTURES = Path(__file__).parents[1] / "fixtures"


def terminal(result):
    return " ".join(repr(result).partition("Saved:")[0].split())


def test_a_lone_bot_gets_a_tear_sheet_in_its_own_name(result_of):
    result = result_of("lone")
    own, figures = result["agent"]["name"], result["agent"]["run"]
    heading, _, rest = terminal(result).partition("Return")
    assert f"{own} as written (--agent none) Fee 1 + 5 bps, interest 2% a year." in heading
    assert not re.search("seed|weight|agent|exp4|regret", rest + words(result), re.IGNORECASE)
    assert f" {len(result.trades)} {result.round_trips['closed'].count()} buy-and-hold" in rest
    assert f"Win rate {figures['win_rate']:.1%}" in rest
    assert list(table_in(result, "Against buy-and-hold")) == [own, "buy-and-hold"]
    finished = result.round_trips.dropna(subset="closed")
    exits = table_in(result, "Exits")
    assert set(exits) == {"signal", "trail", "take"}
    for reason, some in finished.groupby("reason"):
        assert shows(exits[reason]["Profit"], some["profit"].sum())
    assert len(table_in(result, "List of round trips")) == len(result.round_trips)


def test_exits_and_their_levels_are_drawn_on_the_candles(result_of):
    result = result_of("lone")
    drawn, highs = (
        traces(result, "Prices and fills"),
        result.run.table("bars.parquet").set_index("date")["high"],
    )
    for kind in ("trail", "take"):
        assert drawn[kind]["y"].tolist() == result.trades.query("reason == @kind")["price"].tolist()
    stop, take = drawn["stop level"], drawn["take level"]
    for trip in result.round_trips.itertuples():
        held = highs[trip.opened : None if pd.isna(trip.closed) else trip.closed][:-1]
        peaks, places = held.shift(fill_value=trip.entry_price).cummax(), stop["x"].searchsorted(held.index)
        assert stop["y"][places] == pytest.approx(0.96 * peaks)
        assert take["y"][places] == pytest.approx(1.08 * trip.entry_price)
    assert np.isnan(stop["y"]).sum() == len(result.round_trips)
    assert drawn["mean of 50"]["y"][-1] == pytest.approx(drawn["price"]["close"][-50:].mean())
    assert "RSI 14" not in drawn


def test_whole_shares_before_a_split_are_marked_on_their_adjusted_candles(tmp_path):
    bars = random_bars(300)
    scale = np.where(np.arange(300) < 150, 4, 1)
    raw = bars.mul(scale, axis=0).assign(
        **{"adj close": bars["close"], "split ratio": 1 + 3 * (np.arange(300) == 150)}
    )
    raw.to_csv(tmp_path / "X.csv")
    result = tb.backtest(tmp_path / "X.csv", bots="ma-cross", whole_shares=True, save=False)
    buys = traces(result, "Prices and fills")["buy"]
    assert result.trades["price"].iloc[0] == pytest.approx(4 * buys["y"][0])
    assert buys["y"] == pytest.approx(bars["open"][buys["x"]])


def test_an_open_position_is_shown_with_its_levels(result_of):
    result = result_of("lone")
    held, row = result["holdings"][0], next(iter(table_in(result, "Holdings").values()))
    assert held["stop"] < held["close"] < held["take"]
    for key in ("shares", "value", "position", "target", "stop", "take"):
        assert shows(row[key.title()], held[key])
    assert f"stop at {row['Stop']}, take at {row['Take']}" in terminal(result)


def test_rolling_figures_subtract_interest(result_of):
    result = result_of("lone")
    days = result.equity.index.to_series().diff().dt.days
    excess = (result.returns - 0.02 * days / 365).dropna()
    window = len(excess) // 4
    expected = excess.rolling(window).mean() / (excess.clip(upper=0) ** 2).rolling(window).mean() ** 0.5
    line = traces(result, "Rolling Sharpe and risk: Sortino")["ma-cross"]
    assert line["y"] == pytest.approx(expected[line["x"]].to_numpy() * 252**0.5, abs=0.01)


def test_deposits_and_a_benchmark_of_its_own(result_of):
    result = result_of("saver")
    name, own = result["benchmark"], result["agent"]["run"]
    assert "buy-and-hold" not in (terminal(result) + words(result)).lower()
    assert f"money-weighted {own['money_weighted_return']:+.1%} a year" in terminal(result)
    assert "500 paid in every month-end" in terminal(result)
    row = table_in(result, f"Against {name}")[name]
    assert shows(row["Money-weighted, a year"], result["buy_and_hold"]["money_weighted_return"])
    assert traces(result, "Equity: Without deposits")["rsi"]["y"][-1] == pytest.approx(
        10_000 * (1 + own["total_return"])
    )
    lines = traces(result, "Equity: With deposits")
    assert (lines["rsi"]["y"][-1], lines["paid in"]["y"][-1]) == pytest.approx(
        (own["final_equity"], own["paid_in"])
    )
    assert shows(next(iter(table_in(result, "Worst drawdowns"))), own["max_drawdown"])


def test_a_ready_made_series_is_marked_and_filling_at_the_close_is_optimistic(result_of):
    result = result_of("ready-made")
    for text in (terminal(result), words(result)):
        assert "adahedge over 2 bots" in text
        assert "no interest, fills at the signal's own close (optimistic)" in text
        assert "Exp4" not in text
    assert terminal(result).count("model (unchecked)") == 2
    assert "model (unchecked)" in table_in(result, "Against buy-and-hold and the bots")
    for title in ("Equity", "Weights", "Sharpe ratio against weight"):
        assert "model (unchecked)" in traces(result, title)


def test_a_portfolio_says_what_it_holds_and_what_to_do_next(result_of):
    result = result_of("rotation")
    text, holdings, orders = terminal(result), table_in(result, "Holdings"), table_in(result, "Next orders")
    assert list(orders) == [f"{one['side']} {one['symbol']}" for one in result["next_orders"]] != []
    for name, order in zip(orders, result["next_orders"], strict=True):
        assert shows(orders[name]["Shares"], order["shares"])
        assert " ".join([name, *orders[name].values()]) in text
    last = result.holdings.iloc[-1]
    for symbol, weight in last[last > 0].items():
        assert shows(holdings[symbol]["Position"], weight)
        assert " ".join([symbol, *holdings[symbol].values()]) in text
    assert sum(float(row["Value"].replace(",", "")) for row in holdings.values()) == pytest.approx(
        result.equity.iloc[-1], abs=0.05
    )


def test_a_portfolios_charts_add_up_to_its_account(result_of):
    result = result_of("rotation")
    layers, each = traces(result, "Weights over time: Stacked"), table_in(result, "Each symbol")
    assert "18 more" in layers
    assert sum(layer["y"] for layer in layers.values()) == pytest.approx(result.holdings.sum(axis=1))
    most_held = result.holdings.mean().idxmax()
    assert traces(result, "Weights over time: Most held")[None]["z"][0] == pytest.approx(
        result.holdings[most_held]
    )
    profits = {symbol: float(row["Profit"].replace(",", "")) for symbol, row in each.items()}
    assert sum(profits.values()) == pytest.approx(result.equity.iloc[-1] - 10_000, abs=15)
    tabs = [title.partition(": ")[2] for title in page_of(result.run).figures() if title.startswith("Prices")]
    assert tabs[0] == max(profits, key=lambda symbol: abs(profits[symbol]))
    trades = result.trades
    traded = trades["shares"] * trades["price"] / result.equity.shift()[trades["date"]].to_numpy()
    assert traces(result, "Turnover by year")["turnover"]["y"] == pytest.approx(
        traded.groupby(trades["date"].dt.year).sum() / 2
    )


def test_shorts_are_stacked_below_zero(result_of):
    result = result_of("pair")
    long, short = traces(result, "Weights over time").values()
    assert (long["stackgroup"], short["stackgroup"]) == ("long", "short")
    assert short["y"] == pytest.approx(result.holdings.iloc[:, 1])


def test_a_basket_names_its_earner_and_counts_its_runs(result_of):
    result = result_of("basket")
    total, rows = result.equity.iloc[-1] - 10_000, table_in(result, "Each symbol")
    word = "profit" if total > 0 else "loss"
    shares = {
        symbol: 5000 * part["agent"]["run"]["total_return"] / total
        for symbol, part in result["parts"].items()
    }
    for symbol, part in result["parts"].items():
        assert shows(rows[symbol][f"Share of the {word}"], shares[symbol])
        assert rows[symbol]["Beat it in"] == f"{part['agent']['beat_buy_and_hold']} of 20 runs"
    assert f"{max(shares, key=shares.get)} made {max(shares.values()):.0%} of the {word}" in words(result)


def test_one_seeds_charts_say_so_where_they_stand(result_of):
    captions = {block.title: block.caption for block in page_of(result_of("backtest").run).blocks()}
    for title in (
        "Drawdown",
        "Worst drawdowns",
        "Monthly returns",
        "Yearly returns",
        "Prices and fills",
        "Holdings",
    ):
        assert "seed 0 alone, one of 50 runs" in captions[title]
    assert "The median run's worst was" in captions["Drawdown"]


def test_the_latest_decision_is_given_with_its_age(result_of):
    result = result_of("backtest")
    days = (date.today() - date(2018, 12, 31)).days
    for text in (terminal(result), words(result)):
        assert f"Latest decision of seed 0, {result['latest'][0]['date']}: the target is" in text
        assert f"the prices end on 2018-12-31, {days:,} days before" in text
    assert Outcome(result.summary).age(date(2019, 1, 3)) == ""


def test_a_fill_on_a_merged_candle_keeps_its_own_time():
    bars = random_bars(25_000, deviation=0.002, freq="min")
    result = tb.backtest(bars, bots="ma-cross:50:200", save=False)
    drawn = traces(result, "Prices and fills")
    assert len(drawn["price"]["x"]) < len(bars) / 2
    assert np.array_equal(np.sort(np.append(drawn["buy"]["x"], drawn["sell"]["x"])), result.trades["date"])


def old(folder):
    run = SavedRun(FIXTURES / folder)
    return SimpleNamespace(run=run, report=write_report(run))


def test_a_basket_of_format_1_draws_whole():
    result = old("runs/format-1-basket")
    figures = {name: row["adahedge"] for name, row in table_in(result, "Round trips").items()}
    released = {"Round trips": "26", "Win rate": "26.9%", "Profit factor": "0.43", "Kelly fraction": "-36.6%"}
    assert {name: figures[name] for name in released} == released
    for symbol, row in table_in(result, "Each symbol").items():
        assert shows(row["Profit"], 5000 * result.run.result["parts"][symbol]["agent"]["run"]["total_return"])
    first = result.run.table("trades.csv").query("symbol == 'A'").iloc[0]
    position = traces(result, "Prices and fills: A")["position"]
    assert pd.Series(position["y"], position["x"])[first["date"]] == pytest.approx(
        first["position"] / 2, abs=0.02
    )
    assert list(table_in(result, "Fills").popitem()[1])[-1] == "Target"


@pytest.mark.parametrize("folder", ["runs/format-1-ruin", "workspace/backtests/format-1-backtest"])
def test_one_symbol_of_format_1_draws_whole(folder):
    result = old(folder)
    values = [float(row["Value"].replace(",", "")) for row in table_in(result, "Holdings").values()]
    assert sum(values) == pytest.approx(result.run.table("equity.csv")["equity"].iloc[-1], abs=0.02)
    assert ("cash" in next(iter(table_in(result, "Holdings")))) == ("ruin" in folder)
    assert table_in(result, "Risk")["Ulcer index"]["seed 0"] != "n/a"
