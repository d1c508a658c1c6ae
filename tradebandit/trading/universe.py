"""The symbols of one account, on one calendar."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.bots import View
from tradebandit.data import Prices
from tradebandit.data.prices import COLUMNS
from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.evaluation.metrics import merged_year
from tradebandit.ledger import Panel
from tradebandit.schedule import NANOSECONDS, Calendar, Spacing
from tradebandit.settings.kinds import last_instant
from tradebandit.trading.aligning import aligned, times_of
from tradebandit.trading.loading import load_extra
from tradebandit.trading.settings import Settings
from tradebandit.trading.wording import span_of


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
        whole = prices
        if settings.end is not None:
            prices = [one.until(last_instant(settings.end)) for one in whole]
        if not any(len(one.bars) for one in prices):
            raise TradebanditError(f"No bars lie between --start and --end: {span_of(whole[0])}.", "end")
        if len(prices) == 1:
            return cls(tuple(prices), pd.DatetimeIndex(prices[0].bars.index), extra, settings.extra_lag)
        prices, times, notes = aligned(prices, settings)
        index = pd.DatetimeIndex(times.view("M8[ns]"), name="date")
        return cls(tuple(prices), index, extra, settings.extra_lag, tuple(notes))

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
        bars, scales = [], []
        for symbol, one in enumerate(self.prices):
            bars.append([self._spread(symbol, one.bars[name].to_numpy()) for name in COLUMNS[:4]])
            scales.append(None if one.quoted_scale is None else self._spread(symbol, one.quoted_scale))
        return Panel.of(self.calendar.times, bars, [one.closes_only for one in self.prices], quoted=scales)

    @cached_property
    def views(self) -> list[View]:
        """What a one-symbol bot sees of each symbol: its own bars."""
        views = []
        for one in self.prices:
            own = {str(name): column.to_numpy() for name, column in (*one.bars.items(), *one.extra.items())}
            index = pd.DatetimeIndex(one.bars.index)
            views.append(View(index, own | self._known(one), bars_per_year=one.bars_per_year))
        return views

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

    def views_for(self, portfolio: bool) -> list[View]:
        """What a bot is asked about. Another symbol stands in for one with no bars, and is not read."""
        return [self.tables] if portfolio else self._views_with_bars

    @cached_property
    def _views_with_bars(self) -> list[View]:
        return [view if len(view) else max(self.views, key=len) for view in self.views]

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
