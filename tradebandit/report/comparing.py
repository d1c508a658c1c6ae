"""Set a few saved runs side by side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict

from tradebandit.errors import TradebanditError
from tradebandit.formats import plain
from tradebandit.report.catalogue import Entry, entry, reading
from tradebandit.report.html.page import spell
from tradebandit.report.metrics import METRIC_FORMS, amount
from tradebandit.runs import SavedRun

LETTERS = "ABCDE"
COMPARED = (
    "agent", "buy_and_hold", "equal", "bots", "rounds", "best", "verdict", "runs", "policies",
    "equity", "metrics", "with", "without", "wanted", "vetoed", "test",
)  # fmt: skip
"""The parts of a result that hold its main figures."""
MAIN = "total_return|cagr|sharpe|max_drawdown|trades|fees"
SHOWN = {
    rf"agent\.seeds\.({MAIN})\.p50": r"agent, median \1",
    r"agent\.seeds\.(total_return)\.p(5|95)": r"agent, \2% \1",
    r"buy_and_hold\.(total_return|sharpe|max_drawdown)": r"buy-and-hold \1",
    r"equal\.(total_return|sharpe|max_drawdown)": r"equal weights \1",
    r"bots\.(.*)\.(total_return)": r"\1 \2",
    rf"best\.({MAIN})_p50": r"best, median \1",
    r"best\.(symbol|agent|bot|spacing|learning_rate|exploration)": r"best \1",
    r"verdict\.(edge|p_value|deflated_sharpe|pbo)": r"\1",
    r"policies\.((?:(?!\.seeds\.).)*)\.([a-z_]+)": r"\1 \2",
    rf"metrics\.({MAIN})": r"account \1",
    r"(with|without)\.profit": r"profit \1",
    r"test\.error": "test error",
    r"([a-z_]+)": r"\1",
}
"""Which figures fit a screen, and what each is called. `--json` has the rest."""


class Comparison(TypedDict):
    """Each name has a value for each run."""

    runs: list[Entry]
    same_data: bool | None
    settings: dict[str, list[Any]]
    """Only those that differ."""
    figures: dict[str, list[Any]]


def comparison(runs: Sequence[SavedRun], defaults: Mapping[str, Any]) -> Comparison:
    """`defaults` stand in for the settings that a run is too old to have."""
    if not 2 <= len(runs) <= len(LETTERS):
        raise TradebanditError(f"Choose from 2 to {len(LETTERS)} runs to compare, not {len(runs)}.")
    entries, settings, prints = [entry(run) for run in runs], [], []
    for run in runs:
        if run.kind.partition("_")[0] != runs[0].kind.partition("_")[0]:
            raise TradebanditError(f"These are a {runs[0].kind} and a {run.kind}. Compare runs of one kind.")
        with reading(run):
            settings.append(dict(run.header["settings"]))
            prints.append(tuple(part.get("fingerprint") for part in run.result.get("data", [])))
    figures = [
        dict(pair for key in COMPARED if key in run.result for pair in _leaves(key, run.result[key]))
        for run in runs
    ]
    return {
        "runs": entries,
        "same_data": len(set(prints)) == 1 if all(prints) else None,
        "settings": {
            key: row
            for key, row in _aligned(settings, plain(dict(defaults))).items()
            if row.count(row[0]) < len(row) and any(value not in (None, [], {}) for value in row)
        },
        "figures": _aligned(figures, {}),
    }


def main_figures(compared: Comparison) -> Iterator[list[str]]:
    """Rows of text: a figure's name, and its value in each run."""
    for pattern, called in SHOWN.items():
        for path, values in compared["figures"].items():
            if found := re.fullmatch(pattern, path):
                name = found.expand(called)
                yield [name, *(_spelt(path, name.split()[-1], value) for value in values)]


def _spelt(path: str, figure: str, value: Any) -> str:
    if not isinstance(value, float | int) or isinstance(value, bool):
        return spell(value)
    if figure in METRIC_FORMS and not path.startswith("policies."):
        return METRIC_FORMS[figure][1](value)
    return f"{value:,}" if isinstance(value, int) else amount(value)


def _aligned(sides: list[dict[str, Any]], defaults: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {key: [side.get(key, defaults.get(key)) for side in sides] for one in sides for key in one}


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{path}.{key}", item)
    elif not isinstance(value, list):
        yield path, value
