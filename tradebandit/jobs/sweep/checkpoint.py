"""A sweep's finished cells, kept on disk until the whole sweep is saved."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from secrets import token_hex

import numpy as np

from tradebandit import runs, workspace

FORMAT = 2
ABANDONED = 3600
"""Seconds after which nothing can still be writing a half-saved run."""


class Checkpoint:
    def __init__(self, fingerprint: str, format: int = FORMAT) -> None:
        self.folder = workspace.home() / runs.FOLDER / f".unfinished-sweep-{format}-{fingerprint}"

    def finished(self) -> Iterator[np.ndarray]:
        for file in sorted(self.folder.glob("*.npz")):
            try:
                with np.load(file, allow_pickle=False) as saved:
                    yield saved["rows"]
            except Exception:
                continue  # the zip's checksum or its layout is damaged: those cells are played again

    def add(self, rows: np.ndarray) -> None:
        # No fsync, which would stall the sweep: a file that a power cut has torn fails its checksum.
        with workspace.writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / f"{token_hex(8)}.npz").open("wb") as file:
                np.savez(file, rows=rows)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def remove_half_saved_runs() -> None:
    for folder in (workspace.home() / runs.FOLDER).glob(".*.partial"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > ABANDONED:
                shutil.rmtree(folder)
