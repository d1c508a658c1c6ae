"""`tradebandit supervise`"""

from typing import Any

import click

from tradebandit.cli.data import read_options
from tradebandit.cli.output import json_option, offline_option, present, print_json, result_options
from tradebandit.cli.trading import end_option, switch, value
from tradebandit.errors import TradebanditError


@click.group("supervise")
def command() -> None:
    """Train and run networks that veto a robot's bad trades."""


@command.command()
@click.argument("source")
@value("--bot", "NAME", "The robot is this bot: a name, or a .py file.")
@value("--trades", "FILE", "The robot is this file of trades: entry time, exit time, side and profit.")
@value("--name", "NAME", "What to call the network.  [default: SYMBOL-ROBOT]")
@click.option("--replace", is_flag=True, help="Overwrite a network of that name.")
@value("--features", "LIST", "Any of volatility, range, return, trend, rsi, rci and volume, as in rsi:14.")
@value("--topology", "LIST", "Hidden layers to compare, or just one to use.  [default: 2,4,8,8x4]")
@value("--reliability", "METHOD", "least-squares, additive or multiplicative.  [default: least-squares]")
@value("--test-share", "SHARE", "Of the trades, the latest to keep for the final test.  [default: 0.25]")
@value("--start", "DATE", "Ignore earlier trades.")
@end_option
@value("--spacing", "STEP", "Between the bot's decisions.  [default: 18]")
@value("--fee-bps", "N", "The bot's fee on each fill.  [default: 5]")
@value("--slippage-bps", "N", "How far each of its fills moves against it.  [default: 0]")
@switch("short", "The bot sells short instead of going to cash.")
@value("--borrow-bps", "N", "Its yearly fee on a short.  [default: 50]")
@switch("look-ahead-check", "Refuse your own bot if it peeks at later bars.  [default: on]")
@read_options
@offline_option
@result_options
def train(source: str, as_json: bool, open_report: bool, **flags: Any) -> None:
    """Train a network on a robot's trades in SOURCE, test it and store it."""
    from tradebandit.jobs import supervise

    present(supervise.train(source, **flags), as_json, open_report)


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME...]")
@value("--as-of", "DATE", "Act as if it were the end of that day.")
@offline_option
@json_option
def run(names: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Write each network's allow or veto to supervisors/signals.db."""
    from tradebandit.jobs import supervise

    outcome = supervise.run(*names, **flags)
    _print("supervise_run", outcome, as_json)
    if outcome["errors"]:
        raise TradebanditError("\n".join(f"{name}: {error}" for name, error in outcome["errors"].items()))


@command.command()
@click.argument("name")
@value("--start", "DATE", "The first day of entries.  [default: the end of training]")
@end_option
@offline_option
@result_options
def stats(name: str, as_json: bool, open_report: bool, **flags: Any) -> None:
    """Show every trade wanted, and profit with and without the supervisor."""
    from tradebandit.jobs import supervise

    present(supervise.stats(name, **flags), as_json, open_report)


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
