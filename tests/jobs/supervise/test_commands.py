import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.supervisor.markets import spells
from tradebandit import TradebanditError
from tradebandit.jobs import supervise
from tradebandit.supervisor import signals, store

BARS = spells(900, seed=2)
FORMAT_1 = Path(__file__).with_name("network-format-1.json")
"""Trained on `BARS`, as bars.csv, with --bot switching --spacing 5 --short --topology 3."""
QUICK = ["--topology", "2", "--no-report"]


@pytest.fixture(autouse=True)
def prices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BARS.to_csv("bars.csv")


@pytest.fixture
def stored(home):
    (home / "supervisors").mkdir()
    return Path(shutil.copy(FORMAT_1, home / "supervisors" / "old.json"))


@pytest.fixture
def database(home):
    def query(sql):
        with closing(sqlite3.connect(home / "supervisors" / "signals.db")) as connection:
            return connection.execute(sql).fetchall()

    return query


def write_trades(bars=BARS, first=60):
    """Overlapping trades that earn money after a rise, and lose it after a fall."""
    entries = np.arange(first, len(bars) - 10, 4)
    close = bars["close"].to_numpy()
    trades = pd.DataFrame({
        "Entry time": bars.index[entries] + pd.Timedelta(hours=10),
        "Exit time": bars.index[entries + 9] + pd.Timedelta(hours=15),
        "Side": "buy",
        "Profit": 1000 * np.log(close[entries - 1] / close[entries - 3]),
    })  # fmt: skip
    trades.to_csv("mine.csv", index=False)
    return trades


def test_training_compares_topologies_and_tests_on_the_latest_trades(cli):
    outcome = cli("supervise", "train", "bars.csv", "--bot", "switching", "--spacing", 5, "--no-report")
    assert "always predicting the mean" in outcome.out
    assert all(word in outcome.out for word in ("8x4", "(chosen)", "without the supervisor"))
    every = supervise.stats("bars-switching", start="1900", report=False)
    trades = every.run.table("supervisor.csv").dropna(subset="result")
    assert trades["prediction"].notna().tolist() == [False] * 94 + [True] * 32
    assert "no verdict on the 94 earlier trades" in every["notes"][-1]


def test_a_file_of_trades_is_joined_to_the_bar_before_each_entry():
    written = write_trades()
    result = supervise.train("bars.csv", trades="mine.csv", features="return:2", topology=4, report=False)
    tested = result.run.table("supervisor.csv")
    assert tested["result"].tolist() == pytest.approx(written["Profit"].tail(52).tolist())
    assert result["training_trades"] == len(written) - 52 - 2  # two were open when the test began
    mean = written["Profit"].head(result["training_trades"]).mean()
    assert result["test"]["mean_error"] == pytest.approx(np.sqrt(((tested["result"] - mean) ** 2).mean()))
    assert result["test"]["error"] < 0.4 * result["test"]["mean_error"]  # a bar off would leave 0.8
    assert "52 unseen trades better than" in result["sentence"]
    assert result["with"]["profit"] == pytest.approx(tested["result"][tested["allowed"]].sum())
    assert result.run.table("profit.csv")["without"].iloc[-1] == pytest.approx(tested["result"].sum())
    assert result.run.table("epochs.csv")["validation_error"].diff().iloc[1] < 0


@pytest.mark.parametrize("method", ["least-squares", "additive", "multiplicative"])
def test_nothing_that_is_stored_depends_on_the_test_trades(method):
    written, models = write_trades(), []
    for name in ("a", "b"):
        flags = {
            "name": name,
            "topology": 2,
            "reliability": method,
            "features": "rci,volume",
            "report": False,
        }
        supervise.train("bars.csv", trades="mine.csv", **flags)
        models.append(json.loads(store.path_of(name).read_text())["model"])
        written.loc[len(written) - 54 :, "Profit"] *= -50
        written.to_csv("mine.csv", index=False)
    assert models[0] == models[1]
    assert models[0]["rule"]["method"] == method


def test_a_network_in_format_1_still_predicts_the_same(stored):
    long, short = supervise.run()["signals"]
    assert (long["prediction"], short["prediction"]) == pytest.approx((0.0127639972, 0.0050715259))


def test_run_gave_the_verdict_that_stats_shows_later(stored):
    rule = {"method": "least-squares", "alpha": 0.9, "threshold": 0}
    document = json.loads(stored.read_text())
    stored.write_text(json.dumps(document | {"model": document["model"] | {"rule": rule}}))
    for trade in supervise.stats("old", report=False)["trades"][::15]:
        (signal,) = (s for s in supervise.run(as_of=trade["date"])["signals"] if s["side"] == trade["side"])
        keys = ("date", "prediction", "reliability", "corrected", "allowed")
        assert [signal[key] for key in keys] == [trade[key] for key in keys]


