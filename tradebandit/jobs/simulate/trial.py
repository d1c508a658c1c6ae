"""Play one policy on a scenario over many seeds, and sum up what happened."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Choice, Context, Feedback, Floats, Ints, Market, Policy, kernel, play, start
from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.jobs.simulate.scenario import Scenario
from tradebandit.markets.guarded import GuardedMarket
from tradebandit.plugins import is_plugin

POINTS = 200
"""A saved series has at most this many."""
RANGE = {"p5": 5, "p50": 50, "p95": 95}


@dataclass
class Batch:
    """What one policy did on some seeds."""

    figures: pd.DataFrame
    stops: Ints
    series: dict[str, Floats]
    """(stops, seeds): each measure, after those many rounds."""
    tables: dict[str, pd.DataFrame]


@dataclass
class Trial:
    summary: dict[str, Any]
    """Each figure's mean over the seeds, and under "seeds" its range."""
    tables: dict[str, pd.DataFrame]


def pair(scenario: Scenario, text: str, seeds: Ints, rounds: int) -> tuple[Market, Market, Policy]:
    """A fresh market, the same as the loop should see it, and a policy that fits it."""
    market = scenario.market(seeds, rounds)
    played = GuardedMarket(market) if is_plugin(type(market)) else market
    if not np.array_equal(np.unique(market.game.lanes.seeds), seeds):
        raise TradebanditError(
            f"{type(market).__name__}'s Game must have lanes for the seeds that it was given."
        )
    policy = scenario.policy(text, market)
    if missing := policy.needs - market.game.gives:
        raise TradebanditError(
            f"The policy {text} needs {' and '.join(sorted(missing))}, which this market does not give. "
            "Run `tradebandit list` to see what fits."
        )
    return market, played, policy


def batches(scenario: Scenario, seeds: int) -> list[Ints]:
    """They depend on nothing else, so that any number of workers gives the same bits."""
    return np.array_split(np.arange(seeds), -(-seeds // scenario.seeds_per_batch))


def play_batch(
    scenario: Scenario, text: str, seeds: Ints, rounds: int, advance: Callable[[float], None]
) -> Batch:
    """`advance` is told of the work done, in seeds."""
    stops = np.unique(np.linspace(0, rounds, POINTS + 1).round().astype(int))
    market, played, policy = pair(scenario, text, seeds, rounds)
    start(played, policy)
    recorder = scenario.recorder(market, policy, seeds, rounds)
    tally = _Tally(recorder, len(stops) - 1)
    for stretch, (begin, end) in enumerate(pairwise(stops.tolist())):
        tally.stretch = stretch
        play(played, policy, range(begin, end), tally.watch)
        advance(len(seeds) * (end - begin) / rounds)
    figures = pd.DataFrame(tally.figures() | recorder.figures(), pd.Index(seeds, name="seed"))
    return Batch(figures, stops[1:], tally.series(), recorder.tables())


def sum_up(played: Sequence[Batch]) -> Trial:
    """One policy's batches, in the order of their seeds."""
    series, tables, stops = defaultdict(list), defaultdict(list), played[0].stops
    for batch in played:
        for name, values in batch.series.items():
            series[name].append(values)
        for name, table in batch.tables.items():
            tables[name].append((table, len(batch.figures)))
    by_seed = pd.concat(batch.figures for batch in played)
    spreads = {name: _spread(values.to_numpy(np.float64)) for name, values in by_seed.items()}
    lines = {name: _spread(np.hstack(series.pop(name))) for name in list(series)}
    summary = {name: spread["mean"] for name, spread in spreads.items()}
    summary.setdefault("regret", None)
    summary["regret_growth"] = _growth(stops, lines["regret"]["mean"]) if "regret" in lines else None
    saved = {name: _average(parts).reset_index() for name, parts in tables.items()}
    saved["seeds.csv"] = by_seed.reset_index()
    saved["series.parquet"] = pd.concat(
        pd.DataFrame({"measure": name, "round": stops, **line}) for name, line in lines.items()
    )
    return Trial(summary | {"seeds": spreads}, saved)


def _growth(rounds: Ints, regret: Floats) -> float | None:
    """The power of T that regret followed from a tenth of the rounds to the end."""
    early = len(rounds) // 10 - 1
    if early < 0 or not min(regret[early], regret[-1]) > 0:
        return None
    return np.log(regret[-1] / regret[early]) / np.log(rounds[-1] / rounds[early])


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
        raise TradebanditError("A measure needs one value a seed.")
    for seed in range(len(values)):
        defined = values[seed] == values[seed]
        totals[0, stretch, seed] += values[seed] if defined else 0.0
        totals[1, stretch, seed] += defined


def _spread(values: Floats) -> dict[str, Any]:
    """The mean and the range over the last axis, skipping NaN."""
    empty = np.isnan(values).all(axis=-1)
    filled = np.where(np.expand_dims(empty, -1), 0.0, values)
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
