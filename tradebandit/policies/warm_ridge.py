"""A Bayesian regression for each arm, which starts from a log and goes on learning."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy

DEVIATIONS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
"""The choices for a weight's prior deviation, as shares of a reward's."""
OPTIMISM = 1.0


@dataclass(frozen=True)
class Belief:
    """Each arm's reward is weights · (1, features), plus noise of `variance`."""

    weights: Floats
    """(arms, 1 + features)"""
    covariance: Floats
    """(arms, 1 + features, 1 + features)"""
    variance: float


def fit_belief(features: Floats, sums: Floats, counts: Floats, variance: float) -> Belief:
    """The posterior after a log, whose `sums` and `counts` of rewards are shaped (contexts, arms).

    The log's marginal likelihood decides how far arms differ, and how much the features matter. So where
    they say nothing, the regression shrinks to each arm's mean.
    """
    inputs = np.column_stack([np.ones(len(features)), features])
    average = sums.sum() / max(counts.sum(), 1)
    gram = (counts.T[:, None] * inputs.T) @ inputs / variance
    moment = (sums - average * counts).T @ inputs / variance

    def posterior(deviations: tuple[float, ...]) -> tuple[float, Floats, Floats]:
        prior = variance * np.repeat(deviations, [1, features.shape[1]]) ** 2
        covariance = np.linalg.inv(gram + np.diag(1 / prior))
        weights = np.einsum("aij,aj->ai", covariance, moment)
        evidence = (weights * moment).sum() + np.linalg.slogdet(covariance / prior)[1].sum()
        return evidence, weights, covariance

    _, weights, covariance = max(map(posterior, product(DEVIATIONS, repeat=2)), key=lambda fit: fit[0])
    weights[:, 0] += average
    return Belief(weights, covariance, variance)


class WarmRidge(Policy):
    """LinUCB (Li, Chu, Langford and Schapire 2010) from a fitted prior: the top mean + one deviation.

    A reward counts for every arm that `Feedback.extra` marks.

    >>> from tradebandit.engine import Lanes
    >>> counts = np.full((2, 2), 50.0)
    >>> policy = WarmRidge(fit_belief(np.eye(2), counts * [[0.8, 0.4], [0.4, 0.8]], counts, variance=0.04))
    >>> policy.start(Game(arms=2, lanes=Lanes([0, 1]), features=2))
    >>> policy.choose(Context(0, features=np.eye(2))).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    needs = frozenset({"features"})

    def __init__(self, belief: Belief) -> None:
        self._belief = belief

    def start(self, game: Game) -> None:
        # The lane is the first axis, as matrix products need.
        self.weights = np.repeat(self._belief.weights[None], game.lanes.count, axis=0)
        self.covariance = np.repeat(self._belief.covariance[None], game.lanes.count, axis=0)

    def choose(self, context: Context) -> Floats:
        inputs = _inputs(context)[:, :, None]
        variance = (self.covariance @ inputs[:, None])[..., 0] @ inputs
        scores = (self.weights @ inputs + OPTIMISM * np.sqrt(variance))[..., 0]
        return (np.arange(scores.shape[1])[:, None] == scores.argmax(axis=1)).astype(np.float64)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        inputs = _inputs(context)
        for arm, lane in np.argwhere(feedback.extra).tolist():
            weights, covariance, given = self.weights[lane, arm], self.covariance[lane, arm], inputs[lane]
            direction = covariance @ given
            gain = direction / (given @ direction + self._belief.variance)
            weights += gain * (feedback.reward[lane] - weights @ given)
            covariance -= gain[:, None] * direction


def _inputs(context: Context) -> Floats:
    assert context.features is not None
    inputs = np.ones((context.features.shape[1], 1 + len(context.features)))
    inputs[:, 1:] = context.features.T
    return inputs
