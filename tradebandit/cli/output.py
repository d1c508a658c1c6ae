"""The flags and the printing that commands share."""

import webbrowser
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tradebandit.jobs.result import Result

Decorator = Callable[[Any], Any]


def stacked(*options: Decorator) -> Decorator:
    """Several options as one decorator, listed in the order given."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
offline_option = click.option("--offline", is_flag=True, default=None, help="Make no network call.")
open_option = click.option("--open", "open_report", is_flag=True, help="Open the report in a browser.")
result_options = stacked(
    json_option,
    click.option("--report/--no-report", default=True, help="Write an HTML report.  [default: on]"),
    open_option,
)


def print_json(document: Any) -> None:
    from tradebandit.formats import to_json

    click.echo(to_json(document))


def present(result: "Result", as_json: bool, open_report: bool) -> None:
    if as_json:
        print_json(result.summary)
    else:
        from tradebandit.report import terminal

        terminal.show(result.run.kind, result.summary)
    if open_report and result.report:
        webbrowser.open(result.report.as_uri())
