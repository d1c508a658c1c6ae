"""`tradebandit list`"""

from typing import TYPE_CHECKING, Any

import click

from tradebandit.cli.output import json_option, print_json

if TYPE_CHECKING:
    from tradebandit.bots import Bot

KINDS = ("bots", "portfolios", "options", "agents", "policies", "markets")
OPTIONS = {
    "every": "Trade only at these closes: 5bars, 30, week-end or month-end.",
    "drift": "With no schedule, rebalance when the holdings are this far from their targets: 0.05.",
    "stop": "Leave at this loss: 0.05, 5% or 2atr.",
    "trail": "Leave this far from the best price since the entry.",
    "take": "Leave at this gain.",
    "max_bars": "Leave at the open after this many closes.",
    "size": "The share of equity for each entry.",
    "risk": "In place of a size: the share of equity that is lost if the stop or the trail is hit.",
}


@click.command("list")
@click.argument("kind", required=False, type=click.Choice(KINDS, case_sensitive=False))
@json_option
def command(kind: str | None, as_json: bool) -> None:
    """Show the bots, portfolios, their options, agents, policies and markets, plug-ins included."""
    from tradebandit.bots.choosing import BUILT_IN, GROUPS
    from tradebandit.jobs.simulate import catalogue
    from tradebandit.report import terminal
    from tradebandit.trading.agents import AGENTS

    sections = {
        "bots": lambda: {name: _entry(bot) for name, bot in BUILT_IN.items() if not bot.is_portfolio},
        "portfolios": lambda: (
            {name: _entry(bot) for name, bot in BUILT_IN.items() if bot.is_portfolio}
            | {"portfolios": {"description": f"A varied set: {', '.join(GROUPS['portfolios'])}."}}
        ),
        "options": lambda: {name: {"description": text} for name, text in OPTIONS.items()},
        "agents": lambda: {name: {"description": text} for name, text in AGENTS.items()},
        "policies": catalogue.policies,
        "markets": catalogue.markets,
    }
    listing = {name: sections[name]() for name in ([kind] if kind else KINDS)}
    if as_json:
        print_json(listing)
    else:
        terminal.show("listing", listing)


def _entry(bot: "Bot") -> dict[str, Any]:
    from tradebandit.plugins import describe

    return {"description": describe(bot.function), "settings": bot.defaults}
