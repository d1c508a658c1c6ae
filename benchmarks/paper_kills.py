"""SIGKILL `paper run` at random moments, and check that no fill was lost or doubled, and no message lost.

python benchmarks/paper_kills.py [--kills 200]

The account is a portfolio with exits. It sends its messages through apprise to a server on localhost, which
sometimes answers 500 or hangs. A quarter of the kills fall anywhere in a run, a quarter after its first
write, a quarter once its commit has begun, and a quarter once it has posted a message: those moments are
brief. Runs are forked from a process that has imported tradebandit, so that no kill is wasted on imports.
"""

import argparse
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from tradebandit import backtest, cli, paper

sys.path.append(str(Path(__file__).parents[1]))
from tests.inbox import Inbox

SOURCES = "sample:nasdaq", "sample:sp500"
FLAGS = {
    "start": "1999-06-01",
    "bots": "equal:every=week-end:trail=0.03:take=0.04",
    "whole_shares": True,
    "cash": 1e6,
}
FILL = ["date", "symbol", "side", "shares", "price", "fee", "reason"]


def booked(folder: Path, expected) -> pd.Timestamp:
    """How far the account has come. A copy is checked, so that the next run meets the wreck itself."""
    copy = folder.with_name("copy")
    shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("*.html", ".*"))
    try:
        tables = {path.stem: pd.read_csv(path, parse_dates=["date"]) for path in paper.export("copy")}
    finally:
        shutil.rmtree(copy)
    as_of = tables["equity"]["date"].iloc[-1]
    wanted = {"trades": expected.trades[FILL], "rounds": expected.rounds[["date", "target"]]}
    for name, table in (wanted | {"equity": expected.equity.reset_index()}).items():
        table = table[table["date"] <= as_of]
        assert len(tables[name]) == len(table), f"{name} has lost or gained a row"
        if len(table):
            pd.testing.assert_frame_equal(tables[name][table.columns], table, check_dtype=False, rtol=1e-9)
    return as_of


def written(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except FileNotFoundError:
        return None


def messages_of_a_run_unharmed(days: list[pd.Timestamp], home: Path) -> list[tuple[str, str]]:
    os.environ["TRADEBANDIT_HOME"] = str(home / "unharmed")
    with Inbox() as inbox:
        paper.init("target", *SOURCES, notify=inbox.url, **FLAGS)
        for day in days:
            paper.run("target", as_of=day)
    return inbox.messages


def main(kills: int, home: Path, inbox: Inbox) -> None:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["tradebandit.jobs.paper", "tradebandit.cli.paper", "numba.np.arrayobj", "apprise"]
    )
    expected = backtest(*SOURCES, save=False, **FLAGS)
    days = expected.equity.index
    paper.init("target", *SOURCES, notify=inbox.url, **FLAGS)
    folder = home / "paper" / "target"
    rollback, database = folder / "journal.sqlite-journal", folder / "journal.sqlite"
    # What each kill waits to see change, and the most seconds that it waits after that. The windows adapt to
    # the machine, so that some runs get as far as committing.
    signs = [lambda: None, lambda: written(rollback), lambda: written(database), lambda: len(inbox.answers)]
    windows = [0.5, 0.02, 0.002, 0.01]
    rng, outcomes, committed, finished = np.random.default_rng(0), Counter[str](), [days[0]], 0
    while outcomes.total() < kills:
        target, aim = days[days.get_loc(committed[-1]) + rng.integers(1, 10)], outcomes.total() % 4
        inbox.answers = [[200, 500, "hang"][answer] for answer in rng.choice(3, 50, p=[0.8, 0.15, 0.05])]
        process = context.Process(target=run_quietly, args=(target,))
        before = [sign() for sign in signs]
        process.start()
        while aim and process.is_alive() and signs[aim]() in (before[aim], None):
            time.sleep(0.0002)
        time.sleep(rng.uniform(0, windows[aim]))
        process.kill()
        process.join()
        wrote, commits, posted = (
            sign() not in (then, None) for sign, then in zip(signs[1:], before[1:], strict=True)
        )
        as_of = booked(folder, expected)
        assert as_of in (committed[-1], target), "the journal is neither wholly old nor wholly new"
        if as_of == target:
            committed.append(as_of)
        if aim < 3:
            windows[aim] *= 0.7 if as_of == target else 1.15
        if process.exitcode == 0:
            assert as_of == target, "a run that was not killed failed"
            finished += 1
        elif as_of == target:
            outcomes["once it had begun to send" if posted else "after the commit"] += 1
        else:
            outcomes[
                "during the commit" if commits else "inside the transaction" if wrote else "before any write"
            ] += 1
    inbox.answers = []
    assert paper.run("target")[0]["ok"]
    assert booked(folder, expected) == days[-1]
    wanted = messages_of_a_run_unharmed([*committed, days[-1]], home)
    assert list(dict.fromkeys(inbox.messages)) == wanted, "a message was lost, or came out of turn"
    print(
        f"{kills} kills: " + ", ".join(f"{count} {moment}" for moment, count in outcomes.most_common()) + "."
    )
    print(f"{finished} runs ended unharmed. All {len(expected.trades):,} fills equal the backtest's.")
    print(f"All {len(wanted)} messages arrived in order, with {len(inbox.messages) - len(wanted)} repeats.")


def run_quietly(day: pd.Timestamp) -> None:
    with Path(os.devnull).open("w") as sys.stdout, Path(os.devnull).open("w") as sys.stderr:
        code = cli.run(["paper", "run", "target", "--as-of", str(day.date())])
    os._exit(code)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    with tempfile.TemporaryDirectory() as workspace, Inbox() as inbox:
        os.environ["TRADEBANDIT_HOME"] = workspace
        main(parser.parse_args().kills, Path(workspace), inbox)
