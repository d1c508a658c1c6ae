"""The tables of a backtest."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from tradebandit.evaluation.metrics import METRICS, SPREAD, spread
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.markets.trading.accounts import BotAccounts
from tradebandit.trading.rounds import rounds_table

BAND_POINTS = 400
BAND_RUNS = 10_000
"""The band that is drawn over seeds has this many points in time, and comes from at most this many runs."""
LEAD_IN = 100
"""Bars saved from before the first decision, so that a chart can warm up its indicators."""
MOST_CHARTED = 24
"""Of a portfolio's symbols, only this many have their bars saved: those that made or lost most."""


def backtest_tables(comparison: Comparison) -> dict[str, Callable[[], pd.DataFrame]]:
    """What makes each, by its file's name."""
    sheet = comparison.sheet(comparison.subjects[0].chosen)
    makers = {
        "rounds.csv": _rounds,
        "equity.csv": _equity,
        "holdings.parquet": _holdings,
        "curves.parquet": _curves,
        "band.parquet": _band,
        "seeds.parquet": _seeds,
        "bars.parquet": _bars,
    }
    if len(comparison.setups) > 1:
        makers["parts.parquet"] = _parts
    first = comparison.setups[0]
    if not comparison.agents and any(first.bots[0].options.distances) and first.panel.symbols == 1:
        makers["levels.parquet"] = _levels
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        name: partial(make, comparison) for name, make in makers.items()
    }
    return tables | {"trades.csv": sheet.trades, "round_trips.csv": sheet.round_trips}


def _rounds(comparison: Comparison) -> pd.DataFrame:
    subject = comparison.subjects[0]
    parts = zip(
        subject.chosen.parts, comparison.sheet(subject.chosen).statements, subject.reasons, strict=True
    )
    return _by_part(comparison, [rounds_table(*part) for part in parts])


def _equity(comparison: Comparison) -> pd.DataFrame:
    sheet = comparison.sheet(comparison.subjects[0].chosen)
    table = pd.DataFrame({"date": comparison.basket.times, "equity": sheet.equity})
    if not comparison.settings.deposit:
        return table
    return table.assign(unit_value=sheet.units * comparison.basket.cash, paid_in=sheet.paid_in.cumsum())


def _holdings(comparison: Comparison) -> pd.DataFrame:
    weights = comparison.sheet(comparison.subjects[0].chosen).weights()
    return weights.add_prefix("weight_").reset_index()


def _curves(comparison: Comparison) -> pd.DataFrame:
    """Each is the value of the starting cash's units."""
    basket, names = comparison.basket, comparison.setups[0].names
    curves = {
        "buy_and_hold": comparison.sheet(comparison.benchmark).units,
        "cash": np.cumprod(1 + basket.interest),
    }
    if len(comparison.subjects) > 1:
        curves["recommended"] = comparison.sheet(comparison.subjects[1].chosen).units
    units = basket.units(comparison.bots.parts)
    values = np.vstack([*curves.values(), units], dtype=np.float32) * np.float32(basket.cash)
    table = pd.DataFrame(values.T, columns=[*curves, *(f"bot_{name}" for name in names)], copy=False)
    return pd.concat([pd.DataFrame({"date": basket.times}), table], axis=1)


def _band(comparison: Comparison) -> pd.DataFrame:
    basket = comparison.basket
    marks = np.unique(np.linspace(0, len(basket.times) - 1, BAND_POINTS).astype(np.int64))
    units = basket.units([part[:BAND_RUNS] for part in comparison.subjects[0].seeds.parts], marks)
    return pd.DataFrame(spread(units.T) * basket.cash, columns=list(SPREAD)).assign(date=basket.times[marks])


def _seeds(comparison: Comparison) -> pd.DataFrame:
    return pd.DataFrame(comparison.figures(comparison.subjects[0].seeds).T, columns=list(METRICS))


def _bars(comparison: Comparison) -> pd.DataFrame:
    prices = [
        (one, setup.universe.index[max(0, setup.first - LEAD_IN)])
        for setup in comparison.setups
        for one in setup.universe.prices
    ]
    if len(comparison.setups) == 1 and len(prices) > MOST_CHARTED:
        made = [abs(row["profit"]) for row in comparison.sheet(comparison.subjects[0].chosen).holdings()]
        prices = [prices[place] for place in sorted(np.argsort(made, kind="stable")[-MOST_CHARTED:])]
    tables = []
    for one, since in prices:
        quoted = comparison.settings.whole_shares and one.quoted_scale is not None
        tables.append(
            (one.bars.assign(quoted_scale=one.quoted_scale) if quoted else one.bars).loc[since:].reset_index()
        )
    return _by_symbol([one.name for one, _ in prices], tables)


def _parts(comparison: Comparison) -> pd.DataFrame:
    own, held = (
        comparison.sheet(row).statements for row in (comparison.subjects[0].chosen, comparison.holding)
    )
    return _by_part(comparison, [
        pd.DataFrame({"date": one.times, "equity": ours.equity, "buy_and_hold": theirs.equity})
        for one, ours, theirs in zip(comparison.basket.tracks, own, held, strict=True)
    ])  # fmt: skip


def _levels(comparison: Comparison) -> pd.DataFrame:
    tables = []
    for track in comparison.basket.tracks:
        stop, take = BotAccounts.of(track).levels()[0]
        tables.append(pd.DataFrame({"date": track.times, "stop": stop, "take": take}).dropna(thresh=2))
    return _by_part(comparison, tables)


def _by_part(comparison: Comparison, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return _by_symbol([setup.name for setup in comparison.setups], tables)


def _by_symbol(names: Sequence[str], tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables one below the other, with a column that tells them apart if there are several."""
    if len(tables) == 1:
        return tables[0]
    symbols = np.repeat(np.array(names, object), [len(table) for table in tables])
    return pd.concat(tables, ignore_index=True).assign(symbol=symbols)
