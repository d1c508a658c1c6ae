import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.generated import random_bars
from tradebandit import backtest, bot, indicators, portfolio, sweep
from tradebandit.errors import TradebanditError
from tradebandit.evaluation import luck
from tradebandit.evaluation.metrics import METRICS
from tradebandit.jobs.sweep import alone, cell_backtest, checkpoint
from tradebandit.jobs.sweep.where import Where

BARS = random_bars(900)
FUNDS = {name: random_bars(700, seed, drift=0.0003) for seed, name in enumerate("ABCD")}
QUICK = {"verdict": False, "save": False}
CROSS = """
def cross(bars, fast=10, slow=50):
    quick, steady = bars.close.rolling(fast).mean(), bars.close.rolling(slow).mean()
    return quick > steady, quick < steady
"""


@portfolio(every="month-end")
def rotate(prices, window=60, top=2):
    return (prices.close.pct_change(window).rank(axis=1, ascending=False) <= top) / top


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, bars in {"X": BARS, **FUNDS}.items():
        bars.to_csv(f"{name}.csv")
    (tmp_path / "cross.py").write_text(CROSS)
    return tmp_path


def figures(metrics, suffix=""):
    return np.array([metrics[f"{metric}{suffix}"] for metric in METRICS], float)


@pytest.mark.parametrize(
    ("sources", "flags", "cells"),
    [
        (
            "X",
            {"bots": "cross.py", "params": {"fast": "5:15:2", "slow": [30, 80], "stop": "none,3%,2atr"}},
            12,
        ),
        (
            "X",
            {"bots": "cross.py:fast=5/9,rsi", "params": {"max_bars": [5, 9]}, "short": True, "interest": 3},
            6,
        ),
        ("X", {"bots": "ma-cross:trail=0.04", "params": {"risk": "1%,2%"}, "spacing": "1,week-end"}, 4),
        ("X", {"bots": "rsi", "params": {"low": "30:40:3"}, "whole_shares": True, "commission": 1}, 3),
        (
            "X",
            {"bots": "ma-cross,long", "params": {"slow": [20, 90]}, "agent": "exp4,adahedge", "seeds": 1},
            4,
        ),
        ("ABCD", {"bots": "momentum,equal", "params": {"top": "1:2", "every": "5bars,month-end"}}, 6),
        ("AB", {"bots": "fixed:B=0.4", "params": {"A": "0.2,0.6"}, "benchmark": "X.csv", "fill": "close"}, 2),
    ],
)
def test_every_cell_equals_its_backtest(files, sources, flags, cells):
    result = sweep([f"{name}.csv" for name in sources], report=False, look_ahead_check=False, **flags)
    assert len(result.cells) == cells and not result["failures"]
    for place, cell in result.cells.iterrows():
        named, keywords = cell_backtest(result.run, place)
        single = backtest(*named, **keywords | {"seeds": 1}, save=False)
        assert single["data"][0]["start"] == result["data"][0]["start"]
        np.testing.assert_array_equal(figures(cell, "_p50"), figures(single["agent"]["run"]))
        assert single["buy_and_hold"]["sharpe"] == pytest.approx(
            result["buy_and_hold"][cell.symbol]["sharpe"]
        )


def test_the_backtest_of_a_portfolio_sees_only_the_shared_dates_that_its_cell_saw(files):
    FUNDS["A"][90:].to_csv("A.csv")
    (files / "slow.py").write_text(
        "import tradebandit\n@tradebandit.portfolio(every='week-end')\n"
        "def slow(prices, n=1): return (prices.close > n * prices.close.expanding().mean()) / 2"
    )
    result = sweep("A.csv", "B.csv", bots="slow.py", params={"n": [1.0, 1.02]}, report=False)
    named, keywords = cell_backtest(result.run, 0)
    assert backtest(*named, **keywords, save=False).metrics.total_return == result["best"]["total_return_p50"]


def test_a_one_symbol_bot_among_portfolios_shares_their_account(files):
    result = sweep("A.csv", "B.csv", bots="ma-cross,momentum", agent="none", report=False)
    place = result.cells.bot.tolist().index("ma-cross")
    named, keywords = cell_backtest(result.run, place)
    single = backtest(*named, **keywords, save=False)
    assert (
        single["portfolio"] and single["agent"]["run"]["total_return"] == result.cells.total_return_p50[place]
    )


