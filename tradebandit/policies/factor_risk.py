"""A covariance matrix kept as a few factors and each arm's own variance, so that no arms × arms array exists.

The lane is the first axis here.
"""

import numpy as np

from tradebandit.engine import Bools, Floats, kernel


def leading_rows(rows: Floats, count: int, counted: Bools) -> Floats:
    """The `count` mixtures of `rows` that keep most of `rows.T @ rows`, over the columns that are `counted`.

    They keep all of it if there are no more such columns than that.
    """
    _, directions = np.linalg.eigh((rows * counted[:, None]) @ rows.swapaxes(1, 2))
    return np.ascontiguousarray(directions[..., -count:].swapaxes(1, 2)) @ rows


def best_blend(means: Floats, factors: Floats, own: Floats, guess: Floats) -> Floats:
    """The weights, at least 0 and adding up to 1, with the most of w . means - (|factors w|² + own . w²) / 2.

    `factors` is (lanes, factors, arms). An arm whose mean is -inf gets nothing, and has no part in `guess`.

    >>> means, own = np.array([[0.3, 0.1, -1.0]]), np.ones((1, 3))
    >>> best_blend(means, np.zeros((1, 1, 3)), own, own / 3).round(9).tolist()
    [[0.6, 0.4, 0.0]]
    """
    # The budget is one more factor, whose price is the hurdle that an arm's mean must clear.
    loads = np.concatenate([factors, np.ones_like(means)[:, None]], axis=1)
    prices = (loads @ guess[..., None])[..., 0]
    margins = np.where(guess > 0, means, 0) - (prices[:, None] @ loads)[:, 0] - own * guess
    prices[:, -1] += (guess * margins).sum(axis=1)
    weights = _newton(means, np.ascontiguousarray(loads.swapaxes(1, 2)), own, prices)
    return weights / weights.sum(axis=1, keepdims=True)


@kernel
def _newton(means: Floats, loads: Floats, own: Floats, prices: Floats) -> Floats:
    """Newton's method on the dual, which has one unknown a factor. It is exact once the arms held settle."""
    weights = np.empty(means.shape)
    size = prices.shape[1]
    for lane in range(len(means)):
        price, held = prices[lane], weights[lane]
        cost = _dual(means[lane], loads[lane], own[lane], price, held)
        for _ in range(200):
            slope, curvature = price.copy(), np.eye(size)
            slope[-1], curvature[-1, -1] = 1.0, 0.0
            for arm in np.flatnonzero(held):
                load = loads[lane, arm]
                for row in range(size):
                    slope[row] -= held[arm] * load[row]
                    scale = load[row] / own[lane, arm]
                    for column in range(size):
                        curvature[row, column] += scale * load[column]
            step = np.linalg.solve(curvature, slope)
            promised, share = np.dot(step, slope), 1.0
            if promised <= 1e-14 * abs(cost):
                break
            before = cost
            while True:
                cost = _dual(means[lane], loads[lane], own[lane], price - share * step, held)
                if cost <= before - share * promised / 4 or share < 1e-12:
                    break
                share /= 2
            price = price - share * step
    return weights


@kernel
def _dual(means: Floats, loads: Floats, own: Floats, price: Floats, held: Floats) -> float:
    """The dual's value at these prices of the factors. What each arm would hold goes to `held`."""
    charges = np.dot(loads, price)
    cost = price[-1] + np.dot(price[:-1], price[:-1]) / 2
    for arm in range(len(means)):
        held[arm] = max(means[arm] - charges[arm], 0.0) / own[arm]
        cost += own[arm] * held[arm] ** 2 / 2
    return cost
