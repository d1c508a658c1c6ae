"""Walk an account's recorded decisions over its booked prices. No source is read, and no bot is run."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tradebandit.engine import Floats
from tradebandit.evaluation.metrics import measure, named
from tradebandit.jobs.paper import recording
from tradebandit.jobs.paper.account import Account, Part, Strategy
from tradebandit.jobs.paper.listings import prices_of, universe_of
from tradebandit.ledger import Panel, Rules, Statement, Walked
from tradebandit.ledger.panel import CLOSE
from tradebandit.ledger.summaries import REWARD
from tradebandit.markets.trading.accounts import Accounts, BotAccounts, CopyAccounts, PositionAccounts
from tradebandit.markets.trading.lineup import Lineup, grouped
from tradebandit.markets.trading.track import Track
from tradebandit.trading import baselines
from tradebandit.trading.basket import Basket
from tradebandit.trading.setup import rules_of
from tradebandit.trading.sheet import Sheet
from tradebandit.trading.universe import Universe

NO_BOTS = Lineup.of([], [])


class PartReplay:
    """Of a part that has bars. All but `universe` and `panel` need a strategy with a decision."""

    def __init__(self, account: Account, part: Part, like: "PartReplay | None" = None) -> None:
        self.account, self.part, self.settings = account, part, account.settings
        self.universe: Universe = (
            like.universe if like else universe_of(list(map(prices_of, part.listings)), self.settings, {})
        )
        self.panel: Panel = like.panel if like else with_interest(self.universe.panel, account, part)

    def having(self, **changes: Any) -> "PartReplay":
        """On the same prices, with other strategies or deposits."""
        return PartReplay(self.account, replace(self.part, **changes), self)

    def note(self, **findings: Any) -> None:
        """Keep in the part what follows from this walk, and so does not change it."""
        self.part = replace(self.part, **findings)

    def bar(self, time: int) -> int:
        return int(self.panel.times.searchsorted(time))

    @property
    def first(self) -> int:
        return self.bar(self.part.strategies[0].start)

    @cached_property
    def rules(self) -> Rules:
        rules = rules_of(self.settings, self.universe.calendar, self.first, len(self.account.parts))
        return with_deposits(rules, self.panel, self.part.deposits)

    def track(self, strategy: Strategy) -> Track:
        """As the strategy's own backtest has it."""
        targets = {place: recording.targets_of(said, self.panel) for place, said in enumerate(strategy.said)}
        bots = (
            Lineup(tuple(strategy.bots), grouped(targets), np.array(strategy.polled)) if targets else NO_BOTS
        )
        return self._track(self.panel.times.searchsorted(strategy.decisions), bots, self.bar(strategy.start))

    def accounts(self, strategy: Strategy, since: int) -> Accounts:
        """With the money from its first decision at or after `since`, if it has made one."""
        track = replace(self.track(strategy), learning=int(strategy.decisions.searchsorted(since)))
        if strategy.follows == "bot":
            return BotAccounts(track, np.zeros(1, np.int64))
        record = np.zeros((track.rounds, *strategy.choices.shape[1:], 1), strategy.choices.dtype)
        record[track.rounds - len(strategy.choices) :, ..., 0] = strategy.choices
        return (PositionAccounts if strategy.follows == "positions" else CopyAccounts)(
            track, record, strategy.band
        )

    @cached_property
    def in_turn(self) -> list[tuple[Strategy, Accounts]]:
        """The strategies that have had the money. One that was replaced on its first day has not."""
        begun = [
            (one, self.accounts(one, one.since))
            for one in self.part.strategies
            if one.decisions[-1] >= one.since
        ]
        firsts = [accounts.track.first for _, accounts in begun]
        return [
            pair for pair, first, end in zip(begun, firsts, [*firsts[1:], -1], strict=True) if first != end
        ]

    @cached_property
    def statement(self) -> Statement:
        """Each strategy takes over the book that the one before has left."""
        turns = [accounts for _, accounts in self.in_turn]
        ends = [*(accounts.track.first for accounts in turns[1:]), self.panel.last + 1]
        walks: list[Walked] = []
        for accounts, end in zip(turns, ends, strict=True):
            book = walks[-1].book if walks else None
            walks.append(accounts.walk(book, end, rows=Statement.ROWS, fills=True))
        whole = walks[-1]._replace(
            paths=np.concatenate([walks[0].paths, *(one.paths[..., 1:] for one in walks[1:])], axis=2),
            fills=np.concatenate([one.fills for one in walks], dtype=walks[0].fills.dtype),
        )
        return Statement.of(self.panel, self.first, whole)

    @cached_property
    def holding(self) -> Accounts:
        decisions = np.unique(np.concatenate([accounts.track.traded for _, accounts in self.in_turn]))
        return baselines.holding(self._track(decisions, NO_BOTS, self.first))

    @cached_property
    def held(self) -> Statement:
        return self.holding.statement()

    @cached_property
    def sheet(self) -> Sheet:
        basket = Basket([self.holding.track], [self.universe.bars_per_year])
        return Sheet(basket, [self.statement], [self.part.symbols], quoted=True)

    @property
    def closes(self) -> Floats:
        """Of a real share of each symbol, on the last bar."""
        return self.panel.prices[CLOSE, :, -1] * self.panel.quoted[:, -1]

    def real_shares(self, bar: int) -> Floats:
        return self.statement.shares[:, bar - self.first] / self.panel.quoted[:, bar] + 0.0

    def _track(self, decisions: np.ndarray, bots: Lineup, first: int) -> Track:
        settings, learning = self.settings, int(decisions.searchsorted(first))
        return Track(
            self.panel, self.rules, self.account.part_cash, decisions, bots, learning,
            -settings.short, settings.reward, self.part.player,
        )  # fmt: skip


