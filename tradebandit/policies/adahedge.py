"""Hedge with a learning rate that tunes itself."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy, kernel


class AdaHedge(Policy):
    """De Rooij, van Erven, Grünwald and Koolen 2014, "Follow the leader if you can, hedge if you must".

    The rate is ln N over the summed mixability gaps: what hedging has cost beyond the mix loss so far.

    >>> from tradebandit.policies.example import after
    >>> after(AdaHedge(), [(0, 1, 0.5), (1, 0, 0.5), (0, 1, 0.25)])
    [0.515602, 0.123611, 0.360787]
    """

    needs = frozenset({"losses"})
    mixes = True

    def start(self, game: Game) -> None:
        self.losses = np.zeros((game.arms, game.lanes.count))
        self.gap = np.zeros(game.lanes.count)

    def choose(self, context: Context) -> Floats:
        return _weights(self.losses, self.gap)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert feedback.losses is not None
        _step(self.losses, self.gap, choice.probabilities, feedback.losses)


@kernel
def _mix(losses: Floats, gap: Floats, lane: int, weights: Floats) -> float:
    """Write the lane's weights, and return its mix loss. With no gap yet, the leaders share the weight."""
    arms = len(losses)
    least = np.inf
    for arm in range(arms):
        least = min(least, losses[arm, lane])
    rate = np.log(arms) / gap[lane] if gap[lane] > 0 else np.inf
    mass = 0.0
    for arm in range(arms):
        behind = losses[arm, lane] - least
        weights[arm, lane] = np.exp(-rate * behind) if behind > 0 else 1.0
        mass += weights[arm, lane]
    for arm in range(arms):
        weights[arm, lane] /= mass
    return least - np.log(mass / arms) / rate if arms > 1 else least


@kernel
def _weights(losses: Floats, gap: Floats) -> Floats:
    weights = np.empty(losses.shape)
    for lane in range(len(gap)):
        _mix(losses, gap, lane, weights)
    return weights


@kernel
def _step(losses: Floats, gap: Floats, weights: Floats, latest: Floats) -> None:
    scratch = np.empty(losses.shape)
    for lane in range(len(gap)):
        # The round's mix loss as a difference of totals, which stays right when a weight has underflowed.
        before, hedged = _mix(losses, gap, lane, scratch), 0.0
        for arm in range(len(losses)):
            hedged += weights[arm, lane] * latest[arm, lane]
            losses[arm, lane] += latest[arm, lane]
        gap[lane] += max(0.0, hedged - (_mix(losses, gap, lane, scratch) - before))
