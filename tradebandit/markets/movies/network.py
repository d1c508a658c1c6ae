"""The network expert: 120 and 70 ReLU units, and an output for each genre.

It is written out because a round reveals only some outputs' targets, which scikit-learn cannot leave out.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from tradebandit.engine import Floats

HIDDEN = (120, 70)
EPOCHS, LEARNING_RATE = 170, 0.01
PENALTIES = (1e-2, 1e-3, 3e-4, 1e-4)
Predictor = Callable[[Floats], Floats]


def fit_network(features: Floats, sums: Floats, counts: Floats) -> Predictor:
    """Predict each genre's reward from users' `features`. A fifth of those users choose the L2 penalty."""
    cut = len(features) // 5

    def held_out_error(penalty: float) -> float:
        predicted = _train(features[cut:], sums[cut:], counts[cut:], penalty)(features[:cut])
        return (predicted * (counts[:cut] * predicted - 2 * sums[:cut])).sum()

    return _train(features, sums, counts, min(PENALTIES, key=held_out_error))


def _forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """Every layer's values. The last row of a layer holds its biases."""
    values = [inputs]
    for layer in layers:
        total = values[-1] @ layer[:-1] + layer[-1]
        values.append(total if layer is layers[-1] else np.maximum(total, 0))
    return values


def _train(features: Floats, sums: Floats, counts: Floats, penalty: float) -> Predictor:
    """Full-batch Adam on the squared error of the rewards seen. Users with one context share a row."""
    inputs, row = np.unique(features, axis=0, return_inverse=True)
    pooling = (np.arange(len(inputs))[:, None] == row.ravel()) / max(counts.sum(), 1)
    rewards, shares = pooling @ sums, pooling @ counts
    random = np.random.default_rng(0)
    sizes = (inputs.shape[1], *HIDDEN, sums.shape[1])
    layers = [random.normal(0, ins**-0.5, (ins + 1, outs)) for ins, outs in pairwise(sizes)]
    layers[-1][-1] = rewards.sum()
    moments = [np.zeros((2, *layer.shape)) for layer in layers]
    for epoch in range(1, EPOCHS + 1):
        *values, output = _forward(layers, inputs)
        error = shares * output - rewards
        step = LEARNING_RATE * np.sqrt(1 - 0.999**epoch) / (1 - 0.9**epoch)
        for layer, below, (mean, square) in zip(layers[::-1], values[::-1], moments[::-1], strict=True):
            gradient = np.vstack([below.T @ error + penalty * layer[:-1], error.sum(axis=0)])
            error = (error @ layer[:-1].T) * (below > 0)
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            layer -= step * mean / (np.sqrt(square) + 1e-10)
    return lambda contexts: _forward(layers, contexts)[-1]
