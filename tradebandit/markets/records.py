"""A market whose arms are whole strategies, known only by the returns that they made."""

import numpy as np

from tradebandit import engine
from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Lanes, Market, Policy

RUIN_LOSS = 7.0
"""The loss of a record or a bot that loses everything: about the log of keeping a thousandth."""


class RecordsMarket(Market):
    """One lane over `returns`, shaped (rounds, records): simple returns, NaN where a record is absent.

    `years` is each round's length, and `interest` the log return of cash over it. A record can be held only
    after a round that it came through, so nothing is known of a start or an end before it comes. To a
    policy that does not ask which are absent, they do just as well as the blend.
    """

    mixes = True
    GIVES = frozenset({"losses", "years", "absent"})

    def __init__(self, returns: Floats, years: Floats, interest: Floats | float = 0.0) -> None:
        rounds, arms = returns.shape
        self.game = Game(arms, Lanes([0]), self.GIVES)
        self.returns, self.years, self.interest = returns, years, np.broadcast_to(interest, rounds)
        self._extra = np.zeros(1, [("years", float), ("interest", float), ("absent", bool, (arms,))])

    def held(self, round: int, probabilities: Floats) -> Floats:
        """The weights that a choice comes to, among the records that can be held. With none, it is cash."""
        present = self.returns[round - 1] > -1 if round else ~np.isnan(self.returns[0])
        weights = probabilities[:, 0] * present
        return weights / weights.sum() if weights.any() else present / max(present.sum(), 1)

    def pay(self, context: Context, choice: Choice) -> Feedback:
        round = context.round
        absent = np.isnan(self.returns[round])
        losses = -np.log1p(np.maximum(self.returns[round], np.expm1(-RUIN_LOSS)))
        if absent.any():
            weights = choice.probabilities[~absent, 0]
            losses[absent] = weights @ losses[~absent] / weights.sum() if weights.any() else 0.0
        self._extra[0] = self.years[round], self.interest[round], absent
        return Feedback(0.5 - losses @ choice.probabilities, losses[:, None], self._extra)

    def follow(self, policy: Policy) -> Floats:
        """(rounds + 1, records): the weights that `policy` holds in each round, and then in the next."""
        rounds = len(self.returns)
        weights = np.empty((rounds + 1, self.game.arms))

        def record(context: Context, choice: Choice, feedback: Feedback | None = None) -> None:
            weights[context.round] = self.held(context.round, choice.probabilities)

        engine.start(self, policy)
        engine.play(self, policy, range(rounds), record)
        record(*engine.decide(self, policy, rounds))
        return weights
