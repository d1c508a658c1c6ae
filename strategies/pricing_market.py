"""An example market. Run: tradebandit simulate strategies/pricing_market.py"""

import numpy as np

from tradebandit.engine import Context, Feedback, Game, Market

WEEKEND, WEEKDAY = 1, 0


class Pricing(Market):
    """Post a price. A customer buys if it is within their budget, which is larger at weekends."""

    rounds = 3000

    # `lanes` comes first. The rest are settings: --set prices=20
    def __init__(self, lanes, prices=8, weekday_budget=0.5):
        self.game = Game(arms=prices, lanes=lanes, gives=frozenset({"group"}), groups=2)
        self.prices = np.arange(1, prices + 1) / prices
        self.top_budgets = np.array([weekday_budget, 1.0])

    def show(self, round):
        # Every array has one entry for each lane, on its last axis.
        day = WEEKEND if round % 7 >= 5 else WEEKDAY
        return Context(round, group=np.full(self.game.lanes.count, day))

    def pay(self, context, choice):
        # Numbers from the lanes depend only on the seed, the round and the stream, so a run can be repeated.
        luck = self.game.lanes.uniform(context.round, stream=1)
        budget = luck * self.top_budgets[context.group]
        price = self.prices[choice.arm]
        return Feedback(reward=np.where(price <= budget, price, 0.0))

    def expected(self, context):
        """Optional: every arm's true mean reward, shaped (arms, lanes). It lets `simulate` report regret."""
        prices = self.prices[:, None]
        return prices * np.maximum(1 - prices / self.top_budgets[context.group], 0)
