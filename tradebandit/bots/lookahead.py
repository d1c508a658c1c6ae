"""Catch a bot that peeks: what it said about a day must not change when later days are cut off."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit.bots.protocol import Bot
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp

CHEAP_BARS = 20_000
"""Most cuts fall within this many bars, so that the check stays quick on long histories."""


def refuse_look_ahead(bot: Bot, bars: pd.DataFrame, advice: NDArray[Any], out: int) -> None:
    """`advice` is what the bot said on all of `bars`."""
    for length in _cuts(advice):
        try:
            earlier, _ = bot.positions(bars.iloc[:length], out)
        except TradebanditError:
            continue  # an honest bot may fail on a history too short for it
        changed = (np.abs(earlier - advice[:, :length]) > 1e-9).any(axis=0)
        if changed.any():
            raise TradebanditError(
                f"The bot {bot.name} looks ahead: its advice for {stamp(bars.index[changed.argmax()])} "
                f"changes when the bars after {stamp(bars.index[length - 1])} are removed.\n"
                "Look for shift(-n), centred windows, whole-series statistics, backfill, resampling "
                "labelled at a period's start, or unseeded randomness."
            )


def _cuts(advice: NDArray[Any]) -> list[int]:
    """Lengths to cut the history to, shortest first.

    A leak shows best on a history that ends on a bar where the advice turns, however rare the turns.
    """
    bars = advice.shape[1]
    near = min(bars, CHEAP_BARS)
    lengths = {*range(1, 8), *np.geomspace(8, max(near, 8), 10).astype(int), bars // 2, bars - 1}
    for row in advice:
        steps = np.diff(row)
        for turns in (np.flatnonzero(steps > 0) + 2, np.flatnonzero(steps < 0) + 2):
            lengths.update(turns[:4])
            if len(turns := turns[turns < near]):
                lengths.update(turns[np.geomspace(1, len(turns), 7).astype(int) - 1])
    return sorted(int(length) for length in lengths if 0 < length < bars)
