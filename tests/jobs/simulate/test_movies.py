from dataclasses import replace

import numpy as np
import pytest

from tradebandit.engine import Policy, play, start
from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate import simulate
from tradebandit.jobs.simulate.movies import Movies
from tradebandit.jobs.simulate.trial import play_batch, sum_up
from tradebandit.markets.movies import EXPERTS, GENRES


@pytest.fixture(scope="module")
def scenario():
    return Movies(splits=1)


def trial(scenario, text, seeds, rounds=100):
    return sum_up([play_batch(scenario, text, np.array(seeds), rounds, lambda done: None)])


def test_nothing_is_fitted_to_the_unseen_users(scenario):
    split, other = scenario.split(0), Movies(splits=1)
    ratings = other.ratings
    unseen = np.isin(np.repeat(np.arange(other.users), np.diff(ratings.starts)), split.unseen)
    other.ratings = replace(ratings, reward=np.where(unseen, 1.2 - ratings.reward, ratings.reward))
    assert (other.split(0).favourites == split.favourites).all()
    assert (other.split(0).belief.weights == split.belief.weights).all()


def test_an_unanswered_round_teaches_nothing_and_is_left_out_of_the_mean(scenario, monkeypatch):
    taught = []

    class Listener(Policy):
        def start(self, game):
            pass

        def choose(self, context):
            return np.eye(len(GENRES))[:, [2]]

        def learn(self, context, choice, feedback):
            taught.append(feedback.reward[0])

    monkeypatch.setattr("tradebandit.jobs.simulate.movies.make_policy", lambda text: Listener())
    summary = trial(scenario, "listener", [0], rounds=1000).summary
    assert 0 < len(taught) < 900 and min(taught) >= 0.2
    assert summary["unanswered"] == pytest.approx(1 - len(taught) / 1000)
    assert summary["mean_reward"] == pytest.approx(np.mean(taught))


@pytest.mark.parametrize("text", ["ucb1", "thompson", "exp3", "exp4", "linucb", "per-context", "recommended"])
def test_a_seed_plays_alike_alone_and_in_a_batch(scenario, text):
    alone = [trial(scenario, text, [seed]).summary["mean_reward"] for seed in (0, 1)]
    assert trial(scenario, text, [0, 1]).summary["mean_reward"] == pytest.approx(np.mean(alone))


def test_exp4_turns_away_from_the_explorer(scenario):
    market = scenario.market(np.arange(10), 400)
    start(market, policy := scenario.policy("exp4", market))
    play(market, policy, range(400))
    weights = np.mean([copy.policy.weights for copy in policy.policies], axis=0)
    assert EXPERTS[weights.argmin()] == "explorer"


def test_a_run_on_generated_viewers_is_labelled_and_saves_its_series():
    result = simulate("movies", seeds=4, splits=2, report=False)
    rewards = {name: figures["mean_reward"] for name, figures in result["policies"].items()}
    assert list(rewards) == ["random", *EXPERTS, "exp4", "recommended"]
    assert rewards["recommended"] > rewards["exp4"] > rewards["random"] + 0.03
    assert "generated" in " ".join(result["notes"]) and "grouplens.org" in " ".join(result["notes"])
    weights, genres = result.run.table("weights.parquet"), result.run.table("genres.parquet")
    assert weights.groupby("round").weight.sum().to_numpy() == pytest.approx(1)
    assert genres.groupby(["policy", "age_group"]).share.sum().to_numpy() == pytest.approx(1)
    assert result.run.table("tastes.parquet").reward.between(0.2, 1).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hedge", "needs losses"),
        ("always:genre=Drame", "'Drama'"),
        ("always", "its genre"),
        ("network:a=1", "'a'"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(scenario, text, message):
    with pytest.raises(TradebanditError, match=message):
        trial(scenario, text, [0])


def test_movielens_100k(real_data):
    policies = "random,always:genre=Film-Noir,exp4,recommended"
    result = simulate("movies", policies, seeds=5, data=real_data / "movielens" / "ml-100k", report=False)
    random, fixed, exp4, recommended = (figures["mean_reward"] for figures in result["policies"].values())
    assert (random, fixed) == pytest.approx((0.714, 0.778), abs=0.01)
    assert recommended > exp4 > random
