"""The check that every policy and market passes, built in or plugged in."""

from collections.abc import Callable
from os import PathLike

import numpy as np

from tradebandit.engine import (
    Choice,
    Context,
    Feedback,
    Floats,
    Game,
    Lanes,
    Market,
    Policy,
    decide,
    settle,
    start,
)
from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate.registry import MARKETS, make_scenario
from tradebandit.jobs.simulate.scenario import Scenario
from tradebandit.jobs.simulate.trial import pair
from tradebandit.plugins import Guard
from tradebandit.policies import REGISTRY
from tradebandit.policies.guarded import GuardedPolicy
from tradebandit.policies.state import learnt, restore

ROUNDS = 40
SEEDS = np.arange(3, 14)


def check_plugin(plugin: str | PathLike[str] | type, *, exact: bool = False) -> None:
    """Play a policy or a market for a few rounds, and raise `TradebanditError` at the first broken rule.

    `plugin` is a class, `FILE.py`, or a name as `simulate` takes it. With `exact`, a seed must give the same
    bits alone as in a batch, and not merely the same to within rounding.

    >>> check_plugin("ucb1:c=1")
    """
    name = plugin.__name__ if isinstance(plugin, type) else str(plugin)
    if isinstance(plugin, type):
        is_policy = issubclass(plugin, Policy)
    else:
        is_policy = bool(REGISTRY.defined_in(name)) if name.endswith(".py") else name not in MARKETS.names()
    if is_policy:
        with REGISTRY.lending([plugin]):
            _check(name, _Probe(), name, exact)
    else:
        cls = plugin if isinstance(plugin, type) else MARKETS.find(name)
        Guard(cls).call(lambda: _check(name, make_scenario(name, cls, {}), "random", exact))


def _check_saving(name: str, fresh: Callable[[], tuple[Market, Policy]]) -> None:
    def reload(market: Market, policy: Policy, round: int) -> Policy:
        heir = fresh()[1]
        start(market, heir)
        restore(heir, learnt(policy))
        return heir

    if not _equal(_trace(*fresh(), ROUNDS), _trace(*fresh(), ROUNDS, reload)):
        raise TradebanditError(
            f"{name} cannot be saved. Keep all it learns in arrays made in start(), "
            "with no leading underscore."
        )


def _check(name: str, scenario: Scenario, text: str, exact: bool) -> None:
    def require(holds: bool, fault: str) -> None:
        if not holds:
            raise TradebanditError(f"{name} {fault}")

    rounds, batch = min(ROUNDS, scenario.rounds), SEEDS[: scenario.seeds_per_batch]

    def fresh(seeds: np.ndarray = batch) -> tuple[Market, Policy]:
        return pair(scenario, text, seeds, rounds)[1:]

    def ask_twice(market: Market, policy: Policy, round: int) -> Policy:
        before = {path: array.copy() for path, array in learnt(policy).items()}
        policy.choose(market.show(round))
        same = all(_equal(array, before.get(path)) for path, array in learnt(policy).items())
        require(same, "changes its arrays in choose(). Learn only in learn().")
        return policy

    market, policy = fresh()
    record = _trace(market, policy, rounds)
    again = _trace(*fresh(), rounds)
    require(_equal(record, again), "differs from run to run. Take random numbers from game.lanes.")
    if isinstance(scenario, _Probe):
        require(
            _equal(record, _trace(market, policy, rounds)), "remembers an earlier game. Reset in start()."
        )
        asked = _trace(*fresh(), rounds, ask_twice)
        require(_equal(record, asked), "answers differently when asked twice. Learn only in learn().")
        start(market, blank := fresh()[1])
        for path, array in learnt(blank).items():
            require(
                array.shape == learnt(policy)[path].shape, f"changes the shape of {path}. Fix it in start()."
            )
        _check_saving(name, fresh)
    middle = len(batch) // 2
    alone = _trace(*fresh(batch[middle : middle + 1]), rounds)
    among = np.split(record, len(batch), axis=-1)[middle]
    require(
        _equal(alone, among) if exact else np.allclose(alone, among, rtol=1e-6),
        "plays a seed differently alone than among others. Keep the lanes, on the last axis, apart.",
    )


def _trace(
    market: Market, policy: Policy, rounds: int, before: Callable[[Market, Policy, int], Policy] | None = None
) -> Floats:
    """Every probability and reward of a game, with the lane as the last axis."""
    rows = []

    def watch(context: Context, choice: Choice, feedback: Feedback) -> None:
        rows.append(np.vstack([choice.probabilities, feedback.reward]))

    start(market, policy)
    for round in range(rounds):
        policy = before(market, policy, round) if before else policy
        settle(market, policy, *decide(market, policy, round), watch)
    return np.array(rows)


def _equal(first: np.ndarray, second: np.ndarray | None) -> bool:
    return second is not None and np.array_equal(first, second, equal_nan=first.dtype.kind == "f")


class _Probe(Scenario):
    """Where a policy is checked."""

    def market(self, seeds: np.ndarray, rounds: int) -> Market:
        return _Everything(Lanes(seeds))

    def policy(self, text: str, market: Market) -> Policy:
        policy = super().policy(text, market)
        return policy if isinstance(policy, GuardedPolicy) else GuardedPolicy(policy)


class _Everything(Market):
    """Gives every common context and feedback. No two of its sizes agree, so a mixed-up axis shows."""

    def __init__(self, lanes: Lanes) -> None:
        gives = frozenset({"losses", "advice", "group", "features"})
        self.game = Game(5, lanes, gives, experts=4, groups=3, features=2)

    def show(self, round: int) -> Context:
        game, uniform = self.game, self.game.lanes.uniform
        advice = (uniform(round, 1, game.experts) * game.arms).astype(np.int32)
        group = (uniform(round, 2) * game.groups).astype(np.int32)
        return Context(round, advice, group, uniform(round, 3, game.features))

    def pay(self, context: Context, choice: Choice) -> Feedback:
        arms = self.game.arms
        rewards = self.game.lanes.uniform(context.round, 4, arms) * np.linspace(0.3, 1, arms)[:, None]
        return Feedback(rewards[choice.arm, np.arange(len(choice.arm))], 1 - rewards)
