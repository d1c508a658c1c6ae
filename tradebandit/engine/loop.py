"""The one loop. Its two halves can be called apart, for markets that pay long after the choice."""

from collections.abc import Callable, Iterable

import numpy as np

from tradebandit.engine.arrays import Floats
from tradebandit.engine.compiled import kernel
from tradebandit.engine.protocols import Choice, Context, Feedback, Market, Policy
from tradebandit.errors import TradebanditError

Watcher = Callable[[Context, Choice, Feedback], None]
NO_ARMS = np.empty(0, np.int32)


def start(market: Market, policy: Policy) -> None:
    """Set `policy` up for `market`, or refuse the pair."""
    if missing := policy.needs - market.game.gives:
        raise TradebanditError(
            f"The policy {type(policy).__name__} needs {' and '.join(sorted(missing))}, "
            "which this market does not give. Run `tradebandit list` to see what fits."
        )
    policy.start(market.game)


def decide(market: Market, policy: Policy, round: int) -> tuple[Context, Choice]:
    context = market.show(round)
    probabilities = policy.choose(context)
    arm = NO_ARMS if market.mixes else market.game.lanes.draw(probabilities, round)
    return context, Choice(probabilities, arm)


def settle(
    market: Market, policy: Policy, context: Context, choice: Choice, watch: Watcher | None = None
) -> None:
    """Pay for a choice and learn from it. `watch` sees the round before the policy has learnt."""
    feedback = market.pay(context, choice)
    if _any_undefined(feedback.reward):
        raise TradebanditError(f"The market paid a reward that is NaN or infinite in round {context.round}.")
    if watch is not None:
        watch(context, choice, feedback)
    policy.learn(context, choice, feedback)


def play(market: Market, policy: Policy, rounds: Iterable[int], watch: Watcher | None = None) -> None:
    """Play `rounds` with a policy that has been started."""
    for round in rounds:
        context, choice = decide(market, policy, round)
        settle(market, policy, context, choice, watch)


@kernel
def _any_undefined(reward: Floats) -> bool:
    undefined = False
    for lane in range(len(reward)):
        undefined |= not abs(reward[lane]) < np.inf
    return undefined
