"""The supervisor's jobs: `train` a network, `run` it, and read its `stats`."""

from tradebandit.jobs.supervise.running import disable, enable, networks, run
from tradebandit.jobs.supervise.statistics import stats
from tradebandit.jobs.supervise.training import train

__all__ = ["disable", "enable", "networks", "run", "stats", "train"]
