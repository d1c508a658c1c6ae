"""The headline ratios: python benchmarks/headline.py [PRICES.csv]

The job: Exp4 over the seven bots on 2,520 real daily bars, with fees, and return, Sharpe and drawdown for
every run. The bars are the last of the file given, or of the Nasdaq sample.
"""

import sys
import tempfile
from pathlib import Path

import peer_vectorbt
from harness import COMMAND, best_run, fastest, print_table, run, scratch_workspace

import tradebandit
from tradebandit import data
from tradebandit.bots import DEFAULT_BOTS, choose_bots
from tradebandit.jobs.trading.settings import Settings
from tradebandit.jobs.trading.symbols import prepare

PEER_SEEDS = 1000


def against_vectorbt(file):
    for spacing, seeds, cells in ((1, 100_000, 500), (18, 1_000_000, 5000)):
        symbol = prepare(data.load(file), choose_bots(DEFAULT_BOTS), Settings.of({"spacing": spacing}))
        theirs = PEER_SEEDS / fastest(lambda: peer_vectorbt.play(symbol, PEER_SEEDS))  # noqa: B023
        ours = tradebandit.backtest(file, spacing=spacing, report=False)["agent"]["seeds"]["total_return"][
            "p50"
        ]
        peers = peer_vectorbt.play(symbol, PEER_SEEDS)[0].median()
        assert abs((1 + ours) / (1 + peers) - 1) < 0.1, "the peer must play the same agent"

        def row(job, rate):
            return job, spacing, f"{theirs:,.0f}", f"{rate:,.0f}", f"**{rate / theirs:,.0f}×**"  # noqa: B023

        yield row(f"`backtest()`, {seeds // 10:,} seeds, one core", in_python(file, spacing, seeds // 10))
        sweep = [*COMMAND, "sweep", file, "--spacing", spacing, "--seeds", 1000, "--no-report"]
        for label, flags in (("one core", ["--workers", 1, "--no-verdict"]), ("all cores", ["--no-verdict"])):
            start_up = best_run([*sweep, *flags, "--seeds", 1])[0]
            seconds = min(run([*sweep, *flags, "--learning-rate", f"0.01:0.5:{cells}"])[0] for _ in range(2))
            yield row(f"`sweep`, {cells:,} cells × 1,000 seeds, {label}", cells * 1000 / (seconds - start_up))


def in_python(file, spacing, seeds):
    """Runs a second of the whole call, from reading the file to saving the run."""
    return seeds / fastest(lambda: tradebandit.backtest(file, spacing=spacing, seeds=seeds, report=False))


def against_backtesting(file):
    peer = [sys.executable, Path(__file__).with_name("peer_backtesting.py"), file]
    theirs, megabytes = best_run(peer, 7)
    yield "backtesting.py script, one seed", f"{theirs:.2f}", f"{megabytes:.0f}", ""
    for label, flags in (("with its report", []), ("`--no-report`", ["--no-report"])):
        seconds, megabytes = best_run([*COMMAND, "backtest", file, *flags], 7)
        yield (
            f"`backtest`, 1,000 seeds, {label}",
            f"{seconds:.2f}",
            f"{megabytes:.0f}",
            f"**{seconds / theirs:.2f}×**",
        )
    with tempfile.TemporaryDirectory() as empty:
        seconds, megabytes = run([*COMMAND, "backtest", file], NUMBA_CACHE_DIR=empty)
    yield "`backtest`, first run, which compiles", f"{seconds:.1f}", f"{megabytes:.0f}", ""


if __name__ == "__main__":
    with scratch_workspace() as folder:
        file = folder / "prices.csv"
        data.load(sys.argv[1] if sys.argv[1:] else "sample:nasdaq").bars.tail(2520).to_csv(file)
        print_table(["Command", "Seconds", "Peak MB", "Time against the peer"], against_backtesting(file))
        print_table(["Job", "Spacing", "vectorbt, runs/s", "Ours, runs/s", "Ratio"], against_vectorbt(file))
