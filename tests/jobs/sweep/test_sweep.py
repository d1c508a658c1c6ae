import os
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.generated import bars_from_returns, random_bars
from tradebandit import backtest, presets, runs, sweep
from tradebandit.evaluation.metrics import METRICS, SPREAD
from tradebandit.jobs.sweep import checkpoint, learners

FIXTURES = Path(__file__).parents[2] / "fixtures"
BARS = random_bars(800)
GRID = {"spacing": "1,5,18", "learning_rate": "0.1:0.4:4", "agent": "exp4,adahedge", "seeds": 30}
QUICK = {"verdict": False, "report": False}


def cells_file(result):
    return (result.run_dir / "cells.csv").read_bytes()


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(learners, "BATCH_LANES", 40)
    monkeypatch.setattr(learners, "TASK_WORK", 1)


def trending(seed, drift):
    rng = np.random.default_rng(seed)
    return bars_from_returns(
        drift * (-1) ** np.cumsum(rng.random(5040) < 1 / 120) + rng.normal(0, 0.015, 5040)
    )


@pytest.mark.parametrize("flags", [{}, {"short": True, "interest": 2, "start": "2001", "learn_from": "2000"}])
def test_a_cell_has_the_bits_of_the_backtest_with_its_settings(flags):
    cells = sweep(BARS, **GRID, **QUICK, **flags).cells
    assert len(cells) == 15 and cells.sharpe_p50.is_monotonic_decreasing
    for cell in cells.iloc[::4].fillna({"learning_rate": 0.2}).to_dict("records"):
        own = {key: cell[key] for key in ("agent", "spacing", "learning_rate")}
        seeds = backtest(BARS, seeds=30, report=False, **own, **flags)["agent"]["seeds"]
        for metric in METRICS:
            assert [cell[f"{metric}_{key}"] for key in SPREAD] == [seeds[metric][key] for key in SPREAD]


@pytest.mark.parametrize("agent", ["exp4", "recommended"])
def test_start_days_equal_the_backtests(agent):
    best = sweep(BARS, agent=agent, seeds=50, start_days=True, **QUICK)["best"]
    expected = backtest(BARS, agent=agent, seeds=50, report=False)["start_days"][agent]
    assert (best["runs"], best["beat_buy_and_hold"]) == (expected["runs"], expected["beat_buy_and_hold"])
    assert {key: best[f"total_return_{key}"] for key in SPREAD} == pytest.approx(expected["total_return"])


def test_the_order_of_the_grid_and_the_size_of_tasks_change_nothing(request):
    usual = sweep(BARS, **GRID, report=False)
    request.getfixturevalue("small_tasks")
    turned = {"spacing": [18, 1, 5], "learning_rate": [0.4, 0.3, 0.1, 0.2], "agent": ["adahedge", "exp4"]}
    other = sweep(BARS, **GRID | turned, report=False)
    assert cells_file(usual) == cells_file(other) and usual["verdict"] == other["verdict"]


class Interruption:
    def __init__(self, monkeypatch, after):
        self.left, add = after, checkpoint.Checkpoint.add

        def counted(saved, rows):
            add(saved, rows)
            self.left -= 1
            if self.left == 0:
                raise KeyboardInterrupt

        monkeypatch.setattr(checkpoint.Checkpoint, "add", counted)


def test_an_interrupted_sweep_resumes_and_replays_only_what_was_damaged(small_tasks, monkeypatch, home):
    expected = sweep(BARS, **GRID, **QUICK)
    Interruption(monkeypatch, after=6)
    with pytest.raises(KeyboardInterrupt):
        sweep(BARS, **GRID, **QUICK)
    done = sum(len(np.load(file)["rows"]) for file in home.glob("backtests/.*/*.npz"))
    torn = next(file for file in home.glob("backtests/.*/*.npz") if len(np.load(file)["rows"]) == 1)
    torn.write_bytes(torn.read_bytes()[:400])
    resumed = sweep(BARS, **GRID, **QUICK)
    assert resumed["resumed_cells"] == done - 1 < 14 and cells_file(resumed) == cells_file(expected)
    assert not list(home.glob("backtests/.*"))


