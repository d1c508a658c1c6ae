"""Exact Beta draws for many lanes at once.

A Beta is a ratio of two Gammas, drawn by Marsaglia and Tsang's method (2000). The first pass is plain
arithmetic, which vectorises, and keeps every pair that a cheap bound accepts. The few left over get the full
test, one by one.
"""

from typing import Any

import numpy as np

from tradebandit.engine import Floats, Lanes, kernel


def draw_beta(alpha: Floats, beta: Floats, lanes: Lanes, round: int, stream: int) -> Floats:
    """A draw for each entry of `alpha` and `beta`, which are shaped (rows, lanes) and at least 1."""
    uniform = lanes.uniform(round, stream, 3 * len(alpha)).reshape(3, -1)
    return _draw(alpha.ravel(), beta.ravel(), uniform).reshape(alpha.shape)


@kernel
def _log(x: float) -> float:
    """ln x to 1e-12, from the exponent's bits and the series of artanh."""
    bits = np.float64(x).view(np.int64) + 0x00095F619980C433  # so that the mantissa lies within √2 of 1
    exponent = np.int64((bits >> 52) | 0x4330000000000000).view(np.float64) - (2.0**52 + 1023)
    mantissa = np.int64((bits & 0x000FFFFFFFFFFFFF) + 0x3FE6A09E667F3BCD).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    z2 = z * z
    series = (2 + z * (2 / 3)) + z2 * ((2 / 5 + z * (2 / 7)) + z2 * ((2 / 9 + z * (2 / 11)) + z2 * (2 / 13)))
    return exponent * 0.6931471805599453 + s * series


@kernel
def _normals(first: float, second: float) -> tuple[float, float]:
    """Box and Muller's pair, to 1e-9. The angle's quarter is small enough for short series."""
    x = (second - 0.5) * (np.pi / 2)
    z = x * x
    z2 = z * z
    sin = x * ((1 - z * (1 / 6)) + z2 * ((1 / 120 - z * (1 / 5040)) + z2 * (1 / 362880 - z * (1 / 39916800))))
    cos = (1 - z * (1 / 2)) + z2 * ((1 / 24 - z * (1 / 720)) + z2 * (1 / 40320 - z * (1 / 3628800)))
    sin, cos = 2 * sin * cos, 1 - 2 * sin * sin
    radius = np.sqrt(-2 * _log(first))
    return radius * 2 * sin * cos, radius * (1 - 2 * sin * sin)


@kernel
def _propose(shape: float, normal: float) -> tuple[float, float, float]:
    """A candidate d (1 + y)³ for a Gamma, with its d and y."""
    d = shape - 1 / 3
    y = normal / np.sqrt(9 * d)
    return d * (1 + y) * (1 + y) * (1 + y), d, y


@kernel
def _log_chance(d: float, y: float) -> float:
    """The logarithm of the chance to accept a candidate. It is at least −¾ d y⁴ / min(1, 1 + y)."""
    return 3 * d * (np.log1p(y) - y + y * y / 2 - y * y * y / 3) if y > -1 else -np.inf


@kernel
def _draw(alpha: Floats, beta: Floats, uniform: Floats) -> Floats:
    firsts, seconds, tests = uniform[0], uniform[1], uniform[2]
    draws, partners = np.empty(len(alpha)), np.empty(len(alpha))
    for i in range(len(draws)):
        draws[i], partners[i] = _normals(firsts[i], seconds[i])
    for i in range(len(draws)):
        top, d, y = _propose(alpha[i], draws[i])
        rest, e, w = _propose(beta[i], partners[i])
        room = 1 + (y if y < w else w)
        bound = 0.75 * (d * (y * y) * (y * y) + e * (w * w) * (w * w))
        sure = (1 - tests[i]) * (room if room < 1 else 1.0) > bound
        ratio = top / (top + rest)
        draws[i] = ratio if sure else -1.0
    for i in range(len(draws)):
        if draws[i] < 0:
            draws[i] = _settle(alpha[i], beta[i], firsts[i], seconds[i], tests[i])
    return draws


@kernel
def _next(state: Any) -> tuple[Any, float]:
    """Knuth's 64-bit congruential generator."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, ((state >> np.uint64(32)) + 0.5) * 2.0**-32


@kernel
def _settle(alpha: float, beta: float, first: float, second: float, test: float) -> float:
    # The retries' numbers grow from the rejected ones, so they too depend on the lane alone.
    state = np.uint64(first * 2.0**32) << np.uint64(32) | np.uint64(second * 2.0**32)
    while True:
        normal, partner = _normals(first, second)
        top, d, y = _propose(alpha, normal)
        rest, e, w = _propose(beta, partner)
        if not np.log(test) >= _log_chance(d, y) + _log_chance(e, w):
            return top / (top + rest)
        state, first = _next(state)
        state, second = _next(state)
        state, test = _next(state)
