"""A Gaussian process for each driver, from its route u and its links' traffic v to its loss.

The kernel is amplitude × (u·u′) (steepness × v·v′ + 1)⁴. The paper's form, (a u·u′ + b)(c v·v′ + d)⁴, has
two constants more: b, which its authors fix near 0, and a common factor. The lane is the first axis here,
so that a driver's matrices lie together in memory.
"""

from typing import Any

import numpy as np

from tradebandit.engine import Floats, Ints, kernel
from tradebandit.traffic.roads import NOISE

JITTER = 1e-13
"""The share of a point's prior variance that is added to its noise, to stay clear of rounding error."""

STEEPNESSES = (1.0, 5.0, 30.0)
"""The choices for steepness × the mean of v·v."""
AMPLITUDES = 10 ** np.arange(-8, 12, 0.125)
"""The choices for the prior variance of an average point's loss."""
STEEPNESS_OUTCOMES = 100


def fit_kernel(routes: Floats, traffic: Floats, losses: Floats) -> tuple[float, float]:
    """The likeliest amplitude and steepness for one driver's outcomes, which run along the first axis.

    The likelihood is nearly flat in the steepness, so the first few outcomes choose that.
    """
    few = [values[:STEEPNESS_OUTCOMES] for values in (routes, traffic, losses)]
    square = float(np.square(traffic).sum(axis=1).mean())
    steepness = min((choice / square for choice in STEEPNESSES), key=lambda c: _fit_amplitude(c, *few)[0])
    return _fit_amplitude(steepness, routes, traffic, losses)[1], steepness


def _fit_amplitude(steepness: float, routes: Floats, traffic: Floats, losses: Floats) -> tuple[float, float]:
    """−2 × the log likelihood at the best amplitude, and that amplitude.

    Making the covariance tridiagonal once prices every amplitude. With the losses as its border, the same
    rotation turns them onto the first axis.
    """
    from scipy.linalg.lapack import dsytrd

    bordered = _bordered(routes @ routes.T, steepness, traffic @ traffic.T, np.ascontiguousarray(losses))
    amplitudes = AMPLITUDES / bordered.diagonal()[1:].mean()
    _, diagonal, beside, _, _ = dsytrd(bordered.T, lower=True, lwork=32 * len(bordered), overwrite_a=True)
    misfits = _misfits(diagonal, beside, amplitudes, NOISE**2 + JITTER * AMPLITUDES)
    return misfits.min(), amplitudes[misfits.argmin()]


