"""An example policy. Run: tradebandit simulate testbed --policy strategies/moss_policy.py"""

import numpy as np

from tradebandit.engine import Policy


class Moss(Policy):
    """Anytime MOSS (Degenne and Perchet 2016): a bound that closes once an arm has had its share."""

    # Parameters can be set on the command line: --policy moss_policy.py:alpha=0.5
    def __init__(self, alpha=0.0):
        self.alpha = alpha

    def start(self, game):
        # All it learns lives in arrays with the lane as the last axis, so every seed plays at once.
        self.plays = np.zeros((game.arms, game.lanes.count))
        self.rewards = np.zeros((game.arms, game.lanes.count))

    def choose(self, context):
        """Return probabilities shaped (arms, lanes), and learn nothing here."""
        plays = np.maximum(self.plays, 1)
        fair_share = self.plays.mean(axis=0)
        neglect = np.log(np.maximum(fair_share / plays, 1))
        bound = self.rewards / plays + np.sqrt((1 + self.alpha) / 2 * neglect / plays)
        bound[self.plays == 0] = np.inf
        best = bound == bound.max(axis=0)
        return best / best.sum(axis=0)

    def learn(self, context, choice, feedback):
        lanes = np.arange(len(choice.arm))
        self.plays[choice.arm, lanes] += 1
        self.rewards[choice.arm, lanes] += feedback.reward
