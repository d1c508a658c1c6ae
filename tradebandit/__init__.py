"""Backtests in which a bandit learns which trading bot to follow.

`PUBLIC` is the whole public API. Names load on first use, so that `--help` stays quick.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tradebandit import data, indicators
    from tradebandit.bots import Bot, bot, portfolio
    from tradebandit.engine import Choice, Context, Feedback, Game, Lanes, Market, Policy
    from tradebandit.errors import TradebanditError
    from tradebandit.jobs import paper, supervise
    from tradebandit.jobs.backtest import backtest
    from tradebandit.jobs.choose import choose
    from tradebandit.jobs.simulate import check_plugin, simulate
    from tradebandit.jobs.sweep import sweep

PUBLIC = {
    "backtest": "jobs.backtest:backtest",
    "sweep": "jobs.sweep:sweep",
    "choose": "jobs.choose:choose",
    "simulate": "jobs.simulate:simulate",
    "paper": "jobs.paper",
    "supervise": "jobs.supervise",
    "data": "data",
    "indicators": "indicators",
    "bot": "bots:bot",
    "portfolio": "bots:portfolio",
    "Bot": "bots:Bot",
    "Market": "engine:Market",
    "Policy": "engine:Policy",
    "Game": "engine:Game",
    "Lanes": "engine:Lanes",
    "Context": "engine:Context",
    "Choice": "engine:Choice",
    "Feedback": "engine:Feedback",
    "check_plugin": "jobs.simulate:check_plugin",
    "TradebanditError": "errors:TradebanditError",
}


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module 'tradebandit' has no attribute {name!r}")
    # With the colon, a failed import shows its own error.
    module, _, attribute = PUBLIC[name].partition(":")
    return resolve_name(f"tradebandit.{module}:{attribute}")


def __dir__() -> list[str]:
    return list(PUBLIC)
