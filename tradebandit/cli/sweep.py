"""`tradebandit sweep`"""

from typing import Any

import click

from tradebandit.cli.output import present, result_options
from tradebandit.cli.trading import account_options, end_option, listed, switch, value


@click.command("sweep")
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@listed("--spacing", "Such as 1,5,18 or 1:50:50.  [default: 18]")
@listed("--agent", "Such as exp4,recommended.  [default: exp4]")
@listed("--learning-rate", "Such as 0.01:0.5:20.  [default: 0.2]")
@listed("--exploration", "Such as 0,0.05.  [default: 0.05]")
@value("--seeds", "N", "Runs in each cell.  [default: 200]")
@switch("start-days", "Spread each cell's runs over the days on which its grid could start.")
@switch("walk-forward", "Also choose on the past only, and trade each next window.")
@value("--window", "STEP", "How often walk-forward chooses.  [default: 365, or 500bars intraday]")
@switch("verdict", "Test the best cell for luck.  [default: on]")
@value("--rank-by", "METRIC", "Rank by this metric's median.  [default: sharpe]")
@value("--workers", "N", "Processes to use.  [default: all cores]")
@value("--scheduler", "ADDRESS", "Run on this Dask cluster instead.")
@end_option
@account_options
@switch("verify", "Replay one run of the best cell in vectorbt and compare.")
@result_options
def command(sources: tuple[str, ...], as_json: bool, open_report: bool, **flags: Any) -> None:
    """Try a grid of settings, and say whether the best is skill or luck.

    A LIST has commas between its values; a:b:n stands for n evenly spaced ones from a to b.
    Each SOURCE has its own cells. Run an interrupted sweep again, and it resumes.
    """
    from tradebandit.jobs.sweep import sweep

    present(sweep(*sources, **flags), as_json, open_report)
