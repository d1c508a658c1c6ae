"""The symbols of one account, on one calendar."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.bots import View
from tradebandit.data import Prices
from tradebandit.data.prices import COLUMNS
from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError, about
from tradebandit.evaluation.metrics import merged_year
from tradebandit.formats import stamp
from tradebandit.ledger import Panel
from tradebandit.schedule import DAY, NANOSECONDS, Calendar, Spacing
from tradebandit.settings.kinds import last_instant
from tradebandit.trading.settings import Settings

MOST_NAMED = 4
WEEKLY = 60
"""Bars a year, up to which a bar is not a day's and may be dated on a weekend."""


@dataclass(frozen=True, eq=False)
class Universe:
    prices: tuple[Prices, ...]
    """Each cut to the account's calendar."""
    index: pd.DatetimeIndex
    extra: Mapping[str, pd.Series]
    """The `--extra` series, by the moment from which each value is known."""
    extra_lag: Spacing | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, prices: Sequence[Prices], settings: Settings, extra: Mapping[str, pd.Series] | None = None
    ) -> "Universe":
        """Up to `--end`. Without that or `--start`, several symbols run over the dates that they share."""
        extra = load_extra(settings) if extra is None else extra
        whole, notes = prices, list[str]()
        if settings.end is not None:
            prices = [one.until(last_instant(settings.end)) for one in whole]
        if not any(len(one.bars) for one in prices):
            raise TradebanditError(f"No bars lie between --start and --end: {span_of(whole[0])}.", "end")
        if len(prices) == 1:
            return cls(tuple(prices), pd.DatetimeIndex(prices[0].bars.index), extra, settings.extra_lag)
        _refuse_mixed_bars(prices)
        prices, notes = _on_shared_dates(_without_weekends(prices, notes), settings, notes)
        times = reduce(_union, (times_of(one) for one in prices))
        return cls(
            tuple(prices),
            pd.DatetimeIndex(times.view("M8[ns]"), name="date"),
            extra,
            settings.extra_lag,
            tuple(notes),
        )

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.prices)

    @cached_property
    def calendar(self) -> Calendar:
        """Its bars a year are those of the symbol with the fewest, whatever the length of the data."""
        sparest = min(self.prices, key=lambda one: one.bars_per_year)
        exchanges = {one.exchange for one in self.prices if one.bars_per_year == sparest.bars_per_year}
        exchange = exchanges.pop() if len(exchanges) == 1 else None
        return Calendar(
            self.index.to_numpy("M8[ns]").view(np.int64), sparest.bars_per_year, sparest.intraday, exchange
        )

    @cached_property
    def bars_per_year(self) -> float:
        """What the account's ratios are scaled by: it has a bar whenever any symbol does."""
        usual = self.calendar.bars_per_year
        own = [(times_of(one), usual) for one in self.prices if one.bars_per_year == usual and len(one.bars)]
        return merged_year(self.calendar.times, own) if len(self.prices) > 1 and own else usual

    @cached_property
    def places(self) -> list[Ints]:
        """Where each symbol has its bars."""
        times = self.calendar.times
        return [
            self.calendar.bars if len(one.bars) == len(times) else times.searchsorted(times_of(one))
            for one in self.prices
        ]

    @cached_property
    def panel(self) -> Panel:
        """With no interest."""
        return Panel.of(
            self.calendar.times,
            [
                [self._spread(symbol, one.bars[name].to_numpy()) for name in COLUMNS[:4]]
                for symbol, one in enumerate(self.prices)
            ],
            [one.closes_only for one in self.prices],
            quoted=[
                None if one.quoted_scale is None else self._spread(symbol, one.quoted_scale)
                for symbol, one in enumerate(self.prices)
            ],
        )

    @cached_property
    def views(self) -> list[View]:
        """What a one-symbol bot sees of each symbol: its own bars."""
        return [
            View(
                pd.DatetimeIndex(one.bars.index),
                {
                    str(name): column.to_numpy()
                    for frame in (one.bars, one.extra)
                    for name, column in frame.items()
                }
                | self._known(one),
                bars_per_year=one.bars_per_year,
            )
            for one in self.prices
        ]

    @cached_property
    def tables(self) -> View:
        """What a portfolio sees. On its holiday a symbol repeats its last close; unlisted, it is NaN."""
        panel = self.panel
        listed, holiday = panel.listed[:, :-1], panel.on_holiday[:, :-1]
        columns = {
            name: np.where(listed, panel.prices[field, :, :-1], np.nan).T
            for field, name in enumerate(COLUMNS[:4])
        }
        volume = np.array(
            [self._spread(symbol, one.bars["volume"].to_numpy()) for symbol, one in enumerate(self.prices)]
        )
        columns["volume"] = np.where(holiday, 0.0, volume).T
        for name in dict.fromkeys(name for one in self.prices for name in one.extra):
            missing = pd.Series(np.nan, self.index)
            own = np.array(
                [one.extra.get(name, missing).reindex(self.index, method="ffill") for one in self.prices]
            )
            columns[str(name)] = np.where(listed, own, np.nan).T
        whole = replace(self.prices[0], bars=pd.DataFrame(index=self.index), quoted_scale=None)
        return View(self.index, columns | self._known(whole), self.symbols, self.calendar.bars_per_year)

    def _spread(self, symbol: int, values: Floats) -> Floats:
        if len(values) == len(self.index):
            return values
        spread = np.full(len(self.index), np.nan)
        spread[self.places[symbol]] = values
        return spread

    def _known(self, prices: Prices) -> dict[str, Floats]:
        lag = self.extra_lag or Spacing("bars", 0)
        if lag.unit not in (*NANOSECONDS, "bars"):
            raise TradebanditError(
                f"--extra-lag is a delay such as 30 or 2bars, not {lag.label}.", "extra_lag"
            )
        delay, bars = pd.Timedelta(lag.steps * NANOSECONDS.get(lag.unit, 0)), lag.steps * (lag.unit == "bars")
        known = {}
        for name, series in self.extra.items():
            if name in prices.extra:
                raise TradebanditError(
                    f"{prices.name} has a column {name} already. Give --extra another name.", "extra"
                )
            known[name] = pd.Series(data.as_known(series, prices, delay)).shift(bars).to_numpy()
            if len(prices.bars) and np.isnan(known[name]).all():
                raise TradebanditError(
                    f"No value of --extra {name} is known by the last bar of {prices.name}.", "extra"
                )
        return known


