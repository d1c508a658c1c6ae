"""Catch a bot that peeks: what it said about a day must not depend on the days after."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit.bots.protocol import Bot
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp

CHEAP_BARS = 20_000
"""Most cuts fall within this many bars, so that the check stays quick on long histories."""
INVENTED_BARS = 60
HORIZONS = (1, 5, 20)


def refuse_look_ahead(bot: Bot, bars: pd.DataFrame, advice: NDArray[Any], out: int, since: int = 0) -> None:
    """`advice` is what the bot said on all of `bars`. Only that from bar `since` on is ever followed."""

    def holds(other: pd.DataFrame, length: int, how: str) -> bool:
        """Whether the bot runs on `other`, of which the first `length` bars are the real ones."""
        try:
            with warnings.catch_warnings(action="ignore"):  # the first run has shown them
                again, _ = bot.positions(other, out)
        except TradebanditError:
            return False
        changed = (np.abs(again[:, since:length] - advice[:, since:length]) > 1e-9).any(axis=0)
        if changed.any():
            raise _refusal(
                bot,
                f"its advice for {stamp(bars.index[since + changed.argmax()])} changes when the bars after "
                f"{stamp(bars.index[length - 1])} are {how}",
            )
        return True

    lengths = [since + length for length in _cuts(advice[:, since:], bars["close"].to_numpy()[since:])]
    failed = [length for length in lengths if not holds(bars.iloc[:length], length, "removed")]
    if len(bars) - 1 in failed and len(bars) - since > INVENTED_BARS:
        raise _refusal(bot, f"it fails without the last bar, {stamp(bars.index[-1])}")
    # A bot that dodges only rare events gives itself away on few real days, but on any day before a crash.
    # One that failed above may be honest and need a long history, so it gets every date.
    trials = [(length, length + INVENTED_BARS) for length in lengths[::4] if length < since + CHEAP_BARS]
    for length, end in [*trials, *((length, len(bars)) for length in failed[-2:])]:
        for direction, how in ((-1, "made to crash"), (1, "made to soar")):
            holds(_with_other_future(bars.iloc[:end], length, direction), length, how)


def _refusal(bot: Bot, evidence: str) -> TradebanditError:
    return TradebanditError(
        f"The bot {bot.name} looks ahead: {evidence}.\n"
        "Look for shift(-n), centred windows, whole-series statistics, backfill, resampling labelled at a "
        "period's start, or unseeded randomness. --no-look-ahead-check skips this check."
    )


def _with_other_future(bars: pd.DataFrame, length: int, direction: int) -> pd.DataFrame:
    """From bar `length` on, prices jump by a third and keep going, and the volume moves with them."""
    ahead = np.arange(len(bars)) - length
    drift = np.where(ahead < 0, 0.0, 0.3 + 0.05 * ahead.clip(max=INVENTED_BARS))
    other = bars.mul(np.exp(direction * drift), axis=0)
    return other.assign(volume=bars["volume"] * np.exp(8 * direction * drift.clip(max=0.3)))


def _cuts(advice: NDArray[Any], close: NDArray[np.float64]) -> list[int]:
    """Lengths to cut the history to, shortest first.

    A leak shows best on a history that ends on a bar where the advice turns, however rare the turns, and
    above all where a turn was followed by a large move its way.
    """
    bars = len(close)
    near = min(bars, CHEAP_BARS)
    lengths = {*range(1, 8), *np.geomspace(8, max(near, 8), 10).astype(int), bars // 2, bars - 1}
    for row in advice:
        steps = np.diff(row)
        for turns in (np.flatnonzero(steps > 0) + 2, np.flatnonzero(steps < 0) + 2):
            lengths.update(turns[:4])
            if len(turns := turns[turns < near]):
                lengths.update(turns[np.geomspace(1, len(turns), 7).astype(int) - 1])
                for horizon in HORIZONS:
                    move = close.take(turns - 1 + horizon, mode="clip") / close[turns - 1] - 1
                    lengths.update(turns[np.argsort(move * steps[turns - 2], kind="stable")[-3:]])
    return sorted(int(length) for length in lengths if 0 < length < bars)
