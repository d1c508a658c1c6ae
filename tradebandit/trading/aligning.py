"""Put several symbols' bars on one calendar."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from tradebandit.data import Prices
from tradebandit.engine import Bools, Ints
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.ledger.panel import MISSING_BARS
from tradebandit.schedule import DAY, WEEKLY
from tradebandit.trading.settings import Settings
from tradebandit.trading.wording import some_names, span_of


def aligned(prices: Sequence[Prices], settings: Settings) -> tuple[list[Prices], Ints, list[str]]:
    """The bars that one account trades, all their times, and notes on those that are left out."""
    _refuse_mixed_bars(prices)
    prices, weekend_notes = _without_weekends(prices)
    _refuse_no_overlap(prices, settings)
    listed = [one for one in prices if len(one.bars)]
    _refuse_other_dates(listed)
    begin, end, notes = _shared_period(listed, settings)
    cut = [_only(one, (times_of(one) >= begin) & (times_of(one) <= end)) for one in prices]
    return cut, reduce(_union, map(times_of, cut)), weekend_notes + notes


def times_of(prices: Prices) -> Ints:
    return prices.bars.index.asi8


def _union(times: Ints, others: Ints) -> Ints:
    places = times.searchsorted(others).clip(max=len(times) - 1)
    return times if len(times) and (times[places] == others).all() else np.union1d(times, others)


def _only(prices: Prices, kept: Bools) -> Prices:
    if kept.all():
        return prices
    scale = None if prices.quoted_scale is None else prices.quoted_scale[kept]
    return replace(prices, bars=prices.bars[kept], extra=prices.extra[kept], quoted_scale=scale)


def _refuse_mixed_bars(prices: Sequence[Prices]) -> None:
    sizes = {one.reading.get("bar_size"): one.name for one in prices}
    if len(sizes) > 1:
        examples = ", ".join(f"{name}'s are {size}" for size, name in sizes.items())
        raise TradebanditError(f"A portfolio needs bars of one size, but {examples}.", "sources")


def _without_weekends(prices: Sequence[Prices]) -> tuple[Sequence[Prices], list[str]]:
    if prices[0].bars_per_year <= WEEKLY:
        return prices, []
    weekdays = {one.name: (times_of(one) // DAY + 3) % 7 < 5 for one in prices}
    trading = [name for name, kept in weekdays.items() if len(kept) and kept.mean() < 0.95]
    if len(trading) == len(prices):
        return prices, []
    note = f"The weekend bars of {some_names(trading)} are left out, since the others have none."
    return [_only(one, weekdays[one.name]) for one in prices], [note] if trading else []


def _refuse_no_overlap(prices: Sequence[Prices], settings: Settings) -> None:
    listed = [one for one in prices if len(one.bars)]
    newest = max(listed, key=lambda one: times_of(one)[0])
    oldest = min(listed, key=lambda one: times_of(one)[-1])
    if settings.start is None and len(listed) < len(prices):
        cause = f"{next(one.name for one in prices if not len(one.bars))} begins after --end"
    elif times_of(newest)[0] > times_of(oldest)[-1] and (settings.start is None or settings.end is None):
        cause = f"{span_of(oldest)}, and {span_of(newest)}"
    else:
        return
    raise TradebanditError(
        f"The symbols have no dates in common: {cause}. Drop one, or pass both --start and --end.", "sources"
    )


def _refuse_other_dates(prices: Sequence[Prices]) -> None:
    """As where one file dates its weeks by Monday, and another by Friday."""
    longest = max(prices, key=lambda one: len(one.bars))
    reference = times_of(longest)
    for one in prices:
        own = times_of(one)
        own = own[(own >= reference[0]) & (own <= reference[-1])]
        if len(own) > 1 and (reference[reference.searchsorted(own)] == own).mean() < 0.5:
            raise TradebanditError(
                f"{one.name} and {longest.name} have few or no dates in common, so their bars do not line "
                "up. Date both alike.",
                "sources",
            )


def _shared_period(prices: Sequence[Prices], settings: Settings) -> tuple[int, int, list[str]]:
    """Its first and last time, and which symbols limit it. `--start` and `--end` each lift a limit."""
    firsts, lasts = ({one.name: int(times_of(one)[end]) for one in prices} for end in (0, -1))
    begin, end, notes = min(firsts.values()), max(lasts.values()), []
    if settings.start is None and (latest := max(firsts.values())) > begin:
        begin = _first_shared(prices, latest)
        names = some_names([name for name, first in firsts.items() if first == latest])
        notes.append(
            f"The shared dates begin on {stamp(begin)}, with the first bar of {names}. --start reaches "
            "further back."
        )
    if settings.end is None and (earliest := min(lasts.values())) < end:
        end, names = earliest, some_names([name for name, last in lasts.items() if last == earliest])
        notes.append(
            f"The shared dates end on {stamp(end)}, with the last bar of {names}. --end reaches further on."
        )
    return begin, end, notes


def _first_shared(prices: Sequence[Prices], begin: int) -> int:
    """`begin` or, if that is a holiday of some symbol, which would then seem unlisted, a bar soon after."""
    soon = [times[times.searchsorted(begin) :][:MISSING_BARS] for times in map(times_of, prices)]
    shared = reduce(np.intersect1d, soon)
    return int(shared[0]) if len(shared) else begin
