"""Find saved runs, list them, and set two side by side."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from tradebandit import workspace
from tradebandit.console import log
from tradebandit.errors import TradebanditError
from tradebandit.report.html import report_path
from tradebandit.runs import FOLDER, SavedRun

COMPARED = (
    "agent", "buy_and_hold", "bots", "rounds", "best", "verdict", "runs", "policies",
    "equity", "metrics", "with", "without", "wanted", "vetoed", "test",
)  # fmt: skip
"""The parts of a result that hold its main figures."""


def saved_runs() -> list[SavedRun]:
    """The workspace's runs, the newest first."""
    dated = []
    for header in (workspace.home() / FOLDER).glob("[!.]*/run.json"):
        run = SavedRun(header.parent)
        with _unless_damaged(run):
            dated.append((datetime.fromisoformat(run.header["created"]), run))
    return [run for _, run in sorted(dated, key=lambda pair: pair[0], reverse=True)]


def find_run(text: str) -> SavedRun:
    """By its folder, by its name or a part that no other has, or as `latest`."""
    path, folder = Path(text).expanduser(), workspace.home() / FOLDER
    for candidate in (path, folder / path, path.parent if path.is_file() else path):
        if text and (candidate / "run.json").is_file():
            return SavedRun(candidate.resolve())
    if not (runs := saved_runs()):
        raise TradebanditError(f"There is no run {text!r}: {folder} has none. Check TRADEBANDIT_HOME.")
    if text.lower() == "latest":
        return runs[0]
    part = path.name.removesuffix(".html").lower()
    found = [
        run for run in runs if part in run.path.name.lower() or text.lower() == run.header["label"].lower()
    ]
    if not found:
        raise TradebanditError(f"No saved run is called {text!r}. See them with: tradebandit runs")
    if len(found) > 1:
        raise TradebanditError(
            f"{len(found)} runs match {text!r}, such as {found[0].path.name} and {found[1].path.name}. "
            "Give more of the name."
        )
    return found[0]


def entry(run: SavedRun) -> dict[str, Any]:
    report = report_path(run)
    with reading(run):
        about = {key: run.header[key] for key in ("kind", "label", "created")} | {
            "sentence": run.result.get("sentence", "")
        }
    return {
        "name": run.path.name,
        **about,
        "run_dir": run.path.as_posix(),
        "report": report.as_posix() if report.is_file() else None,
    }


def listing(most: int | None) -> dict[str, Any]:
    runs, entries = saved_runs(), []
    for run in runs[:most]:
        with _unless_damaged(run):
            entries.append(entry(run))
    return {"total": len(runs), "runs": entries}


def comparison(first: SavedRun, second: SavedRun) -> dict[str, Any]:
    """The settings that differ, and the main figures. Each name has a value for each run."""
    runs = first, second
    entries = [entry(run) for run in runs]
    if first.kind.partition("_")[0] != second.kind.partition("_")[0]:
        raise TradebanditError(f"These are a {first.kind} and a {second.kind}. Compare two runs of one kind.")
    settings = _paired([run.header["settings"] for run in runs])
    prints = [[part["fingerprint"] for part in run.result.get("data", [])] for run in runs]
    return {
        "runs": entries,
        "same_data": prints[0] == prints[1] if all(prints) else None,
        "settings": {key: pair for key, pair in settings.items() if pair[0] != pair[1]},
        "figures": _paired([
            dict(pair for key in COMPARED if key in run.result for pair in _leaves(key, run.result[key]))
            for run in runs
        ]),
    }  # fmt: skip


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


@contextmanager
def _unless_damaged(run: SavedRun) -> Iterator[None]:
    try:
        with reading(run):
            yield
    except TradebanditError as error:
        log.warning("Skipped: %s", error)


def _paired(sides: list[dict[str, Any]]) -> dict[str, list[Any]]:
    return {key: [side.get(key) for side in sides] for key in sides[0] | sides[1]}


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{path}.{key}", item)
    elif not isinstance(value, list):
        yield path, value
