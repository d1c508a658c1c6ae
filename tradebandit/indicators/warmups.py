"""How many bars the indicators that a bot asks for need.

An input that begins on the row where an earlier result began was made from that result, whatever arithmetic
came between, so their warm-ups add up. An input that begins on any other row is only a late listing.
"""

from collections.abc import Sequence
from contextvars import ContextVar

import numpy as np

from tradebandit.engine import Floats


class noting_warmups:
    """Collect the warm-up of every indicator that is asked for inside the block."""

    def __enter__(self) -> list[int]:
        self._noted: list[int] = []
        self._by_first_row: dict[int, int] = {}
        self._token = NOTING.set(self)
        return self._noted

    def __exit__(self, *error: object) -> None:
        NOTING.reset(self._token)

    def add(self, first_row: int, lines: tuple[int, ...]) -> None:
        """Note `lines` that each begin so many bars after their input, which began on `first_row`."""
        inherited = self._by_first_row.get(first_row, 0)
        for bars in lines:
            self._by_first_row[first_row + bars] = inherited + bars
            self._noted.append(inherited + bars)


NOTING: ContextVar[noting_warmups | None] = ContextVar("noting", default=None)


def first_row(inputs: Sequence[Floats]) -> int:
    """Where all the inputs have begun; a table begins with its earliest column."""
    return max(map(_first_row, inputs))


def _first_row(values: Floats) -> int:
    if not values.size or values.item(0) == values.item(0):
        return 0
    known = ~np.isnan(values).reshape(len(values), -1).all(axis=1)
    return int(known.argmax()) if known.any() else len(values)
