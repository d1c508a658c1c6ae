"""Play a backtest again with the supervisor, and keep the result without it."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from tradebandit.console import progress
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.report.figures import count
from tradebandit.supervisor.tables import count_verdicts, trades_table
from tradebandit.trading.supervising import supervise_tracks


def supervised(plain: Comparison) -> tuple[Comparison, dict[str, Any], dict[str, Callable[[], pd.DataFrame]]]:
    """The supervised comparison, and the keys and tables that it adds to the saved run."""
    setups = plain.setups
    with progress("supervisor", len(setups) * len(setups[0].bots)) as advance:
        parts = [supervise_tracks(one, days, advance) for one, days in zip(setups, plain.tracks, strict=True)]
    tables, notes = [], []
    for setup, part in zip(setups, parts, strict=True):
        notes += [f"{setup.name}: {note}" if len(setups) > 1 else note for note in part.notes]
        for bot, (cases, verdicts) in part.judged.items():
            table = trades_table(cases, verdicts, setup.universe.index)
            table.insert(0, "bot", bot)
            if len(setups) > 1:
                table["symbol"] = setup.name
            tables.append(table[cases.closed > setup.first + 1])  # the others ended before there was money
    trades = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    counts = {bot: count_verdicts(trades[trades["bot"] == bot]) for bot in setups[0].names}
    total = count_verdicts(trades)
    if total["judged"]:
        notes.insert(
            0,
            f"The supervisor vetoed {total['vetoed']:,} of the {count(total['wanted'], 'trade')} that the "
            f"bots wanted; {total['wanted'] - total['judged']:,} came before it had learnt enough to judge.",
        )
    equity = plain.sheet(plain.subjects[0].chosen).units * plain.basket.cash
    return (
        Comparison(setups, [part.tracks for part in parts], plain.agents, plain.benchmark_prices),
        {"unsupervised": plain.summary(), "supervisor": {"notes": notes, **total, "bots": counts}},
        {
            "supervisor.csv": lambda: trades,
            "unsupervised.parquet": lambda: pd.DataFrame({"date": plain.basket.times, "equity": equity}),
        },
    )