def test_the_command_line_tunes_a_file_and_prints_the_command_for_the_best_cell(files, cli):
    grid = ["--param", "fast=5:50:4", "--param", "slow=30,100", "--param", "stop=0.03,0.05"]
    outcome = cli("sweep", "X.csv", "--bots", "cross.py", *grid, "--where", "fast < slow", "--no-report")
    cells = pd.read_csv(next((files / "home").glob("backtests/*/cells.csv")))
    assert len(cells) == 12 and set(cells.fast) == {5, 20, 35, 50} and set(cells.agent) == {"none"}
    assert cells.bot[0] == f"cross:fast={cells.fast[0]}:slow={cells.slow[0]}:stop={cells.stop[0]}"
    command = shlex.split(outcome.out.partition("Backtest it: ")[2].splitlines()[0])
    single = cli(*command[1:], "--json", "--no-save").json
    assert single["agent"]["run"]["sharpe"] == pytest.approx(cells.sharpe_p50[0], rel=1e-12)
    assert single["data"][0]["start"] == str(BARS.index[99].date())


@pytest.mark.parametrize("save", [True, False])
def test_only_a_saved_sweep_points_to_its_file_of_cells(save):
    result = sweep(BARS, bots="ma-cross", params={"fast": "2:13"}, verdict=False, save=save, report=False)
    assert "These are 10 of 12 cells" in repr(result) and ("cells.csv" in repr(result)) == save


def test_a_pandas_portfolio_shares_one_account_and_one_first_bar():
    result = sweep(FUNDS, bots=rotate, params={"window": range(20, 81, 30), "top": [1, 2]}, **QUICK)
    worst = result.cells.iloc[-1]
    single = backtest(
        FUNDS,
        bots=rotate.using(window=worst.window, top=worst.top),
        start=result["data"][0]["start"],
        save=False,
    )
    assert len(result.cells) == 6 and result["data"][0]["start"] == str(BARS.index[80].date())
    np.testing.assert_array_equal(figures(worst, "_p50"), figures(single["agent"]["run"]))


@pytest.mark.parametrize("order", [1, -1])
def test_a_parameter_that_bots_share_is_whole_if_one_of_them_needs_that(order):
    def jump(bars, n=1.5):
        return bars.close > bars.close.shift() * (1 + n / 1000)

    def trend(bars, n=5):
        return bars.close > bars.close.rolling(n).mean()

    result = sweep(BARS, bots=[jump, trend][::order], params={"n": "10:20:4"}, **QUICK)
    assert not result["failures"]
    assert set(result.cells.bot) == {f"{name}:n={n}" for name in ("jump", "trend") for n in (10, 13, 17, 20)}


def test_a_cell_inside_the_grid_that_needs_longer_moves_the_start():
    def odd(bars, n=1):
        return bars.close > indicators.sma(bars.close, 200 if n == 2 else 10)

    result = sweep(BARS, bots=odd, params={"n": [1, 2, 3]}, **QUICK)
    assert result["cells"] == 3 and result["data"][0]["start"] == str(BARS.index[199].date())


def test_cells_that_differ_only_in_their_exits_share_a_signal(tmp_path):
    def logged(bars, n=5):
        with (tmp_path / "calls").open("a") as log:
            log.write(f"{n}\n")
        return bars.close > indicators.sma(bars.close, n)

    flags = QUICK | {"look_ahead_check": False, "rank_by": "ruined", "workers": 1}
    sweep(BARS, bots=bot(logged, warmup=20), params={"n": [5, 9, 20], "stop": "1%:9%:9"}, **flags)
    assert (tmp_path / "calls").read_text().split().count("9") == 1


def test_what_a_bot_keeps_from_one_variant_does_not_answer_for_the_next():
    kept = {}

    def cached(bars, n=5):
        return bars.close > kept.setdefault(len(bars), indicators.sma(bars.close, n))

    params = {"n": [5, 10, 20, 40]}
    plain = sweep(
        BARS, bots=lambda bars, n=5: bars.close > indicators.sma(bars.close, n), params=params, **QUICK
    )
    assert (
        sweep(BARS, bots=cached, params=params, **QUICK)
        .cells.drop(columns="bot")
        .equals(plain.cells.drop(columns="bot"))
    )


def test_a_variant_that_fails_is_reported_and_the_rest_go_on(cli):
    def picky(bars, n=5):
        return (bars.close > indicators.sma(bars.close, n)) * 20 / (n - 10)

    result = sweep(BARS, bots=picky, params={"n": [0, 10, 20, 30, 50, 5000]}, save=False)
    errors = {failure["bot"].removeprefix("picky:n="): failure["error"] for failure in result["failures"]}
    assert sorted(result.cells.n) == [30, 50] and list(errors) == ["0", "10", "20", "5000"]
    assert "window" in errors["0"] and "--leverage" in errors["20"] and "Too few bars" in errors["5000"]
    assert "Skipped picky:n=20" in repr(result)
    with pytest.raises(TradebanditError, match="window"):
        sweep(BARS, bots=picky, params={"n": [0, -1]}, save=False)