def load_prices(sources: Sequence[Any], settings: Settings) -> Iterator[Prices | data.SourceError]:
    """Each symbol of each source in turn, or what is wrong with it. Those with the same name are numbered."""
    typed = Counter(str(source) for source in sources if not isinstance(source, pd.DataFrame | pd.Series))
    if twice := [source for source, times in typed.items() if times > 1]:
        raise TradebanditError(f"{twice[0]} is named twice.", "sources")
    seen: Counter[str] = Counter()
    for prices in data.load_many(sources, settings.reading, offline=settings.offline, end=settings.end):
        if isinstance(prices, Prices):
            seen[prices.name] += 1
            if seen[prices.name] > 1:
                prices = replace(prices, name=f"{prices.name}-{seen[prices.name]}")
        yield prices


def load_all(sources: Sequence[Any], settings: Settings) -> list[Prices]:
    loaded = []
    for prices in load_prices(sources, settings):
        if not isinstance(prices, Prices):
            raise prices
        loaded.append(prices)
    return loaded


def load_extra(settings: Settings) -> dict[str, pd.Series]:
    reading = replace(settings.reading, ticker=None, split=(), columns=())
    with about("extra"):
        return {
            name: data.load_series(source, reading, offline=settings.offline, end=settings.end)
            for name, source in settings.extra.items()
        }


def refuse_unlike(prices: Sequence[Prices], settings: Settings) -> None:
    """Check that the symbols can be added up."""
    currencies = {one.currency.upper(): one.name for one in prices if one.currency}
    if len(currencies) > 1 and not settings.mix_currencies:
        examples = ", ".join(f"{name} in {currency}" for currency, name in currencies.items())
        raise TradebanditError(
            f"One account cannot add up different currencies ({examples}). Run them apart, or pass "
            "--mix-currencies to add up their returns as if exchange rates never moved.",
            "mix_currencies",
        )
    if len({one.intraday for one in prices}) > 1:
        first, other = (next(one.name for one in prices if one.intraday is kind) for kind in (True, False))
        raise TradebanditError(
            f"One account cannot mix intraday bars ({first}) with daily ones ({other}). Run them apart.",
            "sources",
        )
    zoned = [one for one in prices if one.intraday and one.knows_zone]
    for one in zoned[1:]:
        moment = one.bars.index[-1:].to_numpy(), np.zeros(1, "m8[ns]")
        if one.on_own_clock(*moment) != zoned[0].on_own_clock(*moment):
            raise TradebanditError(
                f"{zoned[0].name} and {one.name} are in different time zones, so their bars would not "
                "line up. Convert them to one zone, or run them apart.",
                "sources",
            )


