"""Ask a bot, and put what it says in one form."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tradebandit import indicators
from tradebandit.bots import forms
from tradebandit.bots.options import ATR_WINDOW, Distance
from tradebandit.bots.protocol import Bot
from tradebandit.bots.views import View
from tradebandit.engine import Floats, Ints
from tradebandit.formats import stamp
from tradebandit.ledger.targets import BUY, COVER, SELL, SHORT, STARTS_SHORT
from tradebandit.usercode import blame

NO_ROWS = np.empty(0, np.int64)
BYTE = np.dtype(np.uint8)
FLAGS = tuple(np.array(flag, BYTE) for flag in (BUY, SELL, SHORT, COVER))
REVERSING = np.array(BUY | COVER, BYTE), np.array(SELL | SHORT, BYTE)


@dataclass(slots=True)
class Answer:
    """What a bot says at every close. Arrays are (bars, symbols). It has `signals`, or else weights."""

    warmup: int
    signals: NDArray[np.uint8] | None = None
    """The ledger's flags."""
    weights: Floats | None = None
    on_demand: Callable[[Ints], Floats] | None = None
    """A built-in portfolio's weights on some bars."""
    gaps: Floats | None = None
    """(bars, 3, symbols): what a stop, trail and take entered there add to their shares of the price."""
    share: float = 1.0
    """Of the account, for each symbol: less than 1 for a one-symbol bot that runs on several."""
    dropped_shorts: bool = False
    """Whether a negative target was read as cash, for want of `--short`."""

    def weights_at(self, rows: Ints) -> Floats:
        if self.on_demand:
            return self.on_demand(rows)
        assert self.weights is not None
        return self.weights if len(rows) == len(self.weights) else self.weights[rows]

    def enters(self) -> NDArray[np.bool_]:
        """(bars, symbols): where an account with nothing would open a position."""
        if self.signals is not None:
            return self.signals & (BUY | SHORT) != 0
        assert self.weights is not None
        return self.weights != 0

    def table(self) -> Floats:
        """All that it says, with a row a bar."""
        parts = [part for part in (self.signals, self.weights, self.gaps) if part is not None]
        return np.hstack([part.reshape(len(part), -1) for part in parts], dtype=float)


def answer(bot: Bot, view: View, short: bool = False) -> Answer:
    """`ask`, with the distances of the bot's exits."""
    return with_exits(ask(bot, view, short), bot, view)


def ask(bot: Bot, view: View, short: bool = False) -> Answer:
    """Run the bot's function. Of its options, only `every`, `size` and `risk` change the answer."""
    built_in = bot.built_in
    if built_in and bot.is_portfolio:
        _, warmup = _run_built_in(bot, view.on(NO_ROWS))
        if bot.options.sized:
            raise bot.refusal("it sets its own weights, so it takes neither size nor risk")
        return Answer(
            warmup, on_demand=lambda rows: _refuse_shorts(bot, bot(view.on(rows)), view.on(rows), short)
        )
    if not built_in:
        bot.refuse_uncallable()
    said, warmup = _run_built_in(bot, view) if built_in else _run(bot, bot, view)
    if not built_in and bot.ready_made:
        said = forms.within(bot, said, view)
        warmup = max(warmup, int(view.index.searchsorted(said.index[0])))
    if conditions := forms.conditions_of(bot, said, view):
        share = 1.0 if bot.options.sized else 1 / view.width
        return Answer(warmup, _signals(bot, conditions, short), share=share)
    return _targets(bot, said, view, short, warmup)


def with_exits(said: Answer, bot: Bot, view: View) -> Answer:
    """Add the distances that depend on the bar."""
    if all(bot.options.shares):
        return said
    gaps, warmup = np.zeros((len(view), 3, view.width)), said.warmup
    for kind, distance in enumerate(bot.options.distances):
        if distance and not distance.share:
            gaps[:, kind], needed = _amounts(bot, distance, view)
            warmup = max(warmup, needed)
    return replace(said, gaps=gaps, warmup=warmup)


