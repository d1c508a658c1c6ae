"""The flags of the commands that trade. None means that a flag was not given, so a strategy file holds."""

import click

from tradebandit.cli.data import read_options
from tradebandit.cli.output import Decorator, offline_option, stacked


def value(flag: str, metavar: str, help: str) -> Decorator:
    return click.option(flag, metavar=metavar, help=help)


def listed(flag: str, help: str) -> Decorator:
    """A list with commas, which adds up if the flag is repeated."""
    return click.option(
        flag,
        metavar="LIST",
        help=help,
        multiple=True,
        callback=lambda _, __, lists: ",".join(lists) if lists else None,
    )


def switch(flag: str, help: str) -> Decorator:
    return click.option(f"--{flag}/--no-{flag}", default=None, help=help)


agent_options = stacked(
    value("--spacing", "STEP", "Between decisions: days (18), 10bars, 4h or 30min.  [default: 18]"),
    value("--agent", "NAME", "The learner; see `tradebandit list`.  [default: exp4]"),
    value("--learning-rate", "RATE", "Exp4's ε.  [default: 0.2]"),
    value("--exploration", "RATE", "Exp4's γ.  [default: 0.05]"),
)
account_options = stacked(
    value("--strategy", "FILE", "Settings in TOML, or a preset's name. Flags override it."),
    value("--start", "DATE", "Make the first decision on or after this day."),
    value("--learn-from", "DATE", "Let the agent learn without money from this day to --start."),
    listed("--bots", "Names and .py files, with commas: ma-cross:10:50,mine.py.  [default: seven]"),
    value("--fee-bps", "N", "Fee on each fill, in basis points.  [default: 5]"),
    value("--slippage-bps", "N", "How far each fill moves against you.  [default: 0]"),
    value("--cash", "N", "Starting cash.  [default: 10000]"),
    value("--interest", "RATE|FILE", "Yearly interest on cash in percent; also the risk-free rate."),
    switch("short", "Sell short instead of going to cash."),
    value("--borrow-bps", "N", "Yearly fee on a short.  [default: 50]"),
    value("--band", "SHARE", "A blending agent ignores smaller changes of position.  [default: 0.1]"),
    value("--reward", "R", "For a right call; a wrong one gets 1 − R.  [default: 0.9]"),
    value("--confidence", "C", "What a bot reports for its own arm in Exp4, or 'textbook'.  [default: 0.9]"),
    value("--seed", "N", "The run whose trades are saved.  [default: 0]"),
    switch("supervisor", "Let a neural network veto the bots' entries."),
    switch("look-ahead-check", "Refuse your own bots if they peek at later bars.  [default: on]"),
    switch("mix-currencies", "Let a basket add up different currencies."),
    read_options,
    offline_option,
)
end_option = value("--end", "DATE", "The last day, included.")
