"""Keep a plug-in policy's mistakes from reaching the compiled steps."""

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy
from tradebandit.engine.protocols import offers
from tradebandit.errors import TradebanditError
from tradebandit.plugins import Guard


class GuardedPolicy(Policy):
    """`policy`, with every answer checked and every error traced to its line."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.needs, self.mixes = offers(policy.needs), policy.mixes
        self._guard = Guard(type(policy))

    def start(self, game: Game) -> None:
        self._shape = {"arms": game.arms, "lanes": game.lanes.count}
        self._guard.call(self.policy.start, game)

    def choose(self, context: Context) -> Floats:
        answer = self._guard.call(self.policy.choose, context)
        probabilities = self._guard.array("probabilities", answer, self._shape)
        if probabilities.min() < 0 or abs(probabilities.sum(axis=0) - 1).max() >= 1e-6:
            raise TradebanditError(
                f"{self._guard.name}'s probabilities in round {context.round} are no distribution. "
                "In each lane they must be at least 0 and add up to 1."
            )
        return probabilities

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        self._guard.call(self.policy.learn, context, choice, feedback)
