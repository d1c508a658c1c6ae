"""`choose` on real strategies, on noise and at scale.

python benchmarks/choosing.py suites FOLDER    factors.csv, hedge_funds.csv and industries.csv are in FOLDER
python benchmarks/choosing.py portfolios FOLDER_OF_PRICES
python benchmarks/choosing.py luck
python benchmarks/choosing.py scale
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import COMMAND, best_run, print_table, scratch_workspace

from tradebandit import backtest, choose
from tradebandit.evaluation.skill import LEVEL, may_be_best, skill_p_values

SETS, SPLIT = 30, "2009-12-31"
FUNDS = ["SPY", "IWM", "EFA", "EEM", "VNQ", "DBC", "GLD", "TLT", "IEF", "TIP"]
HEADINGS = ["Suite", "Years", "Equal weights", "Best so far", "Recommended", "Ratio", "Return kept"]


def drawn_sets(folder):
    def read(name):
        return pd.read_csv(Path(folder) / f"{name}.csv", index_col=0, parse_dates=True)

    def sets(table, size):
        return [
            table[np.random.default_rng(s).choice(table.columns, size, replace=False)] for s in range(SETS)
        ]

    months = pd.date_range("1995-01-31", periods=360, freq="ME")
    return {
        "Factors": sets(read("factors")["1995":].dropna(axis=1) / 100, 10),
        "Hedge funds": sets(read("hedge_funds") - 0.002, 6),
        "Industries": sets(read("industries"), 5),
        "Noise": [
            pd.DataFrame(np.random.default_rng(s).normal(0.005, 0.03, (360, 10)), months) for s in range(SETS)
        ],
    }


def row(suite, results):
    def mean(metric):
        return np.mean(
            [[one[metric] for one in (r["equal"], r["best_so_far"], r["agent"]["run"])] for r in results], 0
        )

    sharpe, cagr = mean("sharpe"), mean("cagr")
    years = f"{(pd.Timestamp(results[0]['start']) + pd.Timedelta(days=1)).year} to {results[0]['end'][:4]}"
    return (
        suite,
        years,
        *(f"{one:.2f}" for one in sharpe),
        f"{sharpe[2] / sharpe[0]:.3f}",
        f"{cagr[2] / cagr[0]:.2f}",
    )


def suite_rows(folder):
    for suite, tables in drawn_sets(folder).items():
        split = suite != "Noise" and tables[0].index[-1] > pd.Timestamp(SPLIT)
        for period in [{}, {"end": SPLIT}, {"start": SPLIT}] if split else [{}]:
            yield row(suite, [choose(table, holds="returns", save=False, **period) for table in tables])


def portfolio_rows(folder):
    """Each agent in one account, with netted orders. Fixed-Share with an alpha of 1 keeps equal weights."""
    files = [Path(folder) / f"{fund}.csv" for fund in FUNDS]
    for period in (
        {"end": "2025"},
        {"end": SPLIT},
        {"start": SPLIT, "end": "2025", "learn_from": "2007-02-07"},
    ):
        runs = [
            backtest(*files, bots="portfolios", agent=agent, save=False, **period)
            for agent in ("fixed-share:alpha=1", "adahedge", "recommended")
        ]
        equal, rival, agent = (run["agent"] for run in runs)
        dates = {key: runs[0]["data"][0][key] for key in ("start", "end")}
        yield row(
            "Portfolios", [{"equal": equal["run"], "best_so_far": rival["run"], "agent": agent, **dates}]
        )


def luck_rows(tables=400):
    """Records with no skill, and one Sharpe ratio, so that every claim is false."""

    def smoothed(rng, shape):
        shocks = rng.normal(size=(shape[0], shape[1] + 1))
        return 0.7 * shocks[:, 1:] + 0.3 * shocks[:, :-1]

    def late(rng, shape):
        begun = np.arange(shape[1]) >= rng.integers(0, shape[1] - 24, (shape[0], 1))
        return np.where(begun, rng.normal(size=shape), np.nan)

    kinds = {
        "Normal": lambda rng, shape: rng.normal(size=shape),
        "Fat tails, correlated": lambda rng, shape: rng.standard_t(4, shape) + rng.standard_t(4, shape[1]),
        "Smoothed": smoothed,
        "Late starts": late,
        "Rare large losses": lambda rng, shape: 2 - rng.gamma(2, size=shape),
    }
    for kind, draw in kinds.items():
        cells = []
        for shape in ((10, 60), (10, 360), (50, 1260)):
            made = [0.01 * draw(np.random.default_rng(seed), shape) for seed in range(tables)]
            skilled = np.mean([skill_p_values(returns).min() < LEVEL for returns in made])
            cells.append(f"{skilled:.1%}, {np.mean([not may_be_best(returns)[0] for returns in made]):.1%}")
        yield kind, *cells


def scale_rows(folder):
    rng, days = np.random.default_rng(0), pd.bdate_range("2005-01-03", periods=5040, name="date")
    table = pd.DataFrame(
        rng.normal(3e-4, 0.005, (5040, 1)) + rng.normal(0, 0.008, (5040, 1000)), days
    ).add_prefix("s")
    table.round(6).to_csv(folder / "plain.csv")
    late = table.where(np.arange(5040)[:, None] >= rng.integers(0, 2500, 1000))
    (100 * late).round(4).to_csv(folder / "late.csv", na_rep="NA")
    for name in ("plain", "late"):
        seconds, megabytes = best_run([*COMMAND, "choose", folder / f"{name}.csv"], 1)
        yield f"1,000 × 5,040, {name}", f"{seconds:.1f}", f"{megabytes:,.0f}"


if __name__ == "__main__":
    with scratch_workspace() as scratch:
        match sys.argv[1:]:
            case ["suites", folder]:
                print_table(HEADINGS, suite_rows(folder))
            case ["portfolios", folder]:
                print_table([*HEADINGS[:3], "AdaHedge", *HEADINGS[4:]], portfolio_rows(folder))
            case ["luck"]:
                print_table(
                    ["Called skilled, best left out", "10 × 60", "10 × 360", "50 × 1,260"], luck_rows()
                )
            case ["scale"]:
                print_table(["Table", "Seconds", "MB"], scale_rows(scratch))
            case _:
                sys.exit(__doc__)
