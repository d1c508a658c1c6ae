"""The backtest job."""

from tradebandit.jobs.backtest.job import Backtest, backtest

__all__ = ["Backtest", "backtest"]
