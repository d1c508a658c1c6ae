"""Which of many records show skill, and which may be the best, once all the others are allowed for."""

from statistics import NormalDist

import numpy as np

from tradebandit.engine import Bools, Floats
from tradebandit.evaluation.luck import (
    DRAWS,
    LEAST_BARS,
    NOISE,
    at_equal_risk,
    block_sums,
    bootstrap_t,
    shares_drawn,
)

LEVEL = 0.05
CASH_LIKE = 0.01
"""A record with less volatility a year than this is as good as cash, and its Sharpe ratio says nothing."""


def worth_testing(returns: Floats, bars_per_year: float) -> Bools:
    """`returns`, here and below, is (records, bars), net of interest, with NaN where a record has none."""
    enough = (~np.isnan(returns)).sum(axis=1) >= LEAST_BARS
    enough[enough] = np.nanstd(returns[enough], axis=1) * np.sqrt(bars_per_year) > CASH_LIKE
    return enough


def step_down(t: Floats, lucky: Floats) -> Floats:
    """Romano and Wolf's StepM (2005), as p-values (2016): each t against the luckiest of those no higher.

    >>> step_down(np.array([1.0, 3.0]), np.array([[0.0, 2.0], [0.5, -1.0], [2.0, 0.0]])).tolist()
    [0.5, 0.25]
    """
    rising = np.argsort(t, kind="stable")
    luckiest = np.maximum.accumulate(lucky[:, rising], axis=1)
    raw = ((luckiest >= t[rising]).sum(axis=0) + 1) / (len(lucky) + 1)
    p_values = np.empty(len(t))
    p_values[rising] = np.maximum.accumulate(raw[::-1])[::-1]
    return p_values


def skill_p_values(returns: Floats, benchmark: Floats | None = None) -> Floats:
    """How often luck would give any record such a lead over cash, or over `benchmark` at its risk."""
    leads = np.nan_to_num(returns)
    if benchmark is not None:
        for lead, present in zip(leads, ~np.isnan(returns), strict=True):
            lead[present] = at_equal_risk(lead[present], benchmark[present])
    t, lucky = bootstrap_t(blocks := _blocks(leads), 4 * DRAWS)
    return step_down(t * np.sqrt(1 - 2 / blocks.shape[1]), lucky)  # draws from few blocks have thin tails


def may_be_best(returns: Floats) -> Bools:
    """The records whose Sharpe ratio no other's is significantly above: Gupta's subset selection (1965).

    The one that is truly best is among them 19 times in 20. Each record's errors are the blocks' parts in the
    error of its ratio, so records that move together are told apart sooner, and short ones later.
    """
    counts = (~np.isnan(returns)).sum(axis=1, keepdims=True)
    mean, deviation = np.nanmean(returns, axis=1, keepdims=True), np.nanstd(returns, axis=1, keepdims=True)
    ratios, scores = mean / deviation, (returns - mean) / deviation
    errors = _blocks(np.nan_to_num(scores - ratios * (scores**2 - 1) / 2)) / counts
    # Errors that are measured on few blocks come out too small, and leave heavier tails.
    own_blocks = np.maximum((errors != 0).sum(axis=1, keepdims=True), 7)
    errors *= np.sqrt(own_blocks / (own_blocks - 6))
    blocks, squares = errors.shape[1], (errors**2).sum(axis=1)
    drawn = (blocks * shares_drawn(blocks, DRAWS) @ errors.T).astype(np.float32)
    alone, together = (NormalDist().inv_cdf(1 - LEVEL / rivals) for rivals in (1, len(errors)))
    kept = np.empty(len(errors), bool)
    for record in range(len(errors)):
        noise = np.sqrt(np.maximum(squares + squares[record] - 2 * errors @ errors[record], 0))
        scale = np.where(noise > np.sqrt(NOISE * squares[record]), 1 / (noise + NOISE), 0)  # not for twins
        lead = ((ratios[:, 0] - ratios[record]) * scale).max()
        kept[record] = lead <= alone
        if alone < lead < together:
            luckiest = ((drawn - drawn[:, record, None]) * scale.astype(np.float32)).max(axis=1)
            kept[record] = (luckiest >= lead).mean() >= LEVEL
    return kept


def _blocks(values: Floats) -> Floats:
    """Blocks grow with the cube root of the bars, so that smoothed returns do not pass for steady ones."""
    return block_sums(values, int(np.clip(values.shape[1] ** (2 / 3), LEAST_BARS, 256)))
