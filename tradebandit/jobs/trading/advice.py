"""Every bot's advice on every bar, computed once and shared by all lanes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit.bots.checking import Checker
from tradebandit.bots.protocol import Bot
from tradebandit.bots.views import View
from tradebandit.ledger.targets import BUY, SELL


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
        said = Checker([bot], bool(out), check).answer(bot, View.of(bars), first)
        if said.signals is None:
            columns.append(np.stack([said.weights_at(np.arange(len(bars)))[:, 0]] * 2))
        else:
            flags, long, away = said.signals[:, 0], np.int8(1), np.int8(out)
            columns.append(np.stack([np.where(flags & BUY, long, away), np.where(flags & SELL, away, long)]))
        warmup = max(warmup, said.warmup)
    return Advice(np.ascontiguousarray(np.stack(columns).T), warmup)
