import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tests.trading import setup_of
from tradebandit import backtest, ledger, presets
from tradebandit.errors import TradebanditError
from tradebandit.markets.trading.accounts import BotAccounts

BARS = random_bars(500)
REFERENCE = {
    "long": (9.876421, -0.560384),
    "switching": (1.265192, -0.473082),
    "ma-cross": (3.116471, -0.393991),
    "rsi": (1.103659, -0.179512),
    "macd-bb": (2.792343, -0.380526),
    "everything": (1.989303, -0.245187),
}


@pytest.fixture
def prices(tmp_path):
    BARS.to_csv(tmp_path / "prices.csv")
    return tmp_path / "prices.csv"


def test_the_reference_values_on_nvda(real_data):
    result = backtest(real_data / "prices/NVDA.csv", strategy="thesis", seeds=4000, report=False)
    assert result["rounds"] == 94
    days = result.rounds.date.dt.strftime("%Y-%m-%d").tolist()
    assert days[:4] + days[-1:] == ["2015-06-01", "2015-06-19", "2015-07-07", "2015-07-27", "2019-12-31"]
    for name, expected in REFERENCE.items():
        alone = result["bots"][name]
        assert (alone["total_return"], alone["max_drawdown"]) == pytest.approx(expected, abs=5e-7)
    seeds = result["agent"]["seeds"]
    assert [seeds["total_return"][key] for key in ("p5", "p50", "p95")] == pytest.approx(
        [0.61, 2.44, 6.36], rel=0.07
    )
    assert seeds["mean_reward"]["mean"] == pytest.approx(0.511, abs=0.002)


def test_the_start_day_alone_moves_ma_cross_this_far(real_data):
    setup = setup_of(real_data / "prices/NVDA.csv", start="2015-06-01", end="2019-12-31")
    returns = [BotAccounts.of(day).growth()[3] - 1 for day in setup.tracks(True, start_days=True)]
    assert (min(returns), max(returns)) == pytest.approx((2.916, 10.935), abs=5e-4)


def test_the_saved_files_tell_the_same_story_as_the_json(cli, prices):
    document = cli(
        "backtest", prices, "--seed", 7, "--seeds", 30, "--spacing", 5, "--json", "--no-report"
    ).json
    rounds, equity, trades = (
        pd.read_csv(f"{document['run_dir']}/{name}.csv") for name in ("rounds", "equity", "trades")
    )
    run, returns = document["agent"]["run"], equity.equity.pct_change().dropna()
    assert document["report"] is None and len(rounds) == document["rounds"]
    assert equity.date[0] == rounds.date[0] == f"{BARS.index[33]:%Y-%m-%d}"
    assert run["total_return"] == pytest.approx(equity.equity.iloc[-1] / 10_000 - 1)
    assert run["sharpe"] == pytest.approx(returns.mean() / returns.std() * 252**0.5)
    assert run["max_drawdown"] == pytest.approx((equity.equity / equity.equity.cummax()).min() - 1)
    assert (run["trades"], run["fees"]) == (len(trades), pytest.approx(trades.fee.sum()))
    assert run["mean_reward"] == pytest.approx(rounds.reward.mean())
    assert trades.price.tolist() == pytest.approx(BARS.open[trades.date].tolist())
    bars = BARS.index.get_indexer(rounds.date)
    move = BARS.close.to_numpy()[bars[1:]] - BARS.open.to_numpy()[bars[:-1] + 1]
    assert rounds.reward[:-1].tolist() == np.where((move > 0) == rounds.position[:-1], 0.9, 0.1).tolist()
    assert document["bots"]["short"]["sharpe"] is None


def test_the_terminal_shows_the_range_the_baselines_and_one_sentence(cli):
    out = " ".join(cli("backtest", "sample:nasdaq", "--no-report").out.split())
    for expected in (
        "exp4, median",
        "95%",
        "recommended",
        "buy-and-hold",
        "macd-bb",
        "Final weights",
        "Latest decision",
    ):
        assert expected in out
    assert "of 1,000 runs" in out and "sample" in out.lower()


def test_an_agent_that_draws_nothing_plays_one_lane_and_counts_start_days():
    result = backtest(BARS, agent="ml-poly", seeds=500, report=False)
    assert result["agent"]["runs"] == 1 and "of 18 start days" in result["sentence"]


def test_a_tie_does_not_count_as_beating_buy_and_hold():
    assert (
        backtest(BARS, bots="long", exploration=0, seeds=9, report=False)["agent"]["beat_buy_and_hold"] == 0
    )


def test_learning_first_changes_the_weights_but_not_the_money():
    flags = {"start": BARS.index[300], "spacing": 3, "seeds": 2, "report": False}
    cold, warm = backtest(BARS, **flags), backtest(BARS, learn_from="1990", **flags)
    assert warm.rounds.date.equals(cold.rounds.date) and warm["bots"] == cold["bots"]
    assert warm.equity.iloc[0] == 10_000 and warm.rounds.weight_long[0] != pytest.approx(1 / 7)
    assert warm.rounds.advice_switching[0] == 1


def test_the_end_is_inclusive_on_intraday_bars_and_their_spacing_is_in_bars():
    result = backtest(random_bars(300, freq="h"), end="2000-01-10", seeds=2, report=False)
    assert (result.equity.index[-1], result["settings"]["spacing"]) == (
        pd.Timestamp("2000-01-10 23:00"),
        "18bars",
    )


