"""`tradebandit runs`"""

import click

from tradebandit.cli.output import json_option, print_json
from tradebandit.errors import TradebanditError

NEWEST = 20


@click.command("runs")
@click.argument("names", nargs=-1, metavar="[RUN RUN]")
@click.option("--all", "every", is_flag=True, help=f"List every run, not just the newest {NEWEST}.")
@json_option
def command(names: tuple[str, ...], every: bool, as_json: bool) -> None:
    """List the saved runs, or compare two side by side.

    A RUN is its folder, its name, a part of the name that no other run has, or latest.
    """
    from tradebandit.report import catalogue, terminal

    if names[:1] in (("list",), ("compare",)):  # as other commands' habits suggest
        names = names[1:]
    if len(names) not in (0, 2):
        raise TradebanditError("Name two runs to compare them, or none to list them all.")
    if names:
        document = catalogue.comparison(*map(catalogue.find_run, names))
    else:
        document = catalogue.listing(None if every or as_json else NEWEST)
    if as_json:
        print_json(document)
    else:
        terminal.show("runs", document)
