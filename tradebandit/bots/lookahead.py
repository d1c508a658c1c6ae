"""Catch a bot that peeks: what it said about a day must not depend on the days after."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from tradebandit.bots.answers import Answer
from tradebandit.bots.rerunning import Rerun
from tradebandit.bots.views import View
from tradebandit.data.prices import COLUMNS
from tradebandit.engine import Floats, Ints
from tradebandit.errors import LookAheadError, TradebanditError
from tradebandit.formats import stamp
from tradebandit.ledger.targets import BUY, COVER, SELL, SHORT

MOST_CUTS, LEAST_CUTS = 72, 6
THOROUGH = 8
"""So many variants or symbols of one bot get all the cuts. More share that effort."""
CHEAP_BARS, CHEAP_PRICES = 20_000, 200_000
"""Most cuts fall within so many bars, or bars × symbols, of the bot's first turn."""
MOST_PRICES, WHOLE_RUNS = 2_000_000, 3
"""The cuts together hold at most the larger of so many prices and so many whole histories."""
INVENTED_BARS = 60
HORIZONS = (1, 5, 20)
LEAKS = (
    "shift(-n), centred windows, backfill, statistics or a model of the whole series, or resampling labelled "
    "at a period's start"
)
RANDOM = "unseeded randomness, the clock, or a file that it writes"


def refuse_look_ahead(rerun: Rerun, view: View, said: Answer, since: int = 0, alike: int = 1) -> None:
    """`said` is the answer on all of `view`."""

    def refusal(evidence: str) -> TradebanditError:
        again = rerun(view)
        if again is None or _first_difference(said, again, since, len(view)) is not None:
            evidence, suspects = f"{evidence}. It does not even answer the same bars alike twice", RANDOM
        else:
            suspects = LEAKS
        return LookAheadError(
            f"The bot {rerun.bot.name} looks ahead: {evidence}.\n"
            f"Look for {suspects}. --no-look-ahead-check skips this check.",
            "bots",
        )

    def runs_alike(other: View, length: int, how: str) -> bool:
        """Whether the bot runs on `other`, of which the first `length` bars are the real ones."""
        if (again := rerun(other)) is None:
            return False
        if (row := _first_difference(said, again, since, length)) is not None:
            changed, last = stamp(view.index[row]), stamp(view.index[length - 1])
            raise refusal(f"its advice for {changed} changes when the bars after {last} are {how}")
        return True

    lengths, failed = _cuts(view, said, since, alike), []
    keeps_its_cache = False
    for length in lengths:
        # Shortest first, a bot has seen only the past, so it may keep a costly model until that misleads it.
        cut = view.part(0, length)
        if keeps_its_cache:
            again = rerun(cut, afresh=False)
            if again and _first_difference(said, again, since, length) is None:
                continue
        if not runs_alike(cut, length, "removed"):
            failed.append(length)
        keeps_its_cache = not failed or failed[-1] != length
    if len(view) - 1 in failed and len(view) - since > INVENTED_BARS:
        raise refusal(f"it fails without the last bar, {stamp(view.index[-1])}")
    # A bot that dodges only rare events gives itself away on few real days, but on any day before a crash.
    # One that failed above may be honest and need a long history, so it gets every date.
    trials = [(length, length + INVENTED_BARS) for length in lengths[-2::-4] if length < since + CHEAP_BARS]
    for length, end in [*trials, *((length, len(view)) for length in failed[-2:])]:
        for direction, how in ((-1, "made to crash"), (1, "made to soar")):
            runs_alike(_with_other_future(view, length, end, direction), length, how)


def _first_difference(said: Answer, again: Answer, since: int, length: int) -> int | None:
    pairs: list[Any] = [(said.signals, again.signals), (said.weights, again.weights), (said.gaps, again.gaps)]
    if (said.signals is None) != (again.signals is None):
        # On few bars a bot may give a plain 0 in place of its conditions.
        pairs = [(said.enters(), again.enters())]
    rows = []
    for whole, cut in pairs:
        if (
            whole is not None
            and cut is not None
            and not np.array_equal(whole[since:length], cut[since:length])
        ):
            same = np.isclose(whole[since:length], cut[since:length], 1e-9, 1e-9, equal_nan=True)
            rows += np.flatnonzero(~same.reshape(len(same), -1).all(axis=1))[:1].tolist()
    return since + min(rows) if rows else None


