"""`tradebandit backtest`"""

from typing import Any

import click

from tradebandit.cli.output import present, result_options
from tradebandit.cli.trading import account_options, agent_options, end_option, switch, value


@click.command("backtest")
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@agent_options
@value("--seeds", "N", "How many runs to play.  [default: 1000]")
@end_option
@account_options
@switch("verify", "Replay the chosen run in vectorbt and compare.")
@result_options
def command(sources: tuple[str, ...], as_json: bool, open_report: bool, **flags: Any) -> None:
    """Let an agent trade the past, and compare it with buy-and-hold.

    A SOURCE is a Yahoo symbol (NVDA), a price file, sample:nasdaq or sample:sp500. Several make a basket.
    """
    from tradebandit.jobs.backtest import backtest

    present(backtest(*sources, **flags), as_json, open_report)
