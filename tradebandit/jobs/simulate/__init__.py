"""Compare policies on a market."""

from tradebandit.jobs.simulate.job import simulate

__all__ = ["simulate"]
