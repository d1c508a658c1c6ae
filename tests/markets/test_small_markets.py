import numpy as np
import pytest
from scipy import stats

from tradebandit.engine import Choice, Context, Lanes
from tradebandit.markets.groups import Viewers
from tradebandit.markets.portfolio import StocksAndBonds
from tradebandit.markets.testbed import Adversary, Bernoulli, Gaussian

LANES = Lanes(range(100_000))


def pull(market, arm, context=None):
    context = context or market.show(0)
    return market.pay(context, Choice(np.empty(0), np.full(market.game.lanes.count, arm, np.int32)))


@pytest.mark.parametrize("reveals", [True, False])
def test_steady_arms_pay_from_their_distributions(reveals):
    coins, bells = Bernoulli(LANES, [0.9, 0.3]), Gaussian(LANES, [0.9, 0.3], noise=2)
    coins.reveals = bells.reveals = reveals
    assert set(pull(coins, 1).reward) == {0, 1}
    assert pull(coins, 1).reward.mean() == pytest.approx(0.3, abs=0.005)
    assert stats.kstest(pull(bells, 1).reward, stats.norm(0.3, 2).cdf).pvalue > 0.001


def test_revealed_losses_are_independent_and_agree_with_the_reward():
    feedback = pull(Bernoulli(LANES, [0.5, 0.5]), 1)
    assert (feedback.losses[1] == 1 - feedback.reward).all()
    assert abs(np.corrcoef(feedback.losses)[0, 1]) < 0.01


def test_the_adversary_always_charges_the_leader():
    market, totals = Adversary(Lanes([0]), arms=4), np.zeros(4)
    for round in range(20):
        losses = pull(market, 0, Context(round)).losses[:, 0]
        assert round == 0 or losses[totals.argmin()] == losses.sum() == 1
        totals += losses


def test_viewers_match_the_known_averages():
    market = Viewers(LANES)
    context = market.show(0)
    assert market.expected(context).mean() == pytest.approx(0.533, abs=0.002)
    assert market.expected(context).max(axis=0).mean() == pytest.approx(0.766, abs=0.002)
    assert set(pull(market, 0).reward) == {0, 0.6, 1}


def test_one_population_comes_in_its_shares_and_rates_by_its_tastes():
    market = Viewers(LANES, population=7)
    group, reward = market.show(0).group, pull(market, 2).reward
    assert np.bincount(group) / LANES.count == pytest.approx(market.shares[:, 0], abs=0.005)
    assert np.bincount(group, reward) / np.bincount(group) == pytest.approx(market.means[:, 2, 0], abs=0.02)
    assert (market.means[..., 0] == Viewers(Lanes([7])).means[..., 0]).all()


def test_the_portfolio_matches_the_known_averages():
    market = StocksAndBonds(LANES)
    means = market.expected(market.show(0))
    assert [means.mean(), means[0].mean(), means.max(axis=0).mean()] == pytest.approx(
        [0.455, 0.62, 0.739], abs=0.003
    )


@pytest.mark.parametrize("growth", [-5.0, -4.3, 2.0, 9.7])
def test_a_half_and_half_portfolio_is_a_clipped_normal(growth):
    market = StocksAndBonds(LANES)
    context = Context(0, features=np.tile([[(growth + 15) / 30], [0.5]], LANES.count))
    normal = stats.norm(7.1 * growth + 31, (1.5 + 0.35 * 8**0.5) ** 0.5)
    scores = normal.ppf((np.arange(LANES.count) + 0.5) / LANES.count).clip(0, 100) / 100
    reward = pull(market, 2, context).reward
    assert market.expected(context)[2, 0] == pytest.approx(scores.mean(), abs=1e-6)
    assert [reward.mean(), reward.std()] == pytest.approx([scores.mean(), scores.std()], abs=2e-4)
