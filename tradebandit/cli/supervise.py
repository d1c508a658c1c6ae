"""`tradebandit supervise`"""

from typing import Any

import click

from tradebandit.cli.flags import Sectioned, flags
from tradebandit.cli.output import json_option, present, print_json, result_options
from tradebandit.errors import TradebanditError
from tradebandit.jobs.settings.supervise import PERIOD, RUNNING, SETTINGS


@click.group("supervise")
def command() -> None:
    """Train and run networks that veto a robot's bad trades."""


@command.command(cls=Sectioned)
@click.argument("source")
@flags(SETTINGS)
@result_options
def train(source: str, as_json: bool, open_report: bool, **given: Any) -> None:
    """Train a network on a robot's trades in SOURCE, test it and store it."""
    from tradebandit.jobs import supervise

    present(supervise.train(source, **given), as_json, open_report)


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME...]")
@flags(RUNNING)
@json_option
def run(names: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Write each network's allow or veto to supervisors/signals.db."""
    from tradebandit.jobs import supervise

    outcome = supervise.run(*names, **given)
    _print("supervise_run", outcome, as_json)
    if outcome["errors"]:
        raise TradebanditError("\n".join(f"{name}: {error}" for name, error in outcome["errors"].items()))


@command.command()
@click.argument("name")
@flags(PERIOD)
@result_options
def stats(name: str, as_json: bool, open_report: bool, **given: Any) -> None:
    """Show every trade wanted, and profit with and without the supervisor."""
    from tradebandit.jobs import supervise

    present(supervise.stats(name, **given), as_json, open_report)


@command.command("list")
@json_option
def list_networks(as_json: bool) -> None:
    """List the stored networks."""
    from tradebandit.jobs import supervise

    _print("supervise_list", {"networks": supervise.networks()}, as_json)


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@json_option
def enable(names: tuple[str, ...], as_json: bool) -> None:
    """Switch networks on."""
    from tradebandit.jobs import supervise

    _switched("enabled", supervise.enable(*names), as_json)


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@json_option
def disable(names: tuple[str, ...], as_json: bool) -> None:
    """Switch networks off, and withdraw their current verdicts."""
    from tradebandit.jobs import supervise

    _switched("disabled", supervise.disable(*names), as_json)


def _switched(state: str, names: list[str], as_json: bool) -> None:
    if as_json:
        print_json({state: names})
    else:
        click.echo(f"{state.capitalize()}: {', '.join(names)}")


def _print(kind: str, document: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(document)
    else:
        from tradebandit.report import terminal

        terminal.show(kind, document)
