"""Run tasks on this machine's cores. A task is a function of what all share, which a process gets once."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, as_completed
from contextlib import suppress
from typing import Any, TypeVar

from tradebandit.errors import TradebanditError

Shared = TypeVar("Shared")
Done = TypeVar("Done")
HEAD_START = 0.3
"""Seconds of work, after which a job is worth more processes."""

_received: list[Any] = []


def run_locally(
    shared: Shared, tasks: Iterable[Callable[[Shared], Done]], workers: int | None = None, cure: str = ""
) -> Generator[Done]:
    """Results in any order. This process is one of the `workers`, and does not wait for the others to start.

    They are processes because bots and the round loop are Python: threads would queue for the interpreter.
    `cure` is what to tell the user if one dies.
    """
    if workers != 1:
        from loky import ProcessPoolExecutor, cpu_count

        workers = workers or cpu_count()
    if workers == 1:
        yield from (task(shared) for task in tasks)
        return
    single_threaded = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    pool = ProcessPoolExecutor(
        workers - 1, initializer=_serve, initargs=(os.getpid(), shared), env=single_threaded
    )
    queue = _Queue(tasks)
    try:
        for _ in range(workers - 1):
            threading.Thread(target=queue.feed, args=[pool], daemon=True).start()
        while task := queue.take():
            yield task(shared)
            yield from queue.results(unfinished_too=False)
        yield from queue.results(unfinished_too=True)
    except BrokenExecutor as error:
        raise TradebanditError(
            f"A worker process died, perhaps for lack of memory. {cure}".strip()
        ) from error
    finally:
        queue.close()
        pool.shutdown(kill_workers=True)


class _Queue:
    """The tasks, which this process and a thread for each other worker take in turns."""

    def __init__(self, tasks: Iterable[Callable[[Any], Any]]) -> None:
        self._tasks, self._turn, self._closed = iter(tasks), threading.Lock(), threading.Event()
        self._sent: list[Future[Any]] = []

    def take(self) -> Callable[[Any], Any] | None:
        with self._turn:
            return next(self._tasks, None)

    def feed(self, pool: Executor) -> None:
        """Keep one worker busy, however long this process's own task takes."""
        self._closed.wait(HEAD_START)
        with self._turn:
            future = None if self._closed.is_set() else pool.submit(os.getpid)
        with suppress(CancelledError):
            while future and not future.exception():
                future = self._send(pool)

    def _send(self, pool: Executor) -> Future[Any] | None:
        with self._turn:
            if self._closed.is_set():
                return None
            try:
                if not (task := next(self._tasks, None)):
                    return None
                future = pool.submit(_run_received, task)
            except Exception as error:  # or the task would be lost with this thread
                future = Future()
                future.set_exception(error)
            self._sent.append(future)
            return future

    def results(self, unfinished_too: bool) -> Iterator[Any]:
        with self._turn:
            due = [future for future in self._sent if unfinished_too or future.done()]
            self._sent = [future for future in self._sent if future not in due]
        return (future.result() for future in as_completed(due))

    def close(self) -> None:
        with self._turn:
            self._closed.set()


def _serve(parent: int, shared: Any) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _received.append(shared)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(0)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()
    elif os.name == "posix":
        os._exit(0)


def _run_received(task: Callable[[Any], Done]) -> Done:
    return task(_received[0])
