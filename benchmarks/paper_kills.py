"""SIGKILL `paper run` at random moments, and check after each kill that no fill was lost or doubled.

python benchmarks/paper_kills.py [--kills 200]

Half of the kills fall anywhere in a run. The others wait for its first write, since the writing is brief.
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


def main(kills: int, home: Path) -> None:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tradebandit.jobs.paper", "tradebandit.cli.paper", "numba.np.arrayobj"])
    expected = backtest(SOURCE, seeds=1, report=False, **FLAGS)
    days = expected.equity.index
    paper.init("target", SOURCE, **FLAGS)
    folder = home / "paper" / "target"
    rollback = folder / "journal.sqlite-journal"
    rng, outcomes = np.random.default_rng(0), Counter[str]()
    as_of, working, writing, finished = days[0], None, 0.02, 0

    def last_write() -> int | None:
        try:
            return rollback.stat().st_mtime_ns
        except FileNotFoundError:
            return None

    while outcomes.total() < kills:
        target = days[days.get_loc(as_of) + rng.integers(1, 10)]
        arguments = ["paper", "run", "target", "--quiet", "--as-of", str(target.date())]
        process, before = context.Process(target=cli.run, args=(arguments,)), last_write()
        process.start()
        began = time.perf_counter()
        aimed = working is None or outcomes.total() % 2
        while aimed and process.is_alive() and last_write() in (before, None):
            time.sleep(0.0005)
        if working is None:  # The first run is left alone, and timed.
            first_write = time.perf_counter()
            while rollback.exists():
                time.sleep(0.0005)
            working, writing = time.perf_counter() - began, max(writing, time.perf_counter() - first_write)
        else:
            process.join(rng.uniform(0, 1.2 * (writing if aimed else working)))
            process.kill()
        process.join()
        interrupted = last_write() not in (before, None)
        previous, as_of = as_of, booked(folder, expected)
        assert as_of in (previous, target), "the journal is neither wholly old nor wholly new"
        if process.exitcode == 0:
            assert as_of == target, "a run that was not killed failed"
            finished += 1
        else:
            assert process.exitcode == -9
            moment = (
                "after the commit"
                if as_of == target
                else "while writing"
                if interrupted
                else "before writing"
            )
            outcomes[moment] += 1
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