@pytest.mark.parametrize(
    "change", [{"fee_bps": 6}, {"seeds": 31}, {"bots": "rsi:low=31,long"}, {"data": 1.001}]
)
def test_nothing_is_resumed_after_a_change(small_tasks, monkeypatch, change):
    flags = GRID | QUICK | {"bots": "rsi,long"}
    Interruption(monkeypatch, after=3)
    with pytest.raises(KeyboardInterrupt):
        sweep(BARS, **flags)
    change, bars = dict(change), BARS.copy()
    bars.iloc[400] *= change.pop("data", 1)
    assert sweep(bars, **flags | change)["resumed_cells"] == 0


def format_1(home):
    """Six of eight cells, as version 0.1.0 left them."""
    shutil.copytree(FIXTURES / "unfinished-sweep", home / "backtests")
    grid = {
        "spacing": "2,5",
        "learning_rate": "0.1:0.4:4",
        "seeds": 6,
        "walk_forward": True,
        "window": "40bars",
    }
    return partial(sweep, FIXTURES / "paper/prices.csv", bots="long,ma-cross", report=False, **grid)


def test_an_unfinished_sweep_of_format_1_resumes_with_the_figures_of_a_fresh_one(home):
    run = format_1(home)
    assert run(fee_bps=6)["resumed_cells"] == run(commission=1)["resumed_cells"] == 0
    resumed, fresh = run(), run()
    assert (resumed["resumed_cells"], fresh["resumed_cells"]) == (6, 0)
    pd.testing.assert_frame_equal(resumed.cells, fresh.cells, rtol=1e-9)
    assert resumed["verdict"] == pytest.approx(fresh["verdict"])
    assert not list(home.glob("backtests/.*"))


def test_a_sweep_that_dies_while_saving_leaves_nothing_once_it_is_run_again(home, monkeypatch):
    abandoned, in_use = home / "backtests/.old.partial", home / "backtests/.new.partial"
    for folder in (abandoned, in_use):
        folder.mkdir(parents=True)
    os.utime(abandoned, (0, 0))
    with monkeypatch.context() as killed:
        killed.setattr(shutil, "rmtree", lambda *_, **__: None)
        killed.setattr(runs, "write_csv", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            sweep(BARS, **GRID, **QUICK)
    assert sweep(BARS, **GRID, **QUICK)["resumed_cells"] == 15
    assert list(home.glob("backtests/.*")) == [in_use]


def test_one_bad_symbol_is_reported_and_the_rest_go_on(cli):
    outcome = cli(
        "sweep", "sample:nasdaq", "missing.csv", "sample:sp500", "--seeds", 5, "--json", "--no-report"
    )
    document = outcome.json
    assert document["runs"] == 10 and document["failures"][0]["source"] == "missing.csv"
    assert len(document["verdicts"]) == 2 and document["verdict"] in document["verdicts"].values()


def test_an_undefined_sharpe_ranks_last():
    falling = random_bars(400, drift=-0.01)
    cells = sweep(falling, bots="short", exploration=[0, 0.5], seeds=20, **QUICK).cells
    assert (
        cells.exploration.tolist() == [0.5, 0] and cells.sharpe_p50[0] < 0 and np.isnan(cells.sharpe_p50[1])
    )


def test_rank_by_puts_the_lowest_regret_first():
    assert sweep(BARS, **GRID, **QUICK, rank_by="regret").cells.regret_p50.is_monotonic_increasing


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--learning-rate", "0.5:0.1:5"], "backward"),
        (["--learning-rate", "0.1:0.5:0"], "0 values"),
        (["--learning-rate", "0.1:1:3"], "below 1"),
        (["--learning-rate", "0.1:0.5"], "first:last:count"),
        (["--learning-rate", "0.1:0.5:9000000000"], "9,000,000,000"),
        (["--spacing", ","], "empty"),
        (["--spacing", "1:1000:1000", "--exploration", "0:1:1000"], "1,000,000 cells"),
        (["--walk-forward", "--window", "0"], "--window must be"),
        (["--rank-by", "sharp"], "Did you mean 'sharpe'"),
        (["--walk-forward", "--window", "9000"], "--window"),
    ],
)
def test_a_bad_grid_is_refused_with_its_size(cli, arguments, cause):
    outcome = cli("sweep", "sample:nasdaq", *arguments)
    assert outcome.code == 1 and cause in outcome.err


@pytest.mark.parametrize(("name", "cells"), [("spacing", 50), ("learning-rate", 50), ("exploration", 51)])
def test_the_thesiss_studies_are_presets(name, cells):
    assert sweep("sample:nasdaq", strategy=f"thesis-{name}", seeds=2, **QUICK)["cells"] == cells