def test_stats_cover_the_period_asked_for(stored, cli):
    command = ["supervise", "stats", "old", "--no-report"]
    entries = [trade["entry"] for trade in cli(*command, "--json").json["trades"]]
    some = cli(*command, "--start", entries[3], "--end", entries[8], "--json").json
    assert [trade["entry"] for trade in some["trades"]] == entries[3:9]
    assert some["open"] == 1
    assert "after the last bar" in cli(*command, "--start", "2030").err
    assert "was trained until" in cli(*command, "--end", "1961").err
    assert "was trained until" in cli("supervise", "run", "--as-of", "1961-06-01").err
    assert "trades begin on 1960-01-04" in cli(*command, "--end", "1950").err


def test_run_writes_while_another_program_reads(stored, cli, database, home):
    assert cli("supervise", "run", "--as-of", "1963-05-01").code == 0
    with closing(sqlite3.connect(home / "supervisors" / "signals.db")) as reader:
        reader.execute("BEGIN")
        before = reader.execute("SELECT * FROM signals").fetchall()
        written = [cli("supervise", "run", "--json").json["signals"] for _ in range(2)][-1]
        assert reader.execute("SELECT * FROM signals").fetchall() == before
    assert database("SELECT * FROM signals") == [tuple(row.values()) for row in written]
    assert database("SELECT count(*) FROM history") == [(4,)]


def test_a_network_that_is_off_has_no_verdict(stored, cli, database):
    supervise.run()
    assert cli("supervise", "disable", "OLD").code == 0
    assert "skipped: old" in cli("supervise", "run").out
    assert database("SELECT * FROM signals") == []
    assert cli("supervise", "list", "--json").json["networks"][0]["enabled"] is False
    cli("supervise", "enable", "old")
    assert len(supervise.run()["signals"]) == 2
    assert "1963-06-14" in cli("supervise", "list").out
    assert "Did you mean 'old'" in cli("supervise", "enable", "olde").err


def test_a_broken_or_deleted_network_loses_its_verdict_and_stops_no_other(stored, cli, database):
    broken, deleted = (Path(shutil.copy(stored, stored.with_stem(name))) for name in ("broken", "deleted"))
    supervise.run()
    broken.write_text(broken.read_text()[:500])
    deleted.unlink()
    outcome = cli("supervise", "run")
    assert (outcome.code, "damaged" in outcome.err) == (1, True)
    assert database("SELECT DISTINCT network FROM signals") == [("old",)]
    assert "damaged" in supervise.networks()[0]["error"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "newer tradebandit"),
        ({"features": ["rsi:14"]}, "damaged"),
        ({"model": []}, "damaged"),
        ({"sides": [3]}, "damaged"),
        ({"trained_until": "01/08/1962"}, "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(stored, change, message):
    stored.write_text(json.dumps(json.loads(stored.read_text()) | change))
    with pytest.raises(TradebanditError, match=message):
        store.load("old")


def test_a_newer_or_damaged_database_is_refused(stored, cli, database):
    database("PRAGMA user_version = 2")
    assert "newer tradebandit" in cli("supervise", "run").err
    stored.with_name("signals.db").write_text("not a database" * 20)
    assert "Move it away" in cli("supervise", "run").err


def test_a_network_is_replaced_only_on_request(stored, cli, database):
    supervise.run()
    command = [
        "supervise",
        "train",
        "bars.csv",
        "--bot",
        "switching",
        "--spacing",
        5,
        "--name",
        "Old",
        *QUICK,
    ]
    assert "--replace" in cli(*command).err
    assert stored.read_bytes() == FORMAT_1.read_bytes()
    assert cli(*command, "--replace", "--json").json["topology"] == "2"
    assert database("SELECT * FROM signals") == []


def test_run_finds_a_users_files_from_any_folder_and_follows_new_bars(cli, home, monkeypatch):
    BARS[:800].to_csv("bars.csv")
    Path("flip.py").write_text("def flip(bars):\n    return True, True\n")
    write_trades(BARS[:800])
    cli("supervise", "train", "bars.csv", "--bot", "flip.py", "--spacing", 5, *QUICK)
    cli("supervise", "train", "bars.csv", "--trades", "mine.csv", *QUICK)
    BARS[:850].to_csv("bars.csv")
    write_trades()
    monkeypatch.chdir(home)
    outcome = supervise.run()
    day = str(BARS.index[849].date())
    assert [(row["network"], row["date"]) for row in outcome["signals"]] == [
        ("bars-flip", day),
        ("bars-mine", day),
    ]
    assert "ending after the prices" in outcome["notes"][-1]


def test_a_network_from_a_dataframe_is_switched_off():
    result = supervise.train(BARS.drop(columns="volume"), "switching", spacing=5, topology=2, report=False)
    assert "of no use: volume:20" in " ".join(result["notes"])
    assert supervise.run()["disabled"] == [result["name"]]
    assert supervise.stats(result["name"], source=BARS, report=False)["with"] == result["with"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bars.csv", "Name one robot"),
        ("bars.csv --bot rsi", "Too few trades"),
        ("bars.csv --bot short", "closed 0 trades"),
        ("bars.csv --bot default", "one bot"),
        ("bars.csv --bot rsi --features rsii", "Did you mean 'rsi'"),
        ("bars.csv --bot rsi --features rsi:0", "window must be"),
        ("bars.csv --bot rsi --topology 0x4", "A topology is"),
        ("bars.csv --bot rsi --reliability best", "--reliability must be"),
        ("bars.csv --bot rsi --test-share 25", "from 0.1 to 0.5"),
        ("bars.csv --bot rsi --name ../x", "A network's name"),
        ("bars.csv --trades mine.csv --fee-bps 1", "is for a bot"),
        ("steady.csv --trades mine.csv --features volume,rsi", "of no use: volume:20"),
        ("late.csv --trades mine.csv", "11 trades too early for the prices"),
        ("early.csv --trades mine.csv", "ending after the prices"),
    ],
)
def test_a_mistake_gets_a_clear_message(cli, arguments, message):
    write_trades()
    for name, bars in {"steady": BARS.assign(volume=5.0), "late": BARS[100:], "early": BARS[:800]}.items():
        bars.to_csv(f"{name}.csv")
    outcome = cli("supervise", "train", *arguments.split())
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err
    assert store.names() == []


