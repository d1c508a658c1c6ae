"""Each policy against its rule, written out here for one lane in plain Python."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tradebandit.engine import Choice, Context, Feedback, Game, Lanes, Market, play, start
from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate import check_plugin
from tradebandit.markets.groups import Viewers
from tradebandit.markets.portfolio import StocksAndBonds
from tradebandit.markets.testbed import Bernoulli, Gaussian
from tradebandit.policies import POLICIES, make_policy, policy_class
from tradebandit.policies.advised import Advised
from tradebandit.policies.beta import draw_beta
from tradebandit.policies.example import after

MEANS = [0.2, 0.5, 0.7]
GENERAL = [name for name in POLICIES if policy_class(name).needs <= {"losses", "advice", "group", "features"}]
COMPOSED = [
    "exp4:experts=ucb1+thompson+linucb",
    "per-context:policy=exp3",
    "per-context:policy=successive-elimination",
    "per-context:policy=exp4",
    "lipschitz:cells=2:policy=per-context",
    "epsilon-greedy:initial=2",
    "explore-first:tries=3",
]


def history(policy, market, rounds):
    """Lane 0's probabilities, arm, reward and context, round by round."""
    rows = []

    def watch(context, choice, feedback):
        rows.append((choice.probabilities[:, 0].copy(), choice.arm[0], feedback.reward[0], context))

    start(market, policy)
    play(market, policy, range(rounds), watch)
    return rows


def top(scores):
    best = np.array(scores) == max(scores)
    return best / best.sum()


def mean(rewards):
    return sum(rewards) / len(rewards) if rewards else 0.0


def ucb1(seen, t, c=2**0.5):
    return top([mean(r) + c * math.sqrt(math.log(t) / len(r)) if r else math.inf for r in seen])


def mixed(seen, epsilon):
    return (1 - epsilon) * top([mean(r) for r in seen]) + epsilon / len(seen)


def boltzmann(seen, t):
    weights = np.array([math.exp(mean(r) / 0.2) for r in seen])
    return weights / weights.sum()


def explore_first(seen, t):
    return top([-len(r) for r in seen]) if t < 15 else top([mean(r[:5]) for r in seen])


RULES = {
    "random": lambda seen, t: np.full(3, 1 / 3),
    "ucb1": ucb1,
    "ucb1:c=0": lambda seen, t: ucb1(seen, t, 0),
    "epsilon-greedy:epsilon=0.3": lambda seen, t: mixed(seen, 0.3),
    "epsilon-greedy:epsilon=0:initial=5": lambda seen, t: mixed([[5, *r] for r in seen], 0),
    "epsilon-decreasing": lambda seen, t: mixed(seen, min(1, (3 * math.log(t + 1) / (t + 1)) ** (1 / 3))),
    "softmax:tau=0.2": boltzmann,
    "explore-first:tries=5": explore_first,
}


@pytest.mark.parametrize("text", GENERAL + COMPOSED)
def test_every_policy_conforms_to_the_bit(text):
    check_plugin(text, exact=True)


@pytest.mark.parametrize("text", RULES)
@given(seed=st.integers(0, 10**6))
def test_policy_follows_its_rule(text, seed):
    seen = [[], [], []]
    rows = history(make_policy(text), Gaussian(Lanes([seed]), MEANS, 0.5), 60)
    for t, (probabilities, arm, reward, _) in enumerate(rows):
        assert probabilities == pytest.approx(RULES[text](seen, t))
        seen[arm].append(reward)


def test_ucb1_on_bernoulli_arms_stays_under_auers_bound():
    market, policy, rounds = Bernoulli(Lanes(range(200)), MEANS), make_policy("ucb1"), 5000
    start(market, policy)
    play(market, policy, range(rounds))
    plays = policy.counts.mean(axis=1)
    for arm, gap in enumerate([0.5, 0.2]):
        assert (
            0.5 * math.log(rounds) / gap**2 < plays[arm] < 8 * math.log(rounds) / gap**2 + 1 + math.pi**2 / 3
        )
    assert policy.means[2].mean() == pytest.approx(0.7, abs=0.003)