class Replay:
    """Of a whole account that has opened. A part that has not keeps its cash."""

    def __init__(self, account: Account, parts: list[PartReplay] | None = None) -> None:
        self.account = account
        self.parts = parts or replays_of(account)
        waiting = [part for part in account.parts if not part.balance]
        idle = [self._idle()] * len(waiting)
        self._idle_statements = [accounts.statement() for accounts in idle]
        self.basket = Basket(
            [accounts.track for accounts in (*(one.holding for one in self.parts), *idle)],
            [one.universe.bars_per_year for one in self.parts] + [0.0] * len(idle),
        )
        self._symbols = [part.symbols for part in (*(one.part for one in self.parts), *waiting)]

    @cached_property
    def sheet(self) -> Sheet:
        statements = [one.statement for one in self.parts] + self._idle_statements
        return Sheet(self.basket, statements, self._symbols, quoted=True)

    @cached_property
    def benchmark(self) -> Sheet:
        if self.account.benchmark is None:
            return Sheet(self.basket, [one.held for one in self.parts] + self._idle_statements, self._symbols)
        basket = Basket([self._other.track], [self.basket.bars_per_year])
        return Sheet(basket, [self._other.statement()], [[self.account.benchmark.name]])

    def metrics(self, rewards: tuple[float, int]) -> tuple[dict[str, Any], dict[str, Any]]:
        """For the account and its benchmark. `rewards` are the agent's: their sum and count."""
        holdings = [one.holding for one in self.parts] if self.account.benchmark is None else [self._other]
        held = np.concatenate([accounts.rewards()[0] for accounts in holdings])
        best = self._best_growth()

        def figures(sheet: Sheet, paid: float, rounds: int) -> dict[str, Any]:
            summary = sheet.basket.summary(sheet.statements)
            summary[0, REWARD] = paid
            period = replace(sheet.basket.period(best), rewarded_rounds=rounds)
            return named(measure(summary, period)[:, 0]) | sheet.statistics(self.benchmark.units)

        with np.errstate(all="ignore"):
            return figures(self.sheet, *rewards), figures(self.benchmark, held.sum(), len(held))

    @cached_property
    def _other(self) -> Accounts:
        account, first = self.account, self.parts[0]
        assert account.benchmark
        settings = replace(account.settings, interest=0.0)
        track = baselines.benchmark_track(
            prices_of(account.benchmark), first.universe.prices[0], self.basket.times, settings
        )
        panel = with_interest(track.panel, account, first.part)
        deposits = [deposit for one in self.parts for deposit in one.part.deposits]
        return baselines.holding(
            replace(track, panel=panel, rules=with_deposits(track.rules, panel, deposits))
        )

    def _best_growth(self) -> float:
        """Of the bots alone, if the same ones have run all along."""
        if self._idle_statements or any(
            len(one.in_turn) > 1 or not one.in_turn[0][0].said for one in self.parts
        ):
            return np.nan
        alone = [BotAccounts.of(one.in_turn[0][1].track) for one in self.parts]
        return float(self.basket.units(alone, np.array([len(self.basket.times) - 1])).max())

    def _idle(self) -> Accounts:
        opening = min(one.panel.times[one.first] for one in self.parts)
        panel = Panel.of(np.array([opening]), [[np.ones(1)] * 4])
        track = Track(panel, Rules(), self.account.part_cash, np.zeros(1, np.int64), NO_BOTS)
        return PositionAccounts.holding(track, np.zeros((1, 1)))


def replays_of(account: Account) -> list[PartReplay]:
    return [PartReplay(account, part) for part in account.parts if part.balance]


def with_interest(panel: Panel, account: Account, part: Part) -> Panel:
    if part.rates is None:
        return panel.with_interest(float(account.settings.interest) / 100)
    return panel.with_interest(part.rates.reindex(panel.dates, method="ffill").fillna(0.0).to_numpy())


def with_deposits(rules: Rules, panel: Panel, deposits: list[tuple[int, float]]) -> Rules:
    if not deposits:
        return rules
    amounts = rules.deposits.copy() if len(rules.deposits) else np.zeros(len(panel.times))
    for time, amount in deposits:
        amounts[panel.times.searchsorted(time)] += amount
    return rules._replace(deposits=amounts)
