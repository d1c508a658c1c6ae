"""What the supervisor costs and achieves: python benchmarks/supervisor.py [time] [skill] [noise] [tickers]

`tickers` reads the daily price files in $TRADEBANDIT_TEST_DATA/prices.
"""

import os
import sys
from pathlib import Path

import numpy as np
from harness import COMMAND, best_run, print_table, scratch_workspace

from tradebandit import TradebanditError, backtest

sys.path.append(str(Path(__file__).parents[1]))
from tests.supervisor.markets import judged_trades, noise, random_vetoes_beaten, spells

BARS = 15_000
FIRST_SEED = 1000
"""The supervisor was developed on seeds below 10."""
SPELLS = {
    "Drift and pull": (20, 1, {}),
    "The same, at the default spacing": (10, 18, {}),
    "Half the drift and pull": (10, 1, {"drift": 0.00075, "pull": 0.05}),
    "Only an echo of 30% from bar to bar": (10, 1, {"drift": 0, "pull": 0, "echo": 0.3}),
}


def time():
    rows = []
    for spacing in (18, 1):
        command = [*COMMAND, "backtest", "sample:nasdaq", "--spacing", spacing]
        rows.append([spacing, *(f"{best_run(command + more)[0]:.1f} s" for more in ([], ["--supervisor"]))])
    print_table(["Seven bots on 20 years, spacing", "Unsupervised", "Supervised"], rows)


def mean_and_error(shares):
    return f"{np.mean(shares):.0%} ± {np.std(shares, ddof=1) / np.sqrt(len(shares)):.0%}"


def skill():
    def rows():
        for kind, (markets, spacing, recipe) in SPELLS.items():
            made = (spells(BARS, FIRST_SEED + seed, **recipe) for seed in range(markets))
            shares = np.array([random_vetoes_beaten(judged_trades(bars, spacing=spacing)) for bars in made])
            yield kind, spacing, f"{(shares > 0.99).sum()} of {markets}", mean_and_error(shares)

    print_table(["Market", "Spacing", "Markets in which it beats 99%", "Random runs beaten"], rows())


def on_noise():
    shares = np.array([random_vetoes_beaten(judged_trades(noise(BARS, FIRST_SEED + s))) for s in range(50)])
    row = [f"{(shares > 0.99).sum()} of {len(shares)}", mean_and_error(shares)]
    print_table(["Noise markets in which it beats 99%", "Random runs beaten"], [row])


def tickers():
    files = sorted((Path(os.environ["TRADEBANDIT_TEST_DATA"]) / "prices").glob("*.csv"))
    for flags in ({"spacing": 18}, {"spacing": 1, "bots": "ma-cross"}):
        outcomes = {}
        for file in files:
            try:
                result = backtest(file, supervisor=True, seeds=200, report=False, **flags)
            except TradebanditError as error:
                print(f"Left out: {error}", file=sys.stderr)
                continue
            for name, outcome in _outcomes(result):
                outcomes.setdefault(name, []).append(outcome)
        headings = ["Tickers", "Better", "Worse", "Median change a year", "Beats holding: without, with"]
        rows = [_row(name, np.array(some)) for name, some in outcomes.items()]
        print_table([f"Spacing {flags['spacing']}", *headings, "Random runs beaten"], rows)


def _outcomes(result):
    """For the agent and each bot: CAGR without and with, that of holding, and the random runs beaten."""
    both, held = (result["unsupervised"], result), result["buy_and_hold"]["cagr"]
    if len(result["bots"]) > 1:
        yield "exp4, median seed", [*(one["agent"]["seeds"]["cagr"]["p50"] for one in both), held, np.nan]
    for bot, trades in result.run.table("supervisor.csv").groupby("bot"):
        if trades["prediction"].notna().any():
            yield bot, [*(one["bots"][bot]["cagr"] for one in both), held, random_vetoes_beaten(trades)]


def _row(name, outcomes):
    without, supervised, held, shares = outcomes.T
    change = (supervised - without).round(9)
    return (
        name,
        len(change),
        (change > 0).sum(),
        (change < 0).sum(),
        f"{np.median(change):+.1%}",
        f"{(without > held).sum()}, {(supervised > held).sum()}",
        "" if np.isnan(shares).all() else mean_and_error(shares),
    )


if __name__ == "__main__":
    studies = {"time": time, "skill": skill, "noise": on_noise, "tickers": tickers}
    with scratch_workspace():
        for name in sys.argv[1:] or studies:
            studies[name]()
