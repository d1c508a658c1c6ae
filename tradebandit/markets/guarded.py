"""Keep a plug-in market's mistakes from reaching the compiled steps, which check no bounds."""

from tradebandit.console import log
from tradebandit.engine import Choice, Context, Feedback, Game, Market
from tradebandit.errors import TradebanditError
from tradebandit.plugins import Guard

COUNTS = {"advice": "experts", "group": "groups", "features": "features"}
LARGE_REWARD = 10


class GuardedMarket(Market):
    """`market`, with all that it shows and pays checked against its `game`.

    It never `mixes`, so that there is always an arm for a bandit to learn from.
    """

    def __init__(self, market: Market) -> None:
        self.market = market
        self._guard = guard = Guard(type(market))
        self.game = game = guard.instance("self.game", getattr(market, "game", None), Game)
        for count in ["arms", *(count for gift, count in COUNTS.items() if gift in game.gives)]:
            if not hasattr(getattr(game, count), "__index__") or getattr(game, count) < 1:
                raise TradebanditError(f"{guard.name}'s Game needs {count} set to a whole number above 0.")
        self._lanes = {"lanes": game.lanes.count}
        self._warned = False

    def show(self, round: int) -> Context:
        guard, game, lanes = self._guard, self.game, self._lanes
        context = guard.instance("show()", guard.call(self.market.show, round), Context)
        if context.round != round:
            raise TradebanditError(f"{guard.name}'s show(round) must return Context(round, ...).")
        if "advice" in game.gives:
            context.advice = guard.array(
                "advice", context.advice, {"experts": game.experts} | lanes, game.arms
            )
        if "group" in game.gives:
            context.group = guard.array("group", context.group, lanes, game.groups)
        if "features" in game.gives:
            context.features = guard.array("features", context.features, {"features": game.features} | lanes)
        return context

    def pay(self, context: Context, choice: Choice) -> Feedback:
        guard, lanes = self._guard, self._lanes
        feedback = guard.instance("pay()", guard.call(self.market.pay, context, choice), Feedback)
        feedback.reward = guard.array("reward", feedback.reward, lanes)
        if not self._warned and (largest := abs(feedback.reward).max()) > LARGE_REWARD:
            self._warned = True
            log.warning(
                f"{guard.name} paid {largest:.4g}. Policies expect about 0 to 1, so scale its rewards."
            )
        if "losses" in self.game.gives or feedback.losses is not None:
            feedback.losses = guard.array("losses", feedback.losses, {"arms": self.game.arms} | lanes)
        return feedback
