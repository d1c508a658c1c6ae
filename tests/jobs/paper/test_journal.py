"""An account survives repeats, races, kills, a full disk and new releases, or says that it has not."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.generated import random_bars
from tests.jobs.paper.helpers import HOLD, assert_equals_backtest, dump, fail_at_each_write, flat, run, tables
from tradebandit import TradebanditError
from tradebandit.jobs import paper
from tradebandit.jobs.paper import journal, stored

BARS = random_bars(200, seed=2)
FLAGS = {"start": "2000-03-01", "spacing": 1}
ROOT = Path(__file__).parents[3]
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals and limits")


@pytest.fixture
def path(publish):
    paper.init("a", source := publish(BARS), **FLAGS)
    run(as_of="2000-04-01")
    return source


def test_a_second_run_does_nothing_and_missed_days_are_marked(publish):
    paper.init("a", publish(flat([100, 101, 102, 103, 104, 105])), start="2024-06-03", **HOLD)
    assert len(run(as_of="2024-06-04")["fills"]) == 1
    before = dump()
    for day in ("2024-06-04", "2024-06-03", "2020-01-01"):
        again = run(as_of=day)
        assert (again["bars"], again["fills"], dump()) == (0, [], before)
    late = run()
    assert (late["bars"], late["caught_up"], late["decisions"]) == (4, 3, 4)
    assert list(tables()["rounds"]["caught_up"]) == [False, False, True, True, True, False]


def test_of_two_runs_at_once_one_does_the_work(path):
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(run, "aa"))
    assert sorted(outcome["bars"] > 0 for outcome in outcomes) == [False, True]
    assert_equals_backtest("a", path, **FLAGS)


def test_a_run_gives_up_on_a_lock_that_is_never_released(path, monkeypatch):
    monkeypatch.setattr(journal, "PATIENCE", 0.01)
    with journal.writing("a"):
        assert "still using" in paper.run("a")[0]["error"]
        assert paper.status("a")["as_of"] == "2000-03-31"


def test_a_failure_at_any_write_leaves_the_old_journal(path, monkeypatch):
    before = dump()
    assert fail_at_each_write(monkeypatch, lambda: dump() == before) >= 7
    assert_equals_backtest("a", path, **FLAGS)


@unix_only
def test_real_kills():
    script = [sys.executable, ROOT / "benchmarks" / "paper_kills.py", "--kills", "3"]
    done = subprocess.run(script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("3 kills")


@unix_only
def test_a_full_disk_is_an_error_and_loses_nothing(path):
    import resource

    before, limits = dump(), resource.getrlimit(resource.RLIMIT_FSIZE)
    size = (journal.folder_of("a") / journal.FILE).stat().st_size
    try:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        (outcome,) = paper.run("a")
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
        with pytest.raises(TradebanditError, match="free space"):
            paper.init("b", path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "free space" in outcome["error"]
    assert (dump(), journal.names()) == (before, ["a"])
    run()
    assert_equals_backtest("a", path, **FLAGS)


DAMAGE = {
    "emptied": lambda data: b"",
    "cut in half": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: b"x" * len(data),
    "last page zeroed": lambda data: data[:-4096] + bytes(4096),
    "one digit changed": lambda data: data.replace(b'"cash": 10000.0', b'"cash": 90000.0'),
    "deleted": lambda data: None,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_journal_is_an_error_and_never_a_fresh_account(path, cli, damage):
    file = journal.folder_of("a") / journal.FILE
    damaged = damage(file.read_bytes())
    file.unlink() if damaged is None else file.write_bytes(damaged)
    for command in ("run", "status", "export"):
        outcome = cli("paper", command, "a")
        assert (outcome.code, "damaged" in outcome.err) == (1, True)
    assert "exists already" in cli("paper", "init", "a", path).err
    assert "damaged" in cli("paper", "list").out
    assert (file.read_bytes() if file.exists() else None) == damaged


def test_a_newer_format_is_refused(path):
    with closing(sqlite3.connect(journal.folder_of("a") / journal.FILE)) as connection:
        connection.execute(f"PRAGMA user_version = {stored.FORMAT + 1}")
    assert "newer tradebandit" in paper.run("a")[0]["error"]


def test_of_two_inits_at_once_one_wins(path):
    with pytest.raises(TradebanditError, match="exists already"), journal.creating("b"):
        paper.init("b", path, cash=123)
    assert paper.status("b")["equity"] == 123


@pytest.mark.parametrize(
    "name", ["../up", "/tmp/x", "a/b", "a\\b", "..", ".hidden", "", "a\n", "-a", "x" * 99]
)
def test_a_name_cannot_leave_the_workspace(home, name):
    with pytest.raises(TradebanditError, match="cannot name an account"):
        paper.init(name, "sample:nasdaq")
    assert not list(home.iterdir())
