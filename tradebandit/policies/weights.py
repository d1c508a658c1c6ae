"""Steps that several policies share. Sums run in a fixed order, so a lane's bits ignore the batch."""

import numpy as np

from tradebandit.engine import Floats, kernel


@kernel
def total(values: Floats) -> Floats:
    """The sum over the first axis."""
    sums = np.zeros(values.shape[1])
    for row in range(values.shape[0]):
        for lane in range(values.shape[1]):
            sums[lane] += values[row, lane]
    return sums


@kernel
def softmax(scores: Floats) -> Floats:
    """Probabilities in proportion to exp(scores), over the first axis, without overflow.

    >>> softmax(np.array([[1000.0, -1000.0], [999.0, -1001.0]])).round(5).T.tolist()
    [[0.73106, 0.26894], [0.73106, 0.26894]]
    """
    rows, lanes = scores.shape
    weights = np.empty((rows, lanes))
    for lane in range(lanes):
        top, mass = -np.inf, 0.0
        for row in range(rows):
            top = max(top, scores[row, lane])
        for row in range(rows):
            weights[row, lane] = np.exp(scores[row, lane] - top)
            mass += weights[row, lane]
        for row in range(rows):
            weights[row, lane] /= mass
    return weights
