"""The rows of the list of runs, and searching and sorting them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from tradebandit.errors import TradebanditError
from tradebandit.report import catalogue
from tradebandit.report.headline import headline
from tradebandit.report.html.page import spell
from tradebandit.runs import SavedRun
from tradebandit.ui import files
from tradebandit.ui.forms import changed_settings
from tradebandit.ui.offered import FORMS

FORM_OF = {"supervise_train": "train", "supervise_stats": "review"}
KIND_NAMES = {"supervise_train": "training", "supervise_stats": "review", "paper": "paper report"}
UNTELLING = ("sources", "market", "offline", "workers")
"""The label says these already, or they change no figure."""
_reading = Lock()


@dataclass(frozen=True)
class RunRow:
    name: str
    title: str
    created: datetime
    kind: str = "damaged"
    label: str = ""
    sentence: str = ""
    """The verdict, or what is wrong with a damaged run."""
    settings: dict[str, str] = field(default_factory=dict)
    """Those that are not at their defaults, in words."""
    subject: str = ""
    basis: str = ""
    figures: dict[str, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        names = self.name, self.title, self.label, self.kind
        return " ".join([*names, self.sentence, *self.settings.values()]).lower()


FIGURES = {"total_return": "Return", "benchmark": "Benchmark", "sharpe": "Sharpe", "max_drawdown": "Drawdown"}
ORDERS: dict[str, Callable[[RunRow], Any]] = {
    "created": lambda row: row.created,
    "title": lambda row: row.title.lower(),
    **{figure: lambda row, figure=figure: row.figures.get(figure) for figure in FIGURES},
}


def rows() -> list[RunRow]:
    """The newest first."""
    with _reading:  # so that two requests do not both read what is not yet cached
        found = [_row(folder, _stamps(folder)) for folder in catalogue.run_folders()]
    return ordered(found, "created", falling=True)


def matching(found: Sequence[RunRow], query: str, kind: str) -> list[RunRow]:
    words = query.lower().split()
    return [row for row in found if kind in ("", row.kind) and all(word in row.text for word in words)]


def ordered(found: Sequence[RunRow], by: str, falling: bool) -> list[RunRow]:
    """Those without the figure come last."""
    key = ORDERS[by]
    known = sorted((row for row in found if key(row) is not None), key=key, reverse=falling)
    return known + [row for row in found if key(row) is None]


def telling_settings(shown: Sequence[RunRow], every: Sequence[RunRow]) -> dict[str, list[tuple[str, bool]]]:
    """By run, its settings, the rarest first, and whether each sets it apart from runs of its label."""
    alike: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in every:
        alike[row.kind, row.label].update(["", *row.settings.values()])
    told = {}
    for row in shown:
        counts = alike[row.kind, row.label]
        texts = sorted(row.settings.values(), key=counts.__getitem__)
        told[row.name] = [(text, counts[text] < counts[""]) for text in texts]
    return told


def _stamps(folder: Path) -> tuple[tuple[int, int], ...]:
    stamps = []
    for name in ("run.json", "result.json"):
        try:
            status = (folder / name).stat()
        except OSError:
            continue
        stamps.append((status.st_mtime_ns, status.st_size))
    return tuple(stamps)


@lru_cache(maxsize=50_000)
def _row(folder: Path, stamps: tuple[tuple[int, int], ...]) -> RunRow:
    """`stamps` change with the run's files, so a renamed or mended run is read again."""
    run = SavedRun(folder)
    try:
        with catalogue.reading(run):
            entry, found = catalogue.entry(run), headline(run)
            figures = dict(found.figures, benchmark=found.benchmark.get("total_return")) if found else {}
            return RunRow(
                entry["name"],
                entry["title"],
                datetime.fromisoformat(entry["created"]).astimezone(),
                KIND_NAMES.get(run.kind, run.kind),
                entry["label"],
                entry["sentence"],
                _settings(run),
                found.subject if found else "",
                found.basis if found else "",
                {name: float(value) for name in FIGURES if (value := figures.get(name)) is not None},
            )
    except TradebanditError as error:
        changed = datetime.fromtimestamp(stamps[0][0] / 1e9 if stamps else 0).astimezone()
        return RunRow(
            folder.name, folder.name, changed, sentence=str(error).replace(str(folder), folder.name)
        )


def _settings(run: SavedRun) -> dict[str, str]:
    settings = {name: value for name, value in run.header["settings"].items() if name not in UNTELLING}
    if form := FORMS.get(FORM_OF.get(run.kind, run.kind)):
        changed = changed_settings(settings, form.settings)
        settings = {name: form.settings[name].with_files(changed[name], files.shortened) for name in changed}
    return {
        name: _in_words(name.replace("_", " "), value)
        for name, value in settings.items()
        if value is not None
    }


def _in_words(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return name if value else f"no {name}"
    return f"{name} {spell(value)}"
