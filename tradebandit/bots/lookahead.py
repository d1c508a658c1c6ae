"""Catch a bot that peeks: what it said about a day must not depend on the days after."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tradebandit.bots.answers import Answer, answer
from tradebandit.bots.protocol import Bot
from tradebandit.bots.views import View
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp

CHEAP_BARS = 20_000
"""Most cuts fall within this many bars, so that the check stays quick on long histories."""
INVENTED_BARS = 60
HORIZONS = (1, 5, 20)


def checked_answer(bot: Bot, view: View, short: bool, check: bool, since: int = 0) -> Answer:
    """The bot's answer. The `check` covers what it says from bar `since` on, since only that is followed."""
    said = answer(bot, view, short)
    has_own_code = bot.file is not None or any(one and one.function for one in bot.options.distances)
    if check and has_own_code and not bot.ready_made and not said.on_demand:
        _refuse_look_ahead(bot, view, said.table(), short, max(since, bot.warmup))
    return said


def _refuse_look_ahead(bot: Bot, view: View, said: Floats, short: bool, since: int) -> None:
    def holds(other: View, length: int, how: str) -> bool:
        """Whether the bot runs on `other`, of which the first `length` bars are the real ones."""
        try:
            with warnings.catch_warnings(action="ignore"):  # the first run has shown them
                again = answer(bot, other, short).table()
        except TradebanditError:
            return False
        changed = ~np.isclose(again[since:length], said[since:length], 1e-9, 1e-9, equal_nan=True).all(axis=1)
        if changed.any():
            raise _refusal(
                bot,
                f"its advice for {stamp(view.index[since + changed.argmax()])} changes when the bars after "
                f"{stamp(view.index[length - 1])} are {how}",
            )
        return True

    close = np.nan_to_num(view.close.reshape(len(view), -1)[since:, 0], nan=1.0)
    advice = np.nan_to_num(said[since:, :1].T)
    lengths = [since + length for length in _cuts(advice, close)]
    failed = [length for length in lengths if not holds(view.changed(length), length, "removed")]
    if len(view) - 1 in failed and len(view) - since > INVENTED_BARS:
        raise _refusal(bot, f"it fails without the last bar, {stamp(view.index[-1])}")
    # A bot that dodges only rare events gives itself away on few real days, but on any day before a crash.
    # One that failed above may be honest and need a long history, so it gets every date.
    trials = [(length, length + INVENTED_BARS) for length in lengths[::4] if length < since + CHEAP_BARS]
    for length, end in [*trials, *((length, len(view)) for length in failed[-2:])]:
        for direction, how in ((-1, "made to crash"), (1, "made to soar")):
            holds(_with_other_future(view, end, length, direction), length, how)


def _refusal(bot: Bot, evidence: str) -> TradebanditError:
    return TradebanditError(
        f"The bot {bot.name} looks ahead: {evidence}.\n"
        "Look for shift(-n), centred windows, whole-series statistics, backfill, resampling labelled at a "
        "period's start, or unseeded randomness. --no-look-ahead-check skips this check."
    )


def _with_other_future(view: View, end: int, length: int, direction: int) -> View:
    """From bar `length` on, prices jump by a third and keep going, and the volume moves with them."""

    def moved(name: str, values: Floats) -> Floats:
        ahead = np.arange(len(values)) - length
        drift = np.where(ahead < 0, 0.0, 0.3 + 0.05 * ahead.clip(max=INVENTED_BARS))
        return (values.T * np.exp(direction * (8 * drift.clip(max=0.3) if name == "volume" else drift))).T

    return view.changed(end, moved)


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