@pytest.mark.parametrize(("drift", "failed"), [(0.0015, "buy-and-hold"), (-0.0015, "only by holding less")])
def test_a_drift_alone_is_no_edge(drift, failed):
    result = sweep(random_bars(5040, drift=drift), bots="ma-cross:5/20:50/200", report=False)
    assert result["verdict"]["edge"] is False and failed in result["sentence"]


def test_a_lead_in_a_rising_market_is_not_put_down_to_holding_less():
    calm = np.arange(5040) // 120 % 2 == 0
    noise = np.random.default_rng(0).normal(size=(42, 120))
    bars = bars_from_returns(0.0005 + np.where(calm, 0.003, 0.02) * (noise.T - noise.mean(axis=1)).T.ravel())
    result = sweep(bars, bots=[pd.Series(np.roll(calm, -2) * 1.0, bars.index[-5040:])], save=False)
    assert result["buy_and_hold"][result["best"]["symbol"]]["total_return"] > 0
    assert "beat buy-and-hold at equal risk, but its timing was no better" in result["sentence"]


def test_a_real_trend_is_an_edge_and_more_symbols_raise_the_bar():
    flags = {"spacing": [1, 5, 18], "seeds": 30, "report": False}
    alone = sweep(trending(0, 0.005), **flags)["verdict"]
    assert alone["edge"] is True and alone["deflated_sharpe"] > 0.9
    among = sweep(trending(0, 0.005), BARS, BARS * 2, **flags)["verdict"]
    assert among["p_value"] == pytest.approx(3 * alone["p_value"])


def test_too_few_rounds_get_no_verdict_and_a_reason(cli):
    document = cli("sweep", "sample:nasdaq", "--start", "2018-06-01", "--json", "--no-report").json
    assert document["verdict"]["edge"] is None and "12 rounds" in document["sentence"]


def test_walk_forward_ignores_the_future():
    flags = GRID | QUICK | {"walk_forward": True, "window": 120, "start_days": True}
    whole, cut = sweep(BARS, **flags).run, sweep(BARS[:555], **flags).run
    for name, columns in (
        ("walk_forward.csv", slice(None)),
        ("walk_forward_equity.csv", ["date", "stitched"]),
    ):
        earlier = cut.table(name)[columns]
        pd.testing.assert_frame_equal(earlier, whole.table(name)[columns][: len(earlier)], check_dtype=False)
    assert len(whole.table("walk_forward.csv").drop_duplicates(["agent", "spacing", "learning_rate"])) > 1


def test_walk_forward_against_a_stitch_made_by_hand(cli):
    flags = {"agent": "exp4", "seeds": 1, "fee_bps": 50, "report": False}
    result = sweep(BARS, spacing=[8, 9, 30], walk_forward=True, window=100, verdict=False, **flags)
    singles = {spacing: backtest(BARS, spacing=spacing, **flags) for spacing in (8, 9, 30)}
    windows = result.run.table("walk_forward.csv").set_index("date").spacing
    returns = pd.DataFrame({spacing: one.equity.pct_change() for spacing, one in singles.items()})
    assert windows.tolist() == [
        (returns[:day].mean() / returns[:day].std()).idxmax() for day in windows.index
    ]
    wanted = pd.DataFrame({s: one.rounds.set_index("date").target for s, one in singles.items()})
    wanted, chosen = (table.reindex(BARS.index).ffill() for table in (wanted, windows))
    target = pd.Series([wanted.at[day, s] if s == s else 0 for day, s in chosen.items()], BARS.index)
    by_hand = backtest(BARS, bots=[target], start=windows.index[0], fee_bps=50, save=False)
    stitched = result["walk_forward"][result["best"]["symbol"]]["stitched"]
    assert windows.nunique() > 1
    for metric in ("total_return", "fees"):
        assert stitched[metric]["p50"] == pytest.approx(by_hand["agent"]["run"][metric])


def test_the_terminal_shows_the_ranking_walk_forward_and_the_verdict(cli):
    out = cli(
        "sweep", "sample:nasdaq", "--spacing", "5,18", "--seeds", 9, "--walk-forward", "--no-report"
    ).out
    for expected in ("holding", "chosen on the past", "best in hindsight", "Deflated", "No edge on"):
        assert expected in out


def test_a_users_policy_is_kept_off_the_cluster(cli):
    policy = next(file for file in presets.FOLDER.glob("*.py") if "(Policy)" in file.read_text())
    assert "never run your code" in cli("sweep", "sample:nasdaq", "--agent", policy, "--scheduler", "x").err
