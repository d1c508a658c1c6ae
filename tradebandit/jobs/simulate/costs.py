"""Read the testbed's table of costs."""

import csv
import math
from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tradebandit.data.reading.delimited import best_split
from tradebandit.data.reading.layout import HEAD_ROWS, Layout
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError

MOST_BYTES = 100_000_000
COUNTERS = ("", "round", "t", "index")
"""Headings under which a first column only numbers the rounds."""


def read_costs(path: Path) -> Floats:
    """A text table with a row a round and a column an arm. Rows above it that hold no number are headings."""
    if not path.is_file():
        raise TradebanditError(f"There is no file {path}. The testbed's --data is a CSV file of costs.")
    if path.stat().st_size > MOST_BYTES:
        raise TradebanditError(f"{path} is larger than the limit of 100 MB. Keep fewer rounds.")
    # Only the headings can hold more than ASCII, and they are not kept.
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise TradebanditError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.")
    lines = text.splitlines()
    costs, first, arms = array("d"), 0, 0
    try:
        separator, _ = best_split(lines[:HEAD_ROWS], _numbers_found) or (",", None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row in reader:
            while row and not row[-1].strip():
                row.pop()
            values = [_number(cell) for cell in row]
            if not row or (not arms and all(map(math.isnan, values))):
                first = row[0].strip().lower() in COUNTERS if row else first
                continue
            arms = arms or len(row) - first
            place = f"{path}, line {reader.line_num}"
            if len(row) - first != arms:
                raise TradebanditError(
                    f"{place}: there are {len(row) - first} costs, not {arms}. Mend the row."
                )
            for cell, value in zip(row[first:], values[first:], strict=True):
                if not 0 <= value <= 1:
                    raise TradebanditError(f"{place}: {cell[:20]!r} is no cost. Use numbers from 0 to 1.")
            costs.extend(values[first:])
    except csv.Error as error:
        raise TradebanditError(f"{path}: {error}. Save it again as CSV.") from error
    if arms < 2:
        raise TradebanditError(
            f"{path} needs a row of costs for each round, with a column for each of 2+ arms."
        )
    return np.array(costs).reshape(-1, arms)


def _numbers_found(rows: Iterable[list[str]]) -> Layout | None:
    """As strong as its rows of nothing but numbers are many."""
    filled = ([cell for cell in row if cell.strip()] for row in rows)
    count = sum(len(row) > 1 and not any(math.isnan(_number(cell)) for cell in row) for row in filled)
    return Layout([], 0, 0, (count, 0)) if count else None


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