def test_explore_first_tries_as_often_as_the_book_says():
    arms = [
        arm for _, arm, _, _ in history(make_policy("explore-first"), Gaussian(Lanes([0]), MEANS, 0), 3000)
    ]
    assert arms.count(0) == pytest.approx((3000 / 3) ** (2 / 3) * math.log(3000) ** (1 / 3), abs=1)


def test_successive_elimination_drops_an_arm_once_the_bounds_part():
    rows = history(make_policy("successive-elimination"), Gaussian(Lanes([0]), [0, 1], 0), 300)
    parted = next(n for n in range(2, 150) if 2 * math.sqrt(2 * math.log(2 * n) / n) < 1)
    arms = [arm for _, arm, _, _ in rows]
    assert arms.count(0) in (parted - 1, parted)
    assert 0 not in arms[2 * parted :]


@pytest.mark.parametrize(("alpha", "beta"), [(1, 1), (1, 30), (1.4, 2.6), (7, 1), (400, 900), (1e7, 3)])
def test_beta_draws_have_the_beta_distribution(alpha, beta):
    lanes = Lanes(range(50_000))
    draws = draw_beta(np.full((6, 50_000), float(alpha)), np.full((6, 50_000), float(beta)), lanes, 0, 100)
    assert stats.kstest(draws.ravel(), stats.beta(alpha, beta).cdf).pvalue > 0.001
    assert abs(np.corrcoef(draws[0], draws[1])[0, 1]) < 0.02


def test_thompson_plays_an_arm_as_often_as_it_is_likely_best():
    policy, lanes = make_policy("thompson"), Lanes(range(100_000))
    policy.start(Game(2, lanes))
    choice = Choice(np.empty(0), np.zeros(lanes.count, np.int32))
    policy.learn(Context(0), choice, Feedback(np.full(lanes.count, 0.75)))
    policy.learn(Context(1), choice, Feedback(np.full(lanes.count, 3.0)))  # counts as 1
    # Beta(2.75, 1.25) beats a uniform draw with its own mean as the chance.
    assert policy.choose(Context(2))[0].mean() == pytest.approx(2.75 / 4, abs=0.005)


def test_exp3_is_exp4_over_constant_experts():
    own = history(make_policy("exp3:eta=0.1:epsilon=0.05"), Bernoulli(Lanes([4]), MEANS), 300)
    exp4 = Advised(make_policy("exp4:eta=0.1:epsilon=0.05:confidence=none"))
    for mine, theirs in zip(own, history(exp4, Bernoulli(Lanes([4]), MEANS), 300), strict=True):
        assert mine[0].tolist() == theirs[0].tolist()


def test_exp3_by_default_weighs_all_its_estimated_costs_at_the_present_rate():
    costs = np.zeros(3)
    for t, (chances, arm, reward, _) in enumerate(
        history(make_policy("exp3"), Bernoulli(Lanes([1]), MEANS), 200)
    ):
        weights = np.exp(-math.sqrt(math.log(3) / (3 * 2 ** int(math.log2(t + 1)))) * costs)
        assert chances == pytest.approx(weights / weights.sum())
        costs[arm] += (1 - reward) / chances[arm]


def test_linucb_equals_ridge_regression_solved_afresh():
    grams, sums = [0.5 * np.eye(3) for _ in range(5)], np.zeros((5, 3))
    rows = history(make_policy("linucb:alpha=0.7:ridge=0.5"), StocksAndBonds(Lanes([2, 3])), 400)
    for _, arm, reward, context in rows:
        x = np.array([1, *context.features[:, 0]])
        bounds = [
            np.linalg.solve(gram, total) @ x + 0.7 * math.sqrt(x @ np.linalg.solve(gram, x))
            for gram, total in zip(grams, sums, strict=True)
        ]
        assert bounds[arm] == pytest.approx(max(bounds), abs=1e-9)
        grams[arm] += np.outer(x, x)
        sums[arm] += reward * x


