"""The command line. A command imports what is heavy only when it runs."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from tradebandit.errors import TradebanditError

COMMANDS = [
    "backtest",
    "sweep",
    "choose",
    "paper",
    "simulate",
    "supervise",
    "data",
    "report",
    "runs",
    "ui",
    "list",
    "presets",
]
"""Each is the `command` of the module of that name here."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tradebandit")
def cli() -> None:
    """Backtests in which a bandit learns which trading bot to follow.

    Start with: tradebandit backtest sample:nasdaq
    """


def run(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit code. A user's mistake gets a short message and no traceback."""
    try:
        return cli.main(arguments, prog_name="tradebandit", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except click.Abort:
        return _fail("Interrupted.", 130)
    except TradebanditError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str, code: int = 1) -> int:
    click.echo(f"Error: {message}", err=True)
    return code


def main() -> NoReturn:
    # Our matrices are small, so BLAS's threads would only spin, and take the cores from our own workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the libraries' objects for garbage, as they load and again at exit, took a fifth of a command.
    gc.set_threshold(300_000)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # few code pages have ε or √
    code = run()
    gc.freeze()
    sys.exit(code)
