"""Give a policy that needs advice its experts, on a market that has none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy

ADVICE_STREAM = 100


class Advised(Policy):
    """`policy` over other policies as its experts, or else over one constant expert an arm.

    An expert's advice is a draw from its probabilities. Every expert learns from the arm that was played.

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
        self._advice = np.repeat(np.arange(count, dtype=np.int32)[:, None], game.lanes.count, axis=1)
        self.policy.start(replace(game, experts=count, gives=game.gives | {"advice"}))
        for expert in self.experts:
            expert.start(game)

    def choose(self, context: Context) -> Floats:
        for index, expert in enumerate(self.experts):
            stream = ADVICE_STREAM + 100 * index
            self._advice[index] = self._lanes.draw(expert.choose(context), context.round, stream)
        return self.policy.choose(self._advised(context))

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        self.policy.learn(self._advised(context), choice, feedback)
        for expert in self.experts:
            expert.learn(context, choice, feedback)

    def _advised(self, context: Context) -> Context:
        return Context(context.round, self._advice, context.group, context.features, context.extra)
