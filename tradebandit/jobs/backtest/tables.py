"""The tables of a saved backtest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tradebandit.evaluation.metrics import METRICS, SPREAD, spread
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.markets.one_symbol import ledger
from tradebandit.markets.one_symbol.accounts import Accounts

BAND_POINTS = 400
BAND_RUNS = 10_000
"""The band that is drawn over seeds has this many points in time, and comes from at most this many runs."""
LEAD_IN = 100
"""Bars saved from before the first decision, so that a chart can warm up its indicators."""


def backtest_tables(comparison: Comparison) -> dict[str, pd.DataFrame]:
    basket, symbols, cash = comparison.basket, comparison.symbols, comparison.settings.cash
    agent, *others = comparison.agents
    names = [symbol.name for symbol in symbols]
    part_cash = cash / len(symbols)
    curves = {"buy_and_hold": basket.equity(comparison.holding.parts)[0]}
    if others:
        curves["recommended"] = basket.equity(others[0].chosen.parts)[0]
    for index, bot in enumerate(symbols[0].bots):
        curves[f"bot_{bot}"] = basket.equity([part[index : index + 1] for part in comparison.bots.parts])[0]
    marks = np.unique(np.linspace(0, len(basket.times) - 1, BAND_POINTS).astype(np.int64))
    band = spread(basket.equity([part[:BAND_RUNS] for part in agent.seeds.parts], marks).T) * cash
    tables = {
        "rounds.csv": _by_symbol(names, agent.rounds),
        "equity.csv": pd.DataFrame(
            {"date": basket.times, "equity": basket.equity(agent.chosen.parts)[0] * cash}
        ),
        "trades.csv": _by_symbol(names, [trades_table(part, part_cash) for part in agent.chosen.parts]),
        "curves.parquet": pd.DataFrame(
            {
                "date": basket.times,
                **{name: (curve * cash).astype("float32") for name, curve in curves.items()},
            }
        ),
        "band.parquet": pd.DataFrame(band, columns=list(SPREAD)).assign(date=basket.times[marks]),
        "seeds.parquet": pd.DataFrame(comparison.figures(agent.seeds).T, columns=list(METRICS)),
        "bars.parquet": _by_symbol(
            names,
            [symbol.prices.bars.iloc[max(0, symbol.first - LEAD_IN) :].reset_index() for symbol in symbols],
        ),
    }
    if len(symbols) > 1:
        tables["parts.parquet"] = _by_symbol(names, [
            pd.DataFrame({
                "date": own.track.times,
                "equity": own.equity()[0] * part_cash,
                "buy_and_hold": held.equity()[0] * part_cash,
            })
            for own, held in zip(agent.chosen.parts, comparison.holding.parts, strict=True)
        ])  # fmt: skip
    return tables


def trades_table(account: Accounts, cash: float) -> pd.DataFrame:
    statement, track = account.statement(cash), account.track
    traded = statement.fills[:, ledger.TRADED]
    return pd.DataFrame({
        "date": track.times[track.traded[statement.fill_rounds] + 1 - track.traded[0]],
        "side": np.where(traded > 0, "buy", "sell"),
        "shares": np.abs(traded),
        "price": statement.fills[:, ledger.PRICE],
        "fee": statement.fills[:, ledger.FEE],
        "position": account.positions()[0, statement.fill_rounds],
    })  # fmt: skip


def _by_symbol(names: Sequence[str], tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A basket's tables one below the other, with a column that tells them apart."""
    if len(tables) == 1:
        return tables[0]
    return pd.concat(
        [table.assign(symbol=name) for name, table in zip(names, tables, strict=True)], ignore_index=True
    )
