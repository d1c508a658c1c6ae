"""What the pages hold, read from their files and their figures."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import tradebandit as tb
from tests.generated import bars_from_returns
from tests.report.reading import shows, table_in, traces
from tradebandit.report.html import page_of, write_report
from tradebandit.runs import SavedRun, save_run


def test_every_run_gets_a_page_that_plotly_accepts(result_of, kind):
    result = result_of(kind)
    page = page_of(result.run)
    assert result["report"] == result.report.as_posix()
    assert page.verdict == result.summary.get("sentence", page.verdict) != ""
    assert not re.search(r"\b(nan|inf|NaT)\b", result.report.read_text("utf-8").partition("<script>")[0])
    for figure in page.figures().values():
        Figure(figure | {"frames": figure.get("frames", [])[:1]})


def test_a_backtests_figures_are_the_jsons(result_of):
    result = result_of("backtest")
    rows, seeds = table_in(result, "Against buy-and-hold and the bots"), result["agent"]["seeds"]
    expected = {"buy-and-hold": result["buy_and_hold"], "seed 0": result["agent"]["run"], **result["bots"]}
    for label, point in (("exp4, median", "p50"), ("5% of seeds", "p5"), ("95% of seeds", "p95")):
        expected[label] = {metric: spread[point] for metric, spread in seeds.items()}
    columns = ["total_return", "cagr", "volatility", "sharpe", "max_drawdown", "trades"]
    columns += ["round_trips", "fees", "exposure"]
    for label, figures in expected.items():
        for cell, metric in zip(rows[label].values(), columns, strict=True):
            assert shows(cell, figures[metric]) if metric in figures else cell == "", (label, metric)
    assert shows(next(iter(table_in(result, "Worst drawdowns"))), result["agent"]["run"]["max_drawdown"])
    lines = traces(result, "Equity")
    for name in ("exp4, median", "buy-and-hold", "seed 0", "rsi"):
        assert lines[name]["y"][-1] == pytest.approx(10_000 * (1 + expected[name]["total_return"]), rel=1e-6)
    assert traces(result, "Spread of outcomes: Total return")["runs"]["y"].sum() == 50


def test_the_other_pages_figures_are_the_jsons(result_of):
    sweep, paper, training, traffic = map(result_of, ["sweep", "paper", "training", "traffic"])
    best = table_in(sweep, "Best cells")[f"1. {sweep['best']['agent']}"]
    assert shows(best["Sharpe ratio"], sweep["best"]["sharpe_p50"])
    assert shows(best["Total return"], sweep["best"]["total_return_p50"])
    walked = table_in(sweep, "Over the same dates")["chosen on the past"]
    assert shows(
        walked["Total return"], sweep["walk_forward"]["sample:nasdaq"]["stitched"]["total_return"]["p50"]
    )
    assert f"(p = {sweep['verdict']['p_timing']:.3f})" in sweep.report.read_text("utf-8")
    assert shows(
        table_in(paper, "Against buy-and-hold")["exp4"]["Total return"], paper["metrics"]["total_return"]
    )
    assert shows(
        table_in(training, "Closed trades")["with the supervisor"]["Profit"], training["with"]["profit"]
    )
    for name, row in table_in(traffic, "Policies compared").items():
        assert shows(row["Loss"], traffic["policies"][name]["loss"])
        assert shows(row["Congestion"], traffic["policies"][name]["congestion"])


def test_a_short_traffic_game_has_no_final_rounds(result_of):
    short, longer = result_of("traffic"), tb.simulate("traffic", "hedge", study="braess", rounds=31, seeds=1)
    assert "over all 10 rounds" in short.report.read_text("utf-8")
    assert "last 30" not in repr(short) + short.report.read_text("utf-8")
    assert "Loss, last 30 rounds" in next(iter(table_in(longer, "Policies compared").values()))


def test_a_sweeps_heat_map_and_curves_are_its_cells(result_of):
    result = result_of("sweep")
    cells = result.cells.query("agent == 'exp4'")
    plane = cells[cells.exploration == cells.exploration.iloc[0]]
    heat = traces(result, "Spacing and learning rate")[None]
    for cell in plane.itertuples():
        assert (
            heat["z"][heat["y"].index(str(cell.learning_rate)), heat["x"].index(str(cell.spacing))]
            == cell.sharpe_p50
        )
    along = plane[plane.learning_rate == cells.learning_rate.iloc[0]].sort_values("spacing")
    assert traces(result, "Against spacing: Sharpe ratio")["exp4"]["y"].tolist() == along.sharpe_p50.tolist()


def test_calendar_returns_and_risk_match_pandas(result_of):
    result = result_of("backtest")
    equity, rows = result.equity, table_in(result, "Monthly returns")
    closes = equity.resample("ME").last()
    for month, value in (closes / closes.shift(fill_value=equity.iloc[0]) - 1).items():
        assert shows(rows[str(month.year)][month.strftime("%b")], value)
    assert shows(rows["2017"]["Year"], equity["2017"].iloc[-1] / equity["2016"].iloc[-1] - 1)

    days = equity.pct_change().dropna()
    market = (
        result.run.table("curves.parquet").set_index("date")["buy_and_hold"].astype(float).pct_change()[1:]
    )
    risk = {name: row["seed 0"] for name, row in table_in(result, "Risk").items()}
    assert shows(risk["Beta"], days.cov(market) / market.var())
    assert shows(risk["Correlation"], days.corr(market))
    assert shows(risk["Daily value at risk"], days.quantile(0.05))
    assert float(risk["Skew"]) == pytest.approx(days.skew(), abs=0.01)

    window = days.rolling(min(252, len(days) // 4))
    for tab, expected in (
        ("Sharpe", window.mean() / window.std() * 252**0.5),
        ("Beta", window.cov(market) / market.rolling(window.window).var()),
    ):
        line = traces(result, f"Rolling Sharpe and risk: {tab}")["seed 0"]
        assert line["y"] == pytest.approx(expected[line["x"]].to_numpy(), abs=1e-6)


def test_a_bot_keeps_one_colour(result_of):
    result = result_of("backtest")
    colours = {bot: set() for bot in result["bots"]}
    for figure in page_of(result.run).figures().values():
        for trace in figure["data"]:
            colour = (trace.get("line") or trace.get("marker") or {}).get("color", "")
            if trace.get("name") in colours and colour.startswith("#"):
                colours[trace["name"]].add(colour)
    assert all(len(used) == 1 for used in colours.values())
    assert len(set.union(*colours.values())) == len(colours)


def test_weights_of_many_bots_still_add_up(result_of):
    layers = traces(result_of("intraday"), "Weights")
    assert "2 more" in layers
    assert sum(layer["y"] for layer in layers.values()) == pytest.approx(1)


def test_each_part_of_a_basket_shows_its_own_fills(result_of):
    result = result_of("basket")
    assert sorted(table_in(result, "Each symbol")) == list(result["parts"]) == ["0700", "=A1"]
    for symbol, part in result["parts"].items():
        drawn = traces(result, f"Prices and fills: {symbol}")
        assert len(drawn["buy"]["x"]) + len(drawn["sell"]["x"]) == part["agent"]["run"]["trades"] > 0


def test_ruin_ends_the_line_and_the_position(result_of):
    result = result_of("ruin")
    ruined = result.equity.index[result.equity <= 0][0]
    position = traces(result, "Prices and fills")["position"]
    assert position["x"][position["y"] != 0][-1] < ruined < result.equity.index[-1]
    line, cross = (one for one in page_of(result.run).figures()["Equity"]["data"] if one["name"] == "seed 0")
    assert (line["y"] > 0).all()
    assert line["x"][-1] == cross["x"][0] < ruined
    assert "5 of 5 runs lost everything." in page_of(result.run).notes


def test_a_paper_page_opens_with_the_next_order(result_of):
    result = result_of("paper")
    page, order = page_of(result.run), result["next_order"]
    assert page.verdict.startswith(f"Next: {order['side']}")
    assert page.sections[0].blocks[0].rows[0].cells[:3] == ["buy", "sample:nasdaq", f"{order['shares']:.2f}"]


def test_names_cannot_become_formulas(result_of):
    for name in ("basket", "hostile"):
        for file in result_of(name).run_dir.glob("*.csv"):
            cells = pd.read_csv(file, header=None, dtype=str).stack()
            assert not cells.str.match(r"[=@+]").any()


def test_a_million_bars_stay_small_and_keep_their_extremes():
    returns = np.random.default_rng(0).normal(0, 0.0002, 1_000_000)
    returns[[400_001, 700_001]], returns[[400_002, 700_002]] = (0.3, -0.3), (-0.3, 0.3)
    bars = bars_from_returns(returns, freq="min")
    result = tb.backtest(bars, bots="long,short,switching", spacing="200bars", seeds=2)
    assert result.report.stat().st_size < 8e6
    figures = page_of(result.run).figures()
    held = result.run.table("curves.parquet")["buy_and_hold"]
    line = next(trace["y"] for trace in figures["Equity"]["data"] if trace["name"] == "buy-and-hold")
    assert (line.min(), line.max()) == (held.min(), held.max())
    candles = next(trace for trace in figures["Prices and fills"]["data"] if trace["type"] == "candlestick")
    assert (candles["low"].min(), candles["high"].max()) == (bars["low"].min(), bars["high"].max())


def test_a_page_is_drawn_from_the_saved_run_alone(result_of, tmp_path):
    result = result_of("basket")
    moved = shutil.copytree(result.run_dir, tmp_path / result.run_dir.name)
    assert write_report(SavedRun(moved)).read_bytes() == result.report.read_bytes()


def test_an_unknown_kind_of_run_gets_a_plain_page():
    run = save_run("survey", "x", {}, {"sentence": "It <b>worked.", "score": 0.25}, {})
    text = write_report(run).read_text("utf-8")
    assert "<h1>It &lt;b&gt;worked.</h1>" in text
    assert "<td>0.25</td>" in text