@pytest.mark.parametrize("peeker", [1, 3, 5])
def test_a_corner_or_the_best_cell_that_looks_ahead_is_refused(peeker):
    def rising(bars, n=1):
        return bars.close.shift(-2 if n == peeker else n) > bars.close

    with pytest.raises(TradebanditError, match=f"rising:n={peeker} looks ahead"):
        sweep(BARS, bots=rising, params={"n": range(1, 6)}, **QUICK)
    verdict = sweep(BARS, bots=rising, params={"n": range(1, 6)}, look_ahead_check=False, save=False)[
        "verdict"
    ]
    assert verdict["edge"] is None and "leak" in verdict["sentence"]


def test_an_interrupted_grid_resumes_unless_the_bot_was_edited(files, monkeypatch):
    flags = {"bots": "cross.py", "params": {"fast": "2:9"}, "verdict": False, "report": False, "workers": 1}
    expected, add = sweep(BARS, **flags).cells, checkpoint.Checkpoint.add
    for edit, resumed in (("", 1), ("# fast=5 could now mean anything", 0)):
        with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
            patched.setattr(alone, "TASK_SECONDS", 1e-9)
            patched.setattr(checkpoint.Checkpoint, "add", lambda *given: (add(*given), 1 / 0))
            sweep(BARS, **flags)
        (files / "cross.py").write_text(CROSS + edit)
        result = sweep(BARS, **flags)
        assert result["resumed_cells"] == resumed and result.cells.equals(expected)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--param", "fsat=5,10"], "Did you mean 'fast'"),
        (["--param", "fee_bps=5,10"], "--fee-bps"),
        (["--param", "fast"], "NAME=LIST"),
        (["--param", "fast=5", "--param", "fast=6"], "each name once"),
        (["--param", "fast=5,x"], "'x' is not a number"),
        (["--param", "stop=-0.1,0.1"], "stop must be"),
        (["--param", "stop=0.01:0.05"], "first:last:count"),
        (["--param", "fast=1:1000", "--param", "slow=1:1000"], "1,000,000 cells"),
        (["--param", "fast=5,10", "--where", "fast > 10"], "leaves none of the 2 cells"),
        (["--param", "fast=5,10", "--where", "fats > 5"], "Did you mean 'fast'"),
        (["--param", "fast=5,10", "--where", "fast < slow"], "not tuned, write its value"),
        (["--param", "fast=5,10", "--where", "fast.real > 5"], "not fast.real"),
        (["--param", "fast=5,10", "--where", "len(str(fast)) > 1"], "not len(str(fast))"),
        (["--param", "stop=1%,2atr", "--where", "stop < 0.5"], "not always a number"),
    ],
)
def test_a_bad_grid_is_refused_before_any_prices_are_read(cli, arguments, cause):
    outcome = cli("sweep", "missing.csv", "--bots", "ma-cross", *arguments)
    assert outcome.code == 1 and cause in outcome.err


@pytest.mark.parametrize(
    "text",
    ["a < b <= 2 * a", "not a == 3 and b % 2 == 0", "a in [1, 4] or abs(a - b) > 3", "max(a, b) ** 2 != 16"],
)
def test_where_agrees_with_python(text):
    a, b = (axis.ravel() for axis in np.meshgrid(range(7), range(7)))
    expected = [eval(text, {"a": one, "b": other}) for one, other in zip(a.tolist(), b.tolist(), strict=True)]
    assert Where(text, "ab").holds({"a": a, "b": b}).tolist() == expected


def test_where_reads_percent_and_pandas_and_spares_a_bot_without_the_parameter():
    where = Where("stop < 5% & take >= 3 * stop", ["stop", "take"])
    columns = {"stop": np.array([0.04, 0.05, 0.04, np.nan]), "take": np.array([0.12, 0.2, 0.1, 0.1])}
    assert where.holds(columns).tolist() == [True, False, False, True]


WORDS = "a b 1 9e999 'x' < == in not and ( ) [ ] , ** / % - . & min"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9))
def test_where_ends_in_an_answer_or_a_message(words):
    columns = {"a": np.arange(3), "b": np.array(["x", 2, None], object)}
    try:
        assert Where(" ".join(words), "ab").holds(columns).dtype == bool
    except TradebanditError as error:
        assert "--where" in str(error)


