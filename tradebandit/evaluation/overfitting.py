"""The probability of backtest overfitting (Bailey, Borwein, López de Prado and Zhu)."""

from functools import cache
from itertools import combinations

import numpy as np

from tradebandit.engine import Floats, kernel

BLOCKS = 16
TIE = 1e-9
STILL = 1e-22
"""A sum of squared returns below this is rounding noise."""


def overfitting_probability(totals: Floats, squares: Floats) -> float:
    """How often the trial with the best Sharpe ratio on half of the blocks of time falls into the lower half
    of the trials on the other blocks.

    `totals` and `squares` are (trials, blocks): the sums of the returns and of their squares.
    """
    trials, blocks = totals.shape
    if trials < 2:
        return np.nan
    halves = _halves(blocks)
    sums = np.ascontiguousarray(np.vstack([totals, squares]).T)
    overfitted = sum(
        _overfitted(some @ sums, (1 - some) @ sums)
        for some in np.array_split(halves, 1 + len(halves) // max(8, 50_000 // trials))
    )
    return overfitted / (2 * len(halves))


@cache
def _halves(blocks: int) -> Floats:
    """Each split once: the half with the first block. It and the rest then each take a turn at choosing."""
    others = np.array(list(combinations(range(1, blocks), blocks // 2 - 1)), int)
    halves = np.zeros((len(others), blocks))
    halves[:, 0] = 1
    np.put_along_axis(halves, others, 1, axis=1)
    return halves


@kernel
def _overfitted(one: Floats, other: Floats) -> float:
    """A row is a half: every trial's total, and then every trial's squares. A tie counts as half."""
    count = 0.0
    for split in range(len(one)):
        first, second = _scores(one[split]), _scores(other[split])
        for chosen_on, judged_on in ((first, second), (second, first)):
            winner, lead = judged_on[chosen_on.argmax()], 0
            below, above = (
                min(winner * (1 - TIE), winner * (1 + TIE)),
                max(winner * (1 - TIE), winner * (1 + TIE)),
            )
            for trial in range(len(judged_on)):
                lead += int(judged_on[trial] < below) - int(judged_on[trial] > above)
            count += 1.0 if lead < 0 else 0.5 if lead == 0 else 0.0
    return count


@kernel
def _scores(sums: Floats) -> Floats:
    """They rank as the Sharpe ratios do, without a square root. A trial that stood still ranks last."""
    trials = len(sums) // 2
    totals, squares, scores = sums[:trials], sums[trials:], np.empty(trials)
    for trial in range(trials):
        score = totals[trial] * abs(totals[trial]) / squares[trial]
        scores[trial] = score if squares[trial] > STILL else -np.inf
    return scores