@pytest.mark.parametrize(
    ("text", "market", "place"),
    [
        ("per-context", Viewers(Lanes([5, 6])), lambda context: context.group[0]),
        (
            "lipschitz:cells=3",
            StocksAndBonds(Lanes([5, 6])),
            lambda context: tuple(context.features[:, 0] * 3 // 1),
        ),
    ],
)
def test_each_context_has_a_ucb1_of_its_own(text, market, place):
    copies = {}
    for _, arm, reward, context in history(make_policy(text), market, 600):
        seen = copies.setdefault(place(context), [[] for _ in range(5)])
        t = sum(map(len, seen))
        bounds = [mean(r) + math.sqrt(2 * math.log(t) / len(r)) if r else math.inf for r in seen]
        assert bounds[arm] == pytest.approx(max(bounds))
        seen[arm].append(reward)
    assert len(copies) >= 4


class TwoRoads(Market):
    """Every lane is a driver. One road costs the share of drivers on it, and the other always 0.7."""

    def __init__(self, drivers):
        self.game = Game(2, Lanes(0, players=range(drivers)), frozenset({"losses"}))
        self.shares = []

    def pay(self, context, choice):
        on_it = choice.arm == 0
        self.shares.append(on_it.mean())
        losses = np.array([(on_it.sum() + ~on_it) / len(on_it), np.full(len(on_it), 0.7)])
        return Feedback(1 - np.where(on_it, *losses), losses)


def test_hedge_finds_the_equilibrium_of_a_congestion_game():
    market, policy = TwoRoads(drivers=100), make_policy("hedge")
    start(market, policy)
    play(market, policy, range(1000))
    assert np.mean(market.shares[:1]) == pytest.approx(0.5, abs=0.15)
    assert np.mean(market.shares[-200:]) == pytest.approx(0.7, abs=0.02)


def test_hedges_rate_shrinks_with_the_rounds():
    odds = math.exp(-math.sqrt(8 * math.log(2) / 4) * 1.5)
    assert after(make_policy("hedge"), [(0, 1), (0, 1), (0.5, 0)])[1] == pytest.approx(
        odds / (1 + odds), abs=1e-6
    )


def test_parameters_can_differ_by_lane():
    policy = make_policy("epsilon-greedy", exploration=np.array([0.0, 1.0]), learning_rate=0.2)
    policy.start(Game(2, Lanes([0, 1])))
    policy.learn(Context(0), Choice(np.empty(0), np.zeros(2, np.int32)), Feedback(np.ones(2)))
    assert policy.choose(Context(1)).T.tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ucb", "Did you mean 'ucb1'"),
        ("ucb1:k=1", "Choose from: c"),
        ("ucb1:c", "NAME=VALUE"),
        ("ucb1:c=fast", "must be a number"),
        ("ucb1:c=nan", "must be a number"),
        ("ucb1:c=none", "must be a number"),
        ("ucb1:c=-1", "at least 0"),
        ("softmax:tau=0", "tau must be at least"),
        ("softmax:initial=high", "must be a number"),
        ("epsilon-greedy:epsilon=2", "from 0 to 1"),
        ("explore-first:tries=2.5", "whole number"),
        ("fixed-share:eta=big", "must be a number"),
        ("thompson:c=1", "takes no settings"),
        ("per-context:tau=1", "Unknown ucb1 setting"),
        ("exp4:experts=ucb1+nobody", "Unknown policy 'nobody'"),
        ("missing.py", "no file"),
    ],
)
def test_a_mistyped_policy_is_refused(text, cause):
    with pytest.raises(TradebanditError, match=cause):
        make_policy(text)