def test_flags_override_a_strategy_file_saved_on_windows(cli, prices):
    strategy = prices.with_name("mine.toml")
    text = 'sources = "prices.csv"\r\nspacing = 7\r\nFee-Bps = 9\r\nstart = 2000-06-01\r\nshort = true\r\n'
    strategy.write_bytes(text.encode("utf-8-sig"))
    settings = cli("backtest", "--strategy", strategy, "--spacing", 4, "--no-report", "--json").json[
        "settings"
    ]
    assert [settings[key] for key in ("spacing", "fee_bps", "start", "short")] == [4, 9, "2000-06-01", True]


def test_interest_from_a_file_is_paid_from_each_rates_own_date(prices):
    rates = prices.with_name("rates.csv")
    rates.write_text("observation_date,RATE\n1999-12-01,0\n2001-01-01,3.65\n")
    equity = backtest(prices, bots="short", exploration=0, interest=rates, seeds=1, report=False).equity
    assert equity["2001-01-01"] == 10_000 and equity["2001-01-02"] == pytest.approx(10_001)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--bots", "rsii"], "Unknown bot 'rsii'"),
        (["--agent", "exp5"], "exp5"),
        (["--agent", "linucb"], "needs features"),
        (["--end", "2000-02-01"], "Too few bars"),
        (["--start", "2030-01-01"], "No bars"),
        (["--start", "2001-01-01", "--end", "2000-01-01"], "is after --end"),
        (["--start", "01/02/2001"], "--start must be a date"),
        (["--learn-from", "2000-01-01"], "needs --start"),
        (["--spacing", "0"], "spacing"),
        (["--learning-rate", "1"], "--learning-rate"),
        (["--fee-bps", "nan"], "--fee-bps"),
        (["--seeds", "1e9"], "--seeds"),
        (["--interest", "missing.csv"], "--interest"),
        (["--strategy", "missing.toml"], "missing.toml"),
        (["--spacign", "3"], "--spacing"),
    ],
)
def test_bad_input_gets_a_short_message_and_leaves_no_run(cli, home, prices, arguments, cause):
    outcome = cli("backtest", prices, *arguments)
    assert outcome.code != 0 and cause in outcome.err and len(outcome.err.splitlines()) <= 2
    assert not outcome.out and not list(home.glob("backtests/*"))


def test_an_unknown_symbol_points_to_the_samples(cli):
    outcome = cli("backtest", "NOSUCH")
    assert outcome.code == 1 and "NOSUCH" in outcome.err and "sample:nasdaq" in outcome.err


def test_a_misspelt_key_is_named(cli, prices):
    prices.with_name("s.toml").write_text("spaceing = 3")
    assert "Did you mean 'spacing'" in cli("backtest", prices, "--strategy", prices.with_name("s.toml")).err


def test_an_unwritable_workspace_is_named(cli, prices, monkeypatch):
    monkeypatch.setenv("TRADEBANDIT_HOME", str(prices / "below a file"))
    assert "TRADEBANDIT_HOME" in cli("backtest", prices).err


def test_a_failed_write_leaves_no_half_run(cli, home, prices, monkeypatch):
    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pyarrow.parquet.write_table", full)
    assert "No space" in cli("backtest", prices).err and not list(home.glob("backtests/*"))


def test_vectorbt_agrees_and_says_what_it_left_out():
    result = backtest(
        BARS, agent="adahedge", short=True, interest=3, slippage_bps=4, verify=True, report=False
    )
    assert result["verify"]["max_relative_difference"] < 1e-9 and "interest" in result["verify"]["notes"][0]
    plain = backtest(BARS, seeds=1, report=False)
    assert plain.to_vectorbt().total_return() == pytest.approx(plain["agent"]["run"]["total_return"])


def test_verify_notices_a_wrong_ledger(monkeypatch):
    walk = ledger.walk
    monkeypatch.setattr(
        ledger, "walk", lambda panel, _, *rest, **kept: walk(panel, ledger.Rules(), *rest, **kept)
    )
    with pytest.raises(TradebanditError, match="differs"):
        backtest(BARS, seeds=1, verify=True, report=False)


def test_a_missing_vectorbt_names_the_extra(cli, prices, monkeypatch):
    monkeypatch.setitem(sys.modules, "vectorbt", None)
    assert "tradebandit[vectorbt]" in cli("backtest", prices, "--verify").err
    with pytest.raises(TradebanditError, match=r"tradebandit\[vectorbt\]"):
        backtest(BARS, seeds=1, report=False).to_vectorbt()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"pandas", "numba", "numpy"}),
        (
            ["backtest", "sample:nasdaq", "--seeds", "2"],
            {"sklearn", "arch", "yfinance", "vectorbt", "scipy.stats"},
        ),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    script = f"import json, sys\nfrom tradebandit.cli import run\nassert run({arguments}) == 0\n"
    script += "print(json.dumps(list(sys.modules)))"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(json.loads(out.splitlines()[-1]))


@pytest.mark.parametrize("name", ["thesis", "strategies/thesis.toml"])
def test_presets_are_found_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert presets.find_preset(name, ".toml").read_text().count("spacing = 18") == 1
