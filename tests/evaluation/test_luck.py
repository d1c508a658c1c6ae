from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from tradebandit.evaluation import luck


def overfitting(returns):
    blocks = returns.reshape(len(returns), 8, -1)
    return luck.overfitting_probability(blocks.sum(2), (blocks**2).sum(2), np.full(8, blocks.shape[2]))


def test_overfitting_against_a_plain_count():
    returns = np.random.default_rng(1).normal(size=(6, 80))
    blocks, lower = returns.reshape(6, 8, 10), []
    for half in combinations(range(8), 4):
        inside, outside = blocks[:, half].reshape(6, -1), np.delete(blocks, half, axis=1).reshape(6, -1)
        best = (inside.mean(1) / inside.std(1)).argmax()
        lower.append(stats.rankdata(outside.mean(1) / outside.std(1))[best] <= 3)
    assert overfitting(returns) == pytest.approx(np.mean(lower))


def test_overfitting_averages_a_half_on_noise_and_vanishes_with_a_real_winner():
    rng = np.random.default_rng(0)
    assert np.mean([overfitting(rng.normal(size=(9, 160))) for _ in range(200)]) == pytest.approx(
        0.5, abs=0.05
    )
    assert overfitting(rng.normal(size=(9, 160)) + np.eye(9)[:, :1]) == 0


def test_skew_and_kurtosis_are_scipys():
    values = np.random.default_rng(0).gamma(2, size=500)
    powers = np.array([(values**power).sum() for power in (1, 2, 3, 4)])
    assert luck.shape_of(powers, 500) == pytest.approx(
        (stats.skew(values), stats.kurtosis(values, fisher=False))
    )


def test_a_tie_with_the_benchmark_is_no_edge():
    assert luck.superiority_p_value(np.zeros((3, 128))) == 1


def test_a_clear_lead_can_survive_a_correction_for_many_symbols():
    lead = np.random.default_rng(0).normal(1, 1, (2, 128))
    assert 0 < luck.superiority_p_value(lead, resolution=0.0005) * 54 < 0.05
