"""Colours that stay apart under colour blindness: Paul Tol's muted scheme, and Okabe and Ito's."""

from collections.abc import Iterable

AGENT, SECOND, HOLDING = "#0072b2", "#d55e00", "#1c2430"
GAIN, LOSS, OTHER = "#0072b2", "#d55e00", "#aab2bd"
STOP, TAKE = "#b3123b", "#009e73"
INK, FAINT, GRID = "#1c2430", "#5d6877", "#e9ecf1"
BOTS = ("#ddcc77", "#44aa99", "#cc6677", "#332288", "#88ccee", "#aa4499", "#117733", "#999933", "#882255")
SYMBOLS = (*BOTS, "#0072b2", "#e69f00", "#6b4e3d")
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#1c2430")
BLUES = [[0, "#f3f7fb"], [0.5, "#7db4d9"], [1, "#08457e"]]
HEAT = [[0, "#f6d98a"], [0.5, "#e0701a"], [1, "#6b0f2b"]]
DIVERGING = [[0, "#c45500"], [0.5, "#f7f7f7"], [1, "#0067a3"]]


def assign(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name, in turn."""
    return {name: SERIES[index % len(SERIES)] for index, name in enumerate(names)}


def faded(colour: str, opacity: float) -> str:
    """
    >>> faded("#0072b2", 0.2)
    'rgba(0,114,178,0.20)'
    """
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def shade(value: float, full: float) -> str:
    """A background for a gain or a loss, strongest from `full` on, and always light enough for dark text."""
    return faded(GAIN if value > 0 else LOSS, 0.55 * min(1, abs(value) / full)) if value and full else ""
