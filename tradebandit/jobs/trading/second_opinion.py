"""Hand a run over to vectorbt, and check our ledger against it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.errors import TradebanditError, import_extra
from tradebandit.markets.one_symbol import ledger
from tradebandit.markets.one_symbol.accounts import Accounts

TOLERANCE = 1e-9


def to_vectorbt(parts: Sequence[Accounts], names: Sequence[str], cash: float) -> Any:
    """The first lane of each part as a `vectorbt.Portfolio`, with no interest and no borrow fee."""
    vectorbt = import_extra("vectorbt", "vectorbt")
    columns = {}
    for name, part in zip(names, parts, strict=True):
        track, positions = part.track, part[:1].positions()[0]
        bars = track.quotes.table[track.traded[0] :]
        changes = np.diff(positions, prepend=0.0) != 0
        targets = np.full(len(bars) + 1, np.nan)
        targets[track.traded[changes] + 1 - track.traded[0]] = positions[changes]
        columns[name] = pd.DataFrame(
            {"open": bars[:, ledger.OPEN], "close": bars[:, ledger.CLOSE], "target": targets[:-1]},
            track.times,
        )
    table = pd.concat(columns, axis=1, sort=True).swaplevel(axis=1)
    close, open_, target = (table[key].squeeze(axis=1) for key in ("close", "open", "target"))
    fee, slippage = parts[0].track.quotes.costs
    return vectorbt.Portfolio.from_orders(
        close.ffill().bfill(),
        size=target,
        size_type="targetpercent",
        price=open_,
        val_price=open_,
        fees=fee,
        slippage=slippage,
        min_size=1e-300,
        init_cash=cash / len(parts),
        group_by=len(parts) > 1 or None,
        freq=close.index.to_series().diff().median(),
    )


def verify(parts: Sequence[Accounts], names: Sequence[str], cash: float) -> dict[str, Any]:
    """Replay each part in vectorbt, and refuse to go on if the equity differs."""
    worst, notes = 0.0, set()
    for name, part in zip(names, parts, strict=True):
        track = part.track
        table = track.quotes.table.copy()
        if table[:, ledger.INTEREST].any() or track.out:
            notes.add("vectorbt knows neither borrow fees nor interest, so both were set to zero to compare.")
        table[:, [ledger.INTEREST, ledger.BORROW]] = 0
        plain = Accounts.holding(
            replace(track, quotes=replace(track.quotes, table=table)), part[:1].positions()
        )
        ours = plain.equity()[0] * cash
        theirs = to_vectorbt([plain], [name], cash).value().to_numpy()
        if not (alive := ours > 0).all():
            notes.add("vectorbt does not close a ruined account, so the comparison stops at the ruin.")
        worst = max(worst, np.abs(theirs[alive] / ours[alive] - 1).max())
    if not worst <= TOLERANCE:
        raise TradebanditError(
            f"vectorbt's equity differs from ours by up to {worst:.2g}, so nothing was saved."
        )
    return {"agrees": True, "max_relative_difference": worst, "notes": sorted(notes)}
