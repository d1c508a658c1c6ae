"""`tradebandit ui`"""

import os
import signal
import webbrowser
from threading import Thread

import click

from tradebandit import workspace
from tradebandit.errors import TradebanditError


@click.command("ui")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Listen here.  [default: any free one]"
)
@click.option("--open", "open_browser", is_flag=True, help="Open the dashboard in a browser.")
def command(port: int, open_browser: bool) -> None:
    """Serve the workspace's accounts, runs and supervisors to a browser on this computer."""
    from tradebandit.ui.server import Dashboard

    if not (home := workspace.home()).is_dir():
        raise TradebanditError(f"There is no folder {home}. Make it, or check TRADEBANDIT_HOME.")
    # The paths in its forms start at the workspace.
    os.environ["TRADEBANDIT_HOME"] = str(home)
    os.chdir(home)
    dashboard = Dashboard(port)
    for name in ("SIGTERM", "SIGHUP"):  # like Ctrl-C, so that no job is left behind
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    click.echo(dashboard.gate.address)
    click.echo(f"Serving {home}. Keep the address to yourself; Ctrl-C stops it.", err=True)
    if open_browser:
        Thread(target=webbrowser.open, args=(dashboard.gate.single_use_address(),), daemon=True).start()
    dashboard.serve()
