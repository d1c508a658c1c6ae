"""Passes over the weights of experts who advise arms, for the lanes from `low` to `high`.

Lanes are innermost and unsigned, so that they vectorise. A pass takes two arms and three experts at a time,
to spare loads.
"""

from typing import Any

import numpy as np

from tradebandit.engine import Floats, Ints, step

TILE = 512
"""Lanes that go through every pass together, so that they stay in the processor's nearest cache."""
LEAST_WEIGHT = 1e-200
"""A weight never falls to zero, from which it could not return."""


@step
def tile(first: int, lanes: int) -> tuple[Any, Any]:
    return np.uint64(first), np.uint64(first + TILE if first + TILE < lanes else lanes)


@step
def floored(weight: float) -> float:
    return weight if weight > LEAST_WEIGHT else LEAST_WEIGHT


@step
def add_up_backing(weights: Floats, advice: Ints, low: int, high: int, backing: Floats) -> None:
    """The weight behind each arm. `backing` has an even number of rows."""
    experts = weights.shape[0]
    for arm in range(0, backing.shape[0], 2):
        this, other = backing[arm], backing[arm + 1]
        for lane in range(low, high):
            this[lane], other[lane] = _votes(weights, advice, np.int64(0), lane, arm)
        for expert in range(1, experts - 2, 3):
            for lane in range(low, high):
                a, b = _votes(weights, advice, expert, lane, arm)
                c, d = _votes(weights, advice, expert + 1, lane, arm)
                e, f = _votes(weights, advice, expert + 2, lane, arm)
                this[lane], other[lane] = this[lane] + (a + c + e), other[lane] + (b + d + f)
        for expert in range(experts - (experts - 1) % 3, experts):
            for lane in range(low, high):
                a, b = _votes(weights, advice, expert, lane, arm)
                this[lane], other[lane] = this[lane] + a, other[lane] + b


@step
def _votes(weights: Floats, advice: Ints, expert: Any, lane: int, arm: int) -> tuple[float, float]:
    weight, advised = weights[expert, lane], advice[expert, lane]
    return weight if advised == arm else 0.0, weight if advised == arm + 1 else 0.0


@step
def split_camps(backing: Floats, played: Ints, low: int, high: int, backers: Floats, others: Floats) -> None:
    """The weight behind the arm played, and behind the rest. These two count their lanes from `low`."""
    for lane in range(low, high):
        first, second, arm = backing[0, lane], backing[1, lane], played[lane]
        backers[lane - low] = first if arm == 0 else second if arm == 1 else 0.0
        others[lane - low] = second if arm == 0 else first if arm == 1 else first + second
    for arm in range(2, backing.shape[0]):
        for lane in range(low, high):
            weight = backing[arm, lane]
            backers[lane - low] += weight if played[lane] == arm else 0.0
            others[lane - low] += 0.0 if played[lane] == arm else weight


@step
def scale_camps(
    weights: Floats, advice: Ints, played: Ints, low: int, high: int, backers: Floats, others: Floats
) -> None:
    """Multiply each expert's weight by the factor of its camp."""
    experts = weights.shape[0]
    for expert in range(0, experts - 2, 3):
        for lane in range(low, high):
            arm, backed, spared = played[lane], backers[lane - low], others[lane - low]
            a = weights[expert, lane] * (backed if advice[expert, lane] == arm else spared)
            b = weights[expert + 1, lane] * (backed if advice[expert + 1, lane] == arm else spared)
            c = weights[expert + 2, lane] * (backed if advice[expert + 2, lane] == arm else spared)
            weights[expert, lane], weights[expert + 1, lane], weights[expert + 2, lane] = (
                floored(a),
                floored(b),
                floored(c),
            )
    for expert in range(experts - experts % 3, experts):
        for lane in range(low, high):
            arm, backed, spared = played[lane], backers[lane - low], others[lane - low]
            weights[expert, lane] = floored(
                weights[expert, lane] * (backed if advice[expert, lane] == arm else spared)
            )
