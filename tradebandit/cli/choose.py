"""`tradebandit choose`"""

from typing import Any

import click

from tradebandit.cli.flags import Sectioned, flags
from tradebandit.cli.output import present, result_options
from tradebandit.jobs.settings.choose import SETTINGS


@click.command("choose", cls=Sectioned)
@click.argument("sources", nargs=-1, metavar="FILE...")
@flags(SETTINGS)
@result_options
def command(sources: tuple[str, ...], as_json: bool, open_report: bool, **given: Any) -> None:
    """Say which of your strategies to follow, and which show skill, from their records.

    A FILE has dates, and a column of returns or of equity for each strategy. A saved backtest, a price file
    or a Yahoo symbol is one record.
    """
    from tradebandit.jobs.choose import choose

    present(choose(*sources, **given), as_json, open_report)
