"""Tests of whether the best of many trials shows skill, or only luck."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from tradebandit.engine import Floats, Ints

SPA_BLOCKS = 128
DRAWS = 1000
LEAST_BARS = 20
LEAK_SHARPE = 4.0
NOISE = 1e-12
"""Returns that differ by less than this differ by rounding."""
NORMAL = NormalDist()


def block_starts(bars: int, blocks: int) -> Ints:
    """Where each of `blocks` nearly equal stretches of time begins; fewer if the bars are fewer."""
    blocks = min(blocks, bars)
    return np.arange(blocks) * bars // blocks


def block_sums(returns: Floats, blocks: int = SPA_BLOCKS) -> Floats:
    """Along the last axis. Neighbouring bars are alike, but blocks this long are nearly independent."""
    return np.add.reduceat(returns, block_starts(returns.shape[-1], blocks), axis=-1)


def bootstrap_t(advantage: Floats, draws: int = DRAWS) -> tuple[Floats, Floats]:
    """Each trial's t-statistic, and (draws, trials) of what luck alone makes of it.

    `advantage` is (trials, blocks of time): each trial's return minus its benchmark's. All trials, in every
    call, meet the same draws of blocks, so their correlation is kept. A tie with the benchmark has -inf.
    """
    trials, blocks = advantage.shape
    mean = advantage.mean(axis=1)
    centred = advantage - mean[:, None]
    variance = np.maximum((centred * centred).mean(axis=1), NOISE**2)
    drawn = shares_drawn(blocks, draws) @ np.vstack([centred, centred * centred]).T
    lead, squares = drawn[:, :trials], drawn[:, trials:]
    # A trial that made one bad trade has no variance in the draws that miss it, and would top them all.
    lucky = lead / np.sqrt(np.maximum(squares - lead * lead, variance / 2) / blocks)
    tie = np.abs(advantage).max(axis=1) < 1000 * NOISE
    lucky[:, tie] = -np.inf
    return np.where(tie, -np.inf, mean / np.sqrt(variance / blocks)), lucky


@lru_cache(maxsize=4)
def shares_drawn(blocks: int, draws: int) -> Floats:
    """(draws, blocks): how much of each draw each block makes up, so that resampling is a matrix product."""
    picks = np.random.default_rng(0).integers(blocks, size=(draws, blocks))
    picks += blocks * np.arange(draws)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape) / blocks


def superiority_p_value(advantage: Floats, resolution: float = 1 / DRAWS) -> float:
    """Hansen's SPA test (2005): how often luck alone gives the best of these trials such a lead.

    `advantage` is as for `bootstrap_t`. A p-value that comes out small is refined down to `resolution`.
    """
    hopeless = -np.sqrt(2 * np.log(np.log(max(advantage.shape[1], 3))))

    def test(draws: int) -> float:
        best, luckiest = -np.inf, np.full(draws, -np.inf)
        for some in np.array_split(advantage, min(len(advantage), 1 + len(advantage) * draws // 200_000)):
            t, lucky = bootstrap_t(some, draws)
            lucky += np.where(t < hopeless, t, 0.0)  # adding plainly bad trials must not raise the bar
            best, luckiest = max(best, t.max()), np.maximum(luckiest, lucky.max(axis=1))
        return (int((luckiest >= best).sum()) + 1) / (draws + 1) if best > 0 else 1.0

    rough = test(DRAWS)
    return test(round(1 / resolution)) if rough < 0.01 and resolution < 1 / DRAWS else rough


def at_equal_risk(returns: Floats, benchmark: Floats) -> Floats:
    """Per-bar returns less the benchmark's, scaled to their own volatility. Time is the last axis.

    Its mean is above zero just where the Sharpe ratio is above the benchmark's.
    """
    risk = benchmark.std()
    return returns - (returns.std(axis=-1, keepdims=True) / risk if risk > NOISE else 1.0) * benchmark


def lead_at_equal_risk(returns: Floats, benchmark: Floats) -> float:
    """The p-value of one record's lead, from per-bar returns net of interest; NaN with too little to tell."""
    if len(returns) < LEAST_BARS or not returns.std() > NOISE:
        return np.nan
    return superiority_p_value(block_sums(at_equal_risk(returns, benchmark))[None])


def too_good(returns: Floats, bars_per_year: float) -> bool:
    """Whether per-bar returns net of interest more likely come from a leak than from skill."""
    if len(returns) < LEAST_BARS or not returns.std() > NOISE:
        return False
    risk = returns.std() * np.sqrt(bars_per_year)
    return likely_leak(returns.mean() * bars_per_year / risk, risk, len(returns) / bars_per_year)


def likely_leak(sharpe: float, volatility: float, years: float) -> bool:
    """A yearly Sharpe ratio above 4 for two years, or one as unlikely for at least one.

    Treasury bills do that honestly where no interest is set against them, at a volatility under 0.5%.
    """
    return bool(years >= 1 and volatility > 0.005 and sharpe > LEAK_SHARPE * max(1, np.sqrt(2 / years)))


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


def shape_of(returns: Floats) -> tuple[float, float]:
    """Skew and kurtosis (3 for a normal)."""
    scores = (returns - returns.mean()) / returns.std()
    return (scores**3).mean(), (scores**4).mean()
