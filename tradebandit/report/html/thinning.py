"""Fewer points that draw the same picture."""

import numpy as np

from tradebandit.engine import Floats, Ints


def extremes(values: Floats, most: int) -> Ints:
    """At most `most` places in order: both ends, and the lowest and highest of each stretch between them.

    >>> extremes(np.array([3.0, 4, 9, 5, 5, 1, 2, 3]), 4)
    array([0, 2, 5, 7])
    """
    count = len(values)
    if count <= most:
        return np.arange(count)
    width = -(-count // (most // 2 - 1))
    stretches = np.append(values, np.full(-count % width, values[-1])).reshape(-1, width)
    low = high = stretches
    if (gaps := np.isnan(stretches)).any():
        low, high = np.where(gaps, np.inf, stretches), np.where(gaps, -np.inf, stretches)
    first = np.arange(0, count, width)
    return np.unique(np.concatenate([[0, count - 1], first + low.argmin(1), first + high.argmax(1)]))


def stretches(count: int, most: int) -> tuple[Ints, Ints]:
    """The first and the last place of each of at most `most` even stretches."""
    first = np.arange(0, count, -(-count // most))
    return first, np.append(first[1:], count) - 1


def averaged(values: Floats, most: int) -> tuple[Ints, Floats]:
    """The last place of each of at most `most` stretches of the last axis, and the mean over it."""
    first, last = stretches(values.shape[-1], most)
    return last, np.add.reduceat(values, first, axis=-1) / (last - first + 1)
