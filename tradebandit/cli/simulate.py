"""`tradebandit simulate`"""

from typing import Any

import click

from tradebandit.cli.output import present, result_options
from tradebandit.errors import TradebanditError


@click.command("simulate")
@click.argument("market")
@click.option(
    "--policy",
    multiple=True,
    metavar="NAME[,NAME]",
    help="Names or FILE.py, with any parameters: ucb1:c=1,softmax:tau=0.1.  [default: the market's own]",
)
@click.option("--rounds", type=int, help="Rounds a run.  [default: the market's own]")
@click.option("--seeds", type=int, help="Runs of each policy.  [default: the market's own]")
@click.option("--data", metavar="PATH", help="MovieLens, a TNTP network, or the testbed's table of costs.")
@click.option("--study", metavar="NAME", help="Run one of the market's named comparisons.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A setting of the market.")
@click.option("--strategy", metavar="FILE.toml", help="Read the flags and settings from a file.")
@result_options
def command(
    market: str,
    policy: tuple[str, ...],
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
    from tradebandit.plugins import split_setting

    own: dict[str, Any] = dict(map(split_setting, settings))
    if flags := own.keys() & {*options, "policy"}:
        raise TradebanditError(f"Give that as --{min(flags)}, not through --set.")
    present(simulate(market, ",".join(policy) if policy else None, **options, **own), as_json, open_report)