def test_the_cures_for_trades_outside_the_prices_work(cli):
    write_trades()
    BARS[100:800].to_csv("part.csv")
    period = ["--start", BARS.index[101].date(), "--end", BARS.index[799].date()]
    assert (
        cli("supervise", "train", "part.csv", "--trades", "mine.csv", *period, *QUICK, "--json").json["open"]
        == 2
    )


def test_old_prices_and_an_edited_bot_give_no_fresh_verdict(tmp_path):
    BARS.to_csv(prices := tmp_path / "old.csv")
    (bot := tmp_path / "flip.py").write_text("def flip(bars):\n    return True, True\n")
    supervise.train(prices, bot, spacing=5, topology=2, report=False)
    assert supervise.run()["signals"][0]["stale"]
    assert not supervise.run(as_of=BARS.index[-1])["signals"][0]["stale"]
    bot.write_text("def flip(bars):\n    return bars.close > bars.open, True\n")
    outcome = supervise.run()
    assert not outcome["signals"] and "flip.py has changed" in outcome["errors"]["old-flip"]


def test_a_network_in_format_2_opens_in_another_workspace(stored, home):
    shutil.copy(FORMAT_1.with_name("network-format-2.json"), stored.with_name("new.json"))
    BARS.to_csv(home / "bars.csv")
    old, new = (supervise.run(name)["signals"][0]["prediction"] for name in ("old", "new"))
    assert old == new and store.load("new").robot.source == str(home / "bars.csv")


@pytest.mark.parametrize("version", [1, 2])
def test_a_copied_workspace_reads_its_own_prices_and_code(home, tmp_path, monkeypatch, version):
    BARS[:-5].to_csv(home / "bars.csv")
    (home / "mine.py").write_text("def mine(bars):\n    from near import SIDES\n    return SIDES\n")
    (home / "near.py").write_text("SIDES = True, True\n")
    supervise.train(home / "bars.csv", home / "mine.py", name="a", spacing=5, topology="2", report=False)
    if version == 1:
        document = json.loads(store.path_of("a").read_text()) | {"format": 1}
        del document["home"]
        store.path_of("a").write_text(json.dumps(document))
    copy = shutil.copytree(home, tmp_path / "copy")
    monkeypatch.setenv("TRADEBANDIT_HOME", str(copy))
    BARS.to_csv(copy / "bars.csv")
    (home / "near.py").write_text("SIDES = False, True\n")
    assert supervise.run()["signals"][0]["date"] == f"{BARS.index[-1]:%Y-%m-%d}"
    shutil.copy(home / "near.py", copy)
    assert f"{copy / 'near.py'} has changed" in supervise.run()["errors"]["a"]


def test_a_full_disk_is_no_reason_to_throw_the_database_away(stored):
    with pytest.raises(TradebanditError, match=r"signals\.db: database or disk is full\. Free some"):  # noqa: SIM117
        with signals._transaction() as database:
            database.execute("PRAGMA max_page_count = 1")
            database.execute("INSERT INTO disabled VALUES (?)", ["x" * 100_000])


def test_a_users_bot_in_format_1_keeps_the_spacing_that_was_the_default(stored):
    Path("mine.py").write_text("def mine(bars):\n    return bars.close > bars.open\n")
    document, entries = json.loads(stored.read_text()), []
    for spacing in (None, 18, 1):
        document["robot"] |= {
            "bot": "mine.py",
            "settings": document["robot"]["settings"] | {"spacing": spacing},
        }
        stored.write_text(json.dumps(document))
        entries.append([trade["entry"] for trade in supervise.stats("old", report=False)["trades"]])
    assert entries[0] == entries[1] != entries[2]
