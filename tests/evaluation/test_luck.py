from itertools import combinations

import numpy as np
import pytest
from arch.bootstrap import SPA
from scipy import stats

from tradebandit.evaluation import luck
from tradebandit.evaluation.overfitting import overfitting_probability


def overfitting(returns):
    blocks = returns.reshape(len(returns), 8, -1)
    return overfitting_probability(blocks.sum(2), (blocks**2).sum(2))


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
    assert luck.shape_of(values) == pytest.approx((stats.skew(values), stats.kurtosis(values, fisher=False)))


def test_a_tie_with_the_benchmark_is_no_edge():
    assert luck.superiority_p_value(np.zeros((3, 128))) == 1


def test_a_clear_lead_can_survive_a_correction_for_many_symbols():
    lead = np.random.default_rng(0).normal(1, 1, (2, 128))
    assert 0 < luck.superiority_p_value(lead, resolution=0.0005) * 54 < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_the_p_value_is_archs(seed):
    rng = np.random.default_rng(seed)
    leads = np.array([0.15, 0.1, 0, -0.05, -0.6, -0.8])[:, None]
    advantage = (leads + rng.normal(size=(6, 128)) + 0.5 * rng.normal(size=128)) * rng.uniform(0.1, 9, (6, 1))
    spa = SPA(np.zeros(128), -advantage.T, block_size=1, reps=1000, bootstrap="circular", seed=0)
    spa.compute()
    assert luck.superiority_p_value(advantage) == pytest.approx(spa.pvalues["consistent"], abs=0.004)


def test_a_trial_with_one_bad_trade_or_none_hides_no_real_lead():
    rng = np.random.default_rng(0)
    one_trade = rng.normal(0, 1e-5, 128) - np.eye(128)[7]
    assert luck.superiority_p_value(np.array([rng.normal(0.4, 1, 128), one_trade, np.zeros(128)])) < 0.01


def test_a_lead_at_equal_risk_does_not_depend_on_the_stake():
    rng = np.random.default_rng(0)
    market = rng.normal(0.0005, 0.01, 5000)
    seldom = market * (market > 0) * (rng.random(5000) < 0.04)
    assert seldom.sum() < market.sum()
    assert luck.lead_at_equal_risk(seldom, market) == luck.lead_at_equal_risk(seldom / 10, market) < 0.01
    assert luck.lead_at_equal_risk(2 * market, market) == 1
    assert np.isnan([luck.lead_at_equal_risk(r, market[: len(r)]) for r in (seldom[:19], 0 * market)]).all()


def test_a_lone_record_leads_by_luck_one_time_in_twenty():
    rng = np.random.default_rng(0)
    records = rng.standard_t(4, (1000, 2, 600)) * [[0.002], [0.01]]
    assert 0.03 < np.mean([luck.lead_at_equal_risk(*pair) < 0.05 for pair in records]) < 0.07


def test_only_a_lasting_and_impossible_sharpe_ratio_is_too_good():
    market = np.random.default_rng(0).normal(0.0004, 0.01, 1000)
    knowing, bills = market.clip(0), 0.0002 + market / 100
    assert luck.too_good(knowing, 252)
    assert not any(luck.too_good(returns, 252) for returns in (market, knowing[:100], bills, 0 * market))
