"""A road network, and the two that need no files."""

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from tradebandit.engine import Floats, Ints


@dataclass(frozen=True)
class Network:
    """Links run from `tail` to `head`, and take free_time × (1 + b (load / capacity) ^ power)."""

    name: str
    tail: Ints
    head: Ints
    capacity: Floats
    free_time: Floats
    b: Floats
    power: Floats
    origin: Ints
    destination: Ints
    demand: Floats
    """One value for each origin and destination."""
    first_thru_node: int = 1
    """No route passes through a node with a lower number."""
    places: dict[int, tuple[float, float]] | None = None
    """Each node's x and y, where they are known."""
    notes: tuple[str, ...] = ()
    """What was left out of its files."""

    def congestion(self, loads: Floats, capacity: Floats, links: Ints | slice = slice(None)) -> Floats:
        """The delay on `links` as a multiple of their free-flow time."""
        return self.b[links] * (loads / capacity[..., links]) ** self.power[links]

    def time(self, loads: Floats, capacity: Floats, links: Ints | slice = slice(None)) -> Floats:
        return self.free_time[links] * (1 + self.congestion(loads, capacity, links))

    def without(self, tail: int, head: int) -> "Network":
        """The network with one link closed."""
        kept = (self.tail != tail) | (self.head != head)
        columns = ("tail", "head", "capacity", "free_time", "b", "power")
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})


def generated_town(side: int = 4, seed: int = 0, b: float = 0.15, power: float = 4.0) -> Network:
    """An invented grid of two-way streets, with trips between all its corners. Every other street is wide."""
    random = np.random.default_rng(seed)
    cells = [(x, y) for y in range(side) for x in range(side)]
    pairs = np.array(list(permutations(range(len(cells)), 2)))
    spots = np.array(cells) + random.uniform(-0.25, 0.25, (len(cells), 2))
    start, end = np.array(cells)[pairs.T]
    streets = np.abs(start - end).sum(axis=1) == 1
    wide = ((start == end) & (start % 2 == 0)).any(axis=1)[streets]
    tail, head = pairs[streets].T
    return Network(
        name="generated town",
        tail=tail + 1,
        head=head + 1,
        capacity=np.where(wide, 90, 35) * side**3 * random.uniform(0.7, 1.3, len(tail)),
        free_time=4 * np.linalg.norm(spots[tail] - spots[head], axis=1),
        b=np.full(len(tail), b),
        power=np.full(len(tail), power),
        origin=pairs[:, 0] + 1,
        destination=pairs[:, 1] + 1,
        demand=random.integers(1, 8, len(pairs)).astype(np.float64) * 100,
        places={node: (x, y) for node, (x, y) in enumerate(spots.tolist(), 1)},
    )


def braess() -> Network:
    """Braess 1968: six cars go from 1 to 2, over links that take 10 x, 50 + x and, from 3 to 4, 10 + x."""
    empty = np.array([1e-8, 50, 10, 50, 1e-8])
    return Network(
        name="Braess",
        tail=np.array([1, 1, 3, 3, 4]),
        head=np.array([3, 4, 4, 2, 2]),
        capacity=np.ones(5),
        free_time=empty,
        b=np.array([10, 1, 1, 1, 10]) / empty,
        power=np.ones(5),
        origin=np.array([1]),
        destination=np.array([2]),
        demand=np.array([6.0]),
        places={1: (0, 0), 2: (2, 0), 3: (1, 0.6), 4: (1, -0.6)},
    )
