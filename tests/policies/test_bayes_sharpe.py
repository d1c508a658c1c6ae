import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from tradebandit import engine
from tradebandit.engine import Feedback, Game, Lanes
from tradebandit.markets.records import RecordsMarket
from tradebandit.policies import make_policy
from tradebandit.policies.factor_risk import best_blend, leading_rows
from tradebandit.policies.state import learnt, restore


def noise(rounds, arms, seed=0):
    return np.random.default_rng(seed).normal(0.005, 0.03, (rounds, arms))


def monthly(returns):
    return RecordsMarket(returns, np.full(len(returns), 1 / 12))


def followed(returns):
    return monthly(returns).follow(make_policy("bayes-sharpe"))


def earned(returns):
    return (followed(returns)[:-1] * returns).sum(axis=1)


def sharpe(returns):
    return returns.mean() / returns.std()


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 4))
def test_the_best_blend_is_as_good_as_scipys(seed, arms, rank):
    rng = np.random.default_rng(seed)
    means, factors, own = rng.normal(size=arms), rng.normal(size=(rank, arms)), 10 ** rng.uniform(-4, 1, arms)
    equal = np.full(arms, 1 / arms)

    def loss(weights):
        return (((factors @ weights) ** 2).sum() + own @ weights**2) / 2 - means @ weights

    budget = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    theirs = minimize(loss, equal, bounds=[(0, 1)] * arms, constraints=budget, tol=1e-13)
    (ours,) = best_blend(means[None], factors[None], own[None], equal[None])
    assert ours.min() >= 0 and ours.sum() == pytest.approx(1)
    assert loss(ours) == pytest.approx(theirs.fun, abs=1e-7)


def test_a_sketch_of_few_arms_loses_nothing():
    rows = noise(20, 5)[None]
    (kept,) = leading_rows(rows, 5, np.ones((1, 5), bool))
    assert kept.T @ kept == pytest.approx(rows[0].T @ rows[0])


def test_it_stays_near_equal_weights_on_noise():
    tables = [noise(240, 10, seed) for seed in range(4)]
    assert np.mean([sharpe(earned(table)) / sharpe(table.mean(axis=1)) for table in tables]) > 0.94


def test_it_finds_a_better_record_and_one_that_diversifies():
    better = noise(360, 5) - noise(360, 5).mean(axis=0) + 0.005 + np.array([0.01, 0, 0, 0, 0])
    first, *others = followed(better)[-120:].mean(axis=0)
    assert first > 1.3 * max(others)
    crowded = noise(360, 5, 1)
    crowded[:, 1:] = crowded[:, 1:2] + 0.1 * noise(360, 4, 2)
    assert followed(crowded)[-120:, 0].mean() > 0.35


@pytest.mark.parametrize("rate", [0.0, 0.001])
def test_it_does_not_hide_in_cash(rate):
    returns = np.c_[noise(360, 3), np.full(360, rate)]
    assert earned(returns).mean() > 0.9 * returns.mean()


def test_twins_are_treated_alike_and_the_order_of_the_arms_does_not_matter():
    returns = noise(60, 4)[:, [0, 1, 2, 3, 0]]
    weights = followed(returns)
    assert weights[:, 0] == pytest.approx(weights[:, 4], abs=1e-6)
    assert followed(returns[:, ::-1])[:, ::-1] == pytest.approx(weights, abs=1e-6)


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_any_gaps_give_a_blend_of_what_is_present_and_the_future_changes_nothing(seed, arms):
    rng = np.random.default_rng(seed)
    returns = noise(20, arms, seed) * rng.choice([0, 1e-6, 1, 1, 5], arms)
    returns[rng.random(returns.shape) < 0.02] = -1
    returns[rng.random(returns.shape) < rng.choice([0, 0.2, 0.8])] = np.nan
    weights, present = followed(returns), returns > -1
    assert weights.min() >= 0 and not weights[1:][~present].any()
    assert weights[1:].sum(axis=1) == pytest.approx(present.any(axis=1).astype(float))
    assert np.array_equal(followed(returns[:11]), weights[:12])


def test_its_saved_state_carries_on_and_grows_only_in_line_with_the_arms():
    returns = noise(50, 300) / 5
    market, whole, resumed = (
        RecordsMarket(returns, np.full(50, 1 / 252)),
        *map(make_policy, ["bayes-sharpe"] * 2),
    )
    expected = market.follow(whole)[-1]
    engine.start(market, whole)
    engine.play(market, whole, range(25))
    engine.start(market, resumed)
    restore(resumed, learnt(whole))
    engine.play(market, resumed, range(25, 50))
    assert np.array_equal(market.held(50, resumed.choose(None)), expected)
    assert sum(array.size for array in learnt(resumed).values()) < 80 * 300


def test_a_lane_has_the_same_bits_alone_and_in_a_batch():
    losses, years = np.random.default_rng(0).normal(0, 0.02, (40, 7, 3)), np.array([1, 18, 31]) / 365

    def last_weights(lanes):
        policy = make_policy("bayes-sharpe")
        policy.start(Game(7, Lanes(lanes)))
        extra = np.rec.fromarrays([years[lanes], 0.02 * years[lanes]], names="years,interest")
        for row in losses:
            policy.learn(None, None, Feedback(np.zeros(len(lanes)), row[:, lanes], extra))
        return policy.choose(None)

    assert np.array_equal(last_weights([0, 1, 2]), np.hstack([last_weights([lane]) for lane in range(3)]))


@pytest.mark.parametrize("arms", [6, 60])
def test_arms_that_have_not_begun_change_nothing(arms):
    returns = noise(80, arms) + noise(80, 1, 1)
    returns[:20, 0] = returns[10:, 1] = returns[:50, arms // 2 :] = np.nan
    assert followed(returns[:50, : arms // 2]) == pytest.approx(followed(returns)[:51, : arms // 2], abs=1e-9)