def times_of(prices: Prices) -> Ints:
    return prices.bars.index.asi8


def span_of(prices: Prices) -> str:
    index = prices.bars.index
    return f"{prices.name} has {len(index):,} bars, from {stamp(index[0])} to {stamp(index[-1])}"


def _union(times: Ints, others: Ints) -> Ints:
    places = times.searchsorted(others).clip(max=len(times) - 1)
    return times if len(times) and (times[places] == others).all() else np.union1d(times, others)


def _only(prices: Prices, kept: np.ndarray) -> Prices:
    if kept.all():
        return prices
    scale = None if prices.quoted_scale is None else prices.quoted_scale[kept]
    return replace(prices, bars=prices.bars[kept], extra=prices.extra[kept], quoted_scale=scale)


def _refuse_mixed_bars(prices: Sequence[Prices]) -> None:
    sizes = {one.reading.get("bar_size"): one.name for one in prices}
    if len(sizes) > 1:
        examples = ", ".join(f"{name}'s are {size}" for size, name in sizes.items())
        raise TradebanditError(f"A portfolio needs bars of one size, but {examples}.", "sources")


def _without_weekends(prices: Sequence[Prices], notes: list[str]) -> Sequence[Prices]:
    if prices[0].bars_per_year <= WEEKLY:
        return prices
    weekdays = [(times_of(one) // DAY + 3) % 7 < 5 for one in prices]
    with_weekends = [
        one.name for one, kept in zip(prices, weekdays, strict=True) if len(kept) and kept.mean() < 0.95
    ]
    if len(with_weekends) == len(prices):
        return prices
    if with_weekends:
        notes.append(
            f"The weekend bars of {some_names(with_weekends)} are left out, since the others have none."
        )
    return [_only(one, kept) for one, kept in zip(prices, weekdays, strict=True)]


def _on_shared_dates(
    prices: Sequence[Prices], settings: Settings, notes: list[str]
) -> tuple[Sequence[Prices], list[str]]:
    listed = [one for one in prices if len(one.bars)]
    firsts, lasts = (np.array([times_of(one)[end] for one in listed]) for end in (0, -1))
    begin = firsts.max() if settings.start is None else firsts.min()
    end = lasts.min() if settings.end is None else lasts.max()
    newest, oldest = listed[firsts.argmax()], listed[lasts.argmin()]
    apart = None
    if settings.start is None and len(listed) < len(prices):
        apart = f"{next(one.name for one in prices if not len(one.bars))} begins after --end"
    elif firsts.max() > lasts.min() and (settings.start is None or settings.end is None):
        apart = f"{span_of(oldest)}, and {span_of(newest)}"
    if apart:
        raise TradebanditError(
            f"The symbols have no dates in common: {apart}. Drop one, or pass both --start and --end.",
            "sources",
        )
    longest = max(listed, key=lambda one: len(one.bars))
    reference = times_of(longest)
    for one in listed:
        own = times_of(one)
        own = own[(own >= reference[0]) & (own <= reference[-1])]
        if len(own) > 1 and (reference[reference.searchsorted(own)] == own).mean() < 0.5:
            raise TradebanditError(
                f"{one.name} and {longest.name} have few or no dates in common, so their bars do not line "
                "up. Date both alike.",
                "sources",
            )
    if begin > firsts.min():
        names = some_names([one.name for one, first in zip(listed, firsts, strict=True) if first == begin])
        notes.append(
            f"The shared dates begin on {stamp(begin)}, with the first bar of {names}. --start reaches "
            "further back."
        )
    if end < lasts.max():
        names = some_names([one.name for one, last in zip(listed, lasts, strict=True) if last == end])
        notes.append(
            f"The shared dates end on {stamp(end)}, with the last bar of {names}. --end reaches further on."
        )
    return [_only(one, (times_of(one) >= begin) & (times_of(one) <= end)) for one in prices], notes


def some_names(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
