"""Compute each distinct indicator once, however many variants of a bot ask for it."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import Any

import numpy as np

from tradebandit.engine import Floats
from tradebandit.indicators.kinds import Values, numbers

MOST_BYTES = 256 * 2**20
ENTRY_BYTES = 500
"""About what an entry takes beside its numbers."""
SAMPLES = 64


def frozen(values: Values) -> Floats:
    """A copy that cannot change. Inside `remembering`, it is known at a glance, and not by its contents."""
    array = np.array(numbers(values), order="F")
    array.setflags(write=False)
    return array


def is_frozen(array: Any) -> bool:
    return type(array) is np.ndarray and array.base is None and not array.flags.writeable


class Memory:
    """Results by indicator, parameters and inputs. When it is full it starts afresh."""

    def __init__(self, most_bytes: int) -> None:
        self.results: dict[Hashable, Any] = {}
        self._frozen: dict[int, Floats] = {}
        self._contents: dict[Hashable, list[tuple[bytes, int]]] = {}
        self._tags = count(-1, -1)
        self._most_bytes, self._bytes = most_bytes, 0

    def tag(self, array: Floats) -> int:
        """A number that stands for what `array` holds now, even if its owner changes it later."""
        if id(array) in self._frozen:
            return id(array)
        if is_frozen(array):
            self._bytes += array.nbytes + ENTRY_BYTES
            self._frozen[id(array)] = array  # held, so that no other array gets its id
            return id(array)
        flat = array.ravel("A")
        sample = array.shape, array.flags.f_contiguous, flat[:: len(flat) // SAMPLES | 1].tobytes()
        alike = self._contents.setdefault(sample, [])
        for known, tag in alike:
            if known.startswith(flat.data):  # they are equally long, and this compares without a copy
                return tag
        self._bytes += flat.nbytes + ENTRY_BYTES
        alike.append((flat.tobytes(), tag := next(self._tags)))
        return tag

    def keep(self, key: Hashable, result: Any, size: int) -> None:
        self.results[key] = result
        self._bytes += size + ENTRY_BYTES
        if self._bytes > self._most_bytes:
            for store in (self.results, self._frozen, self._contents):
                store.clear()
            self._bytes = 0


MEMORY: ContextVar[Memory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(most_bytes: int = MOST_BYTES) -> Iterator[None]:
    """Inside the block, an indicator is computed once for the same numbers and parameters.

    Callers get a copy of the result, which they may change. Only for `frozen` inputs is it shared, and
    frozen too. A block inside another uses the outer one's memory.
    """
    token = MEMORY.set(MEMORY.get() or Memory(most_bytes))
    try:
        yield
    finally:
        MEMORY.reset(token)
