"""`tradebandit data`, and the flags that settle an ambiguous file."""

import click

from tradebandit.cli.output import stacked

read_options = stacked(
    click.option("--ticker", help="Which ticker to read, from a file that holds several."),
    click.option(
        "--date-order", type=click.Choice(["dmy", "mdy", "ymd"], False), help="How a file writes its dates."
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="A file's decimal mark."),
    click.option(
        "--accept-jumps",
        metavar="DATE",
        multiple=True,
        help="A day on which a move that looks like a split or a fault was real. Repeatable.",
    ),
    click.option("--currency", metavar="CODE", help="The currency of a file's prices, such as EUR."),
    click.option("--ignore-before", metavar="DATE", help="Neither check nor use earlier bars."),
)


@click.group()
def command() -> None:
    """Fetch, list and inspect prices."""
