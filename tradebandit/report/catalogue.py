"""Find, list, rename and delete saved runs."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypedDict

from tradebandit import workspace
from tradebandit.errors import TradebanditError
from tradebandit.formats import to_json
from tradebandit.report.html import report_path
from tradebandit.runs import FOLDER, SavedRun
from tradebandit.workspace import typed_path

LONGEST_TITLE = 100


class Entry(TypedDict):
    name: str
    kind: str
    label: str
    title: str
    """What its user has called it, or else its label."""
    created: str
    sentence: str
    run_dir: str
    report: str | None


class Damaged(TypedDict):
    name: str
    error: str


class Listing(TypedDict):
    total: int
    runs: list[Entry]
    damaged: list[Damaged]


def run_folders() -> list[Path]:
    """Those of the workspace, whole or damaged."""
    return list(filter(holds_a_run, (workspace.home() / FOLDER).glob("[!.]*/")))


def holds_a_run(folder: Path) -> bool:
    return os.path.isfile(folder / "run.json") or os.path.isfile(folder / "result.json")  # noqa: PTH113


def listing(most: int | None = None) -> Listing:
    """The newest runs first."""
    entries, damaged = [], []
    for folder in run_folders():
        try:
            entries.append(entry(SavedRun(folder)))
        except TradebanditError as error:
            damaged.append(Damaged(name=folder.name, error=str(error)))
    entries.sort(key=lambda one: datetime.fromisoformat(one["created"]).timestamp(), reverse=True)
    return {"total": len(entries), "runs": entries[:most], "damaged": damaged}


def entry(run: SavedRun) -> Entry:
    report = report_path(run)
    with reading(run):
        header = run.header
        return {
            "name": run.path.name,
            "kind": str(header["kind"]),
            "label": str(header["label"]),
            "title": str(header.get("title") or header["label"]),
            "created": datetime.fromisoformat(header["created"]).isoformat(),
            "sentence": str(run.result.get("sentence", "")),
            "run_dir": run.path.as_posix(),
            "report": report.as_posix() if report.is_file() else None,
        }


def find_run(text: str) -> SavedRun:
    """By its folder, by its title, by its name or a part that no other has, or as `latest`."""
    path, folder = typed_path(text), workspace.home() / FOLDER
    for candidate in (path, folder / path, path.parent if path.is_file() else path):
        if text and (candidate / "run.json").is_file():
            return SavedRun(candidate.resolve())
    if not (runs := listing()["runs"]):
        raise TradebanditError(f"There is no run {text!r}: {folder} has none. Check TRADEBANDIT_HOME.")
    typed, part = text.lower(), path.name.removesuffix(".html").lower()
    renamed = [run for run in runs if run["label"] != run["title"] and typed == run["title"].lower()]
    alike = [run for run in runs if part in run["name"].lower() or typed == run["label"].lower()]
    found = runs[:1] if typed == "latest" else renamed or alike
    if not found:
        raise TradebanditError(f"No saved run is called {text!r}. See them with: tradebandit runs")
    if len(found) > 1:
        raise TradebanditError(
            f"{len(found)} runs match {text!r}, such as {found[0]['name']} and {found[1]['name']}. "
            "Give more of the name."
        )
    return SavedRun(Path(found[0]["run_dir"]))


def rename(run: SavedRun, title: str) -> None:
    """Give the run a title, or with an empty one its label again. Its folder keeps its name."""
    title = " ".join(title.split())
    if len(title) > LONGEST_TITLE:
        raise TradebanditError(f"A run's title has at most {LONGEST_TITLE} characters.", "title")
    with reading(run), workspace.atomic_file(run.path / "run.json") as scratch:
        scratch.write_text(to_json(run.header | {"title": title or None}))


def delete(run: SavedRun) -> None:
    """Remove the run and its report. Of a link, only the link goes."""
    if run.path.is_symlink():
        run.path.unlink()
    else:
        # Hidden first, so that nobody meets half of it.
        shutil.rmtree(run.path.rename(workspace.scratch_name(run.path)))
    report_path(run).unlink(missing_ok=True)


@contextmanager
def reading(run: SavedRun) -> Iterator[None]:
    """Name the run where its files, edited or cut short, no longer hold what was saved."""
    try:
        yield
    except TradebanditError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError) as error:
        raise TradebanditError(
            f"Cannot read the saved run {run.path} ({type(error).__name__}: {error}). Run its job again."
        ) from error
