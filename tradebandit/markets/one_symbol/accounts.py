"""The positions that some lanes chose on one track, and what the ledger makes of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.markets.one_symbol import ledger
from tradebandit.markets.one_symbol.ledger import FIELDS, REWARD
from tradebandit.markets.one_symbol.track import Track

CHUNK = 2_000_000
"""How many numbers to unpack or walk at once."""


@dataclass(frozen=True)
class Statement:
    """One account, bar by bar from its first decision."""

    equity: Floats
    fill_rounds: Ints
    fills: Floats


class Accounts:
    """Lanes with any positions. `record` has the lane as its last axis; here it is (rounds, lanes)."""

    def __init__(self, track: Track, record: np.ndarray) -> None:
        self.track = track
        self.record = record

    @classmethod
    def holding(cls, track: Track, positions: Floats) -> "Accounts":
        """From positions shaped (lanes, rounds with money)."""
        return Accounts(track, np.pad(positions.T, ((track.learning, 0), (0, 0))))

    def __len__(self) -> int:
        return self.record.shape[1]

    def __getitem__(self, lanes: slice | Ints) -> "Accounts":
        return type(self)(self.track, self.record[:, lanes])

    def positions(self) -> Floats:
        """(lanes, rounds with money)"""
        return np.ascontiguousarray(self.record[self.track.learning : self.track.rounds].T, np.float64)

    def summaries(self) -> Floats:
        """(lanes, the ledger's fields)"""
        parts = []
        for chunk in self._chunks(self.track.rounds):
            positions, summaries = chunk.positions(), np.empty((len(chunk), FIELDS))
            self._walk(positions, np.empty(0, np.int64), summaries)
            summaries[:, REWARD] = [rewards.sum() for rewards in self.track.rewards_of(positions)]
            parts.append(summaries)
        return np.concatenate(parts)

    def equity(self, marks: Ints | None = None) -> Floats:
        """(lanes, marks): the growth of 1 at bars counted from the first decision; by default at all."""
        marks = np.arange(len(self.track.times)) if marks is None else marks
        chunks = self._chunks(self.track.rounds)
        return np.concatenate([self._walk(c.positions(), marks, np.empty((0, FIELDS))) for c in chunks])

    def growth(self) -> Floats:
        """(lanes,): what 1 has become at the end."""
        return self.equity(np.array([len(self.track.times) - 1]))[:, 0]

    def summed_returns(self, edges: Ints) -> tuple[Floats, Floats]:
        """For the lanes between each two `edges`: the summed return on each bar, and position over bars."""
        returns = np.zeros((len(edges) - 1, len(self.track.times) - 1))
        positions = np.zeros(len(edges) - 1)
        bars_held = np.diff(self.track.traded, append=len(self.track.quotes.times) - 1)
        for run in range(len(edges) - 1):
            for chunk in self[edges[run] : edges[run + 1]]._chunks(len(self.track.times)):
                returns[run] += per_bar_returns(chunk.equity()).sum(axis=0)
                positions[run] += (chunk.positions() * bars_held).sum()
        return returns, positions

    def statement(self, cash: float) -> Statement:
        """Of the first lane."""
        track, quotes = self.track, self.track.quotes
        equity, fills = np.empty(len(track.times)), np.empty((len(track.traded), 3))
        positions, end = self[:1].positions()[0], len(quotes.table) - 1
        ledger.walk(quotes.table, quotes.costs, track.traded, positions, end, (0.0, cash, 0.0), equity, fills)
        rounds = np.flatnonzero(fills[:, ledger.TRADED])
        return Statement(equity, rounds, fills[rounds])

    def _chunks(self, per_lane: int) -> Iterator["Accounts"]:
        step = max(1, CHUNK // per_lane)
        return (self[first : first + step] for first in range(0, len(self), step))

    def _walk(self, positions: Floats, marks: Ints, summaries: Floats) -> Floats:
        quotes = self.track.quotes
        return ledger.walk_lanes(quotes.table, quotes.costs, self.track.traded, positions, marks, summaries)


def per_bar_returns(equity: Floats) -> Floats:
    """Simple returns along the last axis. A ruined account's are 0."""
    before = equity[..., :-1]
    return np.divide(equity[..., 1:], before, out=np.ones_like(before), where=before > 0) - 1
