"""What the policies that keep a mean reward for each arm have in common."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, Policy, kernel
from tradebandit.plugins import require_within


class Averaging(Policy):
    """Keeps each arm's mean and count.

    Each lane counts its own rounds, so that the copies inside `per-context` run on their own clocks.
    """

    initial: float | None = None
    """An optimistic start: one made-up reward for every arm."""

    def start(self, game: Game) -> None:
        require_within("The initial value", self.initial or 0, -(10**9), 10**9)
        shape = (game.arms, game.lanes.count)
        self.means = np.full(shape, float(self.initial or 0))
        self.counts = np.full(shape, float(self.initial is not None))
        self.rounds = np.zeros(game.lanes.count)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        _average(self.means, self.counts, self.rounds, choice.arm, feedback.reward)

    def beliefs(self) -> dict[str, Floats]:
        """What it thinks of each arm, for pictures."""
        return {"estimate": self.means, "plays": self.counts - (self.initial is not None)}


@kernel
def _average(means: Floats, counts: Floats, rounds: Floats, played: Ints, reward: Floats) -> None:
    for lane in range(len(rounds)):
        arm = played[lane]
        rounds[lane] += 1
        counts[arm, lane] += 1
        means[arm, lane] += (reward[lane] - means[arm, lane]) / counts[arm, lane]


@kernel
def logarithms(rounds: Floats) -> Floats:
    """ln t for each lane, and 0 before the first round. Neighbours mostly agree, which saves the work."""
    logs = np.empty(len(rounds))
    known, log = 0.0, 0.0
    for lane in range(len(rounds)):
        if rounds[lane] != known:
            known, log = rounds[lane], np.log(max(rounds[lane], 1.0))
        logs[lane] = log
    return logs


@kernel
def greedy(scores: Floats) -> Floats:
    """Turn `scores`, in place, into probabilities that the top arms share.

    >>> greedy(np.array([[1.0], [3.0], [3.0]])).ravel().tolist()
    [0.0, 0.5, 0.5]
    """
    arms, lanes = scores.shape
    top, share = np.full(lanes, -np.inf), np.zeros(lanes)
    for arm in range(arms):
        for lane in range(lanes):
            score, best, ties = scores[arm, lane], top[lane], share[lane]
            share[lane] = (0.0 if score > best else ties) + (1.0 if score >= best else 0.0)
            top[lane] = score if score > best else best
    for lane in range(lanes):
        share[lane] = 1 / share[lane]
    for arm in range(arms):
        for lane in range(lanes):
            chance = share[lane]
            scores[arm, lane] = chance if scores[arm, lane] == top[lane] else 0.0
    return scores


@kernel
def explore(probabilities: Floats, rate: Floats) -> Floats:
    """`probabilities`, with each lane's `rate` of them spread evenly over the arms."""
    arms, lanes = probabilities.shape
    mixed, share = np.empty((arms, lanes)), 1 / arms
    for arm in range(arms):
        for lane in range(lanes):
            mixed[arm, lane] = (1 - rate[lane]) * probabilities[arm, lane] + rate[lane] * share
    return mixed
