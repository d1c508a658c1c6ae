"""Array types. The lane is always the last axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
PerLane = float | Floats
"""A hyperparameter: one value for all lanes, or one for each."""
