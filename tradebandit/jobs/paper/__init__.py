"""Paper accounts: a backtest played one run at a time, with a journal in between."""

from tradebandit.jobs.paper.crontab import cron
from tradebandit.jobs.paper.opening import init
from tradebandit.jobs.paper.publishing import export, report
from tradebandit.jobs.paper.running import run
from tradebandit.jobs.paper.summary import accounts, status

__all__ = ["accounts", "cron", "export", "init", "report", "run", "status"]
