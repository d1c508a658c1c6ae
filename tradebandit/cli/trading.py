"""The flags of the commands that trade. None means that a flag was not given, so a strategy file holds."""

import click

from tradebandit.cli.flags import flags
from tradebandit.cli.output import Decorator
from tradebandit.trading.settings import TRADING


def value(flag: str, metavar: str, help: str) -> Decorator:
    return click.option(flag, metavar=metavar, help=help)


def listed(flag: str, help: str) -> Decorator:
    """A list with commas, which adds up if the flag is repeated."""
    return click.option(
        flag,
        metavar="LIST",
        help=help,
        multiple=True,
        callback=lambda _, __, lists: ",".join(lists) if lists else None,
    )


def switch(flag: str, help: str) -> Decorator:
    return click.option(f"--{flag}/--no-{flag}", default=None, help=help)


_AGENT = ("spacing", "agent", "learning_rate", "exploration")
agent_options = flags({name: TRADING[name] for name in _AGENT})
account_options = flags(TRADING, without=(*_AGENT, "seeds", "end"))
end_option = flags({"end": TRADING["end"]})
