"""Trades, joined to the state of the market in which each was opened."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from tradebandit.engine import Bools, Floats, Ints

STILL_OPEN = np.iinfo(np.int64).max
LEAST_CASES = 40
"""Closed trades, below which no network is trained."""
CONSTANT = 1e-9
"""A deviation below this is rounding noise."""


@dataclass(frozen=True)
class Cases:
    """In order of entry. All times are bars."""

    opened: Ints
    """The last bar that had finished at the entry."""
    closed: Ints
    """The bar during which the trade ended, or `STILL_OPEN`. From its close on, the result is known."""
    results: Floats
    """NaN while open."""
    inputs: Floats

    def __len__(self) -> int:
        return len(self.opened)

    def __getitem__(self, rows: Any) -> "Cases":
        return Cases(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def sides(self) -> Floats:
        return self.inputs[:, -1]

    def known_at(self, bar: int) -> "Cases":
        """Those that had ended by the close of `bar`. Whatever is fitted gets its trades through here."""
        return self[self.closed <= bar]


def moments(inputs: Floats) -> tuple[Floats, Floats, Bools]:
    """Each input's mean and deviation where it is defined, and whether it varies at all."""
    defined = np.ma.masked_invalid(inputs)
    deviation = defined.std(axis=0).filled(0.0)
    return defined.mean(axis=0).filled(0.0), deviation, deviation > CONSTANT
