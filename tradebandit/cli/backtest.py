"""`tradebandit backtest`"""

from typing import Any

import click

from tradebandit.cli.flags import Sectioned, flags
from tradebandit.cli.output import present, result_options
from tradebandit.jobs.settings.backtest import SETTINGS


@click.command("backtest", cls=Sectioned)
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@flags(SETTINGS)
@result_options
def command(sources: tuple[str, ...], as_json: bool, open_report: bool, **given: Any) -> None:
    """Trade the past with your bots, or with an agent over them, and compare with buy-and-hold.

    A SOURCE is a Yahoo symbol (NVDA), a price file, sample:nasdaq or sample:sp500. Several make a basket,
    or one account if a bot is a portfolio.
    """
    from tradebandit.jobs.backtest import backtest

    present(backtest(*sources, **given), as_json, open_report)
