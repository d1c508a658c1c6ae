"""`tradebandit paper`"""

from typing import Any

import click

from tradebandit.cli.data import read_options
from tradebandit.cli.output import json_option, offline_option, present, print_json, result_options
from tradebandit.cli.trading import account_options, agent_options, end_option, value

as_of_option = value("--as-of", "DATE", "Act as if it were the end of that day.")


@click.group("paper")
def command() -> None:
    """Trade on paper, a day at a time, exactly as the backtest would."""


@command.command()
@click.argument("name")
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@agent_options
@end_option
@account_options
@as_of_option
@json_option
# Taken so that a backtest's flags can be pasted as they are.
@click.option("--seeds", hidden=True, expose_value=False)
@click.option("--no-report", "--verify", is_flag=True, hidden=True, expose_value=False)
def init(name: str, sources: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Open an account, and make its first decision.

    With --start it equals `backtest --start`. Without, it opens on the newest finished bar, and the agent
    has learnt from all the bars before.
    """
    from tradebandit.jobs import paper

    _show(paper.init(name, *sources, **flags), as_json)
    if not as_json:
        click.echo(
            f"Keep it up to date with `tradebandit paper run`; `paper cron {name}` prints a crontab line."
        )


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME...]")
@as_of_option
@click.option(
    "--accept-changes", is_flag=True, help="Go on with a bot's edited file, or a different history."
)
@click.option("--quiet", "-q", is_flag=True, help="Print only warnings and errors.")
@read_options
@offline_option
@json_option
def run(names: tuple[str, ...], quiet: bool, as_json: bool, **flags: Any) -> int:
    """Book the new bars of the named accounts, or of all.

    Exits with 1 if any could not be brought up to date.
    """
    from tradebandit.jobs import paper

    outcomes = paper.run(*names, **flags)
    for outcome in outcomes:
        name, error = outcome["name"], outcome["error"]
        if "sentence" in outcome and not (quiet or as_json):
            click.echo(outcome["sentence"])
        for warning in filter(None, [*outcome.get("notes", []), not error and outcome["stale"]]):
            click.echo(f"Warning: {name}: {warning}", err=True)
        if error:
            click.echo(f"Error: {name}: {error}", err=True)
    ok = all(outcome["ok"] for outcome in outcomes)
    if as_json:
        print_json({"ok": ok, "accounts": outcomes})
    return 0 if ok else 1


@command.command()
@click.argument("name")
@json_option
def status(name: str, as_json: bool) -> None:
    """Show the next order, the reasons for it, and the result so far."""
    from tradebandit.jobs import paper

    _show(paper.status(name), as_json)


@command.command("list")
@json_option
def list_accounts(as_json: bool) -> None:
    """List the workspace's accounts."""
    from tradebandit.jobs import paper
    from tradebandit.report.terminal.paper import show_accounts

    found = paper.accounts()
    if as_json:
        print_json({"accounts": found})
    else:
        show_accounts(found)


@command.command()
@click.argument("name")
@result_options
def report(name: str, report: bool, as_json: bool, open_report: bool) -> None:
    """Save the account as a run, and draw its page."""
    from tradebandit.jobs import paper

    present(paper.report(name, report), as_json, open_report)


@command.command()
@click.argument("name")
@value("--to", "FOLDER", "Where to write.  [default: paper/NAME/export]")
@json_option
def export(name: str, to: str | None, as_json: bool) -> None:
    """Write decisions, orders, fills, corporate actions and equity as CSV files."""
    from tradebandit.jobs import paper

    files = paper.export(name, to)
    if as_json:
        print_json({"folder": files[0].parent, "files": files})
    else:
        click.echo("\n".join(map(str, files)))


@command.command()
@click.argument("name")
@value("--at", "HH:MM", "The time on this machine's clock.  [default: after the exchange's close]")
@json_option
def cron(name: str, at: str | None, as_json: bool) -> None:
    """Print a crontab line that runs the account. Nothing is installed."""
    from tradebandit.jobs import paper

    entry = paper.cron(name, at)
    if as_json:
        print_json(entry)
    else:
        click.echo(f"Add this line with `crontab -e`. It runs {entry['when']}.", err=True)
        click.echo(entry["line"])


def _show(summary: dict[str, Any], as_json: bool) -> None:
    from tradebandit.report import terminal

    if as_json:
        print_json(summary)
    else:
        terminal.show("paper", summary)
