"""Tests of whether the best of many trials shows skill, or only luck."""

from itertools import combinations
from statistics import NormalDist

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.evaluation.metrics import sharpe

SPA_BLOCKS = 128
OVERFITTING_BLOCKS = 16
NORMAL = NormalDist()


def block_starts(bars: int, blocks: int) -> Ints:
    """Where each of `blocks` nearly equal stretches of time begins; fewer if the bars are fewer."""
    blocks = min(blocks, bars)
    return np.arange(blocks) * bars // blocks


def superiority_p_value(advantage: Floats, resolution: float = 0.001) -> float:
    """Hansen's SPA test (2005): how often luck alone gives the best of these trials such a lead.

    `advantage` is (trials, blocks of time): each trial's return minus its benchmark's. A p-value that
    comes out small is refined down to `resolution`.
    """
    if advantage.sum(axis=1).max() <= 1e-9:
        return 1.0  # arch would call a tie with the benchmark significant
    from arch.bootstrap import SPA

    def test(draws: int) -> float:
        spa = SPA(np.zeros(advantage.shape[1]), -advantage.T, reps=draws, seed=0)
        spa.compute()
        return (spa.pvalues["consistent"] * draws + 1) / (draws + 1)

    rough = test(1000)
    return test(round(1 / resolution)) if rough < 0.01 and resolution < 0.001 else rough


def deflated_sharpe(
    best: float, bars: int, skew: float, kurtosis: float, spread: float, trials: int
) -> float:
    """Bailey and López de Prado 2014: the chance that the per-bar Sharpe ratio `best` is truly above zero,
    when it is the best of `trials` whose ratios have the deviation `spread`.

    >>> round(deflated_sharpe(2.5 / 250**0.5, 1250, -3, 10, (0.5 / 250) ** 0.5, 100), 4)
    0.9004
    """
    by_luck = 0.0
    if trials > 1:
        low, high = NORMAL.inv_cdf(1 - 1 / trials), NORMAL.inv_cdf(1 - 1 / (trials * np.e))
        by_luck = spread * ((1 - np.euler_gamma) * low + np.euler_gamma * high)
    variance = 1 - skew * best + (kurtosis - 1) * best**2 / 4
    return NORMAL.cdf((best - by_luck) * np.sqrt((bars - 1) / variance)) if variance > 0 else np.nan


def shape_of(powers: Floats, count: int) -> tuple[float, float]:
    """Skew and kurtosis (3 for a normal), from the sums of the first four powers."""
    m1, m2, m3, m4 = powers / count
    with np.errstate(all="ignore"):
        variance = m2 - m1**2
        skew = (m3 - 3 * m1 * m2 + 2 * m1**3) / variance**1.5
        return skew, (m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4) / variance**2


def rankable_sharpe(total: Floats, squares: Floats, count: Floats | Ints | int) -> Floats:
    """An undefined ratio ranks last."""
    ratio = sharpe(total, squares, count)
    return np.where(np.isnan(ratio), -np.inf, ratio)


def overfitting_probability(totals: Floats, squares: Floats, counts: Ints) -> float:
    """Bailey, Borwein, López de Prado and Zhu: how often the best trial on half of the blocks of time
    falls into the lower half of the trials on the other blocks.

    `totals` and `squares` are (trials, blocks): the sums of the returns and of their squares.
    """
    trials, blocks = totals.shape
    if trials < 2:
        return np.nan
    # Each split once: the half with the first block, against the rest. Both then take a turn at choosing.
    others = np.array(list(combinations(range(1, blocks), blocks // 2 - 1)))
    halves = np.zeros((len(others), blocks))
    halves[:, 0] = 1
    np.put_along_axis(halves, others, 1, axis=1)
    overfitted = 0.0
    for some in np.array_split(halves, 1 + len(halves) * trials // 100_000):
        one, other = (
            rankable_sharpe(h @ totals.T, h @ squares.T, (h @ counts)[:, None]) for h in (some, 1 - some)
        )
        for chosen_on, judged_on in ((one, other), (other, one)):
            winner = np.take_along_axis(judged_on, chosen_on.argmax(axis=1)[:, None], axis=1)
            lead = (judged_on < winner).sum(axis=1) - (judged_on > winner).sum(axis=1)
            overfitted += (lead < 0).sum() + (lead == 0).sum() / 2
    return overfitted / (2 * len(halves))
