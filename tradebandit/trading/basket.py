"""Add up the accounts of a basket's parts. A single account is a basket of one."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.evaluation.metrics import Period, merged_year, years_of
from tradebandit.ledger import Statement
from tradebandit.ledger.marking import EQUITY, GROSS, UNIT
from tradebandit.ledger.summaries import FEES, FIELDS, TRADES, summarise
from tradebandit.markets.trading.accounts import CHUNK, Accounts, per_bar_returns
from tradebandit.markets.trading.track import Track


class Basket:
    """Each part has an equal share of the cash, and keeps its last value on days when it does not trade."""

    def __init__(self, tracks: Sequence[Track], bars_per_year: Sequence[float]) -> None:
        self.tracks, self.cash = tracks, sum(track.cash for track in tracks)
        self.times = (
            tracks[0].times
            if len(tracks) == 1
            else np.unique(np.concatenate([track.times for track in tracks]))
        )
        self.bars_per_year = merged_year(
            self.times, zip((one.times for one in tracks), bars_per_year, strict=True)
        )
        self._has_deposits = any(len(track.rules.deposits) for track in tracks)

    def period(self, best_growth: float = np.nan) -> Period:
        rounds = sum(len(track.traded) - 1 for track in self.tracks)
        return Period(
            len(self.times) - 1, years_of(self.times), self.bars_per_year, rounds, self.cash, best_growth
        )

    def units(self, parts: Sequence[Accounts], marks: Ints | slice = slice(None)) -> Floats:
        """(lanes, marks): the value of a unit of the whole at those of `times`."""
        if self._has_deposits and len(parts) > 1:
            return np.concatenate([self._curves(chunk)[0][:, marks] for chunk in self._chunks(parts)])
        total = reduce(
            np.add, (part.equity(places[marks]) for part, places in zip(parts, self.places, strict=True))
        )
        return total / len(parts)

    def summaries(self, parts: Sequence[Accounts], of_parts: Sequence[Floats]) -> Floats:
        """Summaries of the whole, given those of the parts."""
        if len(parts) == 1:
            return of_parts[0]
        whole, first = np.sum(of_parts, axis=0), 0
        whole[:, FEES] /= len(parts)
        for chunk in self._chunks(parts):
            units, equity, gross = self._curves(chunk)
            summarise(units, equity, gross, self.interest, whole[first : first + len(chunk[0])])
            first += len(chunk[0])
        return whole

    def curves(self, statements: Sequence[Statement]) -> Floats:
        """(3, times): a unit's value, the equity and the value held, of the whole."""
        paths = (np.array([one.units, one.equity, one.gross])[:, None] for one in statements)
        if len(statements) == 1:
            return next(paths)[:, 0]
        return self._added(path[:, :, places] for path, places in zip(paths, self.places, strict=True))[:, 0]

    def summary(self, statements: Sequence[Statement]) -> Floats:
        """(1, the ledger's fields) of the whole, but for the reward."""
        summary = np.zeros((1, FIELDS))
        units, equity, gross = np.ascontiguousarray(self.curves(statements)[:, None])
        summarise(units, equity, gross, self.interest, summary)
        summary[0, FEES] = sum(one.fills["fee"].sum() for one in statements) / self.cash
        summary[0, TRADES] = sum(len(one.fills) for one in statements)
        return summary

    @cached_property
    def places(self) -> list[Ints]:
        """For each part, its latest bar at each of `times`, counted from its first decision."""
        if len(self.tracks) == 1:
            return [np.arange(len(self.times))]
        return [(np.searchsorted(track.times, self.times, "right") - 1).clip(0) for track in self.tracks]

    @cached_property
    def interest(self) -> Floats:
        """What the whole would earn on each bar if every part stayed in cash."""
        own = [np.append(0.0, track.panel.interest[track.first + 1 : -1]) for track in self.tracks]
        if len(own) == 1:
            return own[0]
        cash = sum(np.cumprod(1 + rates)[places] for rates, places in zip(own, self.places, strict=True))
        return np.append(0.0, per_bar_returns(np.asarray(cash)))

    def _chunks(self, parts: Sequence[Accounts]) -> Iterable[list[Accounts]]:
        step = max(1, CHUNK // len(self.times))
        return ([part[first : first + step] for part in parts] for first in range(0, len(parts[0]), step))

    def _curves(self, parts: Sequence[Accounts]) -> Floats:
        """As `curves`, for all lanes: (3, lanes, times)."""
        if self._has_deposits:
            return self._added(
                part.paths((UNIT, EQUITY, GROSS), places)
                for part, places in zip(parts, self.places, strict=True)
            )
        totals = np.zeros((2, len(self.times), len(parts[0])))
        for part, places in zip(parts, self.places, strict=True):
            part.add_to(totals, places)
        units = totals[0].T / self.cash
        units[:, 0] = 1.0
        return np.array([units, totals[0].T, totals[1].T], order="C")

    def _added(self, paths: Iterable[Floats]) -> Floats:
        """The whole earns each part's return in proportion to its equity, whatever is paid in."""

        def with_gains(path: Floats) -> Floats:
            path[0, :, 1:] = path[1, :, :-1] * per_bar_returns(path[0])
            return path

        total = reduce(np.add, map(with_gains, paths))
        units, equity, _ = total
        if self._has_deposits:
            units[:, 1:] = np.cumprod(1 + units[:, 1:] / equity[:, :-1].clip(1e-300), axis=1)
        else:
            units[:] = equity / self.cash
        units[:, 0] = 1.0
        return np.ascontiguousarray(total)
