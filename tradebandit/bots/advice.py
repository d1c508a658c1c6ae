"""Every bot's advice on every bar, computed once and shared by all lanes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit.bots.lookahead import refuse_look_ahead
from tradebandit.bots.protocol import Bot


@dataclass(frozen=True)
class Advice:
    positions: NDArray[Any]
    """(bars, 2, bots): the position advised to an account that is out, and to one that is long."""
    warmup: int
    """The first bar at which every bot is ready."""


def advise(
    bots: Sequence[Bot],
    bars: pd.DataFrame,
    out: int = 0,
    check: bool = True,
    since: pd.Timestamp | None = None,
) -> Advice:
    """The `check` for look-ahead covers the advice from `since` on."""
    first = 0 if since is None else int(bars.index.searchsorted(since))
    columns, warmup = [], 0
    for bot in bots:
        positions, needed = bot.positions(bars, out)
        if check and bot.file is not None:
            refuse_look_ahead(bot, bars, positions, out, max(first, bot.warmup))
        columns.append(positions)
        warmup = max(warmup, needed)
    return Advice(np.ascontiguousarray(np.stack(columns).T), warmup)
