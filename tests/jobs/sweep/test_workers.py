import os
import signal
import socket
import time

import pytest
from distributed import LocalCluster

from tests.generated import random_bars
from tradebandit import sweep
from tradebandit.errors import TradebanditError
from tradebandit.jobs.sweep import checkpoint, job, plan, workers

BARS = random_bars(600)
FLAGS = {"spacing": "1:4", "exploration": "0:0.5:10", "seeds": 20, "verdict": False, "report": False}


@pytest.fixture
def expected(monkeypatch):
    cells = sweep(BARS, workers=1, **FLAGS).cells
    monkeypatch.setattr(plan, "BATCH_LANES", 20)
    monkeypatch.setattr(plan, "TASK_WORK", 1)
    monkeypatch.setattr(job, "WORTH_WORKERS", 0)
    return cells


def after_each_task(monkeypatch, act):
    add = checkpoint.Checkpoint.add
    monkeypatch.setattr(checkpoint.Checkpoint, "add", lambda saved, rows: (add(saved, rows), act()))


def test_other_processes_give_the_same_bits(expected, monkeypatch):
    here, done, play_runs = [], [], workers.run_task.__globals__["play_runs"]
    monkeypatch.setitem(
        workers.run_task.__globals__, "play_runs", lambda *a: (here.append(1), play_runs(*a))[1]
    )
    # Dawdle until a task has come back from another process.
    after_each_task(monkeypatch, lambda: (done.append(1), time.sleep(0.5 * (len(done) == len(here)))))
    assert sweep(BARS, workers=3, **FLAGS).cells.equals(expected)
    assert len(here) < len(done)


def test_a_cluster_that_loses_a_worker_gives_the_same_bits(expected, monkeypatch):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, silence_logs=50) as cluster:
        done = []

        def kill_one_part_way():
            done.append(1)
            if len(done) == 8:
                os.kill(cluster.workers[0].pid, signal.SIGKILL)

        after_each_task(monkeypatch, kill_one_part_way)
        assert sweep(BARS, scheduler=cluster.scheduler_address, **FLAGS).cells.equals(expected)
    assert len(done) == 40


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(TradebanditError, match="No Dask scheduler"):
            sweep(BARS, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}", **FLAGS)
