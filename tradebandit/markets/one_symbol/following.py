"""Trading with the bots as the arms: follow the one drawn, or hold a blend of them all."""

from collections.abc import Sequence

import numpy as np

from tradebandit.engine import ROUND, Choice, Context, Feedback, Floats, Game, Ints, Policy, kernel
from tradebandit.markets.one_symbol.accounts import Accounts
from tradebandit.markets.one_symbol.ledger import BORROW, CLOSE, INTEREST, OPEN
from tradebandit.markets.one_symbol.market import TradingMarket
from tradebandit.markets.one_symbol.track import Track
from tradebandit.schedule import DAY


class BotMarket(TradingMarket):
    """Each bot runs a shadow account, so every arm's result is known every round.

    A policy that mixes is told the accounts' net log losses. One that draws is told 1 − reward, which has
    the scale that the textbook policies assume. One that needs "returns" finds the bots' positions in the
    context's `extra`, and the rows of `_returns` in the feedback's.
    """

    gives = frozenset({"losses", "returns"})

    def __init__(self, tracks: Sequence[Track], seeds: Sequence[Ints], policy: Policy, band: float) -> None:
        super().__init__(tracks, seeds)
        bots, lanes = tracks[0].bots, self.lanes.count
        self.game = Game(arms=bots, lanes=self.lanes, gives=self.gives)
        self.mixes = mixes = policy.mixes
        self._band = float(band) if mixes else 0.0
        self._positions = self.side_by_side([track.shadowed.T for track in tracks])
        self._losses = np.zeros((len(self.rounds), len(tracks), 0))
        if "losses" in policy.needs:
            self._losses = self.side_by_side([t.shadow[0] if mixes else _missed(t) for t in tracks])
        self._shown = self._returns = None
        if "returns" in policy.needs:
            self._shown = self._by_lane(self._positions)
            self._returns = self.side_by_side([_returns(t) for t in tracks]).repeat(
                np.diff(self.edges), axis=1
            )
        self._first_traded = np.array([track.learning or -1 for track in tracks])
        self._held = self.opening_positions.astype(np.float64)
        self._record = np.zeros((len(self.rounds), lanes))
        self._reward, self._lane_losses = np.empty(lanes), np.empty((self._losses.shape[2], lanes))

    def show(self, round: int) -> Context:
        return Context(round, extra=None if self._shown is None else self._shown[round - self.rounds.start])

    def pay(self, context: Context, choice: Choice) -> Feedback:
        row = context.round - self.rounds.start
        _pay(
            self._positions, self.rewards, self._losses, row, self.edges, self._first_traded,
            float(self.tracks[0].out), self._band, np.ascontiguousarray(choice.probabilities), choice.arm,
            self._held, self._record, self._reward, self._lane_losses,
        )  # fmt: skip
        return Feedback(
            self._reward, self._lane_losses, None if self._returns is None else self._returns[row]
        )

    def accounts(self, track: int) -> Accounts:
        return Accounts(self.tracks[track], self._record[: self.tracks[track].rounds, self.lanes_of(track)])

    def weights(self, policy: object, choice: Choice) -> Floats:
        return choice.probabilities

    def explain(
        self, track: int, positions: Floats, weights: Floats, chances: Floats
    ) -> tuple[Floats, Floats]:
        own = self.tracks[track]
        advice = own.shadowed.T[own.learning :]
        return advice, (weights * own.long_share(advice)).sum(axis=1).clip(0, 1)

    def _by_lane(self, table: Floats) -> Floats:
        """From (rounds, tracks, rows) to (rounds, rows, lanes)."""
        return np.ascontiguousarray(table.swapaxes(1, 2).repeat(np.diff(self.edges), axis=2))


def _returns(track: Track) -> np.ndarray:
    """For each finished round: the log returns net of interest before the fill and after it, the summed
    squares of its bars' log returns, the years it took, the cost of a trade, and the cost of being short.
    """
    starts, ends = track.decisions[:-1], track.decisions[1:]
    if not len(starts):
        return np.zeros(0, ROUND)
    table = track.quotes.table
    bars = table[starts[0] : ends[-1] + 1]

    def by_round(values: Floats) -> Floats:
        return np.add.reduceat(values, starts - starts[0])

    filled = table[starts + 1, OPEN]
    before = np.log(filled / table[starts, CLOSE])
    after = np.log(table[ends, CLOSE] / filled) - by_round(bars[1:, INTEREST])
    squares = by_round(np.log(bars[1:, CLOSE] / bars[:-1, CLOSE]) ** 2)
    years = np.diff(track.quotes.times[track.decisions]) / (365.25 * DAY)
    cost = np.full(len(starts), sum(track.quotes.costs))
    return np.column_stack([years, 0 * years, before, after, squares, cost, by_round(bars[1:, BORROW])]).view(
        ROUND
    )[:, 0]


def _missed(track: Track) -> Floats:
    share = track.long_share(track.shadowed.T[:-1])
    return 1 - (share * track.rewards[:, 1:] + (1 - share) * track.rewards[:, :1])


@kernel
def _banded(wanted: float, held: float, out: float, band: float) -> float:
    """Stay put within the band. Near either end go all the way, or the last few percent never trade."""
    if wanted >= 1 - band / 2:
        return 1.0
    if wanted <= out + band / 2:
        return out
    return wanted if abs(wanted - held) > band + 1e-12 else held


@kernel
def _pay(
    positions: Floats,
    rewards: Floats,
    losses: Floats,
    row: int,
    edges: Ints,
    first_traded: Ints,
    out: float,
    band: float,
    probabilities: Floats,
    arm: Ints,
    held: Floats,
    record: Floats,
    reward: Floats,
    lane_losses: Floats,
) -> None:
    for track in range(len(edges) - 1):
        for lane in range(edges[track], edges[track + 1]):
            wanted = 0.0
            if len(arm):
                wanted = positions[row, track, arm[lane]]
            else:
                for bot in range(len(probabilities)):
                    wanted += probabilities[bot, lane] * positions[row, track, bot]
            before = 0.0 if row == first_traded[track] else held[lane]
            record[row, lane] = held[lane] = _banded(wanted, before, out, band)
            share = (held[lane] - out) / (1 - out)
            reward[lane] = share * rewards[row, track, 1] + (1 - share) * rewards[row, track, 0]
        for bot in range(len(lane_losses)):
            for lane in range(np.uint64(edges[track]), np.uint64(edges[track + 1])):
                lane_losses[bot, lane] = losses[row, track, bot]
