"""`tradebandit simulate`"""

from typing import Any

import click

from tradebandit.cli.flags import flags
from tradebandit.cli.output import present, result_options
from tradebandit.errors import TradebanditError
from tradebandit.jobs.settings.simulate import SETTINGS


@click.command("simulate")
@click.argument("market")
@flags(SETTINGS)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A setting of the market.")
@result_options
def command(
    market: str,
    settings: tuple[str, ...],
    as_json: bool,
    open_report: bool,
    **options: Any,
) -> None:
    """Compare bandit policies on a market.

    MARKET is testbed, groups, portfolio, movies, traffic or your own FILE.py. `tradebandit list` shows the
    policies, and each market's settings and studies.
    """
    from tradebandit.jobs.simulate import simulate
    from tradebandit.plugins import named_settings
    from tradebandit.settings.naming import split_parameter

    own: dict[str, Any] = named_settings([split_parameter(text) for text in settings])
    if misplaced := own.keys() & options:
        raise TradebanditError(f"Give that as --{min(misplaced)}, not through --set.")
    present(simulate(market, **options, **own), as_json, open_report)
