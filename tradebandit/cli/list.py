"""`tradebandit list`"""

import click

from tradebandit.cli.output import json_option, print_json

KINDS = ("bots", "agents", "policies", "markets")


@click.command("list")
@click.argument("kind", required=False, type=click.Choice(KINDS, case_sensitive=False))
@json_option
def command(kind: str | None, as_json: bool) -> None:
    """Show the bots, agents, policies and markets, installed plug-ins included."""
    from tradebandit.bots import BOTS
    from tradebandit.jobs.simulate import catalogue
    from tradebandit.plugins import describe
    from tradebandit.report import terminal
    from tradebandit.trading.agents import AGENTS

    sections = {
        "bots": lambda: {name: {"description": describe(bot)} for name, bot in BOTS.items()},
        "agents": lambda: {name: {"description": text} for name, text in AGENTS.items()},
        "policies": catalogue.policies,
        "markets": catalogue.markets,
    }
    listing = {name: sections[name]() for name in ([kind] if kind else KINDS)}
    if as_json:
        print_json(listing)
    else:
        terminal.show("listing", listing)
