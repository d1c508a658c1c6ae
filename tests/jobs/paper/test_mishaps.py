"""What users do to an account's files by accident."""

import pandas as pd
import pytest

from tests.generated import random_bars
from tests.jobs.paper.helpers import HOLD, assert_equals_backtest, dump, run
from tradebandit import TradebanditError, paper

BARS = random_bars(120, seed=3, start="2024-01-01")


def test_a_mistyped_year_is_not_booked(publish):
    paper.init("a", publish(BARS[:100]), **HOLD)
    before = dump()
    publish(BARS[:101].rename(index={BARS.index[100]: pd.Timestamp("2224-05-20")}))
    assert "2224-05-20, which is still to come" in paper.run("a")[0]["error"] and dump() == before
    publish(BARS)
    assert run()["bars"] == 20


def test_a_run_warns_once_of_a_new_gap(publish):
    paper.init("a", publish(BARS[:80]), **HOLD)
    gapped = BARS[:105].set_axis(BARS.index.delete(slice(85, 100)))
    publish(gapped[:90])
    assert f"without bars after {BARS.index[84].date()}" in run()["notes"][0]
    publish(gapped)
    assert run()["notes"] == []


def test_an_export_replaces_only_an_export(publish, tmp_path):
    paper.init("a", publish(BARS), **HOLD)
    assert paper.export("a", tmp_path) == paper.export("a", tmp_path)
    (tmp_path / "trades.csv").write_text("entry,exit,profit\n")
    with pytest.raises(TradebanditError, match="was kept"):
        paper.export("a", tmp_path)
    assert (tmp_path / "trades.csv").read_text() == "entry,exit,profit\n"


def test_an_account_follows_its_workspace(home, monkeypatch):
    BARS[:100].to_csv(home / "prices.csv")
    (home / "up.py").write_text("def up(bars, days=1):\n    return bars.close.diff(days) > 0\n")
    flags = {"spacing": 1, "start": BARS.index[50]}
    paper.init("a", home / "prices.csv", bots=f"long,{home / 'up.py'}:2", **flags)
    moved = home.rename(home.with_name("elsewhere"))
    monkeypatch.setenv("TRADEBANDIT_HOME", str(moved))
    BARS.to_csv(moved / "prices.csv")
    run()
    assert_equals_backtest("a", moved / "prices.csv", bots=f"long,{moved / 'up.py'}:2", **flags)


def test_a_file_in_place_of_the_name_is_refused(publish, monkeypatch):
    monkeypatch.chdir(publish(BARS, "one").parent)
    with pytest.raises(TradebanditError, match="name first"):
        paper.init("one.csv", publish(BARS, "two"))


def test_init_checks_for_look_ahead_from_the_start_on(publish, tmp_path):
    (bot := tmp_path / "fitted.py").write_text(
        "def fitted(bars):\n    return bars.close > bars.close.loc[:'2024-03'].median()\n"
    )
    assert paper.init("a", publish(BARS), bots=bot, start="2024-04-01")["as_of"] == "2024-04-01"
    with pytest.raises(TradebanditError, match="looks ahead"):
        paper.init("b", publish(BARS), bots=bot, start="2024-02-01")
