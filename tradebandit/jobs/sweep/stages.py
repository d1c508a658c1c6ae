"""What all the cells on one symbol, or on one portfolio's symbols, have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

import numpy as np

from tradebandit import data
from tradebandit.bots import Answer, Bot
from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.evaluation.metrics import Period, years_of
from tradebandit.ledger.summaries import GROWTH
from tradebandit.markets.trading.accounts import Accounts, per_bar_returns
from tradebandit.markets.trading.lineup import Lineup
from tradebandit.markets.trading.track import Track
from tradebandit.report import figures
from tradebandit.schedule import Spacing
from tradebandit.trading import baselines
from tradebandit.trading.basket import Basket
from tradebandit.trading.setup import Setup
from tradebandit.trading.sheet import Sheet

MOST_NAMED = 6
MOST_WINDOWS = 1000


@dataclass(frozen=True, eq=False)
class Stage:
    """It holds no user's code, so it may go to any worker."""

    setup: Setup
    """With no bots. Every cell makes its first decision on its first bar."""
    benchmark: data.Prices | None
    choice_bars: Ints
    """The bars, counted from the first decision, at whose close walk-forward chooses a cell."""

    @classmethod
    def of(cls, survey: Setup, benchmark: data.Prices | None, window: Spacing | None) -> "Stage":
        setup = replace(survey, settings=replace(survey.settings, bots=()), bots=(), answers=())
        stage = cls(setup, benchmark, np.empty(0, np.int64))
        return replace(stage, choice_bars=stage._choice_bars(window)) if window else stage

    def __reduce__(self) -> tuple[object, ...]:
        """Without what has been worked out so far, which is several times the prices."""
        return Stage, (
            replace(self.setup, universe=replace(self.setup.universe)),
            self.benchmark,
            self.choice_bars,
        )

    def _choice_bars(self, window: Spacing) -> Ints:
        setup = self.setup
        bars = setup.universe.calendar.decisions(window, setup.first)[1:]
        choice_bars = bars[bars < setup.panel.last] - setup.first
        if not 1 <= len(choice_bars) <= MOST_WINDOWS:
            raise TradebanditError(
                f"{self.name} has {figures.count(len(choice_bars), 'window')} of "
                f"{figures.spacing(window.label)} to trade after the first; walk-forward takes from 1 to "
                f"{MOST_WINDOWS:,}. Pass another --window.",
                "window",
            )
        return choice_bars

    @property
    def name(self) -> str:
        symbols = len(self.setup.universe.symbols)
        return self.setup.name if symbols <= MOST_NAMED else f"{symbols:,} symbols"

    @property
    def ready_by(self) -> int:
        """The bar by which every bot must have warmed up."""
        return self.setup.first if self.setup.learn_from is None else self.setup.learn_from

    def starting(self, bars_later: int) -> "Stage":
        return Stage(
            replace(self.setup, first=self.setup.first + bars_later), self.benchmark, self.choice_bars[:0]
        )

    def with_bots(self, bots: Sequence[Bot], answers: Sequence[Answer]) -> Setup:
        return replace(self.setup, bots=tuple(bots), answers=tuple(answers))

    @cached_property
    def track(self) -> Track:
        """With one decision, and no bots."""
        return self.setup.track(np.array([self.setup.first]), Lineup.of([], []))

    @cached_property
    def period(self) -> Period:
        times = self.track.times
        return Period(len(times) - 1, years_of(times), self.setup.universe.bars_per_year, 0, self.setup.cash)

    @cached_property
    def interest(self) -> Floats:
        return self.setup.panel.interest[self.setup.first + 1 : -1]

    def holding(self, track: Track) -> Accounts:
        """The benchmark, or else the symbols, bought on the track's first decision."""
        if self.benchmark:
            sample = self.setup.universe.prices[0]
            track = baselines.benchmark_track(self.benchmark, sample, track.times, self.setup.settings)
        return baselines.holding(track)

    @cached_property
    def held_units(self) -> Floats:
        return self.holding(self.track).equity()[0]

    @cached_property
    def held_growth(self) -> float:
        return self.holding(self.track).summaries()[0, GROWTH]

    @cached_property
    def held_returns(self) -> Floats:
        """Net of interest, like a cell's."""
        return per_bar_returns(self.held_units) - self.interest

    def statistic(self, name: str, accounts: Accounts) -> Floats:
        """For each lane, a figure that takes its whole statement."""
        basket = Basket([accounts.track], [self.period.bars_per_year])
        symbols = [self.setup.universe.symbols[: accounts.track.panel.symbols]]
        statements = (accounts[lane : lane + 1].statement() for lane in range(len(accounts)))
        return np.array(
            [Sheet(basket, [one], symbols).statistics(self.held_units)[name] for one in statements]
        )

    def digest(self) -> str:
        """Of all the numbers that a bot can see, or that a cell is measured by."""
        universe = self.setup.universe
        digest = sha256(f"{self.setup.fingerprint()} {self.period} {self.choice_bars.tolist()}".encode())
        others = (values for view in universe.views for values in list(view.columns.values())[4:])
        for values in (self.held_returns, universe.panel.quoted, *others):
            digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()
