"""A trained network, as plain arrays."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError

Layers = tuple[int, ...]
"""A topology: the number of units in each hidden layer."""
TOPOLOGIES: tuple[Layers, ...] = ((2,), (4,), (8,), (8, 4))
MOST_TOPOLOGIES, MOST_LAYERS, MOST_UNITS = 20, 4, 256
FARTHEST = 5.0
"""In deviations. A feature beyond anything seen in training counts as being this far out."""


def spell(layers: Layers) -> str:
    return "x".join(map(str, layers))


def choose_topologies(typed: Iterable[object]) -> tuple[Layers, ...]:
    """
    >>> choose_topologies([4, "8x4", (8, 4)])
    ((4,), (8, 4))
    """
    chosen = []
    for one in typed:
        text = spell(tuple(one)) if isinstance(one, tuple | list) else str(one)
        sizes = re.split(r"\s*[x×-]\s*", text.strip().lower())
        layers = tuple(int(size) if re.fullmatch("[0-9]{1,9}", size) else 0 for size in sizes)
        if len(layers) > MOST_LAYERS or not all(1 <= units <= MOST_UNITS for units in layers):
            raise TradebanditError(
                f"A topology is up to {MOST_LAYERS} hidden layers of 1 to {MOST_UNITS} units, "
                f"such as 4 or 8x4, not {text!r}."
            )
        chosen.append(layers)
    if not 1 <= len(chosen) <= MOST_TOPOLOGIES:
        raise TradebanditError(f"Give from 1 to {MOST_TOPOLOGIES} topologies, such as 4,8x4.")
    return tuple(dict.fromkeys(chosen))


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
