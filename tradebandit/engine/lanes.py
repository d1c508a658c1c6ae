"""Lanes and their random numbers.

A random number is a pure function of (seed, player, round, stream). So a lane draws the same numbers
alone or in any batch, and nothing random has to be saved.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tradebandit.engine.arrays import Floats, Ints, PerLane, aligned
from tradebandit.engine.compiled import folder_kernel, step

ARM_STREAM = 0
"""The loop draws arms from this stream. Markets use streams 1 to 99, and policies 100 and up."""


class Lanes:
    """The learners that play side by side.

    >>> lanes = Lanes(seeds=[7, 8, 9])
    >>> bool(lanes.uniform(round=3, stream=1)[1] == Lanes([8]).uniform(3, 1)[0])
    True
    """

    def __init__(self, seeds: ArrayLike, players: ArrayLike = 0) -> None:
        self.seeds, self.players = (np.array(a, np.int64) for a in np.broadcast_arrays(seeds, players))
        self.count = len(self.seeds)
        self.keys, self._scratch = np.empty((2, self.count), np.uint32), np.empty((2, self.count))
        _fill_keys(self.seeds, self.players, self.keys)

    def spread(self, value: PerLane) -> Floats:
        """A hyperparameter as a fresh array with one value a lane."""
        return aligned((self.count,), value)

    def uniform(self, round: int, stream: int, rows: int | None = None) -> Floats:
        """Numbers strictly between 0 and 1, shaped (lanes,), or (rows, lanes) when `rows` is given."""
        out = np.empty((1 if rows is None else rows, self.count))
        _fill_uniform(self.keys, round, stream, out)
        return out[0] if rows is None else out

    def normal(self, round: int, stream: int, rows: int | None = None) -> Floats:
        """Standard normal numbers, shaped as in `uniform`."""
        from scipy.special import ndtri

        return ndtri(self.uniform(round, stream, rows))

    def draw(self, probabilities: Floats, round: int, stream: int = ARM_STREAM) -> Ints:
        """One arm a lane, from `probabilities` shaped (arms, lanes)."""
        probabilities = np.ascontiguousarray(probabilities, np.float64)
        if probabilities.ndim != 2 or probabilities.shape[1] != self.count:
            raise ValueError(f"Probabilities must be shaped (arms, {self.count}), not {probabilities.shape}.")
        arm = np.empty(self.count, np.int32)
        if _draw(self.keys, round, stream, probabilities, arm, self._scratch):
            raise ValueError(f"The probabilities of round {round} do not add up to 1.")
        return arm


@step
def _mix64(x: Any) -> Any:
    """SplitMix64's step (Steele, Lea and Flood 2014)."""
    x = np.uint64(x) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@step
def _mix32(x: Any) -> Any:
    """MurmurHash3's finaliser. The per-lane work is in 32 bits, which vectorises where 64 does not."""
    x = np.uint32(np.uint32(x ^ (x >> np.uint32(16))) * np.uint32(0x85EBCA6B))
    x = np.uint32(np.uint32(x ^ (x >> np.uint32(13))) * np.uint32(0xC2B2AE35))
    return np.uint32(x ^ (x >> np.uint32(16)))


@step
def _halves(first: int, second: int) -> tuple[Any, Any]:
    key = _mix64(_mix64(first) ^ np.uint64(second))
    return np.uint32(key), np.uint32(key >> np.uint64(32))


@folder_kernel
def _fill_keys(seeds: Ints, players: Ints, keys: Ints) -> None:
    for lane in range(seeds.size):
        keys[0, lane], keys[1, lane] = _halves(seeds[lane], players[lane])


@step
def _bits(keys: Ints, lane: int, low: Any, high: Any) -> Any:
    return np.int32(
        _mix32(np.uint32(_mix32(np.uint32(keys[0, lane] ^ low)) + np.uint32(keys[1, lane] + high)))
    )


@step
def _unit(bits: Any) -> float:
    return (bits + 2147483648.5) * 2.0**-32


@folder_kernel
def _fill_uniform(keys: Ints, round: int, stream: int, out: Floats) -> None:
    for row in range(out.shape[0]):
        low, high = _halves(~round, stream + (row << 32))
        for lane in range(out.shape[1]):
            out[row, lane] = _unit(_bits(keys, lane, low, high))


@folder_kernel
def _draw(keys: Ints, round: int, stream: int, probabilities: Floats, arm: Ints, scratch: Floats) -> bool:
    """Fill `arm`, and say whether any lane's probabilities were no distribution."""
    (arms, lanes), faults = probabilities.shape, 0
    low, high = _halves(~round, stream)
    for lane in range(lanes):  # a pass of its own, since twice as many lanes fit a vector in 32 bits
        arm[lane] = _bits(keys, lane, low, high)
    if arms == 2:
        for lane in range(lanes):
            arm[lane] = _unit(arm[lane]) >= probabilities[0, lane]
            faults += _is_not_one(probabilities[0, lane] + probabilities[1, lane])
        return faults > 0
    uniform, below = scratch[0], scratch[1]
    for lane in range(lanes):
        uniform[lane], below[lane], arm[lane] = _unit(arm[lane]), probabilities[0, lane], 0
    for index in range(1, arms):
        for lane in range(lanes):
            arm[lane] += uniform[lane] >= below[lane]
            below[lane] += probabilities[index, lane]
    for lane in range(lanes):
        faults += _is_not_one(below[lane])
    return faults > 0


@step
def _is_not_one(total: float) -> bool:
    return not math.fabs(total - 1.0) < 1e-6
