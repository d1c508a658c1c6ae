"""Accounts that earlier releases wrote, each beside what that release showed of it."""

import json
import shutil
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

from tests.fake_yahoo import chart
from tests.generated import random_bars
from tests.jobs.paper.helpers import assert_same_metrics, dump, fail_at_each_write, run, tables
from tradebandit import backtest
from tradebandit.jobs import paper
from tradebandit.jobs.paper import journal, stored

FIXTURES = Path(__file__).parents[2] / "fixtures" / "paper"
NAMES = ["basket", "fractional", "lone-bot", "short", "supervised", "yahoo"]


def install(home, name, format=1):
    for file in [*FIXTURES.glob("*.csv"), *FIXTURES.glob("*.py")]:
        shutil.copy(file, home)
    (home / "paper" / "a").mkdir(parents=True)
    shutil.copy(FIXTURES / f"format-{format}-{name}.sqlite", home / "paper" / "a" / "journal.sqlite")


@pytest.fixture(params=NAMES)
def then(request, home):
    """Puts the account `a` and its files in the workspace, and returns what its release showed."""
    shown = json.loads((FIXTURES / f"format-1-{request.param}.json").read_text())
    install(home, request.param)
    if "events" in shown:
        yahoo = request.getfixturevalue("yahoo")
        traded = pd.read_csv(FIXTURES / "ACME.csv", index_col=0, parse_dates=True)
        yahoo.serve("ACME", chart(traded, **shown["events"]))
        yahoo.set_time(traded.index[-1] + pd.Timedelta(hours=23))
    return shown


def assert_export_begins_with(shown):
    for path in paper.export("a"):
        old, new = pd.read_csv(StringIO("\n".join(shown[path.name]))), pd.read_csv(path)
        if "reward" in old:  # known only at the next decision
            new["reward"] = new["reward"].mask(old["reward"].isna().reindex(new.index, fill_value=False))
        pd.testing.assert_frame_equal(new[: len(old)][old.columns], old, check_dtype=False, rtol=1e-12)


def assert_shows(status, shown):
    """All that was shown, but for `position` and `exposure`, which were targets and are now what is held."""
    if isinstance(shown, dict):
        for key in shown.keys() - {"position", "exposure"}:
            assert_shows(status[key], shown[key])
    elif isinstance(shown, list):
        for now, before in zip(status, shown, strict=True):
            assert_shows(now, before)
    else:
        assert status == (pytest.approx(shown, rel=1e-10) if isinstance(shown, float) else shown)


def test_an_old_account_opens_whole_and_runs_on(then, home, monkeypatch):
    written = (home / "paper/a/journal.sqlite").read_bytes()
    status = paper.status("a")
    assert_shows(status, then["status"])
    assert status["position"] == pytest.approx(1 - status["cash"] / status["equity"])
    assert_export_begins_with(then["export"])
    assert (home / "paper/a/journal.sqlite").read_bytes() == written, "reading must not upgrade"
    first = run(as_of=pd.Timestamp(status["as_of"]) + pd.Timedelta(days=4))
    assert first["notes"] and all(note.startswith("Since the upgrade") for note in first["notes"])
    later = run()
    assert (later["bars"] > 10, later["notes"]) == (True, [])
    assert "correction" not in set(tables()["actions"]["kind"])
    assert_export_begins_with(then["export"])
    if "bots" not in then["flags"]:
        monkeypatch.chdir(home)
        expected = backtest(*then["sources"], seeds=1, save=False, **then["flags"])
        assert_same_metrics(paper.status("a"), expected)
        assert sorted(tables()["rounds"]["probability"]) == pytest.approx(
            sorted(expected.rounds["probability"])
        )


@pytest.mark.parametrize("agent", ["exp4", "adahedge", "recommended"])
def test_an_old_agent_keeps_what_it_has_learnt(agent, home, monkeypatch):
    shown = json.loads((FIXTURES / f"format-1-{agent}.json").read_text())
    install(home, agent)
    assert_shows(paper.status("a"), shown["status"])
    monkeypatch.chdir(FIXTURES)  # These name their source by the relative path prices.csv.
    run()
    ours, theirs = tables()["rounds"], backtest("prices.csv", seeds=1, save=False, **shown["flags"]).rounds
    new = ours["date"] > shown["status"]["as_of"]
    pd.testing.assert_frame_equal(*(one[new].filter(regex="weight_|advice_|date") for one in (ours, theirs)))


def test_an_upgraded_journal_has_the_tables_of_a_new_one(home, publish):
    def columns(name):
        with journal.writing(name) as opened:
            query = opened.connection.execute
            return {table: query(f"PRAGMA table_info({table})").fetchall() for table in stored.TABLES}

    install(home, "short")
    paper.init("b", FIXTURES / "prices.csv")
    assert columns("a") == columns("b")


def test_a_failure_at_any_step_of_the_upgrade_leaves_format_1(home, monkeypatch):
    install(home, "short")
    before = dump()
    assert fail_at_each_write(monkeypatch, lambda: dump() == before, every=7) > 40
    assert dump() != before


def test_an_old_account_refuses_another_symbols_file(home):
    install(home, "short")
    random_bars(140, seed=5).to_csv(home / "prices.csv")
    assert "another symbol" in paper.run("a")[0]["error"]


def test_an_old_account_goes_on_with_a_file_that_has_lost_its_start(home):
    install(home, "short")
    pd.read_csv(home / "prices.csv")[60:].to_csv(home / "prices.csv", index=False)
    assert run()["actions"] == []


def test_an_account_of_format_2_opens_and_runs_on_with_no_correction(home):
    install(home, "portfolio", format=2)
    assert_shows(paper.status("a"), json.loads((FIXTURES / "format-2-portfolio.json").read_text())["status"])
    outcome = run()
    assert (outcome["bars"] > 10, outcome["notes"], outcome["actions"]) == (True, [], [])