def side_by_side(answers: Sequence[Answer], places: Sequence[Ints], bars: int) -> Answer:
    """A one-symbol bot's answers for several symbols, which have their bars at `places`."""

    def joined(name: str) -> Any:
        if (sample := getattr(answers[0], name)) is None:
            return None
        whole = np.zeros((bars, *sample.shape[1:-1], len(answers)), sample.dtype)
        for symbol, (one, own) in enumerate(zip(answers, places, strict=True)):
            values = getattr(one, name)[one.warmup :, ..., 0]
            if len(own := own[one.warmup :]):
                whole[own[0] : own[-1] + 1, ..., symbol] = values.repeat(
                    np.diff(own, append=own[-1] + 1), axis=0
                )
                whole[own[-1] :, ..., symbol] = values[-1]
        return whole

    ready = min(
        own[min(one.warmup, len(own) - 1)] for one, own in zip(answers, places, strict=True) if len(own)
    )
    weights, share = joined("weights"), 1 / len(answers)
    return Answer(
        int(ready),
        joined("signals"),
        None if weights is None else weights * share,
        gaps=joined("gaps"),
        share=share,
        dropped_shorts=any(one.dropped_shorts for one in answers),
    )


def _run_built_in(bot: Bot, view: View) -> tuple[Any, int]:
    with indicators.noting_warmups() as warmups:
        said = bot.function(view, **bot.parameters)
    return said, max(bot.warmup, 0, *warmups)


def _run(bot: Bot, function: Callable[..., Any], view: View) -> tuple[Any, int]:
    """What a user's `function` gives, and the bars that it needs."""
    code = getattr(function, "__code__", None)
    file = code.co_filename if code else bot.file
    with blame(file) if file else nullcontext(), indicators.noting_warmups() as warmups:
        said = function(view.for_users())
    return said, max([bot.warmup, *warmups])


def _amounts(bot: Bot, distance: Distance, view: View) -> tuple[Floats, int]:
    if distance.function is None:
        return distance.atrs * indicators.atr(view, ATR_WINDOW).reshape(len(view), -1), ATR_WINDOW
    said, warmup = _run(bot, distance.function, view)
    amounts = forms.by_bar(bot, said, view, np.nan)
    if (negative := (amounts < 0).any(axis=1)).any():
        raise bot.refusal(f"an exit's distance is negative on {stamp(view.index[negative.argmax()])}")
    return np.where((amounts > 0) & (amounts < np.inf), amounts, np.nan), warmup


def _signals(bot: Bot, conditions: Sequence[NDArray[np.bool_]], short: bool) -> NDArray[np.uint8]:
    if len(conditions) == 4 and not short and conditions[2].any():
        raise bot.refusal("it sells short, which needs --short")
    reverses = short and len(conditions) == 2
    if not short and len(conditions) == 2:  # the usual case, at half the cost: BUY is 1, and SELL is 2
        sell = conditions[1].view(BYTE)
        return sell + sell + conditions[0].view(BYTE)
    flags = REVERSING if reverses else FLAGS
    signals = reduce(np.add, (one.view(BYTE) * flag for one, flag in zip(conditions, flags, strict=True)))
    return signals | np.uint8(STARTS_SHORT) if reverses else signals


def _targets(bot: Bot, said: Any, view: View, short: bool, warmup: int) -> Answer:
    options = bot.options
    if view.width > 1 and isinstance(said, pd.Series) and isinstance(said.index, pd.DatetimeIndex):
        raise bot.refusal("it gives one Series for several symbols; name its symbol, as in {'SPY': weights}")
    values = forms.by_bar(bot, said, view)
    if np.isinf(values).any():
        raise bot.refusal(
            f"its target on {stamp(view.index[np.isinf(values).any(axis=1).argmax()])} is infinite"
        )
    if np.isnan(values).any():
        values = np.nan_to_num(values if bot.is_portfolio else pd.DataFrame(values).ffill().to_numpy())
    dropped = not (short or bot.is_portfolio) and bool((values < 0).any())
    values = _refuse_shorts(bot, np.maximum(values, 0.0) if dropped else values, view, short)
    if not options.sized:
        return Answer(warmup, weights=values, dropped_shorts=dropped)
    if (np.sign(values) != values).any():
        raise bot.refusal("size and risk are for conditions, or a true-or-false target, but it gives weights")
    signals = _signals(bot, [values > 0, values <= 0, values < 0, values >= 0], True)
    return Answer(warmup, signals, dropped_shorts=dropped)


def _refuse_shorts(bot: Bot, weights: Floats, view: View, short: bool) -> Floats:
    if not short and weights.size and weights.min() < -1e-12:
        row, symbol = np.argwhere(weights < -1e-12)[0]
        raise bot.refusal(
            f"its weight for {(view.symbols or ())[symbol]} on {stamp(view.index[view.rows][row])} is "
            f"{weights[row, symbol]:g}, and a short position needs --short"
        )
    return np.require(weights, np.float64, ["C", "W"])