def _with_other_future(view: View, length: int, end: int, direction: int) -> View:
    """From bar `length` on, prices jump by about a third and keep going, each symbol at its own pace."""
    ahead = np.arange(min(end, len(view)) - length).clip(max=INVENTED_BARS)
    paces = np.random.default_rng(length).uniform(0.5, 1.5, view.width) if view.width > 1 else np.ones(1)
    factors = np.exp(direction * np.outer(0.3 + 0.05 * ahead, paces))

    def change(name: str, values: Floats) -> Floats:
        values = values.copy("K")
        future, factor = values[length:], factors if values.ndim > 1 else factors[:, 0]
        if name in COLUMNS:
            future *= factor if name != "volume" else 10.0**direction
        else:  # it may be a rate, a score or a flag, which scaling would leave on its side of zero
            future += 10 * np.log(factor) * (np.nanmax(np.abs(values[:length]), initial=0.0) or 1.0)
        return values

    return view.part(0, length + len(ahead), change)


def _cuts(view: View, said: Answer, since: int, alike: int) -> list[int]:
    """Lengths to cut the history to, shortest first."""
    bars = len(view) - since
    if bars < 2:
        return []
    spread = np.geomspace(1, min(bars, CHEAP_BARS), 14).astype(int)
    late = [bars - 1, *(min(bars, CHEAP_BARS) * sixteenths // 16 for sixteenths in (15, 12, 14, 10, 13))]
    kinds = [late, [bars // 2], *_telling_lengths(view, said, since), spread[::-1].tolist()]
    wanted = dict.fromkeys(chain.from_iterable(zip_longest(*kinds)))
    count = max(LEAST_CUTS, MOST_CUTS * THOROUGH // max(alike, THOROUGH))
    room = max(MOST_PRICES // view.width, WHOLE_RUNS * len(view))
    lengths: list[int] = []
    for length in (since + length for length in wanted if length and length < bars):
        if len(lengths) < count and (length <= room or len(lengths) < LEAST_CUTS):
            lengths.append(length)
            room -= length
    return sorted(lengths)


def _telling_lengths(view: View, said: Answer, since: int) -> Iterator[list[int]]:
    """Lists of lengths from `since`, each with its most telling first.

    A leak shows best on a history that ends on a bar where the advice turns, however rare the turns, and
    above all where a turn was followed by a large move its way.
    """
    close = view.close.reshape(len(view), -1)[since:]
    near = min(CHEAP_BARS, max(CHEAP_PRICES // view.width, 100))
    for line in _lines(said, since):
        for way in (np.greater, np.less):
            turned = way(line[1:], line[:-1])
            if not len(rows := np.flatnonzero(turned.any(axis=1)) + 1):
                continue
            rows = rows[rows < rows[0] + near]
            picks = [rows[:3], rows[np.geomspace(len(rows), 1, 6).astype(int) - 1]]
            for horizon in HORIZONS:
                moves = close[np.minimum(rows + horizon, len(close) - 1)] / close[rows] - 1
                gains = np.nansum(moves * turned[rows - 1], axis=1) * (1 if way is np.greater else -1)
                picks.append(rows[np.argsort(-gains, kind="stable")[:3]])
            yield [int(row) + 1 for tier in zip_longest(*picks[::-1]) for row in tier if row is not None]


def _lines(said: Answer, since: int) -> list[Floats | Ints]:
    """Tables that rise where the bot turns towards a symbol."""
    if said.signals is None:
        return [] if said.weights is None else [said.weights[since:]]
    signals = said.signals[since:]
    return [signals & BUY, ~signals & SELL, ~signals & SHORT, signals & COVER]
