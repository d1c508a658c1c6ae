"""The sweep job."""

from tradebandit.jobs.sweep.job import Sweep, sweep

__all__ = ["Sweep", "sweep"]
