"""What each release stored must open in every later one. The fixtures are on generated prices."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tradebandit import data, supervise

STORED = Path(__file__).with_name("fixtures") / "workspace"
RUNS = sorted([*(STORED / "backtests").iterdir(), *STORED.with_name("runs").glob("format-2-*")])
PRICES = STORED.with_name("paper") / "prices.csv"


@pytest.fixture(autouse=True)
def old_workspace(home, monkeypatch):
    shutil.copytree(STORED, home, dirs_exist_ok=True)
    shutil.copy(PRICES, home)
    monkeypatch.chdir(home)


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_a_saved_run_is_listed_and_drawn_with_its_sentence(run, cli, home):
    name, sentence = run.name, json.loads((run / "result.json").read_text())["sentence"]
    shutil.copytree(run, home / "backtests" / name, dirs_exist_ok=True)
    assert sentence in [one["sentence"] for one in cli("runs", "--json").json["runs"]]
    assert cli("report", name).code == 0
    assert sentence in (home / "reports" / f"{name}.html").read_text("utf-8")


def test_a_cached_symbol_gives_its_bars():
    pd.testing.assert_frame_equal(data.load("FORMAT1").bars, data.load(PRICES).bars, check_freq=False)


def rsi_as_it_was_trained_on(close, window):
    """Format 1's RSI started from zero, where today's starts from Wilder's mean."""
    step = close.diff().fillna(0)
    gains, moves = (part.ewm(alpha=1 / window, adjust=False).mean() for part in (step.clip(0), step.abs()))
    return 100 * gains / moves


def test_a_trained_network_predicts_as_it_did(monkeypatch):
    monkeypatch.setattr("tradebandit.indicators.rsi", rsi_as_it_was_trained_on)
    then = json.loads((STORED / "backtests/format-1-supervise-stats/result.json").read_text())
    now = supervise.stats("format-1", report=False)
    assert now["sentence"] == then["sentence"]
    saved = pd.read_csv(STORED / "backtests/format-1-supervise-stats/supervisor.csv")
    assert now.run.table("supervisor.csv")["prediction"].tolist() == pytest.approx(
        saved["prediction"].tolist()
    )
