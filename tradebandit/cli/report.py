"""`tradebandit report`"""

import webbrowser

import click

from tradebandit.cli.output import json_option, open_option, print_json


@click.command("report")
@click.argument("run", default="latest")
@open_option
@json_option
def command(run: str, open_report: bool, as_json: bool) -> None:
    """Draw the HTML report of a saved run again.

    RUN is its folder, its name, a part of the name that no other run has, or latest (the default).
    """
    from tradebandit.report.catalogue import find_run, reading
    from tradebandit.report.html import write_report

    saved = find_run(run)
    with reading(saved):
        path = write_report(saved)
    if as_json:
        print_json({"run_dir": saved.path.as_posix(), "report": path.as_posix()})
    else:
        click.echo(path)
    if open_report:
        webbrowser.open(path.as_uri())
