"""Which of several strategies to follow, from their records alone."""

from tradebandit.jobs.choose.job import Chosen, choose

__all__ = ["Chosen", "choose"]
