"""Find how many bars a user's bot needs before it can first trade, where it does not say.

The bot is shown an invented history, so the answer owes nothing to the real one's length or future. Where it
enters there, the bars before are taken away until it no longer does. What was left is its warm-up, however
rare its entries. A bot that only waits for a date still enters with no bars before, and so needs none.
"""

from bisect import bisect_left
from functools import lru_cache

import numpy as np
import pandas as pd

from tradebandit.bots.answers import Answer
from tradebandit.bots.rerunning import Rerun
from tradebandit.bots.views import View
from tradebandit.engine import Floats

LENGTHS = (1_500, 12_000)
"""Of the invented history. The longer is for a bot that never enters on the shorter."""
MOST_PRICES = 1_000_000


def probed_warmup(rerun: Rerun, view: View, said: Answer, since: int = 0) -> int:
    """At least the warm-up of its indicators, and never past its first real entry, which is then known."""
    if rerun.bot.warmup or rerun.bot.ready_made or said.on_demand:
        return said.warmup
    real = _can_enter(said)
    first = int(real.argmax()) if real.any() else max(LENGTHS)
    if first <= max(said.warmup, since):
        return said.warmup
    for length in LENGTHS:
        if length > LENGTHS[0] and length * view.width > MOST_PRICES:
            break
        if (needed := _bars_needed(rerun, _invented(view, length), said.warmup, first)) is not None:
            return max(said.warmup, min(needed, first))
    return said.warmup


def _bars_needed(rerun: Rerun, history: View, least: int, most: int) -> int | None:
    """From `least` to `most`; None if the bot never enters."""

    def enters(start: int, stop: int) -> np.ndarray:
        said = rerun(history.part(start, stop))
        return np.zeros(stop - start, bool) if said is None else _can_enter(said)

    whole = enters(0, len(history))
    if not whole.any():
        return None
    needed = min(int(whole.argmax()), most)
    if needed <= least:
        return least
    # An entry that moves with the history's start, such as one on every tenth row, tells nothing.
    steady = whole[1:] & enters(1, len(history))
    entries = np.flatnonzero(np.diff(steady, prepend=False) & steady) + 1
    if not len(entries):
        return least
    # A bot may have several ways in, and one that waits for a large move needs fewest bars on a jump.
    close = history.columns["close"].reshape(len(history), -1)[:, 0]
    inside = np.flatnonzero(steady) + 1
    moves = close[inside] / close[inside - 1]
    for entry in map(int, dict.fromkeys([entries[-1], inside[moves.argmin()], inside[moves.argmax()]])):

        def enough(bars: int, entry: int = entry) -> bool:
            return bool(enters(max(entry - bars, 0), entry + 1).any())

        if needed > least and enough(needed - 1):
            needed = bisect_left(range(needed - 1), True, lo=least, key=enough)
    return needed


def _can_enter(said: Answer) -> np.ndarray:
    enters = said.enters()
    if said.gaps is not None:
        enters = enters & ~np.isnan(said.gaps).any(axis=1)
    return np.asarray(enters.any(axis=1))


def _invented(view: View, length: int) -> View:
    index = _dates(view, length)
    columns = {}
    for name, real in view.columns.items():
        table = _tables(length, view.width)
        values = table.get(name, table["other"])[: len(index)]
        columns[name] = values if real.ndim > 1 else values[:, 0]
    return View(index, columns, view.symbols, view.bars_per_year)


@lru_cache(maxsize=2)
def _tables(length: int, width: int) -> dict[str, Floats]:
    """Prices that rise at first and then trend either way, with calm spells, wild ones and jumps."""
    random, shape = np.random.default_rng(0), (length, width)

    def in_spells(values: Floats) -> Floats:
        return values.repeat(length // len(values), axis=0)

    drift, wildness = (
        in_spells(random.normal(0, 0.003, (length // 75, width))),
        in_spells(random.lognormal(0, 0.6, (length // 30, 1))),
    )
    drift[:300] = 0.004
    moves = drift + 0.008 * wildness * random.standard_t(3, shape).clip(-12, 12)
    moves[400::300], moves[550::300] = -0.4, 0.35
    close = 100 * np.exp(moves.cumsum(axis=0))
    open_ = close * np.exp(-moves * random.uniform(0, 1.3, shape))
    reach = np.exp(0.004 * wildness * random.exponential(1, (2, *shape)))
    return {
        "open": open_,
        "high": np.maximum(open_, close) * reach[0],
        "low": np.minimum(open_, close) / reach[1],
        "close": close,
        "volume": random.lognormal(15, 0.6, shape),
        "other": random.integers(-1, 2, shape) * 10.0 ** random.integers(-2, 3, shape),
    }


def _dates(view: View, length: int) -> pd.DatetimeIndex:
    """Bars as far apart as the real ones, from the same first day."""
    real, steps = view.index, np.arange(length)
    first = real[:1].to_numpy().astype("M8[D]")[0]
    if view.bars_per_year > 400:
        days = real[: 3 * LENGTHS[0]].normalize()
        second = days[min(days.searchsorted(days[0], "right"), len(days) - 1)]  # the first may begin late
        clock = (real[: len(days)][days == second] - second).to_numpy()
        dates = np.busday_offset(first, steps // len(clock), "forward") + clock[steps % len(clock)]
    elif 200 < view.bars_per_year < 300:
        dates = np.busday_offset(first, steps, "forward")
    elif view.bars_per_year > 20:
        dates = first + steps * round(365 / view.bars_per_year)
    else:
        months = first.astype("M8[M]") + steps * round(12 / view.bars_per_year)
        dates = months[months < np.datetime64("2250")] + 1 - np.timedelta64(1, "D")
    return pd.DatetimeIndex(dates.astype(real.dtype), name=real.name)
