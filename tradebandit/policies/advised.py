"""Give a policy that needs advice its experts, on a market that has none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Policy

FIRST_STREAM = 1000


def constant_advice(experts: int, lanes: int) -> Ints:
    """Expert i always advises arm i."""
    return np.repeat(np.arange(experts, dtype=np.int32)[:, None], lanes, axis=1)


class Advised(Policy):
    """`policy` over other policies as its experts, or else over one constant expert an arm.

    An expert's advice is a draw from its probabilities. Every expert learns from the arm that was played.

    >>> from tradebandit.engine import Lanes
    >>> from tradebandit.policies.exp4 import Exp4
    >>> policy = Advised(Exp4())
    >>> policy.start(Game(arms=2, lanes=Lanes([0])))
    >>> policy.choose(Context(0)).ravel().tolist()
    [0.5, 0.5]
    """

    def __init__(self, policy: Policy, experts: Sequence[Policy] = ()) -> None:
        self.policy = policy
        self.experts = list(experts)
        self.needs = (policy.needs - {"advice"}).union(*(expert.needs for expert in experts))

    def start(self, game: Game) -> None:
        count = len(self.experts) or game.arms
        self._lanes = game.lanes
        self._advice = constant_advice(count, game.lanes.count)
        self.policy.start(replace(game, experts=count, gives=game.gives | {"advice"}))
        for expert in self.experts:
            expert.start(game)

    def choose(self, context: Context) -> Floats:
        for index, expert in enumerate(self.experts):
            stream = FIRST_STREAM + index
            self._advice[index] = self._lanes.draw(expert.choose(context), context.round, stream)
        return self.policy.choose(self._advised(context))

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        self.policy.learn(self._advised(context), choice, feedback)
        for expert in self.experts:
            expert.learn(context, choice, feedback)

    def _advised(self, context: Context) -> Context:
        return Context(context.round, self._advice, context.group, context.features, context.extra)
