"""From lists and ranges, as users type them, to the values along one axis of a grid."""

import math
import re
from itertools import islice
from typing import Any

import numpy as np

from tradebandit.errors import TradebanditError, shown
from tradebandit.settings import several

MOST_VALUES = 100_000
AMOUNT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%|[a-z]*)\s*", re.IGNORECASE)
WORDS = {"true": True, "false": False, "none": None}


def expand(label: str, given: Any, whole: bool | None = False) -> list[Any]:
    """The values of a list, in which `a:b:n` stands for n evenly spaced ones from a to b.

    Between whole ends, they are rounded if `whole`, and `a:b` is every whole number unless `whole` is False.
    Messages call the axis `label`.

    >>> expand("x", "0:0.3:4"), expand("x", "2:4bars,9", True), expand("x", "1atr:2atr:3")
    ([0.0, 0.1, 0.2, 0.3], ['2bars', '3bars', '4bars', '9'], ['1atr', '1.5atr', '2atr'])
    """
    values = []
    for item in several(islice(given, MOST_VALUES + 1) if isinstance(given, range) else given):
        for part in several(item) if isinstance(item, str) else [item]:
            ranged = isinstance(part, str) and ":" in part
            values += _range(f"{label}{part}", part, whole) if ranged else [part]
        if len(values) > MOST_VALUES:
            raise TradebanditError(f"{label.rstrip('= ')} has more than {MOST_VALUES:,} values.")
    if not values:
        raise TradebanditError(f"{label.rstrip('= ')} is empty: it has 0 values.")
    return values


def _range(typed: str, text: str, whole: bool | None) -> list[Any]:
    first, last, *rest = text.split(":")
    ends = [end for end in map(AMOUNT.fullmatch, (first, last)) if end and math.isfinite(float(end[1]))]
    units, counted = (
        {end[2].lower() for end in ends} - {""},
        re.fullmatch(r"\s*-?\d{1,15}\s*", ":".join(rest)),
    )
    whole_ends = all(float(end[1]).is_integer() for end in ends)
    if len(ends) < 2 or len(units) > 1 or not (counted or (whole is not False and whole_ends and not rest)):
        raise TradebanditError(f"Write a range as first:last:count, such as 1:50:50, not {typed}.")
    (low, high), unit = (float(end[1]) for end in ends), "".join(units)
    if high < low:
        raise TradebanditError(f"{typed} runs backward, so it has 0 values. Put {last} first.")
    count = int(rest[0]) if rest else int(min(high - low, 1e15)) + 1
    if not 1 + (low < high) <= count <= MOST_VALUES:
        size = "is empty, with" if count < 1 else "asks for"
        raise TradebanditError(f"{typed} {size} {count:,} values; a range takes from 2 to {MOST_VALUES:,}.")
    values = [float(f"{value:.12g}") for value in np.linspace(low, high, count)]
    if whole_ends and (whole or (whole is None and all(value.is_integer() for value in values))):
        values = [round(value) for value in values]
    return [f"{value:.12g}{unit}" for value in values] if unit else values


def parameter_values(name: str, given: Any, whole: bool | None) -> list[Any]:
    """A parameter's distinct values: none first, then the numbers in order, then the rest.

    >>> parameter_values("stop", "2atr,5%,none,0.03,0.05", False)
    [None, 0.03, 0.05, '2atr']
    """
    values = (_value(name, item, whole) for item in expand(f"--param {name}=", given, whole))
    return sorted(dict.fromkeys(values), key=order)


def _value(name: str, item: Any, whole: bool | None) -> Any:
    value = item.item() if isinstance(item, np.generic) else item
    if isinstance(value, str):
        amount = AMOUNT.fullmatch(value)
        if not amount or amount[2] not in ("", "%"):
            return WORDS.get(value.lower(), value)
        value = (
            int(value)
            if re.fullmatch(r"[-+]?\d{1,18}", value)
            else float(amount[1]) / (100 if amount[2] else 1)
        )
    if isinstance(value, float) and math.isfinite(value):
        value = float(f"{value:.12g}")  # np.arange(0.1, 0.4, 0.1) holds 0.30000000000000004
        return int(value) if whole and value.is_integer() else value
    if value is None or isinstance(value, int):
        return value
    raise TradebanditError(f"--param {name} takes numbers and words, not {shown(item)}.")


def order(value: Any) -> tuple[int, str, float]:
    """A key that sorts any values of a parameter: 9bars comes before 10bars."""
    if isinstance(value, int | float):
        return 1, "", value
    if amount := AMOUNT.fullmatch(str(value)):
        return 2, amount[2], float(amount[1])
    return (0, "", 0) if value is None else (3, str(value), 0)
