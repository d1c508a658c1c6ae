"""Backtests in which a bandit learns which trading bot to follow.

`PUBLIC` is the whole public API. Names load on first use, so that `--help` stays quick.
"""

from importlib import import_module
from typing import Any

PUBLIC = {
    "backtest": "jobs.backtest",
    "sweep": "jobs.sweep",
    "bot": "bots",
    "Bot": "bots",
    "TradebanditError": "errors",
}
__all__ = list(PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module 'tradebandit' has no attribute {name!r}")
    return getattr(import_module(f"tradebandit.{PUBLIC[name]}"), name)
