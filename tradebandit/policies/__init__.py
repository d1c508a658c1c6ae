"""Every policy, by name. Each loads on first use."""

from typing import Any

from tradebandit.engine import Policy
from tradebandit.plugins import Registry, construct, is_plugin, named_settings, parameters
from tradebandit.policies.advised import Advised
from tradebandit.policies.guarded import GuardedPolicy
from tradebandit.settings.naming import split_name

POLICIES = {
    "random": "random:Random",
    "explore-first": "explore_first:ExploreFirst",
    "epsilon-greedy": "epsilon_greedy:EpsilonGreedy",
    "epsilon-decreasing": "epsilon_decreasing:EpsilonDecreasing",
    "successive-elimination": "successive_elimination:SuccessiveElimination",
    "ucb1": "ucb1:UCB1",
    "softmax": "softmax:Softmax",
    "thompson": "thompson:Thompson",
    "follow-the-leader": "follow_the_leader:FollowTheLeader",
    "hedge": "hedge:Hedge",
    "exp3": "exp3:Exp3",
    "exp4": "exp4:Exp4",
    "exp4-ix": "exp4_ix:Exp4IX",
    "adahedge": "adahedge:AdaHedge",
    "fixed-share": "fixed_share:FixedShare",
    "ml-poly": "ml_poly:MLPoly",
    "bayes-kelly": "bayes_kelly:BayesKelly",
    "bayes-sharpe": "bayes_sharpe:BayesSharpe",
    "per-context": "per_context:PerContext",
    "lipschitz": "lipschitz:Lipschitz",
    "linucb": "linucb:LinUCB",
}
DRIVERS = {"gpmw": "tradebandit.traffic.gpmw:GPMW", "cgpmw": "tradebandit.traffic.cgpmw:CGPMW"}
REGISTRY = Registry(
    "policy",
    "tradebandit.policies",
    {name: f"{__name__}.{place}" for name, place in POLICIES.items()} | DRIVERS,
    (Policy,),
)
SYMBOLS = {"epsilon": "exploration", "eta": "learning_rate"}
"""What the papers call the two parameters that many policies share."""


def policy_class(name: str) -> type[Policy]:
    """The class behind a built-in name, an installed package's entry point, or `FILE.py`."""
    return REGISTRY.find(name)


def split_policy(text: str) -> tuple[str, dict[str, str]]:
    """
    >>> split_policy("ucb1:c=1"), split_policy("C:/my/rule.py:a=1:b=x")
    (('ucb1', {'c': '1'}), ('C:/my/rule.py', {'a': '1', 'b': 'x'}))
    """
    name, given = split_name(text)
    return name, named_settings(given)


def make_policy(text: str, **defaults: Any) -> Policy:
    """Build a policy from `NAME[:PARAMETER=VALUE...]`. It gets those `defaults` that it has a use for.

    A policy that needs advice also takes `experts=A+B`: other policies, whose choices become its advice.

    >>> make_policy("exp4:epsilon=0.1", learning_rate=0.3, exploration=0.5, colour="red").exploration
    0.1
    """
    name, given = split_policy(text)
    cls = policy_class(name)
    known = parameters(cls)
    experts = given.pop("experts", "") if "advice" in cls.needs and "experts" not in known else ""
    settings = {key: value for key, value in defaults.items() if key in known}
    for key, value in given.items():
        settings[SYMBOLS[key] if key not in known and SYMBOLS.get(key) in known else key] = value
    policy = construct(name, cls, settings)
    if is_plugin(cls):
        policy = GuardedPolicy(policy)
    return Advised(policy, [make_policy(expert) for expert in experts.split("+")]) if experts else policy
