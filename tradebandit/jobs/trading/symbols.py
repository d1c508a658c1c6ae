"""A symbol made ready to trade: its bars, its bots' advice and its first decision."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.bots import Bot
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.trading.advice import Advice, advise
from tradebandit.markets.one_symbol.ledger import Quotes
from tradebandit.markets.one_symbol.track import Track
from tradebandit.schedule import Spacing
from tradebandit.trading.interest import yearly_rates
from tradebandit.trading.settings import Settings
from tradebandit.trading.values import last_instant

MOST_ADVICE = 200_000_000
"""Bars times bots."""


@dataclass(frozen=True)
class Symbol:
    prices: data.Prices
    """Cut at `--end`."""
    settings: Settings
    bots: tuple[str, ...]
    advice: Advice
    quotes: Quotes
    first: int
    """The bar of the first decision with money."""
    learn_from: int | None
    player: int = 0

    @property
    def name(self) -> str:
        return self.prices.name

    @property
    def spacing(self) -> Spacing:
        return self.settings.spacing_for(self.prices.intraday)

    def track(self, spacing: Spacing | None = None, start_day: int = 0) -> Track:
        decisions = (spacing or self.spacing).decisions(
            self.quotes.times, self.first, start_day, self.learn_from
        )
        return Track(
            self.quotes,
            decisions,
            self.advice.positions[decisions],
            learning=int(np.searchsorted(decisions, self.first)),
            out=-self.settings.short,
            reward=self.settings.reward,
            player=self.player,
        )

    def fingerprint(self) -> str:
        """Of the bars, the rates and the advice: all that a result depends on besides the settings."""
        digest = sha256(f"{data.fingerprint(self.prices)} {self.first} {self.learn_from}".encode())
        digest.update(self.quotes.table.data)
        digest.update(self.advice.positions.data)
        return digest.hexdigest()

    def described(self) -> dict[str, Any]:
        prices, index = self.prices, self.prices.bars.index
        return {
            "symbol": self.name,
            "source": prices.source,
            "kind": prices.kind,
            "currency": prices.currency,
            "start": index[self.first],
            "end": index[-1],
            "bars": len(index) - self.first,
            "bars_per_year": prices.bars_per_year,
            "fingerprint": data.fingerprint(prices),
            "notes": prices.notes,
        }


def prepare(prices: data.Prices, bots: Sequence[Bot], settings: Settings, least_bars: int = 2) -> Symbol:
    """`least_bars` is how many bars there must be from the first decision on, its own included."""
    whole = prices.bars
    if settings.end is not None:
        prices = replace(prices, bars=whole.loc[: last_instant(settings.end)])
    bars = prices.bars
    span = f"{prices.name} has {len(whole):,} bars, from {stamp(whole.index[0])} to {stamp(whole.index[-1])}"
    if bars.empty or (settings.start is not None and settings.start > bars.index[-1]):
        raise TradebanditError(f"No bars lie between --start and --end: {span}.")
    if len(bars) * len(bots) > MOST_ADVICE:
        raise TradebanditError(f"{span}; with {len(bots):,} bots that is past the limit of {MOST_ADVICE:,}.")
    advice = advise(bots, bars, -settings.short, settings.look_ahead_check, settings.first_advice)

    def first_bar(moment: pd.Timestamp | None) -> int:
        return max(advice.warmup, 0 if moment is None else int(bars.index.searchsorted(moment)))

    first = first_bar(settings.start)
    if first + least_bars > len(bars):
        raise TradebanditError(
            f"Too few bars: the bots need {advice.warmup} to warm up, and trading needs {least_bars} more "
            f"between --start and --end. {span}."
        )
    interest, notes = yearly_rates(settings, bars.index, first)
    quotes = Quotes.of(
        bars.index.to_numpy("datetime64[ns]").view(np.int64),
        bars["open"].to_numpy(),
        bars["close"].to_numpy(),
        fee=settings.fee_bps / 1e4,
        slippage=settings.slippage_bps / 1e4,
        borrow=settings.borrow_bps / 1e4,
        interest=interest,
    )
    learn_from = None if settings.learn_from is None else min(first, first_bar(settings.learn_from))
    return Symbol(
        replace(prices, notes=(*prices.notes, *notes)),
        settings,
        tuple(bot.name for bot in bots),
        advice,
        quotes,
        first,
        learn_from,
    )


def load_symbols(
    sources: Sequence[Any], bots: Sequence[Bot], settings: Settings
) -> Iterator[Symbol | TradebanditError]:
    """Each source in turn, or what is wrong with it. Sources with the same name are numbered."""
    typed = Counter(str(source) for source in sources if not isinstance(source, pd.DataFrame | pd.Series))
    for source in (source for source, times in typed.items() if times > 1):
        raise TradebanditError(f"{source} is named twice.")
    seen: Counter[str] = Counter()
    for prices in data.load_many(sources, settings.reading, offline=settings.offline, end=settings.end):
        if isinstance(prices, TradebanditError):
            yield prices
            continue
        seen[prices.name] += 1
        if seen[prices.name] > 1:
            prices = replace(prices, name=f"{prices.name}-{seen[prices.name]}")
        try:
            yield prepare(prices, bots, settings)
        except TradebanditError as error:
            yield error


def form_basket(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Check that the symbols can be added up, and give each its own random numbers, whatever their order."""
    currencies = {symbol.prices.currency.upper(): symbol.name for symbol in symbols if symbol.prices.currency}
    if len(currencies) > 1 and not symbols[0].settings.mix_currencies:
        examples = ", ".join(f"{name} in {currency}" for currency, name in currencies.items())
        raise TradebanditError(
            f"A basket cannot add up different currencies ({examples}). Run them apart, or pass "
            "--mix-currencies to add up their returns as if exchange rates never moved."
        )
    if len({symbol.prices.intraday for symbol in symbols}) > 1:
        raise TradebanditError("A basket cannot mix intraday bars with daily ones. Run them apart.")
    zoned = [symbol.prices for symbol in symbols if symbol.prices.intraday and symbol.prices.knows_zone]
    for prices in zoned[1:]:
        moment = prices.bars.index[-1:].to_numpy(), np.zeros(1, "m8[ns]")
        if prices.on_own_clock(*moment) != zoned[0].on_own_clock(*moment):
            raise TradebanditError(
                f"{zoned[0].name} and {prices.name} are in different time zones, so their bars would not "
                "line up. Convert them to one zone, or run them apart."
            )
    names = sorted(symbol.name for symbol in symbols)
    return [replace(symbol, player=names.index(symbol.name)) for symbol in symbols]


def basket_notes(symbols: Sequence[Symbol]) -> list[str]:
    notes = []
    currencies = {symbol.prices.currency and symbol.prices.currency.upper() for symbol in symbols}
    if len(symbols) > 1 and None in currencies:
        notes.append("Not every source states its currency; the basket adds them up as if they had the same.")
    elif len(currencies) > 1:
        notes.append("The basket adds up different currencies as if exchange rates never moved.")
    last = max(symbol.prices.bars.index[-1] for symbol in symbols)
    if ended := [s.name for s in symbols if last - s.prices.bars.index[-1] > pd.Timedelta(days=7)]:
        notes.append(f"These end before the basket does, and keep their last value: {', '.join(ended)}.")
    return notes
