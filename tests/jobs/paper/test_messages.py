"""Orders that a person can place, and the messages that tell of them. apprise and the server are real."""

import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import pandas as pd
import pytest

from tests.inbox import Inbox
from tests.jobs.paper.helpers import flat, run
from tradebandit import TradebanditError, paper
from tradebandit.data import clock

SECRET = "s3cr3t-t0k3n"
FLAGS = {
    "bots": "long:trail=0.1:take=0.5",
    "whole_shares": True,
    "cash": 1050,
    "fee_bps": 0,
    "start": "2024-06-03",
}
CLOSES = [100, 100, 110, 105, 95, 96]


@pytest.fixture
def inbox():
    with Inbox(SECRET) as inbox:
        yield inbox


@pytest.fixture
def day(publish):
    return lambda count: publish(flat(CLOSES[:count]), "ACME")


def test_a_message_goes_out_when_there_is_something_to_do_and_never_otherwise(inbox, day):
    paper.init("a", day(1), notify=inbox.url, **FLAGS)
    for count in (1, 2, 2, 3, 4, 5, 5, 6):
        day(count)
        run()
    bot = f"({FLAGS['bots']})."
    assert [(title, body.splitlines()[:-1]) for title, body in inbox.messages] == [
        ("a, 2024-06-03: 1 order, 2 levels", [
            f"Buy 10 shares of ACME at the next open, to be 95% long; last close 100.00; "
            f"asked by {FLAGS['bots']}.",
            f"Set a stop on ACME at about 90.00, to sell 10 shares {bot}",
            f"Set a target on ACME at about 150.00, to sell 10 shares {bot}",
        ]),
        ("a, 2024-06-04: 1 level", [f"Move the stop on ACME to 90.09, to sell 10 shares {bot}"]),
        ("a, 2024-06-05: 1 level", [f"Move the stop on ACME to 99.10, to sell 10 shares {bot}"]),
        ("a, 2024-06-07: 1 exit, 1 level", [
            "Stopped out by the trail on 2024-06-07: sold 10 shares of ACME at 99.10.",
            f"Cancel the target on ACME at 150.00 {bot}",
        ]),
    ]  # fmt: skip


def test_the_cron_line_prints_just_those_messages(cli, day):
    paper.init("a", day(1), **FLAGS)
    assert paper.cron("a")["line"].endswith("paper run a --quiet")
    printed = []
    for count in (3, 3, 4, 5, 6):
        day(count)
        outcome = cli("paper", "run", "a", "--quiet")
        printed.append((outcome.out + outcome.err).partition("\n")[0])
    assert printed == ["a, 2024-06-05: 1 level", "", "", "a, 2024-06-07: 1 exit, 1 level", ""]


def test_a_failing_server_loses_nothing_and_two_runs_at_once_repeat_nothing(inbox, day, cli):
    inbox.answers = [500, "hang", 500]
    paper.init("a", day(1), notify=inbox.url, **FLAGS)
    day(3)
    outcome = cli("paper", "run")
    assert (outcome.code, "2 messages will be sent" in outcome.err, inbox.messages) == (0, True, [])
    run()
    assert paper.status("a")["unsent"] == 2
    with ThreadPoolExecutor() as pool:
        list(pool.map(run, "aa"))
    assert [title[:13] for title, _ in inbox.messages] == ["a, 2024-06-03", "a, 2024-06-05"]
    assert logging.root.manager.disable == logging.NOTSET


def test_a_failure_is_told_once_even_if_the_journal_is_the_cause(inbox, day, home):
    paper.init("a", day(1), notify=inbox.url, bots="short")
    day(1).unlink()
    for _ in range(2):
        assert not paper.run("a")[0]["ok"]
    assert paper.accounts()[0]["last_run"]["ok"] is False
    (home / "paper/a/journal.sqlite").write_bytes(b"x")
    paper.run("a")
    assert [title for title, _ in inbox.messages] == ["a: the run failed"] * 2
    assert "ACME.csv" in inbox.messages[0][1] and "damaged" in inbox.messages[1][1]


def test_a_file_that_stops_growing_is_told_once(inbox, day, monkeypatch):
    for number, today in enumerate(("2024-06-04", "2024-06-06", "2024-06-12", "2024-06-13")):
        monkeypatch.setattr(clock, "now", lambda today=today: pd.Timestamp(today, tz="UTC"))
        run() if number else paper.init("a", day(1), notify=inbox.url, bots="short")
    assert len(inbox.messages) == 1 and "stale, ending on 2024-06-03" in inbox.messages[0][1]


