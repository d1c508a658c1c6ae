"""Play a backtest again with the supervisor, and keep the result without it."""

from typing import Any

import pandas as pd

from tradebandit.console import progress
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.jobs.supervise.masking import refuse_without_cash_arm, supervise_tracks
from tradebandit.jobs.supervise.tables import count_verdicts, trades_table
from tradebandit.report.figures import count


def supervised(plain: Comparison) -> tuple[Comparison, dict[str, Any], dict[str, pd.DataFrame]]:
    """The supervised comparison, and the keys and tables that it adds to the saved run."""
    symbols, agents = plain.symbols, [rows.agent for rows in plain.agents]
    for agent in agents:
        refuse_without_cash_arm(agent, plain.settings)
    with progress("supervisor", len(symbols) * len(symbols[0].bots)) as advance:
        parts = [
            supervise_tracks(one, days, advance) for one, days in zip(symbols, plain.tracks, strict=True)
        ]
    tables, notes = [], []
    for symbol, part in zip(symbols, parts, strict=True):
        notes += [f"{symbol.name}: {note}" if len(symbols) > 1 else note for note in part.notes]
        for bot, (cases, verdicts) in part.judged.items():
            table = trades_table(cases, verdicts, symbol.prices.bars.index)
            table.insert(0, "bot", bot)
            if len(symbols) > 1:
                table["symbol"] = symbol.name
            tables.append(table[cases.closed > symbol.first + 1])  # the others ended before there was money
    trades = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    counts = {bot: count_verdicts(trades[trades["bot"] == bot]) for bot in symbols[0].bots}
    total = count_verdicts(trades)
    if total["judged"]:
        notes.insert(
            0,
            f"The supervisor vetoed {total['vetoed']:,} of the {count(total['wanted'], 'trade')} that the "
            f"bots wanted; {total['wanted'] - total['judged']:,} came before it had learnt enough to judge.",
        )
    equity = plain.basket.equity(plain.agents[0].chosen.parts)[0] * plain.settings.cash
    return (
        Comparison(symbols, [part.tracks for part in parts], agents),
        {"unsupervised": plain.summary(), "supervisor": {"notes": notes, **total, "bots": counts}},
        {
            "supervisor.csv": trades,
            "unsupervised.parquet": pd.DataFrame({"date": plain.basket.times, "equity": equity}),
        },
    )
