"""Timing, shared by the benchmarks. Every figure is a ratio to a peer in the same run, or a plain time."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = [sys.executable, "-m", "tradebandit"]


def fastest(function, repeats=3):
    """Seconds for the quickest of some calls, after one that warms every cache."""
    function()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)


def run(arguments, **environment):
    """Seconds and peak megabytes of a process. Its children's memory is not added to its own."""
    variables = os.environ | {"TRADEBANDIT_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""} | environment
    with tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, arguments)), env=variables, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{arguments} failed:\n{errors.read().decode()}")
    return seconds, usage.ru_maxrss / 1024


def best_run(arguments, repeats=3):
    run(arguments)
    return min(run(arguments) for _ in range(repeats))


@contextmanager
def scratch_workspace():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TRADEBANDIT_HOME"] = folder
        yield Path(folder)


def print_table(headings, rows):
    """As Markdown, ready for the docs. Rows appear as they are measured."""
    print("| " + " | ".join(headings) + " |\n|" + "---|" * len(headings))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
