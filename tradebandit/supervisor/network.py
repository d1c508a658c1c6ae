"""A trained network, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats

Layers = tuple[int, ...]
"""A topology: the number of units in each hidden layer."""
FARTHEST = 5.0
"""In deviations. A feature beyond anything seen in training counts as being this far out."""


def _times(rows: Floats, matrix: Floats) -> Floats:
    # Unlike `@`, this gives a row the same bits however many others come with it.
    return np.einsum("ri,io->ro", rows, matrix)


@dataclass(frozen=True)
class Transform:
    """Standardises the inputs, and projects them on their principal components."""

    mean: Floats
    scale: Floats
    components: Floats
    """(inputs, components). An input that was constant in training has a row of zeros."""

    def __call__(self, inputs: Floats) -> Floats:
        """An undefined input counts as average."""
        standard = np.nan_to_num((inputs - self.mean) / self.scale).clip(-FARTHEST, FARTHEST)
        return _times(standard, self.components)


@dataclass(frozen=True)
class Network:
    transform: Transform
    weights: list[Floats]
    biases: list[Floats]
    """The last layer is linear, and its output is in the unit of the results."""

    @property
    def layers(self) -> Layers:
        return tuple(len(bias) for bias in self.biases[:-1])

    def predict(self, inputs: Floats) -> Floats:
        return self.respond(self.transform(inputs))

    def respond(self, signals: Floats) -> Floats:
        """The prediction for inputs that are already transformed."""
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            signals = np.tanh(_times(signals, weight) + bias)
        return (_times(signals, self.weights[-1]) + self.biases[-1])[:, 0]
