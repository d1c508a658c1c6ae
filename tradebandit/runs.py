"""Saved runs: one folder in `backtests/` for each job, complete or absent."""

import json
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from secrets import token_hex
from typing import Any

import pandas as pd
import pyarrow.parquet

from tradebandit import workspace
from tradebandit.errors import TradebanditError
from tradebandit.formats import plain, read_csv, to_json, write_csv, write_parquet

FORMAT = 2
FOLDER = "backtests"


@dataclass(frozen=True)
class SavedRun:
    path: Path

    @cached_property
    def header(self) -> dict[str, Any]:
        """`run.json`: the format, the kind of job, its label, when it ran, and its settings."""
        header = self._read("run.json")
        if header.get("format", 0) > FORMAT:
            raise TradebanditError(f"{self.path} was saved by a newer tradebandit. Upgrade to open it.")
        return header

    @cached_property
    def result(self) -> dict[str, Any]:
        """`result.json`: what `--json` prints, less the two paths."""
        return self._read("result.json")

    @property
    def kind(self) -> str:
        return self.header["kind"]

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def table(self, name: str) -> pd.DataFrame:
        """A saved table by its file name, such as `trades.csv`."""
        if not self.has(name):
            raise TradebanditError(f"The saved run {self.path} has no {name}.")
        if name.endswith(".parquet"):
            return pyarrow.parquet.ParquetFile(self.path / name).read(use_threads=False).to_pandas()
        return read_csv(self.path / name)

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.path / name).read_bytes())
        except (OSError, ValueError) as error:
            raise TradebanditError(f"{self.path} is not a whole saved run: cannot read {name}.") from error


@dataclass(frozen=True)
class UnsavedRun(SavedRun):
    """A run that is kept in memory alone. Its tables are made when they are first asked for."""

    job: str
    label: str
    summary: Mapping[str, Any]
    tables: Mapping[str, Callable[[], pd.DataFrame]]

    def has(self, name: str) -> bool:
        return name in self.tables

    def table(self, name: str) -> pd.DataFrame:
        if not self.has(name):
            raise TradebanditError(f"This run has no {name}.")
        return self.tables[name]()

    def _read(self, name: str) -> dict[str, Any]:
        return plain(
            _header(self.job, self.label, self.summary["settings"]) if name == "run.json" else self.summary
        )


def _header(kind: str, label: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    created = datetime.now().astimezone().isoformat()
    return {"format": FORMAT, "kind": kind, "label": label, "created": created, "settings": settings}


def save_run(
    kind: str,
    label: str,
    settings: Mapping[str, Any],
    result: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    workshop: Path | None = None,
) -> SavedRun:
    """Save a job. `tables` maps file names, `.csv` for people or `.parquet` for pictures, to tables.

    It is written in `workshop`, if the job has a folder of its own in `backtests/`, and then moved.
    """
    now = datetime.now().astimezone()
    slug = re.sub(r"[^A-Za-z0-9]+", "-", label)[:40].strip("-")
    path = workspace.writable_folder(FOLDER) / f"{now:%Y%m%d-%H%M%S}-{kind}-{slug}-{token_hex(2)}"
    header = _header(kind, label, settings)
    scratch = workshop / token_hex(6) if workshop else workspace.scratch_name(path)
    try:
        with workspace.writing(path):
            scratch.mkdir(parents=True)
            (scratch / "run.json").write_text(to_json(header))
            (scratch / "result.json").write_text(to_json(result))
            for name, table in tables.items():
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                if name.endswith(".parquet"):
                    write_parquet(table, scratch / name)
                else:
                    write_csv(table, scratch / name)
            scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return SavedRun(path)
