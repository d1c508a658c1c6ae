"""`tradebandit paper`"""

from typing import Any

import click

from tradebandit.cli.flags import Sectioned, flags
from tradebandit.cli.output import json_option, present, print_json, result_options
from tradebandit.jobs.settings.paper import CHANGING, RUNNING, SETTINGS

name_argument = click.argument("name")


@click.group("paper")
def command() -> None:
    """Trade on paper, a day at a time, exactly as the backtest would."""


@command.command(cls=Sectioned)
@name_argument
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@flags(SETTINGS)
@json_option
# Taken so that a backtest's flags can be pasted as they are.
@click.option("--fill", hidden=True)
@click.option("--seeds", hidden=True, expose_value=False)
@click.option("--no-report", "--no-save", "--verify", is_flag=True, hidden=True, expose_value=False)
def init(name: str, sources: tuple[str, ...], notify: str | None, as_json: bool, **given: Any) -> None:
    """Open an account, and make its first decision.

    With --start it equals `backtest --start`. Without, it opens on the newest finished bar, and the agent
    has learnt from all the bars before.
    """
    from tradebandit.jobs import paper

    _show(paper.init(name, *sources, notify=_asked(notify), **given), as_json)
    if not as_json:
        click.echo(
            f"Keep it up to date with `tradebandit paper run`; `paper cron {name}` prints a crontab line."
        )


@command.command(cls=Sectioned)
@click.argument("names", nargs=-1, metavar="[NAME...]")
@flags(RUNNING)
@click.option(
    "--accept-changes", is_flag=True, help="Go on with a bot's edited file, or a different history."
)
@click.option("--quiet", "-q", is_flag=True, help="Print only what there is to do, exits, and failures.")
@json_option
def run(names: tuple[str, ...], quiet: bool, as_json: bool, **given: Any) -> int:
    """Book the new bars of the named accounts, or of all.

    Exits with 1 if any could not be brought up to date.
    """
    from tradebandit.jobs import paper

    outcomes = paper.run(*names, **given)
    for outcome in outcomes:
        name, error = outcome["name"], outcome["error"]
        said = outcome.get("message" if quiet else "sentence")
        if said and not as_json:
            click.echo(said)
        stale = not error and (outcome["went_stale"] or not quiet) and outcome["stale"]
        waiting = not quiet and outcome.get("waiting")
        for warning in filter(None, [*outcome.get("notes", []), stale, waiting, outcome.get("undelivered")]):
            click.echo(f"Warning: {name}: {warning}", err=True)
        if error:
            click.echo(f"Error: {name}: {error}", err=True)
    ok = all(outcome["ok"] for outcome in outcomes)
    if as_json:
        print_json({"ok": ok, "accounts": outcomes})
    return 0 if ok else 1


@command.command()
@name_argument
@json_option
def status(name: str, as_json: bool) -> None:
    """Show the next orders, the reasons for them, and the result so far."""
    from tradebandit.jobs import paper

    _show(paper.status(name), as_json)


@command.command()
@name_argument
@click.option("--csv", "as_csv", is_flag=True, help="Print them as CSV.")
@json_option
def orders(name: str, as_csv: bool, as_json: bool) -> None:
    """List what to place before the next open: orders, stops and targets."""
    from tradebandit.formats import to_csv
    from tradebandit.jobs import paper
    from tradebandit.report.terminal.paper import show_ticket

    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    if as_csv:
        click.echo(to_csv(paper.orders(name)), nl=False)
    elif as_json:
        summary = paper.status(name)
        print_json({key: summary[key] for key in ("name", "as_of", "stale", "next_orders", "levels")})
    else:
        show_ticket(paper.status(name))


def _money_command(verb: str, help: str) -> None:
    # Unknown options pass, so that a negative amount is not taken for a flag.
    @command.command(verb, help=help, context_settings={"ignore_unknown_options": True})
    @name_argument
    @click.argument("amount")
    @json_option
    def move(name: str, amount: str, as_json: bool) -> None:
        from tradebandit.jobs import paper

        _show(getattr(paper, verb)(name, amount), as_json)


_money_command("deposit", "Pay money in at the next open, or take it out if AMOUNT is negative.")
_money_command("withdraw", "Take money out at the next open, selling in proportion.")


@command.command(cls=Sectioned)
@name_argument
@flags(CHANGING)
@json_option
def change(name: str, as_json: bool, **given: Any) -> None:
    """Run other bots or another agent from the last booked close on, and keep the history.

    With --bots, the agent and the spacing are chosen anew unless you give them.
    """
    from tradebandit.jobs import paper

    _show(paper.change(name, **given), as_json)


def _state_command(verb: str, help: str) -> None:
    @command.command(verb, help=help)
    @name_argument
    @json_option
    def put(name: str, as_json: bool) -> None:
        from tradebandit.jobs import paper

        _show(getattr(paper, verb)(name), as_json)


_state_command("pause", "Let `paper run` pass over the account.")
_state_command("resume", "End a pause. The next run catches up on the missed bars.")
_state_command("close", "End the account for good, and keep its history.")


@command.command()
@name_argument
@click.argument("url", required=False)
@click.option("--test", is_flag=True, help="Send a test message.")
@click.option("--off", is_flag=True, help="Forget the URL, and send no more.")
@json_option
def notify(name: str, url: str | None, test: bool, off: bool, as_json: bool) -> None:
    """Show, change or test where the account's messages go.

    URL is one that apprise takes. With -, you are asked for it, which keeps it out of the shell's history.
    """
    from tradebandit.jobs import paper

    state = paper.notify(name, _asked(url), off=off, test=test)
    if as_json:
        print_json(state)
    elif state["service"]:
        tested = " The test was taken." if test else ""
        click.echo(f"Messages of {name} go to {state['service']}; {state['waiting']:,} wait.{tested}")
    else:
        click.echo(f"{name} sends no messages. Give this command an apprise URL to start them.")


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
@name_argument
@result_options
def report(name: str, report: bool, as_json: bool, open_report: bool) -> None:
    """Save the account as a run, and draw its page."""
    from tradebandit.jobs import paper

    present(paper.report(name, report), as_json, open_report)


@command.command()
@name_argument
@click.option("--to", metavar="FOLDER", help="Where to write.  [default: paper/NAME/export]")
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
@name_argument
@click.option(
    "--at", metavar="HH:MM", help="The time on this machine's clock.  [default: after the exchange's close]"
)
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


def _asked(url: str | None) -> str | None:
    return click.prompt("URL", hide_input=True, err=True) if url == "-" else url