class RouteProcess:
    """The part of a policy that keeps the process. Its Cholesky factor grows by one row a round.

    When `memory` rounds are held, it forgets the older half. Losses are in units of the driver's span, so
    their noise is `NOISE`.
    """

    def start_process(self, uses: Floats, amplitude: Floats, steepness: Floats, memory: int) -> None:
        lanes, _, slots = uses.shape
        self._slots = uses.any(axis=1).sum(axis=1)
        self._overlap = amplitude[:, None, None] * (uses @ uses.transpose(0, 2, 1))
        self._steepness = steepness
        self.held = np.zeros(1, np.int64)
        self.past_arms = np.zeros((lanes, memory), np.int64)
        self.past_traffic = np.zeros((lanes, memory, slots))
        self.past_losses = np.zeros((lanes, memory))
        self.factor = np.zeros((lanes, memory * (memory + 1) // 2))
        self.whitened = np.zeros((lanes, memory))

    def observe(self, arms: Ints, traffic: Floats, seen: Ints, loss: Floats) -> tuple[Floats, Floats]:
        """Learn that point `seen` of each lane lost `loss`, then give every point's mean and deviation.

        The points are `arms`, shaped (lanes, points), with `traffic`, shaped (lanes, slots, points).
        """
        if self.held[0] == self.past_losses.shape[1]:
            self._forget()
        lanes, row = np.arange(len(seen)), int(self.held[0])
        self.past_arms[:, row] = arms[lanes, seen]
        self.past_traffic[:, row] = traffic[lanes, :, seen]
        self.past_losses[:, row] = loss
        self.held += 1
        mean, deviation = np.empty((2, *arms.shape))
        _observe(
            row, self._slots, self._overlap, self._steepness,
            self.past_arms, self.past_traffic, self.past_losses, self.factor, self.whitened,
            np.ascontiguousarray(arms, np.int64), np.ascontiguousarray(traffic), seen.astype(np.int64),
            NOISE**2, mean, deviation,
        )  # fmt: skip
        return mean, deviation

    def _forget(self) -> None:
        lanes, memory = self.past_losses.shape
        self.held[0] = 0
        for row in range((memory + 1) // 2, memory):
            arm, traffic = self.past_arms[:, row, None], self.past_traffic[:, row, :, None]
            self.observe(arm, traffic, np.zeros(lanes, np.int64), self.past_losses[:, row])


@kernel
def _covariance(overlap: float, steepness: float, product: float) -> float:
    return overlap * (steepness * product + 1) ** 4


@kernel
def _bordered(overlap: Floats, steepness: float, products: Floats, losses: Floats) -> Floats:
    matrix = np.zeros((len(losses) + 1, len(losses) + 1))
    matrix[0, 1:] = losses
    for row in range(len(losses)):
        for column in range(row, len(losses)):
            matrix[row + 1, column + 1] = _covariance(overlap[row, column], steepness, products[row, column])
    return matrix


@kernel
def _misfits(diagonal: Floats, beside: Floats, amplitudes: Floats, noises: Floats) -> Floats:
    misfits = np.zeros(len(amplitudes))
    for index in range(len(amplitudes)):
        amplitude, noise, pivot = amplitudes[index], noises[index], 1.0
        for row in range(len(diagonal) - 1, 0, -1):
            coupling = amplitude * beside[row] if row < len(beside) else 0.0
            pivot = max(amplitude * diagonal[row] - coupling**2 / pivot, 0.0) + noise
            misfits[index] += np.log(pivot)
        misfits[index] += beside[0] ** 2 / pivot
    return misfits


@kernel
def _subtract_rows(weights: Floats, rows: Floats, count: int, out: Any) -> None:
    """out −= weights[:count] @ rows[:count], four rows at a time to spare loads and stores."""
    whole = count - count % 4
    for row in range(0, whole, 4):
        a, b, c, d = weights[row], weights[row + 1], weights[row + 2], weights[row + 3]
        w, x, y, z = rows[row], rows[row + 1], rows[row + 2], rows[row + 3]
        for point in range(len(out)):
            out[point] -= (a * w[point] + b * x[point]) + (c * y[point] + d * z[point])
    for row in range(whole, count):
        a, w = weights[row], rows[row]
        for point in range(len(out)):
            out[point] -= a * w[point]


@kernel
def _observe(
    last: int,
    slots: Ints,
    overlap: Floats,
    steepness: Floats,
    past_arms: Ints,
    past_traffic: Floats,
    losses: Floats,
    factor: Floats,
    whitened: Floats,
    arms: Ints,
    traffic: Floats,
    seen: Ints,
    noise: float,
    mean: Floats,
    deviation: Floats,
) -> None:
    lanes, points = arms.shape
    solved, line, variance = np.empty((last + 1, points)), np.empty(points), np.empty(points)
    for lane in range(lanes):
        for point in range(points):
            arm, square = arms[lane, point], 0.0
            for slot in range(slots[lane]):
                square += traffic[lane, slot, point] ** 2
            variance[point] = _covariance(overlap[lane, arm, arm], steepness[lane], square)
        own_noise = noise + JITTER * variance[seen[lane]]
        mean[lane] = 0.0
        for row in range(last + 1):
            weights = factor[lane, row * (row + 1) // 2 :]
            if row == last:
                # The point observed is among those asked about, so the factor's new row is already solved.
                weights[:row] = solved[:row, seen[lane]]
                weights[row] = np.sqrt(max(variance[seen[lane]], 0.0) + own_noise)
                whitened[lane, row] = (losses[lane, row] - mean[lane, seen[lane]]) / weights[row]
            line[:] = 0.0
            _subtract_rows(past_traffic[lane, row], traffic[lane], slots[lane], line)
            shared, steep = overlap[lane, past_arms[lane, row]], steepness[lane]
            for point in range(points):
                line[point] = _covariance(shared[arms[lane, point]], steep, -line[point])
            _subtract_rows(weights, solved, row, line)
            inverse, surprise = 1 / weights[row], whitened[lane, row]
            for point in range(points):
                value = line[point] * inverse
                solved[row, point] = value
                mean[lane, point] += value * surprise
                variance[point] -= value * value
        for point in range(points):
            deviation[lane, point] = np.sqrt(max(variance[point], 0.0) + noise)
