"""A sweep's finished cells, kept on disk until the whole sweep is saved."""

import shutil
from collections.abc import Iterator
from secrets import token_hex

import numpy as np

from tradebandit import runs, workspace

FORMAT = 1


class Checkpoint:
    def __init__(self, fingerprint: str) -> None:
        self.folder = workspace.home() / runs.FOLDER / f".unfinished-sweep-{FORMAT}-{fingerprint}"

    def finished(self) -> Iterator[np.ndarray]:
        for file in sorted(self.folder.glob("*.npz")):
            try:
                with np.load(file, allow_pickle=False) as saved:
                    yield saved["rows"]
            except Exception:
                continue  # the zip's checksum or its layout is damaged: those cells are played again

    def add(self, rows: np.ndarray) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        # No fsync, which would stall the sweep: a file that a power cut has torn fails its checksum.
        with (self.folder / f"{token_hex(8)}.npz").open("wb") as file:
            np.savez(file, rows=rows)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
