"""The sweep job."""

from tradebandit.jobs.sweep.commands import cell_backtest
from tradebandit.jobs.sweep.job import Sweep, sweep

__all__ = ["Sweep", "cell_backtest", "sweep"]
