import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.supervisor.markets import judged_trades, noise, random_vetoes_beaten, spells
from tests.trading import setup_of
from tradebandit import backtest
from tradebandit.trading.supervising import supervise_tracks

BARS = spells(900, seed=1)


@pytest.fixture(scope="module")
def whole():
    trades = judged_trades(BARS, "switching", 6)
    assert 0 < (~trades["allowed"]).sum() < trades["prediction"].count()
    return trades


def test_it_beats_random_vetoes_where_there_is_something_to_learn():
    assert random_vetoes_beaten(judged_trades(spells(15_000, seed=500))) > 0.99


def test_it_invents_nothing_on_noise():
    # A leak of the trade's own result would put each of these at 1.
    shares = [random_vetoes_beaten(judged_trades(noise(330, seed), "switching", 2)) for seed in range(6)]
    assert np.mean(shares) < 0.75


def test_cutting_or_changing_the_future_changes_no_earlier_verdict(whole):
    verdicts = ["date", "prediction", "reliability", "corrected", "threshold", "allowed"]
    changed = BARS.copy()
    changed.iloc[701:] = noise(900, 5).iloc[701:] * BARS["close"].iloc[700] / noise(900, 5)["close"].iloc[700]
    for bars, last in ((BARS[:600], 599), (changed, 700)):
        before, after = (
            t[t["date"] <= BARS.index[last]] for t in (whole, judged_trades(bars, "switching", 6))
        )
        assert before["prediction"].count() > 20
        pd.testing.assert_frame_equal(after[verdicts], before[verdicts], check_exact=True)


def test_rescaling_and_rounding_change_no_verdict(whole):
    restated = (BARS * [0.37, 0.37, 0.37, 0.37, 4]).astype("float32").astype(float)
    pd.testing.assert_frame_equal(judged_trades(restated, "switching", 6), whole, atol=1e-4, rtol=1e-2)


def test_a_start_day_does_not_depend_on_the_others():
    symbol = setup_of(BARS, bots="switching,long", spacing=10)
    tracks = symbol.tracks(learner=True, start_days=True)[:7:3]
    three, two = supervise_tracks(symbol, tracks), supervise_tracks(symbol, tracks[::2])
    for track, one, other in zip(tracks[::2], three.tracks[::2], two.tracks, strict=True):
        assert (one.positions == other.positions).all()
        assert (one.positions != track.positions).any()
    assert "allows everything for: long." in three.notes[0]


def test_flat_prices_and_missing_volume_are_no_obstacle():
    flat = pd.DataFrame({"close": 10.0}, BARS.index[:100])
    trades = judged_trades(flat, "switching", "1bars").dropna(subset="prediction")
    assert trades["prediction"].to_numpy() == pytest.approx(0.9995 / 1.0005 - 1)
    assert len(trades) == (~trades["allowed"]).sum() == 10


def test_a_backtest_shows_the_result_with_and_without():
    flags = {"bots": "switching,long", "spacing": 8, "seeds": 5, "report": False}
    plain, result = backtest(BARS, **flags), backtest(BARS, supervisor=True, **flags)
    assert result["unsupervised"]["agent"] == plain["agent"]
    assert result.run.table("unsupervised.parquet")["equity"].to_numpy() == pytest.approx(plain.equity)
    trades = result.run.table("supervisor.csv").query("bot == 'switching'")
    assert result["supervisor"]["vetoed"] == (~trades["allowed"]).sum() > 0
    assert trades["result"].notna().all()
    for figures, taken in ((result, trades[trades["allowed"]]), (plain, trades)):
        assert figures["bots"]["switching"]["total_return"] == pytest.approx((1 + taken["result"]).prod() - 1)
    assert (
        not result.rounds.set_index("date").loc[trades["date"][~trades["allowed"]], "advice_switching"].any()
    )


def test_with_too_few_trades_a_basket_is_left_as_it_was():
    result = backtest(BARS, noise(900, 1), supervisor=True, seeds=5, report=False)
    assert result["agent"] == result["unsupervised"]["agent"]
    assert all("Too few trades" in note for note in result["supervisor"]["notes"])
    assert result.run.table("supervisor.csv")["symbol"].nunique() == 2


def test_only_an_agent_with_a_cash_arm_may_short(cli):
    command = ["backtest", "sample:nasdaq", "--start", "2018", "--short", "--supervisor", "--no-report"]
    assert "can only be long or short" in cli(*command).err
    assert cli(*command, "--agent", "recommended").code == 0


def test_a_paper_account_run_in_steps_equals_the_backtest(cli, tmp_path):
    BARS[:420].to_csv(file := tmp_path / "bars.csv")
    flags = ["--bots", "switching,long", "--spacing", 5, "--start", "1960-02-01", "--supervisor"]
    assert cli("paper", "init", "a", file, *flags).code == 0
    for bar in (300, 360, 419):
        assert cli("paper", "run", "a", "--as-of", BARS.index[bar].date()).code == 0
    status = cli("paper", "status", "a", "--json").json
    result = cli("backtest", file, *flags, "--seeds", 2, "--no-report", "--json").json
    assert result["supervisor"]["vetoed"] > 0
    assert status["equity"] == pytest.approx(10_000 * (1 + result["agent"]["run"]["total_return"]))
    rounds = pd.read_csv(f"{result['run_dir']}/rounds.csv")
    assert [one["position"] for one in status["rounds"]] == rounds["position"].tolist()


def test_nothing_but_training_imports_scikit_learn():
    script = (
        "import sys, tradebandit, tradebandit.trading.supervising;"
        "tradebandit.backtest('sample:nasdaq', seeds=2, report=False);"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
