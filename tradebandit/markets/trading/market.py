"""What the two trading markets share: many tracks side by side, each with its own run of lanes."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from tradebandit.engine import Choice, Floats, Ints, Lanes, Market
from tradebandit.markets.trading.accounts import Accounts
from tradebandit.markets.trading.track import Track


class TradingMarket(Market):
    """A track's last round, and any rounds past its end, pay nothing that is ever counted."""

    def __init__(self, tracks: Sequence[Track], seeds: Sequence[Ints]) -> None:
        widths = [len(some) for some in seeds]
        self.tracks = tracks
        self.edges = np.cumsum([0, *widths])
        self.lanes = Lanes(np.concatenate(seeds), np.repeat([track.player for track in tracks], widths))
        first = tracks[0].first_round
        self.rounds = range(first, first + max(track.rounds for track in tracks))
        self.opening_positions = np.repeat([track.held for track in tracks], widths)

    def side_by_side(self, tables: Sequence[np.ndarray]) -> np.ndarray:
        """One table a track, each with a row a round, as one array shaped (rounds, tracks, ...)."""
        joined = np.zeros((len(self.rounds), len(tables), *tables[0].shape[1:]), tables[0].dtype)
        for index, table in enumerate(tables):
            joined[: len(table), index] = table
        return joined

    def lanes_of(self, track: int) -> slice:
        return slice(self.edges[track], self.edges[track + 1])

    @abstractmethod
    def accounts(self, track: int) -> Accounts:
        """What the lanes of that track chose."""

    @abstractmethod
    def weights(self, policy: object, choice: Choice) -> Floats:
        """(bots, lanes): the weight behind each bot in a choice."""

    @abstractmethod
    def explain(
        self, track: int, positions: Floats, weights: Floats, chances: Floats
    ) -> tuple[Floats, Floats]:
        """For one lane's rounds with money: the bots' advice as it saw it, and its chance of going long.

        `weights` and the advice are (rounds, bots); `chances` is the probability of the last arm.
        """
