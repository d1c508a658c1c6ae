"""Run tasks here, on this machine's other cores, or on a Dask cluster. Results come in any order."""

import os
import signal
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import islice

import numpy as np

from tradebandit.errors import TradebanditError, import_extra
from tradebandit.jobs.sweep.tasks import Task, run_task

PATIENCE = 15
"""Seconds to wait for a scheduler, and then for its first worker."""


def run_locally(tasks: Iterator[Task], workers: int | None) -> Generator[np.ndarray]:
    """This process is one of the `workers`, and does not wait for the others to start.

    They are processes because the round loop is Python: threads would queue for the interpreter.
    """
    if workers is None:
        from loky import cpu_count

        workers = cpu_count()
    if workers == 1:
        yield from map(run_task, tasks)
        return
    from loky import ProcessPoolExecutor

    single_threaded = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    pool = ProcessPoolExecutor(workers - 1, initializer=_serve, initargs=(os.getpid(),), env=single_threaded)
    try:
        started = pool.submit(os.getpid)
        running: set[Future[np.ndarray]] = set()
        for task in tasks:
            if started.done() and len(running) < 2 * (workers - 1):
                running.add(pool.submit(run_task, task))
                continue
            yield run_task(task)
            finished, running = wait(running, timeout=0)
            yield from (future.result() for future in finished)
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in finished)
    except BrokenExecutor as error:
        raise TradebanditError(
            "A worker process died, perhaps for lack of memory. Run the sweep again to resume it."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def run_on_cluster(tasks: Iterator[Task], address: str) -> Generator[np.ndarray]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TradebanditError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise TradebanditError(
                f"The cluster has no workers. Start one with `dask worker {address}`."
            ) from error
        running = distributed.as_completed(loop=client.loop)
        while True:
            # A few tasks a thread keep every worker busy, and the scheduler's memory small.
            room = 3 * max(1, sum(client.nthreads().values())) - running.count()
            running.update(
                [client.submit(run_task, task, pure=False) for task in islice(tasks, max(room, 0))]
            )
            if running.is_empty():
                return
            try:
                yield from (future.result() for future in running.next_batch())
            except Exception as error:
                raise TradebanditError(
                    f"The cluster failed ({type(error).__name__}: {str(error)[:200]}).\n"
                    "Every worker needs this version of tradebandit. Run the sweep again to resume it."
                ) from error


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(0)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()
    elif os.name == "posix":
        os._exit(0)
