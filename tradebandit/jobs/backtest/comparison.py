"""Play the agents, if there are any, and measure them beside the benchmark and each bot alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tradebandit.console import progress
from tradebandit.data import Prices
from tradebandit.engine import Floats
from tradebandit.evaluation.metrics import METRICS, measure, named, named_spread
from tradebandit.ledger.summaries import GROWTH
from tradebandit.markets.trading.accounts import Accounts, BotAccounts
from tradebandit.markets.trading.track import Track
from tradebandit.trading import baselines
from tradebandit.trading.agents import Agent
from tradebandit.trading.basket import Basket
from tradebandit.trading.playing import Reasons, Runs, play_runs, refuse_huge_record, spread_over
from tradebandit.trading.setup import Setup
from tradebandit.trading.sheet import Sheet

MOST_SHEETS = 50
"""Of more bots than this, only the best get the figures that take a list of fills."""


@dataclass(frozen=True, eq=False)
class Row:
    """Some lanes' accounts in each part, with the ledger's summaries of the parts and of the whole."""

    basket: Basket
    parts: list[Accounts]
    of_parts: list[Floats]
    whole: Floats

    @classmethod
    def of(cls, basket: Basket, parts: list[Accounts]) -> "Row":
        of_parts = [part.summaries() for part in parts]
        return cls(basket, parts, of_parts, basket.summaries(parts, of_parts))

    def __getitem__(self, lane: int) -> "Row":
        one = slice(lane, lane + 1)
        return Row(
            self.basket,
            [part[one] for part in self.parts],
            [own[one] for own in self.of_parts],
            self.whole[one],
        )

    def summaries(self, part: int | None) -> Floats:
        return self.whole if part is None else self.of_parts[part]


@dataclass(frozen=True, eq=False)
class Subject:
    """An agent or, where there is none, the first bot."""

    name: str
    draws: bool
    chosen: Row
    reasons: list[Reasons | None]
    seeds: Row
    start_days: Floats
    """(parts, runs): the growth of runs that are spread over the start days."""


class Comparison:
    """`tracks` has, for each part, a track a start day. All but the start-day ranges are of the first."""

    def __init__(
        self,
        setups: Sequence[Setup],
        tracks: Sequence[Sequence[Track]],
        agents: Sequence[Agent],
        benchmark: Prices | None = None,
    ) -> None:
        self.setups, self.tracks, self.agents, self.settings = setups, tracks, agents, setups[0].settings
        self.benchmark_prices, self.symbols = benchmark, [setup.universe.symbols for setup in setups]
        self.basket = Basket([days[0] for days in tracks], [setup.universe.bars_per_year for setup in setups])
        self._sheets: dict[Row, Sheet] = {}
        self.bots = Row.of(self.basket, [BotAccounts.of(days[0]) for days in tracks])
        self._bots_by_day = np.array([
            [summaries[:, GROWTH], *(BotAccounts.of(day).growth() for day in days[1:])]
            for days, summaries in zip(tracks, self.bots.of_parts, strict=True)
        ])  # fmt: skip
        self.subjects = [self._play(agent) for agent in agents] or [self._first_bot()]

    @cached_property
    def holding(self) -> Row:
        return Row.of(self.basket, [baselines.holding(days[0]) for days in self.tracks])

    @cached_property
    def benchmark(self) -> Row:
        if self.benchmark_prices is None:
            return self.holding
        sample = self.setups[0].universe.prices[0]
        track = baselines.benchmark_track(self.benchmark_prices, sample, self.basket.times, self.settings)
        return Row.of(Basket([track], [self.basket.bars_per_year]), [baselines.holding(track)])

    def sheet(self, row: Row) -> Sheet:
        """Of its first lane."""
        if row not in self._sheets:
            symbols = self.symbols if row.basket is self.basket else [[baselines.HOLDING]]
            self._sheets[row] = Sheet(
                row.basket, [part.statement() for part in row.parts], symbols, self.settings.whole_shares
            )
        return self._sheets[row]

    def figures(self, row: Row, part: int | None = None) -> Floats:
        best = self.bots.summaries(part)[:, GROWTH].max()
        basket = (
            row.basket
            if part is None
            else Basket([self.tracks[part][0]], [self.setups[part].universe.bars_per_year])
        )
        return measure(row.summaries(part), basket.period(best))

    def summary(self, part: int | None = None) -> dict[str, Any]:
        """The figures of the whole, or the metrics of one part beside holding that part."""
        chosen = slice(None) if part is None else slice(part, part + 1)
        benchmark, names = self.benchmark if part is None else self.holding, self.setups[0].names
        held = benchmark.summaries(part)[0, GROWTH]
        by_day = {subject.name: subject.start_days[chosen].mean(axis=0) for subject in self.subjects}
        by_day["buy_and_hold"] = np.full(len(self.tracks[0]), held)
        by_day |= dict(zip(names, self._bots_by_day[chosen].mean(axis=0).T, strict=True))
        subject, *others = (self._subject_summary(one, part, held) for one in self.subjects)
        bots = dict(zip(names, map(named, self.figures(self.bots, part).T), strict=True))
        if part is None:
            for bot in np.argsort(-self.bots.whole[:, GROWTH], kind="stable")[:MOST_SHEETS].tolist():
                if self.agents or bot:
                    bots[names[bot]] |= self._statistics(self.bots[bot], keep=False)
        if not self.agents:
            bots[names[0]] = subject["run"]
        return {
            "rounds": sum(len(track.traded) for track in self.basket.tracks[chosen]),
            "agent": subject,
            "recommended": others[0] if others else subject if self.agents or len(names) == 1 else None,
            "buy_and_hold": self._run(benchmark, part),
            "bots": bots,
            "start_days": {
                name: {
                    "total_return": named_spread(growth - 1),
                    "runs": len(growth),
                    "beat_buy_and_hold": int(baselines.beats(growth, held).sum()),
                }
                for name, growth in by_day.items()
            },
        }

    def _statistics(self, row: Row, keep: bool = True) -> dict[str, float]:
        figures = self.sheet(row).statistics(self.sheet(self.benchmark).units)
        if not keep:
            del self._sheets[row]
        return figures

    def _run(self, row: Row, part: int | None) -> dict[str, Any]:
        return named(self.figures(row, part)[:, 0]) | (self._statistics(row) if part is None else {})

    def _subject_summary(self, subject: Subject, part: int | None, held: float) -> dict[str, Any]:
        figures = self.figures(subject.seeds, part)
        return {
            "name": subject.name,
            "draws": subject.draws,
            "runs": figures.shape[1],
            "beat_buy_and_hold": int(baselines.beats(subject.seeds.summaries(part)[:, GROWTH], held).sum()),
            "run": self._run(subject.chosen, part),
            "seeds": dict(zip(METRICS, map(named_spread, figures), strict=True)),
        }

    def _first_bot(self) -> Subject:
        row = self.bots[0]
        return Subject(
            self.setups[0].names[0], False, row, [None] * len(self.tracks), row, self._bots_by_day[:, :, 0]
        )

    def _play(self, agent: Agent) -> Subject:
        settings = self.settings
        seeds = settings.seeds if agent.draws else 1
        rates = settings.learning_rate, settings.exploration
        chosen_first = np.append(settings.seed, np.arange(seeds if agent.draws else 0))
        runs = []
        for days in self.tracks:
            runs.append(Runs(days[0], chosen_first, *rates, logged=True))
            runs += [
                Runs(day, some, *rates) for day, some in zip(days, spread_over(days, seeds), strict=True)
            ][1:]
        work = sum(len(some.seeds) * some.track.rounds for some in runs)
        refuse_huge_record(agent, seeds, work // seeds)
        with progress(agent.name, work) as advance:
            played = play_runs(agent, runs, advance)
        count = len(self.tracks[0])
        firsts = played[::count]
        chosen = Row.of(self.basket, [one.accounts[:1] for one in firsts])
        every = Row.of(self.basket, [one.accounts[1:] for one in firsts]) if agent.draws else chosen
        on_first_day = spread_over(self.tracks[0], seeds)[0]
        start_days = [
            np.concatenate([
                summaries[on_first_day, GROWTH],
                *(one.accounts.growth() for one in played[part * count + 1 : (part + 1) * count]),
            ])
            for part, summaries in enumerate(every.of_parts)
        ]  # fmt: skip
        return Subject(
            agent.name, agent.draws, chosen, [one.reasons for one in firsts], every, np.array(start_days)
        )
