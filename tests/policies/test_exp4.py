import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.generated import random_bars
from tradebandit import backtest
from tradebandit.engine import Choice, Context, Feedback, Game, Lanes
from tradebandit.policies.exp4 import Exp4, _learn
from tradebandit.policies.exp4_ix import Exp4IX
from tradebandit.policies.powers import power_of_two


def started(policy, weights):
    policy.start(Game(2, Lanes([0]), experts=len(weights)))
    policy.weights[:, 0] = weights
    return policy


def step(policy, advice, arm, reward):
    context = Context(0, np.array(advice, np.int8)[:, None])
    choice = Choice(policy.choose(context), np.array([arm], np.int32))
    policy.learn(context, choice, Feedback(np.array([reward])))
    return policy.weights[:, 0]


@given(st.floats(-332, 332))
def test_our_power_of_two_is_the_librarys(x):
    assert np.divide(*power_of_two(x)) == pytest.approx(2.0**x, rel=1e-14, abs=0)


@given(st.integers(1, 5), st.integers(1, 11), st.sampled_from([1, 9, 513, 1100]))
def test_any_numbers_of_arms_experts_and_lanes_follow_the_textbook(arms, experts, lanes):
    rng, policy = np.random.default_rng(0), Exp4(0.3, 0.1, confidence=None)
    policy.start(Game(arms, Lanes(range(lanes)), experts=experts))
    policy.weights[:] = weights = rng.dirichlet(np.ones(experts), lanes).T
    advice, arm, reward = (
        rng.integers(0, arms, weights.shape),
        rng.integers(0, arms, lanes),
        rng.random(lanes),
    )
    chances = np.array([0.9 * (weights * (advice == one)).sum(axis=0) + 0.1 / arms for one in range(arms)])
    np.testing.assert_allclose(policy.choose(Context(0, advice)), chances, rtol=1e-12)
    policy.learn(Context(0, advice), Choice(chances, arm), Feedback(reward))
    weights = weights * 0.7 ** ((advice == arm) * (1 - reward) / chances[arm, range(lanes)])
    np.testing.assert_allclose(policy.weights, weights / weights.sum(axis=0), rtol=1e-12)


def test_a_backtests_weights_follow_the_published_rule():
    rounds = backtest(random_bars(900), spacing=2, seeds=1, seed=5, report=False).rounds
    advice, logged = rounds.filter(like="advice_").to_numpy(), rounds.filter(like="weight_").to_numpy()
    weights = np.full(7, 1 / 7)
    for row, (position, probability, reward) in enumerate(
        rounds[["position", "probability", "reward"]].values
    ):
        assert logged[row] == pytest.approx(weights, rel=1e-12)
        weights = logged[row]
        assert probability == pytest.approx(0.95 * weights @ advice[row] + 0.025)
        backers = advice[row] == position
        weights = weights * np.where(backers, 0.8 ** ((1 - reward) / (0.1 + 0.8 * weights @ backers)), 1)
        weights /= weights.sum()


def test_without_the_first_fix_a_right_call_teaches_nothing():
    rising = random_bars(200, drift=0.01, deviation=0.0001)

    def final_weight(reward):
        flags = {"bots": "short,long", "spacing": 1, "seeds": 1, "report": False}
        rounds = backtest(rising, reward=reward, **flags).rounds
        right = rounds.index[:-1][rounds.position[:-1] == 1]
        return (rounds.weight_long[right + 1].to_numpy() - rounds.weight_long[right].to_numpy())[:5]

    assert final_weight(1.0) == pytest.approx(0, abs=1e-15)
    assert np.abs(final_weight(0.9)).min() > 1e-4


def test_without_the_second_fix_one_unlucky_draw_wipes_a_bot_out():
    tiny = 1.421292709769473e-8  # the thesis's case, in which the cost is estimated at 63,322,635
    assert step(started(Exp4(confidence=1), [tiny, 1 - tiny]), [1, 0], 1, 0.1)[0] < 1e-100
    fixed = step(started(Exp4(), [tiny, 1 - tiny]), [1, 0], 1, 0.1)[0]
    assert fixed == pytest.approx(tiny * 0.8**9, rel=1e-5)


def test_an_arm_that_nobody_advised_changes_nothing_even_without_the_fixes():
    assert step(started(Exp4(confidence=1), [0.25, 0.75]), [0, 0], 1, 1.0).tolist() == [0.25, 0.75]


def test_no_weight_is_lost_for_good_in_a_million_rounds():
    policy = started(Exp4(learning_rate=0.99), [0.5, 0.5])
    step(policy, [1, 0], 1, 0.1)
    advice, arm, reward = np.array([[1], [0]], np.int8), np.array([1], np.int32), np.array([0.1])
    backing, rest = (
        policy.weights[::-1].copy(),
        (policy._doublings, policy._base, policy._slope, policy._scratch),
    )
    for _ in range(1_000_000):
        _learn(policy.weights, advice, backing, arm, reward, *rest)
        backing[0, 0], backing[1, 0] = policy.weights[1, 0], policy.weights[0, 0]
    assert 0 < policy.weights[0, 0] < 1e-100 and policy.weights.sum() == pytest.approx(1)
    for _ in range(200):
        weights = step(policy, [1, 0], 0, 0.1)
    assert weights[0] > 0.99


def test_implicit_exploration_divides_by_the_chance_plus_gamma():
    weights = step(started(Exp4IX(0.2, 0.05), [0.25, 0.75]), [1, 0], 1, 0.1)
    kept = 0.25 * 0.8 ** (0.9 / 0.3)
    assert weights[0] == pytest.approx(kept / (kept + 0.75))
