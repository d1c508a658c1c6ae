"""The backtest job."""

from tradebandit.jobs.backtest.job import backtest
from tradebandit.jobs.backtest.result import Backtest

__all__ = ["Backtest", "backtest"]
