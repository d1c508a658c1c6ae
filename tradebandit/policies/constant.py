"""Baselines that never learn."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy


class Constant(Policy):
    """Always the same arm.

    >>> from tradebandit.engine import Lanes
    >>> policy = Constant(arm=1)
    >>> policy.start(Game(arms=3, lanes=Lanes([0])))
    >>> policy.choose(Context(0)).ravel().tolist()
    [0.0, 1.0, 0.0]
    """

    def __init__(self, arm: int = 0) -> None:
        self.arm = arm

    def start(self, game: Game) -> None:
        self._arms = np.arange(game.arms)[:, None]
        self._lanes = game.lanes.count

    def choose(self, context: Context) -> Floats:
        return (self._arms == np.full(self._lanes, self.arm)).astype(np.float64)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        pass


class Follow(Constant):
    """Always what the same expert advises."""

    needs = frozenset({"advice"})

    def __init__(self, expert: int = 0) -> None:
        self.expert = expert

    def choose(self, context: Context) -> Floats:
        assert context.advice is not None
        return (self._arms == context.advice[self.expert]).astype(np.float64)
