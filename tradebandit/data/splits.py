"""Tell a split from a move in price."""

from fractions import Fraction

import numpy as np

LEAST = 1.18
"""A smaller gap cannot be told from an ordinary day."""
_SIMPLE = [Fraction(text) for text in ["6/5", "5/4", "4/3", "7/5", "3/2", "5/3", "2", "5/2"]]


def nearest(ratio: float) -> Fraction:
    """The split, in new shares for an old one, that is nearest to `ratio`.

    >>> str(nearest(1.52)), str(nearest(0.13))
    ('3/2', '1/8')
    """
    if ratio < 1:
        return 1 / nearest(1 / max(ratio, 1e-9))
    whole = Fraction(max(3, round(min(ratio, 1e9))))
    return min([*_SIMPLE, whole], key=lambda simple: abs(np.log(ratio / simple)))


def is_small(ratio: float) -> bool:
    """Too small for the prices to confirm, so that the user's word decides."""
    return 1 / LEAST < ratio < LEAST


def shows(fall: float, ratio: float | Fraction) -> bool:
    """Whether a split by `ratio` explains `fall`, one price over the next, better than none does."""
    return bool(abs(np.log(fall / ratio)) < abs(np.log(fall)))
