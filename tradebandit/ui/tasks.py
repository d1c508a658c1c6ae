"""The jobs that the dashboard has started. Each has its own process, so none can take the server down."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex
from threading import Lock, Thread
from typing import IO, Any, Literal

from tradebandit import workspace
from tradebandit.ui.forms import Filled

MOST_RUNNING = 4
MOST_REMEMBERED = 100
LOG_LINES, LONGEST_LINE = 40, 2000
GRACE_SECONDS = 3
"""How long a cancelled job has to tidy up before it is killed."""


@dataclass(eq=False)
class Task:
    filled: Filled
    key: str = field(default_factory=lambda: token_hex(6))
    started: float = field(default_factory=time.monotonic)
    state: Literal["running", "succeeded", "failed", "cancelled"] = "running"
    stage: str = "Starting"
    done: float | None = None
    """The share of the stage, where that is known."""
    log: deque[str] = field(default_factory=lambda: deque(maxlen=LOG_LINES))
    run: str | None = None
    """The name of the run that it saved."""
    seen: bool = False
    """Whether a page has shown how it ended."""
    _process: "subprocess.Popen[str] | None" = None
    _cancelled: bool = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def start(self) -> None:
        # -P keeps the workspace off the path, where a bot called random.py would hide Python's own.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tradebandit.ui.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=workspace.home(),
            env=os.environ | {"TRADEBANDIT_HOME": str(workspace.home()), "PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        Thread(target=self._follow, args=(self._process,), daemon=True).start()

    def cancel(self) -> None:
        """As Ctrl-C would, so that a sweep can resume; and then by force, its workers included."""
        if not (process := self._process) or process.poll() is not None:
            return
        self._cancelled = True
        if sys.platform == "win32":
            process.kill()
            return
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGINT)
            process.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def _follow(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout and process.stderr
        logging = Thread(target=self._keep_log, args=(process.stderr,), daemon=True)
        logging.start()
        with suppress(BrokenPipeError), process.stdin:
            json.dump(self.filled.call(), process.stdin)
        last: dict[str, Any] = {}
        with process.stdout:
            for line in process.stdout:
                if "stage" in (last := json.loads(line)):
                    self.stage = last["stage"] if last["done"] < 1 else "Working"
                    self.done = last["done"]
        code = process.wait()
        logging.join(1)
        if "succeeded" in last:
            self.run, self.state = last["run"], "succeeded"
        elif self._cancelled:
            self.state = "cancelled"
        else:
            stopped = f"The job stopped unexpectedly, with code {code}. Nothing else was affected."
            self.filled.blame(last.get("error", stopped), last.get("setting"))
            self.state = "failed"

    def _keep_log(self, stream: IO[str]) -> None:
        with stream:
            while line := stream.readline(LONGEST_LINE):
                self.log.append(line.rstrip())


class Tasks:
    def __init__(self) -> None:
        self._tasks: dict[str, Task] = {}
        self._lock = Lock()

    def start(self, filled: Filled) -> Task:
        """A form with a mistake gives a task that has failed already."""
        task = Task(filled)
        with self._lock:
            if len(self.running()) >= MOST_RUNNING:
                filled.blame(f"{MOST_RUNNING} jobs are running already. Wait for one, or cancel it.")
            if filled.errors:
                task.state = "failed"
            else:
                task.start()
            ended = [key for key, one in self._tasks.items() if one.state != "running"]
            for key in ended[:-MOST_REMEMBERED]:
                del self._tasks[key]
            self._tasks[task.key] = task
        return task

    def get(self, key: str | None) -> Task | None:
        return self._tasks.get(key or "")

    def running(self) -> list[Task]:
        return [task for task in list(self._tasks.values()) if task.state == "running"]

    def unseen_failures(self) -> list[Task]:
        return [task for task in list(self._tasks.values()) if task.state == "failed" and not task.seen]

    def cancel_all(self) -> None:
        for task in self.running():
            task.cancel()
