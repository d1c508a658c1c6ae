"""Play one policy on a scenario over many seeds, and sum up what happened."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Choice, Context, Feedback, Floats, Ints, kernel, play, start
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.jobs.simulate.scenario import Scenario

POINTS = 200
"""A saved series has at most this many."""
RANGE = {"p5": 5, "p50": 50, "p95": 95}


@dataclass
class Trial:
    figures: pd.DataFrame
    """A row a seed."""
    tables: dict[str, pd.DataFrame]

    def summary(self) -> dict[str, Any]:
        spreads = {name: _spread(values.to_numpy()) for name, values in self.figures.items()}
        return {
            "regret": None,
            **{name: spread["mean"] for name, spread in spreads.items()},
            "seeds": spreads,
        }


def run_trial(
    scenario: Scenario, text: str, seeds: Ints, rounds: int, advance: Callable[[float], None]
) -> Trial:
    """`advance` is told each share of the trial that gets done."""
    stops = np.unique(np.linspace(0, rounds, POINTS + 1).round().astype(int))
    figures, series, tables = [], defaultdict(list), defaultdict(list)
    for first in range(0, len(seeds), scenario.seeds_per_batch):
        batch = seeds[first : first + scenario.seeds_per_batch]
        market = scenario.market(batch, rounds)
        policy = scenario.policy(text, market)
        start(market, policy)
        recorder = scenario.recorder(market, policy, batch, rounds)
        tally = _Tally(recorder, len(stops) - 1)
        for tally.stretch, (begin, end) in enumerate(pairwise(stops.tolist())):
            play(market, policy, range(begin, end), tally.watch)
            advance((end - begin) * len(batch) / (rounds * len(seeds)))
        figures.append(pd.DataFrame(tally.figures() | recorder.figures(), pd.Index(batch, name="seed")))
        for name, values in tally.series().items():
            series[name].append(values)
        for name, table in recorder.tables().items():
            tables[name].append((table, len(batch)))
        del market, policy, recorder, tally  # or two batches would be in memory at once
    lines = [
        pd.DataFrame({"measure": name, "round": stops[1:], **_spread(np.hstack(parts))})
        for name, parts in series.items()
    ]
    saved = {name: _average(parts).reset_index() for name, parts in tables.items()}
    return Trial(pd.concat(figures), {"series.parquet": pd.concat(lines), **saved})


class _Tally:
    """Each measure's sum and count, for each stretch of rounds and each seed."""

    def __init__(self, recorder: Recorder, stretches: int) -> None:
        self.recorder = recorder
        self.stretch = 0
        self.totals: dict[str, Floats] = defaultdict(lambda: np.zeros((2, stretches, len(recorder.seeds))))

    def watch(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        for name, values in self.recorder.measure(context, choice, feedback).items():
            _add(self.totals[name], self.stretch, np.ascontiguousarray(values, np.float64))

    def figures(self) -> dict[str, Floats]:
        return {name: _point(name, *total.sum(axis=1)) for name, total in self.totals.items()}

    def series(self) -> dict[str, Floats]:
        return {
            name: _point(name, *(total.cumsum(axis=1) if name == "regret" else total))
            for name, total in self.totals.items()
        }


def _point(name: str, sums: Floats, counts: Floats) -> Floats:
    return np.where(counts > 0, sums if name == "regret" else sums / np.maximum(counts, 1), np.nan)


@kernel
def _add(totals: Floats, stretch: int, values: Floats) -> None:
    if len(values) != totals.shape[2]:
        raise ValueError("A measure needs one value a seed.")
    for seed in range(len(values)):
        defined = values[seed] == values[seed]
        totals[0, stretch, seed] += values[seed] if defined else 0.0
        totals[1, stretch, seed] += defined


def _spread(values: Floats) -> dict[str, Any]:
    """The mean and the range over the last axis, skipping NaN."""
    empty = np.isnan(values).all(axis=-1)
    filled = np.where(empty[..., None], 0.0, values)
    percentile = np.nanpercentile if np.isnan(filled).any() else np.percentile
    points = [np.nanmean(filled, axis=-1), *percentile(filled, list(RANGE.values()), axis=-1)]
    return {key: np.where(empty, np.nan, p)[()] for key, p in zip(["mean", *RANGE], points, strict=True)}


def _average(parts: list[tuple[pd.DataFrame, int]]) -> pd.DataFrame:
    if len(parts) == 1:
        return parts[0][0]
    keys = list(range(parts[0][0].index.nlevels))
    sums = pd.concat([table * seeds for table, seeds in parts]).groupby(level=keys, sort=False).sum()
    weights = (
        pd.concat([table.notna() * seeds for table, seeds in parts]).groupby(level=keys, sort=False).sum()
    )
    return sums / weights
