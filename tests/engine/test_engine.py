import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tradebandit import engine
from tradebandit.engine import Feedback, Game, Lanes, Market, Policy
from tradebandit.errors import TradebanditError
from tradebandit.policies.exp4 import Exp4


class Constant(Policy):
    def __init__(self, probabilities):
        self.probabilities = np.array(probabilities, float)[:, None]

    def start(self, game):
        pass

    def choose(self, context):
        return self.probabilities

    def learn(self, context, choice, feedback):
        pass


class Paying(Market):
    def __init__(self, reward):
        self.game, self.reward = Game(2, Lanes([0])), reward

    def pay(self, context, choice):
        return Feedback(np.array([self.reward]))


@given(st.lists(st.integers(0, 2**53), min_size=1, max_size=70), st.integers(0, 10**7), st.integers(0, 200))
def test_a_lane_draws_the_same_alone_and_in_a_batch(seeds, round, stream):
    alone = [Lanes([seed], 3).uniform(round, stream)[0] for seed in seeds]
    assert Lanes(seeds, 3).uniform(round, stream).tolist() == alone


def test_numbers_are_uniform_and_unrelated_across_seeds_players_rounds_and_streams():
    seeds = np.arange(50_000)
    base = Lanes(seeds).uniform(5, 1)
    assert stats.kstest(base, "uniform").pvalue > 0.001
    over_time = np.array([Lanes([0]).uniform(round, 0)[0] for round in range(3000)])
    assert stats.kstest(over_time, "uniform").pvalue > 0.001
    others = [
        Lanes(seeds + 1).uniform(5, 1),
        Lanes(seeds, 1).uniform(5, 1),
        Lanes(seeds).uniform(6, 1),
        Lanes(seeds).uniform(5, 2),
        Lanes(seeds).uniform(5, 1, rows=2)[1],
    ]
    assert np.abs(np.corrcoef(base, others)[0, 1:]).max() < 0.02


def test_arms_are_drawn_as_often_as_their_probabilities_say():
    probabilities = np.array([0.1, 0.0, 0.6, 0.3])
    arms = Lanes(np.arange(100_000)).draw(np.repeat(probabilities[:, None], 100_000, axis=1), 0)
    assert np.bincount(arms) / 100_000 == pytest.approx(probabilities, abs=0.005)
    assert 1 not in arms


@pytest.mark.parametrize("reward", [np.nan, np.inf])
def test_an_undefined_reward_is_refused(reward):
    with pytest.raises(TradebanditError, match="NaN"):
        engine.play(Paying(reward), Constant([0.5, 0.5]), range(1))


@pytest.mark.parametrize("probabilities", [[0.5, 0.6], [np.nan, 1]])
def test_probabilities_that_are_no_distribution_are_refused(probabilities):
    with pytest.raises(ValueError, match="add up to 1"):
        engine.play(Paying(1.0), Constant(probabilities), range(1))


def test_a_policy_is_refused_where_its_feedback_is_missing():
    with pytest.raises(TradebanditError, match="needs advice"):
        engine.start(Paying(1.0), Exp4())
