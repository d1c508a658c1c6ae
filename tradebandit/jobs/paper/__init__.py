"""Paper accounts: a backtest played one run at a time, with a journal in between."""

from tradebandit.jobs.paper.crontab import cron
from tradebandit.jobs.paper.managing import change, close, deposit, pause, resume, withdraw
from tradebandit.jobs.paper.notifying import notify
from tradebandit.jobs.paper.opening import init
from tradebandit.jobs.paper.publishing import export, page, report
from tradebandit.jobs.paper.running import run
from tradebandit.jobs.paper.summary import accounts, equity, orders, status

__all__ = [
    "accounts", "change", "close", "cron", "deposit", "equity", "export", "init", "notify", "orders", "page",
    "pause", "report", "resume", "run", "status", "withdraw",
]  # fmt: skip
