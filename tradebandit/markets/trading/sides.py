"""Trading with two arms, out and long, and the bots as experts who advise one of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Ints, kernel
from tradebandit.ledger.moves import BLOCK
from tradebandit.ledger.targets import BUY, SELL
from tradebandit.markets.trading.accounts import Accounts
from tradebandit.markets.trading.market import TradingMarket
from tradebandit.markets.trading.side_accounts import LongOrCashAccounts, SideAccounts
from tradebandit.markets.trading.track import Track


class SideMarket(TradingMarket):
    gives = frozenset({"advice"})

    def __init__(self, tracks: Sequence[Track], seeds: Sequence[Ints]) -> None:
        super().__init__(tracks, seeds)
        bots, lanes = len(tracks[0].bots), self.lanes.count
        self.game = Game(arms=2, lanes=self.lanes, gives=self.gives, experts=bots)
        self.rewards = self.side_by_side([track.rewards for track in tracks])
        self._advised = self.side_by_side([_advised_arms(track) for track in tracks])
        self._held = (self.opening_positions > 0).astype(np.int8)
        self._record = np.zeros((-(-len(self.rounds) // BLOCK), lanes), np.uint8)
        self._advice = np.empty((bots, lanes), np.int8)
        self._feedback = Feedback(self.lanes.spread(0))

    def show(self, round: int) -> Context:
        _advise(self._advised, round - self.rounds.start, self.edges, self._held, self._advice)
        return Context(round, self._advice)

    def pay(self, context: Context, choice: Choice) -> Feedback:
        row = context.round - self.rounds.start
        _pay(self.rewards, row, self.edges, choice.arm, self._held, self._record, self._feedback.reward)
        return self._feedback

    def accounts(self, track: int) -> Accounts:
        blocks = -(-self.tracks[track].rounds // BLOCK)
        kind = LongOrCashAccounts if self.tracks[track].shares_walks else SideAccounts
        return kind(self.tracks[track], self._record[:blocks, self.lanes_of(track)])

    def weights(self, policy: Any, choice: Choice) -> Floats:
        return policy.weights

    def explain(
        self, track: int, positions: Floats, weights: Floats, chances: Floats
    ) -> tuple[Floats, Floats]:
        own = self.tracks[track]
        held = np.concatenate([[own.held], positions[:-1]]) > 0
        arms = self._advised[np.arange(own.learning, own.rounds), track, held.astype(int)]
        return np.where(arms, 1.0, own.out), chances


def _advised_arms(track: Track) -> Ints:
    """(rounds, 2, bots): the arm advised to an agent that is out, and to one that is long.

    Only a polled bot minds which it is. Another's fractional target counts for the nearer arm.
    """
    bots = track.bots
    arms = np.empty((track.rounds, 2, len(bots)), np.int8)
    if not bots.polled.all():
        arms[:] = (track.positions > 0 if track.out else track.positions >= 0.5).T[:, None]
    for places, targets in bots.groups:
        if (own := bots.polled[places]).any():
            flags = np.broadcast_to(targets.signals[:, 0], (len(places), len(targets.bars)))[own]
            flags = flags[:, targets.bars.searchsorted(track.decisions)].T
            arms[:, 0, places[own]], arms[:, 1, places[own]] = flags & BUY != 0, flags & SELL == 0
    if track.learning:
        arms[track.learning, 1] = arms[track.learning, 0]  # the money starts in cash
    return arms


@kernel
def _advise(advised: Ints, row: int, edges: Ints, held: Ints, advice: Ints) -> None:
    for track in range(len(edges) - 1):
        first, last = np.uint64(edges[track]), np.uint64(edges[track + 1])  # unsigned indices vectorise
        for bot in range(len(advice)):
            when_out, when_long = advised[row, track, 0, bot], advised[row, track, 1, bot]
            for lane in range(first, last):
                advice[bot, lane] = when_long if held[lane] else when_out


@kernel
def _pay(rewards: Floats, row: int, edges: Ints, arm: Ints, held: Ints, record: Ints, reward: Floats) -> None:
    block, step = divmod(row, BLOCK)
    bit = np.uint8(2 << step)
    if step == 0:
        for lane in range(len(arm)):
            record[block, lane] = held[lane]
    for lane in range(len(arm)):
        held[lane] = arm[lane]
    for lane in range(len(arm)):
        record[block, lane] |= bit if held[lane] else np.uint8(0)
    for track in range(len(edges) - 1):
        for_out, for_long = rewards[row, track, 0], rewards[row, track, 1]
        for lane in range(np.uint64(edges[track]), np.uint64(edges[track + 1])):
            reward[lane] = for_long if arm[lane] else for_out
