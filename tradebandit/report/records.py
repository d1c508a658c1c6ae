"""What the terminal and the page both say of a choice among records."""

from collections.abc import Sequence
from typing import Any

from tradebandit.data.reading.returns import HOLDS
from tradebandit.report.figures import count, number
from tradebandit.report.terms import terms


def heading(summary: dict[str, Any]) -> str:
    """It says how the numbers were read, so that no reading is silent."""
    read = " and ".join(dict.fromkeys(HOLDS[source["holds"]] for source in summary["sources"]))
    every = summary["every"].removeprefix("1 ")
    return (
        f"{summary['start']} to {summary['end']}: {count(summary['rounds'], 'return')}, one every {every}, "
        f"read from {read}; {', '.join(terms(summary['settings']))}"
    )


def accounts(summary: dict[str, Any]) -> dict[str, tuple[str, dict[str, Any]]]:
    """The label and the metrics of each account, by its column in `equity.csv`."""
    rows = {
        "equity": (summary["agent"]["name"], summary["agent"]["run"]),
        "equal": ("equal weights", summary["equal"]),
        "best_so_far": ("best so far", summary["best_so_far"]),
    }
    if summary["benchmark"]:
        rows["buy_and_hold"] = (summary["benchmark"], summary["buy_and_hold"])
    return rows


def by_weight(summary: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    def place(item: tuple[str, dict[str, Any]]) -> tuple[float, float]:
        return -item[1]["weight"], -(item[1]["sharpe"] or 0)

    return sorted(summary["strategies"].items(), key=place)


def listed(names: Sequence[str], most: int = 4) -> str:
    """
    >>> listed(["a"]), listed(["a", "b", "c"]), listed(list("abcdefg"))
    ('a', 'a, b and c', 'a, b, c and 4 more')
    """
    *first, last = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(first)} and {last}" if first else last


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, 3)
