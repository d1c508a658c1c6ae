"""What some lanes chose on one track, and what the ledger makes of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tradebandit import ledger
from tradebandit.engine import Floats, Ints
from tradebandit.ledger import Book, Statement, Tape, Targets, Walked
from tradebandit.ledger.marking import EQUITY, GROSS, STOP_LEVEL, TAKE_LEVEL, UNIT
from tradebandit.ledger.statements import standing_levels
from tradebandit.ledger.summaries import REWARD
from tradebandit.ledger.targets import options
from tradebandit.markets.trading.track import Track

CHUNK = 2_000_000
"""How many numbers to unpack or walk at once."""


@dataclass(frozen=True, eq=False)
class Accounts(ABC):
    """Some lanes' real accounts. `record` has the lane as its last axis."""

    track: Track
    record: np.ndarray

    def __len__(self) -> int:
        return self.record.shape[-1]

    def __getitem__(self, lanes: slice | Ints) -> Self:
        return replace(self, record=self.record[..., lanes])

    @abstractmethod
    def positions(self) -> Floats:
        """(lanes, rounds with money): the sum of the weights aimed at."""

    @abstractmethod
    def walk(self, book: Book | None = None, last: int | None = None, **outputs: Any) -> Walked:
        """From the first decision with money, by default with the track's cash. See `ledger.walk`."""

    def rewards(self) -> Floats:
        """(lanes, finished rounds with money)"""
        return self.track.rewards_of(self.positions())

    def summaries(self) -> Floats:
        """(lanes, the ledger's fields)"""
        parts = []
        for chunk in self.chunks():
            parts.append(chunk.walk(summaries=True).summaries)
            parts[-1][:, REWARD] = np.ascontiguousarray(chunk.rewards()).sum(axis=1)
        return np.concatenate(parts)

    def paths(self, rows: tuple[int, ...], marks: Ints | None = None) -> Floats:
        """(rows, lanes, marks), at bars counted from the first decision; by default at all."""
        return np.concatenate([chunk.walk(rows=rows, marks=marks).paths for chunk in self.chunks()], axis=1)

    def equity(self, marks: Ints | None = None) -> Floats:
        """(lanes, marks): the value of a unit, which starts at 1."""
        return self.paths((UNIT,), marks)[0]

    def add_to(self, totals: Floats, marks: Ints) -> None:
        """Add the equity and the value held at `marks` to `totals`, shaped (2, marks, lanes)."""
        totals += self.paths((EQUITY, GROSS), marks).swapaxes(1, 2)

    def growth(self) -> Floats:
        """(lanes,): what a unit has become at the end."""
        return self.equity(np.array([len(self.track.times) - 1]))[:, 0]

    def summed_returns(self, edges: Ints) -> tuple[Floats, Floats]:
        """For the lanes between each two `edges`: the summed return on each bar, and target over bars."""
        returns = np.zeros((len(edges) - 1, len(self.track.times) - 1))
        positions = np.zeros(len(edges) - 1)
        bars_held = np.diff(self.track.traded, append=self.track.panel.last)
        for run in range(len(edges) - 1):
            for chunk in self[edges[run] : edges[run + 1]].chunks():
                returns[run] += per_bar_returns(chunk.equity()).sum(axis=0)
                positions[run] += (chunk.positions() * bars_held).sum()
        return returns, positions

    def statement(self, book: Book | None = None) -> Statement:
        """Of the first lane."""
        panel = self.track.panel
        walked = self[:1].walk(book, panel.last + 1, rows=Statement.ROWS, fills=True)
        return Statement.of(panel, self.track.first, walked)

    def chunks(self) -> Iterator[Self]:
        track = self.track
        step = max(1, CHUNK // (len(track.times) * (1 if track.rules.is_free else 8 * track.panel.symbols)))
        if len(self) <= step:
            return iter([self])
        return (self[first : first + step] for first in range(0, len(self), step))

    def _follow(
        self, targets: Targets, lanes: int, book: Book | None, last: int | None, **outputs: Any
    ) -> Walked:
        """The real accounts of `targets`.

        Where size matters, or a `book` is taken over, they copy accounts that start from a cash of 1.
        """
        panel, rules, first = self.track.panel, self.track.rules, self.track.first
        if book is None:
            book = Book.opened(lanes, panel.symbols, self.track.cash)
            if rules.is_free:
                return ledger.walk(panel, rules, targets, first, last, book, **outputs)
        free = Book.opened(lanes, panel.symbols)
        own = ledger.walk(panel, rules.free, targets, first, last, free, rows=(EQUITY,), fills=True)
        book.accounts[["excess", "excess_bar"]] = own.book.accounts[["excess", "excess_bar"]]
        tape, each = Tape.of(first, own.paths[0], own.fills), np.arange(lanes)[:, None]
        return ledger.copy(panel, rules, tape, np.array([first]), each, book, last=last, **outputs)


@dataclass(frozen=True, eq=False)
class PositionAccounts(Accounts):
    """An agent's position in the one symbol at each decision: `record` is (rounds, lanes)."""

    band: float = 0.0

    @classmethod
    def holding(cls, track: Track, positions: Floats) -> Self:
        """From positions shaped (lanes, rounds with money)."""
        return cls(track, np.pad(positions.T, ((track.learning, 0), (0, 0))))

    def positions(self) -> Floats:
        return np.ascontiguousarray(self.record[self.track.learning : self.track.rounds].T, np.float64)

    def walk(self, book: Book | None = None, last: int | None = None, **outputs: Any) -> Walked:
        rules = options(drift=self.band, out=self.track.out)
        targets = Targets(self.track.traded, weights=self.positions()[:, :, None], options=rules)
        return self._follow(targets, len(self), book, last, **outputs)


@dataclass(frozen=True, eq=False)
class BotAccounts(Accounts):
    """Each lane is a bot alone: `record` holds their places in the track's lineup."""

    @classmethod
    def of(cls, track: Track) -> Self:
        return cls(track, np.arange(len(track.bots)))

    def positions(self) -> Floats:
        track = self.track
        if track.learning:  # an account of its own starts in cash
            track = replace(track, decisions=track.traded, learning=0)
        return track.positions[self.record]

    def rewards(self) -> Floats:
        """Only a bot that is asked at the decisions makes a call there."""
        polled = self.track.bots.polled[self.record, None]
        if not polled.any() or self.track.panel.symbols > 1:
            return np.full((len(self), 1), np.nan)
        return np.where(polled, super().rewards(), np.nan)

    def walk(self, book: Book | None = None, last: int | None = None, **outputs: Any) -> Walked:
        walked = self.track.bots.walk(
            self.record, lambda own, lanes: self._follow(own, lanes, book, last, **outputs)
        )
        return self.track.refusing_excess(walked, self.record)

    def levels(self) -> tuple[Floats, Floats]:
        """The first lane's stop and take: (2, bars) of its last symbol, and (symbols, 2) for the next bar."""
        track, targets = self.track, self.track.bots[int(self.record[0])]
        panel, rows = track.panel, (STOP_LEVEL, TAKE_LEVEL)
        walked = ledger.walk(panel, track.rules.free, targets, track.first, panel.last + 1, rows=rows)
        shown = walked.paths[:, 0, :-1]
        return np.where(np.isfinite(shown), shown, np.nan), standing_levels(walked.book, targets)


@dataclass(frozen=True, eq=False)
class CopyAccounts(Accounts):
    """An agent that copies the bots: `record` has weights, (rounds, bots, lanes), or else bots."""

    band: float = 0.0

    @property
    def choices(self) -> np.ndarray:
        """With the lane first, for the rounds with money."""
        return np.moveaxis(self.record[self.track.learning : self.track.rounds], -1, 0)

    def positions(self) -> Floats:
        return self._blend(self.track.positions.T[self.track.learning :])

    def rewards(self) -> Floats:
        return self._blend(self.track.bot_rewards[self.track.learning :])

    def walk(self, book: Book | None = None, last: int | None = None, **outputs: Any) -> Walked:
        track = self.track
        book = book or Book.opened(len(self), track.panel.symbols, track.cash)
        panel, rules, tape = track.panel, track.rules, track.tape()
        return ledger.copy(panel, rules, tape, track.traded, self.choices, book, self.band, last, **outputs)

    def chunks(self) -> Iterator[Self]:
        """One piece, so that the bots are walked once."""
        return iter([self])

    def _blend(self, table: Floats) -> Floats:
        """(lanes, rounds) from a figure shaped (rounds, bots)."""
        choices = self.choices[:, : len(table)]
        return (choices * table).sum(axis=2) if choices.ndim == 3 else table[np.arange(len(table)), choices]


def per_bar_returns(equity: Floats) -> Floats:
    """Simple returns along the last axis. A ruined account's are 0."""
    before = equity[..., :-1]
    return np.divide(equity[..., 1:], before, out=np.ones_like(before), where=before > 0) - 1
