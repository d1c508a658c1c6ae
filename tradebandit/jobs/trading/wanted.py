"""The trades that a bot wants on a track, and its advice once some are vetoed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tradebandit.engine import Bools, Floats, Ints
from tradebandit.markets.one_symbol import ledger
from tradebandit.markets.one_symbol.track import LEVEL, Track
from tradebandit.supervisor.cases import STILL_OPEN, Cases
from tradebandit.supervisor.features import MarketState


@dataclass(frozen=True)
class WantedTrades:
    """A trade is a run of rounds on one side, long or short, whatever the size of the position."""

    track: Track
    positions: Floats
    first: Ints
    """The round in which each trade is opened."""
    end: Ints
    """The round in which it is left, or the number of rounds if it never is."""

    @classmethod
    def of(cls, track: Track) -> list["WantedTrades"]:
        """For each bot alone. Rounds without money count, since they too can be learnt from."""
        wanted = []
        for positions in np.hstack([track.shadowed[:, : track.learning], track.alone]):
            sides = np.sign(positions) * (np.abs(positions) > LEVEL)
            changes = np.flatnonzero(np.diff(sides, prepend=0.0))
            invested = sides[changes] != 0
            wanted.append(
                cls(track, positions, changes[invested], np.append(changes, len(sides))[1:][invested])
            )
        return wanted

    def cases(self, state: MarketState) -> Cases:
        """Each result is the return of an account that makes only that trade, from cash to cash."""
        decisions, quotes = self.track.decisions, self.track.quotes
        closed = np.append(decisions + 1, STILL_OPEN)[self.end]
        closed[closed >= len(quotes.table)] = STILL_OPEN
        opened, results = decisions[self.first], np.full(len(closed), np.nan)
        equity, fills = np.empty(len(quotes.table)), np.empty((len(decisions), 3))
        for trade in np.flatnonzero(closed != STILL_OPEN):
            rounds = slice(self.first[trade], self.end[trade] + 1)
            held = self.positions[rounds].copy()
            held[-1] = 0.0
            (_, cash, _), _ = ledger.walk(
                quotes.table,
                quotes.costs,
                decisions[rounds],
                held,
                closed[trade],
                (0.0, 1.0, 0.0),
                equity,
                fills,
            )
            results[trade] = cash - 1
        return Cases(
            opened, closed, results, state.at(opened, np.sign(self.positions[self.first]).astype(int))
        )

    def mask(self, advice: NDArray[Any], allowed: Bools) -> None:
        """Change the bot's `advice`, (rounds, 2), to cash until each vetoed trade would have ended."""
        first, end = self.first[~allowed], self.end[~allowed]
        # Where the trade would have ended the bot finds itself in cash, and must not take that for a cue.
        leaving = end[end < len(advice)]
        advice[leaving, 0] = self.positions[leaving]
        for start, stop in zip(first, end, strict=True):
            advice[start:stop] = 0
