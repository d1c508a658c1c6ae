"""`tradebandit sweep`"""

from typing import Any

import click

from tradebandit.cli.flags import Sectioned, flags
from tradebandit.cli.output import present, result_options
from tradebandit.jobs.settings.sweep import SETTINGS


@click.command("sweep", cls=Sectioned)
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@flags(SETTINGS)
@result_options
def command(sources: tuple[str, ...], as_json: bool, open_report: bool, **given: Any) -> None:
    """Try a grid of parameters or settings, and say whether the best is skill or luck.

    A LIST has commas between its values; a:b:n stands for n evenly spaced ones from a to b.
    Each SOURCE has its own cells, unless a bot is a portfolio. An interrupted sweep resumes.
    """
    from tradebandit.jobs.sweep import sweep

    present(sweep(*sources, **given), as_json, open_report)
