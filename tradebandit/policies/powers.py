"""Powers of two for many lanes at once. The C library's cannot be vectorised."""

import math

import numpy as np

from tradebandit.engine import step

LN2 = math.log(2)
MOST_DOUBLINGS = 332.0
"""Powers stay within 1e±100."""
ROUNDER = 1.5 * 2.0**52
"""Adding this leaves a float's nearest whole number in its lowest bits."""


@step
def bounded(x: float) -> float:
    x = x if x > -MOST_DOUBLINGS else -MOST_DOUBLINGS
    return x if x < MOST_DOUBLINGS else MOST_DOUBLINGS


@step
def power_of_two(x: float) -> tuple[float, float]:
    """2 ** x to 1e-14 for a `bounded` x, as a numerator and a denominator, which spares a division."""
    shifted = x + ROUNDER
    whole = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    # Padé's (5, 5) approximant of exp, for the fraction.
    rest = (x - (shifted - ROUNDER)) * LN2
    square = rest * rest
    even, odd = 30240 + square * (3360 + square * 30), rest * (15120 + square * (420 + square))
    return (even + odd) * whole, even - odd
