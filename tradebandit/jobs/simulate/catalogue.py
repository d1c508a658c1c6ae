"""The policies and markets on offer, described."""

import sys
from collections.abc import Callable
from typing import Any

from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate.registry import MARKETS
from tradebandit.jobs.simulate.scenario import Scenario
from tradebandit.plugins import Registry, describe, is_plugin, parameters
from tradebandit.policies import REGISTRY


def policies() -> dict[str, dict[str, Any]]:
    return _entries(REGISTRY, _policy)


def markets() -> dict[str, dict[str, Any]]:
    return _entries(MARKETS, _market)


def _entries(registry: Registry, entry: Callable[[Any], dict[str, Any]]) -> dict[str, dict[str, Any]]:
    entries = {}
    for name in registry.names():
        try:
            entries[name] = entry(registry.find(name))
        except TradebanditError as error:  # one broken package must not hide the rest
            entries[name] = {"description": str(error)}
    return entries


def _policy(cls: Any) -> dict[str, Any]:
    # A built-in class's docstring opens with its paper, and its module's with what it does.
    described = cls if is_plugin(cls) else sys.modules[cls.__module__]
    return {"description": describe(described), "needs": sorted(cls.needs), "settings": _settings(cls)}


def _market(cls: Any) -> dict[str, Any]:
    if not issubclass(cls, Scenario):
        return {"description": describe(cls), "settings": _settings(cls, skip=1)}
    return {
        "description": describe(cls),
        "settings": _settings(cls),
        "policies": dict(cls.own_policies),
        "studies": {name: study.description for name, study in cls.studies.items()},
    }


def _settings(cls: type, skip: int = 0) -> dict[str, Any]:
    """Each parameter's default, where that is a plain value."""
    listed = list(parameters(cls).values())[skip:]
    return {p.name: p.default if isinstance(p.default, str | int | float) else None for p in listed}
