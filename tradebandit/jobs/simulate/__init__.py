"""Compare policies on a market."""

from tradebandit.jobs.simulate.conformance import check_plugin
from tradebandit.jobs.simulate.job import simulate
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.jobs.simulate.scenario import Case, Scenario, Study

__all__ = ["Case", "Recorder", "Scenario", "Study", "check_plugin", "simulate"]
