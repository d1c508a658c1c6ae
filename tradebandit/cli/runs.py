"""`tradebandit runs`"""

import webbrowser
from typing import Any

import click

from tradebandit.cli.output import json_option, print_json
from tradebandit.errors import TradebanditError
from tradebandit.trading.settings import DEFAULTS

NEWEST = 20


@click.command("runs")
@click.argument("names", nargs=-1, metavar="[RUN RUN...]")
@click.option("--all", "every", is_flag=True, help=f"List every run, not just the newest {NEWEST}.")
@click.option(
    "--open", "open_page", is_flag=True, help="Lay the runs over each other on a page, and open it."
)
@json_option
def command(names: tuple[str, ...], every: bool, open_page: bool, as_json: bool) -> None:
    """List the saved runs, or compare two to five side by side.

    A RUN is its folder, its title, its name, a part of the name that no other run has, or latest.
    """
    from tradebandit.report import catalogue, comparing, terminal

    if names[:1] in (("list",), ("compare",)):  # as other commands' habits suggest
        names = names[1:]
    if len(names) == 1:
        raise TradebanditError("Name two runs to compare them, or none to list them all.")
    if open_page and not names:
        raise TradebanditError("--open compares the runs that you name. To browse them all: tradebandit ui")
    runs = [catalogue.find_run(name) for name in names]
    document: dict[str, Any]
    if runs:
        document = dict(compared := comparing.comparison(runs, DEFAULTS))
    else:
        document = dict(catalogue.listing(None if every or as_json else NEWEST))
    if open_page:
        from tradebandit.report.html.comparison import write_comparison

        path = write_comparison(runs, compared)
        document["report"] = path.as_posix()
        webbrowser.open(path.as_uri())
    if as_json:
        print_json(document)
    else:
        terminal.show("runs", document)
