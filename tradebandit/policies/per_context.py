"""One copy of a policy for each context."""

from typing import Any

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Policy
from tradebandit.errors import TradebanditError
from tradebandit.policies import make_policy
from tradebandit.policies.state import learnt

MOST_NUMBERS = 200_000_000


class PerContext(Policy):
    """Slivkins 2019, "Introduction to multi-armed bandits", chapter 8. Further settings go to `policy`.

    There is one working `policy`. Each round, every lane loads what it has learnt in its present context.

    >>> from tradebandit.policies.example import plays
    >>> plays(PerContext("ucb1", c=0.5), [(0.2, 0.8), (0.9, 0.1)], rounds=1000)
    [[4, 496], [497, 3]]
    """

    needs = frozenset({"group"})

    def __init__(self, policy: str | Policy = "ucb1", **settings: Any) -> None:
        if not isinstance(policy, Policy):
            policy = make_policy(":".join([policy, *(f"{name}={value}" for name, value in settings.items())]))
        self._policy = policy
        self.needs = self.needs | policy.needs

    def start(self, game: Game) -> None:
        self._policy.start(game)
        self._lanes = np.arange(game.lanes.count)
        if any(array.shape[-1:] != self._lanes.shape for array in learnt(self._policy).values()):
            raise TradebanditError("To be copied, a policy's arrays must have the lane as their last axis.")
        blank, contexts = self._pack(), self._contexts(game)
        if contexts * max(blank.size, 1) > MOST_NUMBERS:
            raise TradebanditError(
                "A copy of the policy for every context would not fit in memory. "
                "Use fewer seeds or contexts, or a policy that generalises, such as linucb."
            )
        self.copies = np.repeat(blank[None], contexts, axis=0)

    def choose(self, context: Context) -> Floats:
        self._place = self._locate(context)
        rows, first = self.copies[self._place, :, self._lanes].T, 0
        for array in learnt(self._policy).values():
            count = array.size // len(self._lanes)
            array[...] = rows[first : first + count].reshape(array.shape)
            first += count
        return self._policy.choose(context)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        self._policy.learn(context, choice, feedback)
        self.copies[self._place, :, self._lanes] = self._pack().T

    def _pack(self) -> Floats:
        lanes = len(self._lanes)
        arrays = [array.reshape(-1, lanes) for array in learnt(self._policy).values()]
        return np.concatenate([np.empty((0, lanes)), *arrays])

    def _contexts(self, game: Game) -> int:
        return game.groups

    def _locate(self, context: Context) -> Ints:
        assert context.group is not None
        return context.group
