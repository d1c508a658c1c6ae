"""The paper commands, as a person and as cron use them."""

import json
import os
import re
import subprocess
import sys
import time
from importlib.resources import files

import pandas as pd
import pytest

from tests.fake_yahoo import CRYPTO, chart
from tests.generated import random_bars
from tests.jobs.paper.helpers import HOLD, assert_equals_backtest, dump, flat, run, tables
from tradebandit import TradebanditError
from tradebandit.data import clock
from tradebandit.jobs import paper
from tradebandit.jobs.paper import crontab
from tradebandit.jobs.paper.crontab import quoted

BARS = random_bars(120, seed=3, start="2024-01-01")
BOT = "def rising(bars):\n    return bars.close.diff({0}) > 0, bars.close.diff({0}) < 0\n"
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="cron is Unix's")


def as_cron_would(command):
    """Cron ends the command at a bare %, and drops the backslash before a % or another backslash."""
    kept = re.match(r"(?:\\.|[^%])*", command)[0]
    shell = ["/bin/sh", "-c", re.sub(r"\\([%\\])", r"\1", kept)]
    return subprocess.run(shell, env={"PATH": "/usr/bin:/bin"}, cwd="/", capture_output=True, text=True)


def test_status_gives_the_order_and_its_reasons(cli, publish):
    path = publish(flat([100, 100, 125]), "ACME")
    flags = [
        "--bots",
        "long",
        "--exploration",
        0,
        "--fee-bps",
        100,
        "--cash",
        1000,
        "--seeds",
        5,
        "--no-report",
    ]
    status = cli("paper", "init", "a", path, "--start", "2024-06-03", *flags, "--json").json
    assert (status["as_of"], status["equity"], status["position"]) == ("2024-06-03", 1000, 0)
    assert status["next_order"] == {
        "symbol": "ACME",
        "side": "buy",
        "shares": pytest.approx(9.90099),
        "price": 100,
        "target": 1,
        "reason": "signal",
        "asked_by": ["long"],
        "at": "open",
        "date": "2024-06-03",
        "position": 1,
        "probability": 1,
        "bots": {"long": {"advice": 1, "weight": 1}},
    }
    assert status["next_decision"] == "2024-06-21"
    assert "buy about 9.90 shares of ACME at the next open" in cli("paper", "status", "a").out
    assert cli("paper", "run", "--as-of", "2024-06-05").out.splitlines() == [
        "a: booked 2 bars to 2024-06-05 (1 caught up), bought 9.90 shares of ACME at 100.00; "
        "equity 1,237.62.",
        "No order: stay long.",
    ]
    status = cli("paper", "status", "a", "--json").json
    assert (status["position"], status["next_order"]) == (1, None)
    assert "made +23.8%, against +23.8% for buy-and-hold" in status["sentence"]


@pytest.mark.parametrize("spacing", [1, 5, "3bars"])
def test_the_next_decision_comes_when_it_was_announced(publish, spacing):
    announced = [paper.init("a", publish(BARS), start="2024-04-01", spacing=spacing)["next_decision"]]
    announced += [run(as_of=day)["next_decision"] for day in pd.bdate_range("2024-04-02", "2024-04-09")]
    run()
    decided = [entry["date"] for entry in paper.status("a")["rounds"][1:]]
    assert sorted(set(announced)) == decided[: len(set(announced))]


@pytest.mark.parametrize(
    ("flags", "day", "said"),
    [
        ({"spacing": 1}, "2024-03-28", "about 2024-03-29"),
        ({"spacing": 1, "exchange": "XNYS"}, "2024-03-28", "2024-04-01"),
        ({"spacing": "month-end"}, "2024-03-15", "about 2024-03-29"),
        ({"spacing": "month-end", "exchange": "XNYS"}, "2024-03-15", "2024-03-28"),
    ],
)
def test_a_next_decision_that_may_be_good_friday_is_an_estimate(cli, publish, flags, day, said):
    status = paper.init("a", publish(BARS[:day]), **flags)
    assert status["next_decision_estimated"] == ("exchange" not in flags)
    assert f"Next decision: {said}." in " ".join(cli("paper", "status", "a").out.split())
    assert paper.page("a").tiles[1].detail == ("" if "exchange" in flags else "estimated")


