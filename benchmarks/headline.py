"""The headline ratios: python benchmarks/headline.py [PRICES.csv]

The job: Exp4 over the seven bots on 2,520 real daily bars, with fees, and return, Sharpe and drawdown for
every run. The bars are the last of the file given, or of the Nasdaq sample.
"""

import sys
import tempfile
from functools import partial
from itertools import chain
from pathlib import Path

import peer_vectorbt
from harness import COMMAND, fastest, in_turns, print_table, run, scratch_workspace

import tradebandit
from tradebandit import data
from tradebandit.bots import DEFAULT_BOTS, choose_bots
from tradebandit.trading.preparing import prepare_all
from tradebandit.trading.settings import Settings

PEER_BATCHES = (50, 200, 1000)
"""vectorbt is timed on each of these numbers of seeds, and its best rate counts."""


def against_vectorbt(file, spacing, seeds, cells):
    (setup,) = prepare_all([data.load(file)], choose_bots(DEFAULT_BOTS), Settings.of({"spacing": spacing}))
    ours = partial(tradebandit.backtest, file, spacing=spacing, report=False)
    peer = partial(peer_vectorbt.play, setup)
    medians = ours()["agent"]["seeds"]["total_return"]["p50"], peer(1000)[0].median()
    assert abs((1 + medians[0]) / (1 + medians[1]) - 1) < 0.1, "the peer must play the same agent"

    def row(job, rate, batches=PEER_BATCHES):
        """The peer is timed again for each row, so that both meet the machine in the same mood."""
        theirs = max(batch / fastest(partial(peer, batch), 2) for batch in batches)
        ratio = f"**{rate / theirs:,.0f}×**" if rate > theirs else f"vectorbt is {theirs / rate:.0f}× faster"
        return job, spacing, f"{theirs:,.0f}", f"{rate:,.0f}", ratio

    yield row("`backtest()`, one seed", 1 / fastest(partial(ours, seeds=1)), [1])
    for count in (1000, seeds):
        yield row(f"`backtest()`, {count:,} seeds", count / fastest(partial(ours, seeds=count)))
    sweep = [*COMMAND, "sweep", file, "--spacing", spacing, "--no-report", "--no-verdict"]
    grid = ["--seeds", 1000, "--learning-rate", f"0.01:0.5:{cells}"]
    for label, flags in (("one core", ["--workers", 1]), ("all cores", [])):
        (start_up, _), (seconds, _) = in_turns([[*sweep, *flags, "--seeds", 1], [*sweep, *flags, *grid]], 2)
        yield row(f"`sweep`, {cells:,} cells × 1,000 seeds, {label}", cells * 1000 / (seconds - start_up))


def against_backtesting(file):
    commands = {
        "backtesting.py script, one seed": [
            sys.executable,
            Path(__file__).with_name("peer_backtesting.py"),
            file,
        ],
        "`backtest`, 1,000 seeds, with its report": [*COMMAND, "backtest", file],
        "`backtest`, 1,000 seeds, `--no-report`": [*COMMAND, "backtest", file, "--no-report"],
    }
    timings = in_turns(commands.values(), 15)
    for label, (seconds, megabytes) in zip(commands, timings, strict=True):
        yield label, f"{seconds:.2f}", f"{megabytes:.0f}", f"{seconds / timings[0][0]:.2f}×"
    with tempfile.TemporaryDirectory() as empty:
        seconds, megabytes = run([*COMMAND, "backtest", file], NUMBA_CACHE_DIR=empty)
    yield "`backtest`, first run, which compiles", f"{seconds:.1f}", f"{megabytes:.0f}", ""


if __name__ == "__main__":
    with scratch_workspace() as folder:
        file = folder / "prices.csv"
        data.load(sys.argv[1] if sys.argv[1:] else "sample:nasdaq").bars.tail(2520).to_csv(file)
        print_table(
            ["Job", "Spacing", "vectorbt, runs/s", "Ours, runs/s", "Ratio"],
            chain(against_vectorbt(file, 1, 50_000, 500), against_vectorbt(file, 18, 500_000, 5000)),
        )
        print_table(["Command", "Seconds", "Peak MB", "Time against the peer"], against_backtesting(file))
