"""SIGKILL `paper run` at random moments, and check after each kill that no fill was lost or doubled.

python benchmarks/paper_kills.py [--kills 200]

A third of the kills fall anywhere in a run, a third after its first write, and a third once its commit has
begun to change the database, since those two moments are brief.
Runs are forked from a process that has imported tradebandit, so that no kill is wasted on imports.
"""

import argparse
import multiprocessing
import os
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from tradebandit import cli
from tradebandit.jobs import paper
from tradebandit.jobs.backtest import Backtest, backtest

SOURCE = "sample:nasdaq"
FLAGS = {"start": "1999-06-01", "spacing": 1, "seed": 3}
FILL = ["date", "side", "shares", "price", "fee"]


def booked(folder: Path, expected: Backtest) -> pd.Timestamp:
    """How far the account has come. A copy is checked, so that the next run meets the wreck itself."""
    copy = folder.with_name("copy")
    shutil.copytree(folder, copy)
    try:
        tables = {path.stem: pd.read_csv(path, parse_dates=["date"]) for path in paper.export("copy")}
    finally:
        shutil.rmtree(copy)
    as_of = tables["equity"]["date"].iloc[-1]
    wanted = {"trades": expected.trades[FILL], "rounds": expected.rounds[["date", "position"]]}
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


def main(kills: int, home: Path) -> None:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tradebandit.jobs.paper", "tradebandit.cli.paper", "numba.np.arrayobj"])
    expected = backtest(SOURCE, seeds=1, report=False, **FLAGS)
    days = expected.equity.index
    paper.init("target", SOURCE, **FLAGS)
    folder = home / "paper" / "target"
    rollback, database = folder / "journal.sqlite-journal", folder / "journal.sqlite"
    # What each kill waits for, and the most seconds that it waits after that. The windows adapt to the
    # machine, so that some runs get as far as committing.
    triggers, windows = [None, rollback, database], [0.5, 0.02, 0.002]
    rng, outcomes = np.random.default_rng(0), Counter[str]()
    as_of, finished = days[0], 0
    while outcomes.total() < kills:
        target, aim = days[days.get_loc(as_of) + rng.integers(1, 10)], outcomes.total() % 3
        arguments = ["paper", "run", "target", "--quiet", "--as-of", str(target.date())]
        process = context.Process(target=cli.run, args=(arguments,))
        before = {file: written(file) for file in (rollback, database)}
        process.start()
        while (file := triggers[aim]) and process.is_alive() and written(file) in (before[file], None):
            time.sleep(0.0002)
        time.sleep(rng.uniform(0, windows[aim]))
        process.kill()
        process.join()
        touched = {file for file, then in before.items() if written(file) not in (then, None)}
        previous, as_of = as_of, booked(folder, expected)
        assert as_of in (previous, target), "the journal is neither wholly old nor wholly new"
        windows[aim] *= 0.7 if as_of == target else 1.15
        if process.exitcode == 0:
            assert as_of == target, "a run that was not killed failed"
            finished += 1
            continue
        assert process.exitcode == -9
        if as_of == target:
            outcomes["after the commit"] += 1
        elif touched:
            outcomes["during the commit" if database in touched else "inside the transaction"] += 1
        else:
            outcomes["before any write"] += 1
    assert paper.run("target")[0]["ok"]
    assert booked(folder, expected) == days[-1]
    print(
        f"{kills} kills: " + ", ".join(f"{count} {moment}" for moment, count in outcomes.most_common()) + "."
    )
    print(f"{finished} runs ended unharmed. All {len(expected.trades):,} fills equal the backtest's.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    with tempfile.TemporaryDirectory() as workspace:
        os.environ["TRADEBANDIT_HOME"] = workspace
        main(parser.parse_args().kills, Path(workspace))