def test_one_failing_account_does_not_stop_the_others(cli, publish):
    for name in "abc":
        paper.init(name, publish(BARS, name), start="2024-04-01")
    publish(BARS, "b").unlink()
    outcome = cli("paper", "run", "--json")
    assert outcome.code == 1
    assert [account["ok"] for account in json.loads(outcome.out)["accounts"]] == [True, False, True]
    assert re.fullmatch(r"Error: b: .*b\.csv.*", "\n".join(re.findall("Error.*", outcome.err)))
    listed = cli("paper", "list", "--json").json["accounts"]
    assert [account["as_of"] for account in listed] == ["2024-06-14", "2024-04-01", "2024-06-14"]


def test_quiet_says_nothing_until_a_file_goes_stale(cli, publish, monkeypatch):
    paper.init("a", publish(BARS), start="2024-04-01")
    monkeypatch.setattr(clock, "now", lambda: pd.Timestamp("2024-06-17 23:00", tz="UTC"))
    outcome = cli("paper", "run", "--quiet")
    assert (outcome.code, outcome.out, outcome.err) == (0, "", "")
    monkeypatch.setattr(clock, "now", lambda: pd.Timestamp("2024-06-21 23:00", tz="UTC"))
    assert "stale, ending on 2024-06-14 (7 days old)" in cli("paper", "run", "--quiet").err
    assert "stale" in cli("paper", "status", "a").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], "no paper account"),
        (["status", "a"], "no paper account"),
        (["run", "a", "--as-of", "01/02/2020"], "--as-of must be a date"),
        (["init", "a"], "Name a source"),
        (["init", "a", "sample:nasdaq", "--agent", "exp5"], "Unknown"),
        (["init", "a", "sample:nasdaq", "--short", "--supervisor"], "Drop --short"),
        (["init", "a", "sample:nasdaq", "--learn-from", "2020"], "--learn-from"),
    ],
)
def test_mistakes_get_a_short_message_and_leave_no_account(cli, arguments, words):
    outcome = cli("paper", *arguments)
    assert (outcome.code, words in outcome.err, paper.accounts()) == (1, True, [])


def test_what_cannot_be_loaded_again_is_refused():
    with pytest.raises(TradebanditError, match="Save the DataFrame"):
        paper.init("a", BARS)
    with pytest.raises(TradebanditError, match="Save the bot"):
        paper.init("a", "sample:nasdaq", bots=[lambda bars: 1])


def test_relative_paths_hold_from_another_folder(cli, publish, tmp_path, monkeypatch):
    path = publish(BARS)
    (tmp_path / "mine.py").write_text(BOT.format(3))
    (tmp_path / "rates.csv").write_text("date,rate\n2022-01-01,2.0\n2023-01-01,5.0\n")
    flags = {"bots": "mine.py,rsi", "interest": "rates.csv", "start": "2024-03-01", "spacing": 2}
    monkeypatch.chdir(tmp_path)
    paper.init("a", "prices.csv", **flags)
    monkeypatch.chdir(tmp_path / "home")
    run()
    monkeypatch.chdir(tmp_path)
    assert_equals_backtest("a", path, **flags)


def test_a_changed_bot_stops_the_account_until_it_is_accepted(cli, publish, tmp_path):
    bot = tmp_path / "mine.py"
    bot.write_text(BOT.format(3))
    paper.init("a", publish(BARS), bots=[bot, "long"], start="2024-03-01", spacing=2)
    run(as_of="2024-04-01")
    before, rounds = dump(), tables()["rounds"].drop(columns="reward")
    bot.write_text(BOT.format(7))
    refused = cli("paper", "run")
    assert (refused.code, str(bot) in refused.err, dump()) == (1, True, before)
    assert cli("paper", "run", "--accept-changes", "--as-of", "2024-04-01").code == 0
    run()
    assert tables()["rounds"].drop(columns="reward")[: len(rounds)].equals(rounds)
    assert str(bot) in paper.status("a")["notes"][0]["note"]
    bot.write_text("from tradebandit import bot\n@bot\n" + BOT.format(1))
    assert "paper change a" in paper.run("a", accept_changes=True)[0]["error"]


