"""Keep from a policy the rounds in which the market had no answer."""

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy


class Answered(Policy):
    """`policy` on one lane, learning only where `Feedback.extra` marks an arm that the reward counts for.

    Lanes go unanswered in different rounds, and a policy learns on all its lanes at once. So each lane needs
    its own copy, which `Teams` provides.
    """

    def __init__(self, policy: Policy) -> None:
        self.policy, self.needs = policy, policy.needs

    def start(self, game: Game) -> None:
        if game.lanes.count != 1:
            raise ValueError("Answered plays one lane. Give Teams one for each.")
        self.policy.start(game)

    def choose(self, context: Context) -> Floats:
        return self.policy.choose(context)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        if feedback.extra.any():
            self.policy.learn(context, choice, feedback)
