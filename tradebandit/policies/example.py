"""Tiny games for the policies' examples."""

from collections.abc import Sequence

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Game, Lanes, Market, Policy, play, start


def plays(policy: Policy, rewards: Sequence[Sequence[float]], rounds: int) -> list[list[int]]:
    """How often `policy` plays each arm in each context, where the arms pay fixed `rewards`.

    `rewards` has a row for each context. The contexts come in turn, as a group and as a feature.
    """
    market = _Fixed(rewards)
    start(market, policy)
    play(market, policy, range(rounds))
    return market.plays.tolist()


def after(policy: Policy, losses: Sequence[Sequence[float]]) -> list[float]:
    """A full-feedback policy's probabilities after a row of `losses` a round, for examples and tests."""
    policy.start(Game(len(losses[0]), Lanes([0]), frozenset({"losses"})))
    for round, row in enumerate(losses):
        choice = Choice(policy.choose(Context(round)), np.zeros(1, np.int32))
        policy.learn(Context(round), choice, Feedback(np.zeros(1), np.array(row, float)[:, None]))
    return policy.choose(Context(len(losses))).ravel().round(6).tolist()


class _Fixed(Market):
    def __init__(self, rewards: Sequence[Sequence[float]]) -> None:
        self.rewards = np.array(rewards, np.float64)
        self.plays = np.zeros(self.rewards.shape, int)
        groups, arms = self.rewards.shape
        self.game = Game(arms, Lanes([0]), frozenset({"group", "features"}), groups=groups, features=1)

    def show(self, round: int) -> Context:
        group = np.array([round % self.game.groups])
        return Context(round, group=group, features=group[None] / max(self.game.groups - 1, 1))

    def pay(self, context: Context, choice: Choice) -> Feedback:
        self.plays[context.group, choice.arm] += 1
        return Feedback(self.rewards[context.group, choice.arm])
