"""What a simulation's figures are called."""

from typing import Any

from tradebandit.report.figures import count

FINAL_ROUNDS = 30
"""A figure named `final_…` is the mean over this many last rounds."""


def label(figure: str) -> str:
    """
    >>> label("mean_reward"), label("final_loss")
    ('Mean reward', 'Loss, last 30 rounds')
    """
    if figure in ("final_loss", "final_congestion"):
        return f"{label(figure.removeprefix('final_'))}, last {FINAL_ROUNDS} rounds"
    return figure.replace("_", " ").capitalize()


def headline(case: dict[str, Any]) -> list[str]:
    """The figures to show. In a short game, a final one is only the mean of all its rounds once more."""
    repeats = ("final_loss", "final_congestion") if case["rounds"] <= FINAL_ROUNDS else ()
    return [figure for figure in case["headline"] if figure not in repeats]


def final_span(rounds: int) -> str:
    return f"the last {FINAL_ROUNDS} rounds" if rounds > FINAL_ROUNDS else f"all {count(rounds, 'round')}"
