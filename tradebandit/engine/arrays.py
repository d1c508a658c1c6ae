"""Array types. The lane is always the last axis."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
PerLane = float | Floats
"""A hyperparameter: one value for all lanes, or one for each."""

CACHE_LINE = 64


def aligned(shape: tuple[int, ...], value: PerLane = 0.0) -> Floats:
    """A filled array that starts on a cache line. NumPy's may not, and then a vector load can cost two."""
    size = math.prod(shape)
    room = np.empty(size + CACHE_LINE // 8)
    array = room[-room.ctypes.data % CACHE_LINE // 8 :][:size].reshape(shape)
    array[...] = value
    return array
