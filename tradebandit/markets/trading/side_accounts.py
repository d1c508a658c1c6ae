"""Accounts that are always long or out, recorded as bits."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats, Ints, kernel
from tradebandit.ledger.moves import BLOCK, growth_by_round, join_moves
from tradebandit.markets.trading.accounts import PositionAccounts


@dataclass(frozen=True, eq=False)
class SideAccounts(PositionAccounts):
    """`record` packs `BLOCK` rounds to a byte, (blocks, lanes)."""

    def positions(self) -> Floats:
        track = self.track
        in_byte = np.where(np.arange(256)[:, None] >> np.arange(1, BLOCK + 1) & 1, 1.0, track.out)
        rounds = in_byte.take(self.record.T, axis=0).reshape(len(self), -1)
        return np.ascontiguousarray(rounds[:, track.learning : track.rounds])


@dataclass(frozen=True, eq=False)
class LongOrCashAccounts(SideAccounts):
    """Every lane makes one of four moves in a round, so the lanes share the ledger's four walks."""

    def summaries(self) -> Floats:
        return join_moves(self.track.moves.summaries, self.track.learning, self._sides)

    def growth(self) -> Floats:
        track, totals = self.track, np.zeros((1, 1, len(self)))
        growth, rounds = growth_by_round(track.panel, track.rules, track.traded), len(track.traded)
        _chain(self._sides, track.learning, np.arange(rounds), growth, np.array([rounds]), 1.0, totals)
        return totals[0, 0]

    def equity(self, marks: Ints | None = None) -> Floats:
        marks = np.arange(len(self.track.times)) if marks is None else marks
        totals = np.zeros((1, len(marks), len(self)))
        self._chain(totals, marks, 1.0)
        return totals[0].T

    def add_to(self, totals: Floats, marks: Ints) -> None:
        self._chain(totals, marks, self.track.cash)

    def _chain(self, totals: Floats, marks: Ints, cash: float) -> None:
        track = self.track
        _chain(
            self._sides, track.learning, track.traded - track.first, track.moves.growth, marks, cash, totals
        )

    def summed_returns(self, edges: Ints) -> tuple[Floats, Floats]:
        track = self.track
        return _sum_moves(
            self._sides, edges, track.learning, track.traded - track.traded[0], track.moves.growth
        )

    @property
    def _sides(self) -> Ints:
        return np.ascontiguousarray(self.record)


@kernel
def _chain(
    sides: Ints, skipped: int, starts: Ints, growth: Floats, marks: Ints, cash: float, totals: Floats
) -> None:
    """Add the equity at each of the rising `marks` to `totals[0]`, and the value held to any `totals[1]`."""
    lanes = sides.shape[1]
    equity, moves, mark = np.empty(lanes), np.zeros(lanes, np.uint8), 0
    for lane in range(lanes):
        equity[lane] = cash
    for round in range(len(starts)):
        block, step = divmod(round + skipped, BLOCK)
        mask = 3 if round else 2  # the money starts in cash
        for lane in range(lanes):
            moves[lane] = (sides[block, lane] >> step) & mask
        end = starts[round + 1] if round + 1 < len(starts) else len(growth) - 1
        while mark < len(marks) and marks[mark] <= end:
            out, sold, bought, kept = growth[marks[mark]]
            worth, held, both = totals[0, mark], totals[-1, mark], len(totals) > 1 and marks[mark] > 0
            for lane in range(lanes):
                move = moves[lane]
                worth[lane] += equity[lane] * (
                    (kept if move & 1 else bought) if move & 2 else (sold if move & 1 else out)
                )
            for lane in range(lanes if both else 0):
                held[lane] += equity[lane] * (
                    (kept if moves[lane] & 1 else bought) if moves[lane] & 2 else 0.0
                )
            mark += 1
        for lane in range(lanes):
            equity[lane] *= growth[end, moves[lane]]


@kernel
def _sum_moves(sides: Ints, edges: Ints, skipped: int, starts: Ints, growth: Floats) -> tuple[Floats, Floats]:
    returns = np.zeros((len(edges) - 1, len(growth) - 1))
    positions = np.zeros(len(edges) - 1)
    moves = growth.copy()
    for round in range(len(starts)):
        end = starts[round + 1] if round + 1 < len(starts) else len(growth) - 1
        for bar in range(starts[round] + 1, end + 1):
            for move in range(4):
                before = growth[bar - 1, move] if bar - 1 > starts[round] else 1.0
                moves[bar, move] = growth[bar, move] / before - 1
    for run in range(len(edges) - 1):
        lanes = edges[run + 1] - edges[run]
        held = 0
        for round in range(len(starts)):
            block, step = divmod(round + skipped, BLOCK)
            codes = sides[block, edges[run] : edges[run + 1]]
            now, both = np.uint8(2 << step), np.uint8(3 << step)
            long = kept = np.int32(0)
            for lane in range(len(codes)):
                long = np.int32(long + np.int32(codes[lane] & now == now))
                kept = np.int32(kept + np.int32(codes[lane] & both == both))
            kept = np.int32(kept if round else 0)
            sold, bought = held - kept, long - kept
            end = starts[round + 1] if round + 1 < len(starts) else len(growth) - 1
            for bar in range(starts[round] + 1, end + 1):
                away = (lanes - long - sold) * moves[bar, 0] + sold * moves[bar, 1]
                returns[run, bar - 1] = away + bought * moves[bar, 2] + kept * moves[bar, 3]
            positions[run] += long * (end - starts[round])
            held = int(long)
    return returns, positions
