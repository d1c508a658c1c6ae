import numpy as np
import pytest

from tradebandit.engine import Context, Feedback, Game, Lanes
from tradebandit.policies.warm_ridge import Belief, WarmRidge, fit_belief


def test_learning_round_by_round_equals_one_ridge_regression():
    random = np.random.default_rng(0)
    features, rewards, marked = random.random((40, 2)), random.random(40), random.random((40, 3)) < 0.5
    policy = WarmRidge(Belief(np.zeros((3, 3)), np.tile(np.eye(3) / 2, (3, 1, 1)), variance=0.1))
    policy.start(Game(3, Lanes([0]), features=2))
    for round in range(40):
        feedback = Feedback(rewards[[round]], extra=marked[round, :, None])
        policy.learn(Context(round, features=features[round, :, None]), None, feedback)
    for arm, rows in enumerate(marked.T):
        inputs = np.column_stack([np.ones(40), features])[rows]
        expected = np.linalg.solve(inputs.T @ inputs + 0.2 * np.eye(3), inputs.T @ rewards[rows])
        assert policy.weights[0, arm] == pytest.approx(expected)


@pytest.mark.parametrize(("effect", "low", "high"), [(0, 0, 0.01), (0.1, 0.07, 0.13)])
def test_features_count_only_where_the_log_shows_that_they_matter(effect, low, high):
    random = np.random.default_rng(0)
    features = random.integers(0, 2, (300, 10)).astype(float)
    rewards = 0.6 + features @ random.normal(0, effect, (10, 6)) + random.normal(0, 0.2, (300, 6))
    assert low <= fit_belief(features, rewards, np.ones((300, 6)), 0.04).weights[:, 1:].std() < high
