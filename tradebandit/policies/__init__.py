"""Every built-in policy, by name. Each loads on first use."""

from importlib import import_module

from tradebandit.engine import Policy
from tradebandit.errors import unknown

POLICIES = {
    "exp4": "exp4:Exp4",
    "exp4-ix": "exp4_ix:Exp4IX",
    "adahedge": "adahedge:AdaHedge",
    "fixed-share": "fixed_share:FixedShare",
    "ml-poly": "ml_poly:MLPoly",
}


def policy_class(name: str) -> type[Policy]:
    if name not in POLICIES:
        raise unknown("policy", name, POLICIES)
    module, _, attribute = POLICIES[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), attribute)
