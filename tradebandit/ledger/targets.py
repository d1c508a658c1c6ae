"""What bots want, when they act, and their exits."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tradebandit.engine import Floats, Ints

BUY, SELL, SHORT, COVER = 1, 2, 4, 8
OFF_SCHEDULE = 16
"""The signals are followed on this row, but nothing is ordered."""
STARTS_SHORT = 32
"""A bot that has not yet traded, and does not buy, sells short."""
ALWAYS = -1.0
"""The drift of an account that is set to its weights on every row."""

OPTIONS = np.dtype([
    ("stop", "f8"),  # the three distances as shares of the price; infinite where there is no such exit
    ("trail", "f8"),
    ("take", "f8"),
    ("max_bars", "i8"),  # 0 for no limit
    ("drift", "f8"),
    ("out", "f8"),
    ("scheduled", "?"),  # whether the bot comes back from an exit at its next scheduled close
    ("has_exits", "?"),
], align=True)  # fmt: skip


@lru_cache(maxsize=4096)
def options(
    stop: float = np.inf,
    trail: float = np.inf,
    take: float = np.inf,
    max_bars: int = 0,
    drift: float = ALWAYS,
    out: float = np.nan,
    scheduled: bool = False,
) -> np.ndarray:
    """One lane's `OPTIONS`. An account is set to its weights when one changes, or when it is `drift` away.

    With `out`, the weights are an agent's positions from `out` to 1. Between those two only the drift counts,
    and at either end the shares are kept.
    """
    has_exits = min(stop, trail, take) < np.inf or max_bars > 0
    return np.array([(stop, trail, take, max_bars, drift, out, scheduled, has_exits)], OPTIONS)


NO_OPTIONS = options()


class Targets(NamedTuple):
    """Trades, from `signals`, or else weights to keep. There is a row for each of `bars`.

    Every other array starts with the lanes. An axis of length 1 stands for all of its kind.
    """

    bars: Ints
    """The rising bars at whose close the bot is read."""
    signals: NDArray[np.uint8] = np.zeros((1, 1, 0), np.uint8)
    """(lanes, symbols, rows) of the flags above; with no rows for a bot that keeps weights."""
    weights: Floats = np.ones((1, 1, 1))
    """(lanes, rows, symbols): the weights to keep, or the size of a trade that is entered on that row."""
    gaps: Floats = np.zeros((1, 3, 1, 1))
    """(lanes, 3, rows, symbols): amounts that add to the distance of a stop, trail and take entered there."""
    options: np.ndarray = NO_OPTIONS

    @classmethod
    def stack(cls, parts: Sequence["Targets"]) -> "Targets":
        """One lane each, from targets of one lane that have the same rows."""
        if len(parts) == 1:
            return parts[0]

        def joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
            if len(set(map(id, arrays))) == 1:
                return arrays[0]
            alike = len({array.shape for array in arrays}) == 1
            return np.concatenate(arrays if alike else np.broadcast_arrays(*arrays), dtype=arrays[0].dtype)

        # Not zip(*parts): its iterator for each part would wake the garbage collector.
        fields = (joined(list(map(attrgetter(name), parts))) for name in cls._fields[1:])
        return cls(parts[0].bars, *fields)

    @property
    def lanes(self) -> int:
        return max(len(array) for array in self[1:])

    @property
    def makes_trades(self) -> bool:
        return self.signals.shape[2] > 0

    def of_lanes(self, lanes: slice | Ints) -> "Targets":
        arrays: list[Any] = [array if len(array) == 1 else array[lanes] for array in self[1:]]
        return Targets(self.bars, *arrays)