def test_the_url_is_in_one_file_that_only_its_owner_reads(inbox, day, cli, home, caplog, pages):
    caplog.set_level(logging.DEBUG)
    inbox.answers = [500]
    commands = [
        ["init", "a", day(3), "--bots", "long", "--start", "2024-06-03", "--notify", inbox.url, "--json"],
        *([command, "a"] for command in ("run", "status", "orders", "export", "report", "cron", "notify")),
        ["notify", "a", inbox.url, "--test", "--json"],
        ["notify", "a", f"nonsense://{SECRET}"],
        ["list", "--json"],
    ]
    outcomes = [cli("paper", *command) for command in commands]
    assert [outcome.code for outcome in outcomes] == [0] * 9 + [1, 0]
    assert SECRET not in "".join(outcome.out + outcome.err for outcome in outcomes) + caplog.text
    (file,) = [file for file in home.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o600
    assert cli("paper", "notify", "a", "--off", "--json").json["service"] is None
    assert not file.exists()


def test_a_test_that_fails_and_a_missing_apprise_are_errors(inbox, day, monkeypatch):
    paper.init("a", day(1), bots="short")
    inbox.answers = [500]
    with pytest.raises(TradebanditError, match="did not take the test"):
        paper.notify("a", inbox.url, test=True)
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(TradebanditError, match=r"tradebandit\[notify\]"):
        paper.init("b", day(1), notify=inbox.url)


def test_a_ticket_has_sales_first_and_each_bots_share_of_a_stop(cli, publish):
    sources = publish(flat([100, 110, 120, 110, 100]), "=A"), publish(flat([50, 49, 48, 52, 56]), "B")
    bots = "momentum:window=1:top=1:every=1:stop=0.2,equal:every=1:stop=0.3"
    flags = {"agent": "hedge:learning_rate=0", "spacing": 30, "fee_bps": 0, "whole_shares": True}
    paper.init("a", *sources, bots=bots, start="2024-06-04", **flags)
    run(as_of="2024-06-06")
    status = cli("paper", "orders", "a", "--json").json
    assert [(one["side"], one["symbol"]) for one in status["next_orders"]] == [("sell", "=A"), ("buy", "B")]
    assert all(bots.split(",")[0] in one["asked_by"] for one in status["next_orders"])
    run()
    held = {one["symbol"]: one["shares"] for one in paper.status("a")["holdings"]}
    for order in paper.status("a")["next_orders"]:
        held[order["symbol"]] += order["shares"] if order["side"] == "buy" else -order["shares"]
    table = pd.read_csv(StringIO(cli("paper", "orders", "a", "--csv").out))
    stops = table.query("kind == 'stop' and change != 'cancel'")
    assert stops.groupby("symbol")["shares"].sum().tolist() == pytest.approx([held["=A"], held["B"]], abs=2)
    assert stops["price"].tolist() == pytest.approx([0.8 * 52, 0.7 * 110, 0.7 * 49])
    assert "'=A" in set(table["symbol"])


def test_a_stop_that_has_fired_is_set_anew_and_not_moved(publish):
    path = publish(flat([100, 100, 100, 88]))
    paper.init("a", path, bots="equal:every=1:stop=0.1", start="2024-06-04")
    run(as_of="2024-06-05")
    outcome = run()
    assert [fill["reason"] for fill in outcome["fills"]] == ["stop"]
    assert [(one["change"], one["price"]) for one in outcome["levels"]] == [("set", pytest.approx(0.9 * 88))]


@pytest.mark.parametrize(
    ("other", "change"), [("ma-cross:1:2:stop=0.3", "cancel"), ("long:stop=0.3", "keep")]
)
def test_one_bots_stop_that_fires_leaves_anothers_to_keep_or_cancel(publish, other, change):
    path, flags = publish(flat([98, 99, 100, 101, 95])), {"agent": "hedge:learning_rate=0", "spacing": 30}
    paper.init("a", path, bots=f"long:stop=0.03,{other}", start="2024-06-05", fee_bps=0, **flags)
    run(as_of="2024-06-06")
    outcome = run()
    assert [fill["reason"] for fill in outcome["fills"]] == ["stop"]
    assert [(one["bot"], one["change"]) for one in outcome["levels"]] == [(other, change)]