def test_any_figure_can_rank_and_the_neighbours_are_one_step_away():
    params = {"fast": [5, 10, 15], "slow": [30, 40, 50], "take": [0.05, 0.1]}
    result = sweep(BARS, bots="ma-cross", params=params, rank_by="win-rate", **QUICK)
    best, cells = result["best"], result.cells
    single = backtest(BARS, bots=best["bot"], start=result["data"][0]["start"], save=False)
    assert best["win_rate_p50"] == single["agent"]["run"]["win_rate"] == cells.win_rate_p50.max()
    steps = sum((cells[name].map(own.index) - own.index(best[name])).abs() for name, own in params.items())
    assert [cell["bot"] for cell in result["neighbours"]] == cells.bot[steps == 1].tolist()


@pytest.mark.parametrize(
    ("sources", "bots"), [(BARS, "ma-cross:size=0.5"), (FUNDS, "momentum:months=1:top=1")]
)
def test_the_verdict_against_one_made_by_hand(sources, bots):
    sources = sources if isinstance(sources, dict) else {"X": sources}
    result, single = (job(sources, bots=bots, interest=0, save=False) for job in (sweep, backtest))
    own, weights = single.returns.dropna().to_numpy(), single.holdings.iloc[1:].mean()
    moves = pd.DataFrame({name: bars.close.pct_change() for name, bars in sources.items()}).iloc[-len(own) :]
    timing = own - (moves @ weights[moves.columns]).to_numpy()
    assert result["verdict"]["p_holding"] == single["verdict"]["p_value"]
    assert result["verdict"]["p_timing"] == luck.superiority_p_value(luck.block_sums(timing)[None]) < 1


def test_a_bot_that_is_mostly_in_cash_has_an_edge_at_equal_risk():
    bars = random_bars(4000, drift=0.0006)
    told = (np.random.default_rng(0).random(4000) < 0.05) & (bars.open.shift(-2) > bars.open.shift(-1))
    result = sweep(bars, bots=[told * 1.0], save=False)
    assert result["best"]["beat_buy_and_hold"] == 0 and result["verdict"]["edge"] is True
    assert result["verdict"]["deflated_sharpe"] > 0.95


WALK = {"bots": "ma-cross:5/15:30/60", "params": {"stop": "none,0.03"}, "walk_forward": True, "window": 150}


@pytest.mark.parametrize("lookback", [None, 1])
def test_walk_forward_chooses_on_the_past_and_then_has_that_cells_returns(lookback):
    result = sweep(BARS, **WALK, **QUICK, lookback=lookback, fee_bps=0)
    flags = {"start": result["data"][0]["start"], "fee_bps": 0, "save": False}
    returns = pd.DataFrame(
        {name: backtest(BARS, bots=name, **flags).returns for name in result.cells.bot}
    ).dropna()
    windows = result.run.table("walk_forward.csv")
    stitched = result.run.table("walk_forward_equity.csv").set_index("date").stitched.pct_change()
    edges = [BARS.index[0], *windows.date, BARS.index[-1]]
    for place, window in enumerate(windows.itertuples(), 1):
        past = returns[(returns.index > edges[place - 1 if lookback else 0]) & (returns.index <= window.date)]
        ratios = past.mean() / past.std()
        assert ratios[window.bot] == pytest.approx(ratios.max())
        inside = stitched[window.date : edges[place + 1]][2:]  # the first bar is shared with the cell before
        np.testing.assert_allclose(inside, returns[window.bot][inside.index], atol=1e-12)
    assert windows.bot.nunique() > 1


def test_recommended_follows_all_the_cells_and_ignores_the_future():
    whole, cut = (
        sweep(bars, **WALK, **QUICK).run.table("walk_forward_equity.csv") for bars in (BARS, BARS[:611])
    )
    columns = ["date", "stitched", "recommended"]
    pd.testing.assert_frame_equal(cut[columns], whole[columns][: len(cut)])
    assert not np.allclose(whole.recommended, whole.stitched)
    one = sweep(BARS, **WALK | {"bots": "ma-cross", "params": {"stop": 0.03}}, **QUICK).run.table(
        "walk_forward_equity.csv"
    )
    np.testing.assert_allclose(one.recommended, one.stitched)


def test_the_heat_map_marks_the_best_cell_whatever_is_left_out_and_shrugs_off_an_outlier():
    def staked(bars, a=1, b=1):
        return 1.0 if (a, b) == (152, 2) else 0.01 + a * b / 1e5

    rising = random_bars(300, drift=0.004)
    result = sweep(
        rising, bots=staked, params={"a": "1:250", "b": [1, 2]}, rank_by="cagr", benchmark=BARS, **QUICK
    )
    heat, ring = result.plot("a and b").data
    assert (ring.x[0], ring.y[0]) == ("152", "2") and len(heat.x) < 250
    assert heat.z[1][heat.x.index("152")] == result["best"]["cagr_p50"] > 5 * heat.zmax
