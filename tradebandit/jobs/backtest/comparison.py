"""Play the agents on a basket, and measure them beside buy-and-hold and each bot alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.console import progress
from tradebandit.engine import Floats
from tradebandit.evaluation.metrics import METRICS, Period, measure, named, named_spread
from tradebandit.jobs.backtest.basket import Basket
from tradebandit.jobs.trading import baselines
from tradebandit.jobs.trading.agents import Agent
from tradebandit.jobs.trading.playing import Runs, play_runs, refuse_huge_record, spread_over
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.markets.one_symbol.accounts import Accounts
from tradebandit.markets.one_symbol.ledger import GROWTH
from tradebandit.markets.one_symbol.track import Track


@dataclass(frozen=True)
class Row:
    """Some lanes' accounts on each symbol, with the ledger's summaries of the parts and of the whole."""

    parts: list[Accounts]
    of_parts: list[Floats]
    whole: Floats

    @classmethod
    def of(cls, basket: Basket, parts: list[Accounts]) -> "Row":
        of_parts = [part.summaries() for part in parts]
        return cls(parts, of_parts, basket.summaries(parts, of_parts))

    def summaries(self, part: int | None) -> Floats:
        return self.whole if part is None else self.of_parts[part]


@dataclass(frozen=True)
class AgentRows:
    agent: Agent
    chosen: Row
    rounds: list[pd.DataFrame]
    seeds: Row
    start_days: Floats
    """(symbols, runs): the growth of runs that are spread over the start days."""


class Comparison:
    """`tracks` has, for each symbol, a track a start day. All but the start-day ranges are of the first."""

    def __init__(
        self, symbols: Sequence[Symbol], tracks: Sequence[Sequence[Track]], agents: Sequence[Agent]
    ) -> None:
        self.symbols, self.tracks, self.settings = symbols, tracks, symbols[0].settings
        self.basket = Basket(symbols, [days[0] for days in tracks])
        self.agents = [self._play(agent) for agent in agents]
        self.holding = Row.of(self.basket, [baselines.holding(days[0]) for days in tracks])
        self.bots = Row.of(self.basket, [baselines.bots_alone(days[0]) for days in tracks])
        self._bots_by_day = np.array(
            [[baselines.bots_alone(day).growth() for day in days] for days in tracks]
        )

    def figures(self, row: Row, part: int | None = None) -> Floats:
        best = self.bots.summaries(part)[:, GROWTH].max()
        if part is None:
            return measure(row.whole, self.basket.period(best))
        bars_per_year, cash = self.symbols[part].prices.bars_per_year, self.settings.cash / len(self.symbols)
        return measure(row.of_parts[part], Period.of(self.basket.tracks[part], bars_per_year, cash, best))

    def summary(self, part: int | None = None) -> dict[str, Any]:
        """The figures of the whole, or of one symbol."""
        chosen = slice(None) if part is None else slice(part, part + 1)
        held = self.holding.summaries(part)[0, GROWTH]
        bots = self.symbols[0].bots
        by_day = {rows.agent.name: rows.start_days[chosen].mean(axis=0) for rows in self.agents}
        by_day["buy_and_hold"] = np.full(len(self.tracks[0]), held)
        by_day |= dict(zip(bots, self._bots_by_day[chosen].mean(axis=0).T, strict=True))
        agent, *others = (self._agent_summary(rows, part, held) for rows in self.agents)
        return {
            "rounds": sum(len(track.traded) for track in self.basket.tracks[chosen]),
            "agent": agent,
            "recommended": others[0] if others else agent,
            "buy_and_hold": named(self.figures(self.holding, part)[:, 0]),
            "bots": dict(zip(bots, map(named, self.figures(self.bots, part).T), strict=True)),
            "start_days": {
                name: {
                    "total_return": named_spread(growth - 1),
                    "runs": len(growth),
                    "beat_buy_and_hold": int(baselines.beats(growth, held).sum()),
                }
                for name, growth in by_day.items()
            },
        }

    def _agent_summary(self, rows: AgentRows, part: int | None, held: float) -> dict[str, Any]:
        figures = self.figures(rows.seeds, part)
        return {
            "name": rows.agent.name,
            "draws": rows.agent.draws,
            "runs": figures.shape[1],
            "beat_buy_and_hold": int(baselines.beats(rows.seeds.summaries(part)[:, GROWTH], held).sum()),
            "run": named(self.figures(rows.chosen, part)[:, 0]),
            "seeds": dict(zip(METRICS, map(named_spread, figures), strict=True)),
        }

    def _play(self, agent: Agent) -> AgentRows:
        settings = self.settings
        seeds = settings.seeds if agent.draws else 1
        rates = settings.learning_rate, settings.exploration
        chosen_first = np.append(settings.seed, np.arange(seeds if agent.draws else 0))
        runs = []
        for days in self.tracks:
            runs.append(Runs(days[0], chosen_first, *rates, self.symbols[0].bots))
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
        return AgentRows(agent, chosen, [one.rounds for one in firsts], every, np.array(start_days))