def test_export_and_report_hold_the_journal(cli, publish, tmp_path):
    sources = publish(BARS, "=x"), publish(random_bars(120, seed=9, start="2024-01-01"), "y")
    paper.init("a", *sources, start="2024-03-01", spacing=2)
    run()
    files = cli("paper", "export", "a", "--to", tmp_path / "out", "--json").json["files"]
    trades = pd.read_csv(tmp_path / "out" / "trades.csv")
    status = paper.status("a")
    assert (len(files), len(trades), set(trades["symbol"])) == (5, status["metrics"]["trades"], {"'=x", "y"})
    result = paper.report("a", report=False)
    assert (result.run.kind, result.run.result) == ("paper", status)
    assert result.run.table("equity.csv")["equity"].iloc[-1] == pytest.approx(status["equity"])
    assert "=x" in repr(result)


@pytest.mark.parametrize("start", ["2024-06-14", "2030"])
def test_every_command_works_on_an_account_with_no_past(cli, publish, start):
    paper.init("a", publish(BARS), start=start)
    for command in (["status", "a"], ["list"], ["run"], ["export", "a"], ["report", "a"], ["cron", "a"]):
        outcome = cli("paper", *command)
        assert (outcome.code, bool(outcome.out)) == (0, True), outcome.err


@unix_only
def test_the_cron_line_works_bare_from_an_awkward_folder(cli, tmp_path, monkeypatch):
    home = tmp_path / "my 100% 'own' $HOME é"
    home.mkdir()
    monkeypatch.chdir(home)
    monkeypatch.delenv("TRADEBANDIT_HOME")
    BARS.to_csv("p.csv")
    paper.init("a", "p.csv", start="2024-04-01")
    (line,) = cli("paper", "cron", "a", "--at", "7:05").out.splitlines()
    assert line.startswith("5 7 * * * ")
    done = as_cron_would(line.split(" ", 5)[5])
    assert done.returncode == 0, done.stderr
    assert paper.status("a")["as_of"] == "2024-06-14"


@unix_only
@pytest.mark.parametrize("word", ["a b", "%", "5%%", "a\\%b", "\\\\x", "it's", "$(x) `y` ; #"])
def test_quoting_survives_cron_and_the_shell(word):
    assert (
        as_cron_would(f"echo {quoted('>' + word)} | head -c 1; printf \\%s {quoted(word)}").stdout
        == ">" + word
    )


@unix_only
@pytest.mark.parametrize(
    ("zone", "meta", "schedule"),
    [
        ("America/New_York", {}, "45 16 * * *"),
        ("UTC", {}, "45 21 * * *"),
        ("Europe/Madrid", {}, "45 22 * * *"),
        ("Asia/Tokyo", {}, "45 6 * * *"),
        ("UTC", CRYPTO, "45 0 * * *"),
    ],
)
def test_cron_runs_after_the_close_on_the_systems_clock(yahoo, monkeypatch, zone, meta, schedule):
    yahoo.serve("ACME", chart(flat([100, 101, 102]), **meta))
    yahoo.set_time("2024-06-06 02:00")
    paper.init("a", "ACME", **HOLD)
    monkeypatch.setattr(crontab, "SYSTEM_ZONE", files("tzdata.zoneinfo") / zone)
    try:
        with monkeypatch.context() as patch:
            patch.setitem(os.environ, "TZ", "America/Los_Angeles")
            time.tzset()
            assert paper.cron("a")["schedule"] == schedule
    finally:
        time.tzset()


def test_cron_follows_intraday_bars(publish):
    paper.init("a", publish(random_bars(100, freq="15min")))
    assert paper.cron("a")["schedule"] == "*/15 * * * *"
