import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from distributed import LocalCluster

import tradebandit
from tests.generated import random_bars
from tradebandit import sweep
from tradebandit.engine import workers
from tradebandit.errors import TradebanditError
from tradebandit.jobs.sweep import alone, checkpoint, cluster, learners

BARS = random_bars(600)
BOT = """
import os

def cross(bars, fast=5, slow=30):
    import beside
    with open(beside.LOG, "a") as log:
        print(os.getpid(), file=log)
    return bars.close.rolling(fast).mean() > bars.close.rolling(slow).mean()
"""
LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}


@pytest.fixture
def askers(tmp_path):
    """The processes in which the user's bot has run."""
    (tmp_path / "cross.py").write_text(BOT)
    (tmp_path / "beside.py").write_text(f"LOG = {str(tmp_path / 'log')!r}")
    return lambda: set(map(int, (tmp_path / "log").read_text().split()))


@pytest.fixture
def run(tmp_path, askers, monkeypatch):
    """A sweep of 20 cells with no agent and 40 with one, with a task for each."""
    monkeypatch.setattr(learners, "BATCH_LANES", 20)
    monkeypatch.setattr(learners, "TASK_WORK", 1)
    monkeypatch.setattr(alone, "TASK_SECONDS", 1e-9)
    monkeypatch.setattr(workers, "HEAD_START", 0)
    grid = {"agent": "exp4,none", "params": {"fast": "2:21"}, "exploration": "0,0.5", "seeds": 20}
    quick = {"verdict": False, "report": False, "look_ahead_check": False}
    return lambda **flags: sweep(BARS, **{"bots": tmp_path / "cross.py"} | grid | quick | flags)


def after_each_task(monkeypatch, act):
    add = checkpoint.Checkpoint.add
    monkeypatch.setattr(checkpoint.Checkpoint, "add", lambda saved, rows: (add(saved, rows), act()))


def test_a_users_bot_runs_on_other_cores_and_gives_the_same_bits(run, askers, monkeypatch):
    expected = run(workers=1).cells
    after_each_task(monkeypatch, lambda: time.sleep(1.5 * (len(askers()) == 1)))
    assert run(workers=2).cells.equals(expected) and len(askers()) == 2


def test_a_bot_that_cannot_be_sent_runs_here(run, monkeypatch):
    lock, sent, submit = threading.Lock(), [], workers._Queue._send

    def guarded(bars, fast=5):
        with lock:
            return bars.close > bars.close.rolling(fast).mean()

    expected = run(bots=guarded, agent="none", workers=1).cells
    monkeypatch.setattr(workers._Queue, "_send", lambda *given: (sent.append(1), submit(*given))[1])
    after_each_task(monkeypatch, lambda: time.sleep(1.5 * (len(sent) < 2)))
    assert run(bots=guarded, agent="none", workers=2).cells.equals(expected) and len(sent) > 1


def test_a_cluster_that_loses_its_workers_keeps_the_cells_and_never_sees_the_bot(run, askers, monkeypatch):
    expected, built_in = run(workers=1).cells, run(bots="ma-cross", workers=1).cells
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    with LocalCluster(n_workers=2, **LOCAL) as dask:
        flags, done = {"scheduler": dask.scheduler_address, "workers": 1}, []
        assert run(bots="ma-cross", **flags).cells.equals(built_in)

        def lose_one_and_later_the_other():
            done.append(1)
            if len(done) in (8, 70):
                nanny = dask.workers[len(done) > 8]
                nanny.process.on_exit = None  # or it would start another
                os.kill(nanny.pid, signal.SIGKILL)

        after_each_task(monkeypatch, lose_one_and_later_the_other)
        assert run(**flags).cells.equals(expected) and askers() == {os.getpid()}
        with pytest.raises(TradebanditError, match="lost its last worker"):
            run(**flags)
    resumed = run(workers=1)
    assert resumed["resumed_cells"] >= 10 and resumed.cells.equals(expected)


def test_a_worker_with_other_code_is_refused(run, tmp_path):
    other = tmp_path / "other/tradebandit"
    shutil.copytree(Path(tradebandit.__file__).parent, other, ignore=shutil.ignore_patterns("*.nb?"))
    with (other / "ledger/broker.py").open("a") as file:
        file.write("DUST = 0.5\n")
    with LocalCluster(n_workers=0, **LOCAL) as dask:
        command = [
            sys.executable,
            "-m",
            "dask",
            "worker",
            dask.scheduler_address,
            "--no-nanny",
            "--no-dashboard",
        ]
        with subprocess.Popen(
            [*command, "--host", "127.0.0.1"], cwd=other.parent, stderr=subprocess.DEVNULL
        ) as worker:
            try:
                with pytest.raises(TradebanditError, match="another version of tradebandit"):
                    run(bots="ma-cross", scheduler=dask.scheduler_address)
            finally:
                worker.kill()


def test_a_scheduler_that_is_not_there_is_named(run, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(TradebanditError, match="No Dask scheduler"):
            run(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
