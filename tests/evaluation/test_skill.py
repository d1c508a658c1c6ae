import numpy as np
import pytest
from arch.bootstrap import StepM
from scipy import stats

from tradebandit.evaluation import skill


def noise(seed, records=8, bars=240):
    return np.random.default_rng(seed).normal(0, 0.02, (records, bars))


@pytest.mark.parametrize("seed", range(3))
def test_the_skilled_are_those_that_arch_finds(seed):
    returns = noise(seed)
    t = np.array([6, 5, 3.6, 1.4, 1, 0, 0, -1])
    returns += (t * returns.std(axis=1) / 240**0.5 - returns.mean(axis=1))[:, None]
    theirs = StepM(np.zeros(240), -returns.T, block_size=6, reps=500, seed=0)
    theirs.compute()
    assert (
        np.flatnonzero(skill.skill_p_values(returns) < 0.05).tolist() == theirs.superior_models == [0, 1, 2]
    )


def test_stepping_down_on_independent_normals_is_holm_and_sidaks():
    t = np.array([1.0, 3.0, 2.0, 2.1, -0.5])
    raw = 1 - stats.norm.cdf(np.sort(t)[::-1]) ** np.arange(5, 0, -1)
    expected = np.maximum.accumulate(raw)[np.argsort(np.argsort(-t))]
    assert skill.step_down(t, np.random.default_rng(0).normal(size=(100_000, 5))) == pytest.approx(
        expected, abs=0.004
    )


def test_twins_do_not_raise_the_bar():
    returns = noise(0, 2) + 0.002
    assert skill.skill_p_values(returns[[0, 1] * 10])[:2] == pytest.approx(skill.skill_p_values(returns))
    assert skill.may_be_best(returns[[0, 0]] * [[1], [3]]).all()


def test_on_noise_few_tables_show_skill_and_the_best_is_seldom_left_out():
    tables = [noise(seed, 10, 120) for seed in range(300)]
    skilled = sum(skill.skill_p_values(table).min() < 0.05 for table in tables)
    left_out = sum(not skill.may_be_best(table + 0.004)[0] for table in tables)
    for count in (skilled, left_out):
        assert count > 2 and stats.binomtest(count, 300, 0.05, "greater").pvalue > 0.05


def test_leverage_is_no_skill_beside_a_benchmark():
    market, edge = noise(1, 2) + np.array([[0.008], [0.012]])
    returns = np.array([3 * market + edge / 100 - edge.mean() / 100, market / 4 + edge / 4])
    assert (skill.skill_p_values(returns) < 0.05).all()
    assert (skill.skill_p_values(returns, market) < 0.05).tolist() == [False, True]


def test_a_small_lead_tells_close_records_apart_and_a_short_record_stays_in():
    base, other, jitter = noise(2, 3) - noise(2, 3).mean(axis=1, keepdims=True) + 0.004
    short = np.where(np.arange(240) >= 216, other - other[216:].mean(), np.nan)
    returns = np.array([base, base - 0.001 + jitter / 20, other - 0.001, other - 0.01, short])
    assert skill.may_be_best(returns).tolist() == [True, False, True, False, True]
