"""Add up the accounts of a basket's symbols. A single symbol is a basket of one."""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.evaluation.metrics import Period, merged_year, years_of
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.markets.one_symbol import ledger
from tradebandit.markets.one_symbol.accounts import CHUNK, Accounts
from tradebandit.markets.one_symbol.track import Track


class Basket:
    """Each symbol gets an equal part of the cash, and keeps its last value on days when it does not trade."""

    def __init__(self, symbols: Sequence[Symbol], tracks: Sequence[Track]) -> None:
        self.symbols, self.tracks = symbols, tracks
        self.times = reduce(np.union1d, (track.times for track in tracks))
        paces = [(track.times, one.prices.bars_per_year) for track, one in zip(tracks, symbols, strict=True)]
        self.bars_per_year = merged_year(self.times, paces)

    def period(self, best_growth: float) -> Period:
        rounds = sum(len(track.traded) - 1 for track in self.tracks)
        cash = self.symbols[0].settings.cash
        return Period(
            len(self.times) - 1, years_of(self.times), self.bars_per_year, rounds, cash, best_growth
        )

    def equity(self, parts: Sequence[Accounts], marks: Ints | slice = slice(None)) -> Floats:
        """(lanes, marks): the growth of the whole at those of `times`."""
        total = sum(part.equity(places[marks]) for part, places in zip(parts, self._places, strict=True))
        return np.asarray(total) / len(parts)

    def summaries(self, parts: Sequence[Accounts], of_parts: Sequence[Floats]) -> Floats:
        """Summaries of the whole, given those of the parts."""
        if len(parts) == 1:
            return of_parts[0]
        whole = np.sum(of_parts, axis=0)
        whole[:, [ledger.FEES, ledger.INVESTED]] = 0
        for track, summaries in zip(self.tracks, of_parts, strict=True):
            first, last = np.searchsorted(self.times, track.times[[0, -1]])
            stretch = (last - first) / (len(track.times) - 1)
            whole[:, ledger.INVESTED] += summaries[:, ledger.INVESTED] * stretch / len(parts)
            whole[:, ledger.FEES] += summaries[:, ledger.FEES] / len(parts)
        step = max(1, CHUNK // len(self.times))
        for first in range(0, len(whole), step):
            lanes = slice(first, first + step)
            for path, summary in zip(self.equity([part[lanes] for part in parts]), whole[lanes], strict=True):
                ledger.summarise(path, self._interest, summary)
        return whole

    @cached_property
    def _places(self) -> list[Ints]:
        """For each symbol, its latest bar at each of `times`."""
        return [(np.searchsorted(track.times, self.times, "right") - 1).clip(0) for track in self.tracks]

    @cached_property
    def _interest(self) -> Floats:
        """What the whole would earn on each bar if every part stayed in cash."""
        cash = self.equity(
            [Accounts.holding(track, np.zeros((1, len(track.traded)))) for track in self.tracks]
        )[0]
        return np.append(0.0, cash[1:] / cash[:-1] - 1)
