"""Timing, shared by the benchmarks. Every figure is a ratio to a peer in the same run, or a plain time."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = [sys.executable, "-m", "tradebandit"]
# A process inherits its parent's peak memory, so the parent has to be a small one.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    """Seconds and peak megabytes of a process. With workers, the peak is that of the largest."""
    variables = os.environ | {"TRADEBANDIT_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""} | environment
    launcher = [sys.executable, "-S", "-c", LAUNCHER, *map(str, arguments)]
    done = subprocess.run(launcher, env=variables, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{arguments} failed:\n{done.stderr}")
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1024


def in_turns(commands, repeats=3):
    """Each command's quickest warm run. They take turns, so that a busy spell slows them all alike."""
    turns = [[run(command) for command in commands] for _ in range(repeats + 1)]
    return [min(runs) for runs in zip(*turns[1:], strict=True)]


def best_run(arguments, repeats=3):
    return in_turns([arguments], repeats)[0]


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
