"""Several policies side by side, each on lanes and arms of its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Lanes, Policy


class Teams(Policy):
    """Each team is a policy, its lanes, and how many of the first arms it may play.

    A team's policy sees a game of just those lanes and arms, so it needs no notion of an arm that a lane
    lacks. A market's `extra` must be an array, or have `select(lanes)`.

    >>> from tradebandit.policies.random import Random
    >>> policy = Teams([(Random(), np.array([1]), 2), (Random(), np.array([0]), 4)])
    >>> policy.start(Game(arms=4, lanes=Lanes([0, 1])))
    >>> policy.choose(Context(0)).T.tolist()
    [[0.25, 0.25, 0.25, 0.25], [0.5, 0.5, 0.0, 0.0]]
    """

    def __init__(self, teams: Sequence[tuple[Policy, Ints, int]]) -> None:
        self.policies = [policy for policy, _, _ in teams]
        self._places = [(lanes, arms) for _, lanes, arms in teams]
        self.needs = frozenset().union(*(policy.needs for policy in self.policies))

    def start(self, game: Game) -> None:
        self._shape = (game.arms, game.lanes.count)
        for policy, (lanes, arms) in zip(self.policies, self._places, strict=True):
            own = Lanes(game.lanes.seeds[lanes], game.lanes.players[lanes])
            policy.start(replace(game, arms=arms, lanes=own, extra=_part(game.extra, lanes)))

    def choose(self, context: Context) -> Floats:
        probabilities = np.zeros(self._shape)
        for policy, (lanes, arms) in zip(self.policies, self._places, strict=True):
            probabilities[:arms, lanes] = policy.choose(_context(context, lanes))
        return probabilities

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        for policy, (lanes, arms) in zip(self.policies, self._places, strict=True):
            losses = None if feedback.losses is None else feedback.losses[:arms]
            policy.learn(
                _context(context, lanes),
                Choice(_part(choice.probabilities[:arms], lanes), choice.arm[lanes]),
                Feedback(feedback.reward[lanes], _part(losses, lanes), _part(feedback.extra, lanes)),
            )


def _context(context: Context, lanes: Ints) -> Context:
    parts = (context.advice, context.group, context.features, context.extra)
    return Context(context.round, *(_part(part, lanes) for part in parts))


def _part(value: Any, lanes: Ints) -> Any:
    if value is None:
        return None
    return value.take(lanes, axis=-1) if isinstance(value, np.ndarray) else value.select(lanes)
