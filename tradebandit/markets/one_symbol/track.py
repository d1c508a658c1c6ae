"""A track: one symbol's rounds on one schedule, as plain arrays that any worker can play."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tradebandit.engine import Floats, Ints, kernel
from tradebandit.markets.one_symbol import ledger
from tradebandit.markets.one_symbol.ledger import CLOSE, OPEN, Quotes

LEVEL = 1e-12
"""A move smaller than this share of the price is rounding, and counts as no move."""


@dataclass(frozen=True)
class Opening:
    """How things stand just before a track's first decision, where it continues an earlier one."""

    round: int
    held: float
    """The agent's position."""
    bots: Floats
    """(3, bots): each bot's position, the one its shadow account holds, and that one's share of equity."""


@dataclass(frozen=True)
class Track:
    quotes: Quotes
    decisions: Ints
    """The bar of each round."""
    advice: NDArray[Any]
    """(rounds, 2, bots): the position advised to an account that is out, and to one that is long."""
    learning: int = 0
    """How many of the first rounds are played without money."""
    out: int = 0
    """The position of the arm that is not long: 0, or −1 for a true short."""
    reward: float = 0.9
    """For a right call. A wrong one gets the rest of 1."""
    player: int = 0
    opening: Opening | None = None

    @property
    def rounds(self) -> int:
        return len(self.decisions)

    @property
    def bots(self) -> int:
        return self.advice.shape[2]

    @property
    def traded(self) -> Ints:
        """The bars of the decisions that are made with money."""
        return self.decisions[self.learning :]

    @property
    def times(self) -> NDArray[np.datetime64]:
        """Of the bars from the first decision with money on."""
        return self.quotes.times[self.traded[0] :].view("datetime64[ns]")

    @property
    def start(self) -> Opening:
        return self.opening or Opening(0, 0.0, np.zeros((3, self.bots)))

    @cached_property
    def rewards(self) -> Floats:
        """(rounds − 1, 2): for being out and for being long, in each finished round."""
        table = self.quotes.table
        filled = table[self.decisions[:-1] + 1, OPEN]
        move = table[self.decisions[1:], CLOSE] / filled - 1
        return np.where(
            np.column_stack([move < -LEVEL, move > LEVEL]), self.reward, round(1 - self.reward, 12)
        )

    def long_share(self, positions: Floats) -> Floats:
        """Positions as a mix of the two arms: 0 for out, 1 for long."""
        return (positions - self.out) / (1 - self.out)

    def rewards_of(self, positions: Floats) -> Floats:
        """For `positions` shaped (lanes, rounds with money): the reward of each finished round."""
        share = self.long_share(positions[:, :-1])
        away, long = self.rewards[self.learning :].T
        return share * long + (1 - share) * away

    @property
    def shadowed(self) -> Floats:
        """(bots, rounds): each bot's position in its own shadow account, which runs through every round."""
        return follow(self.advice, self.start.bots[0].copy())

    @property
    def alone(self) -> Floats:
        """(bots, rounds with money): each bot's position in an account of its own that starts in cash."""
        return follow(self.advice[self.learning :], np.zeros(self.bots))

    @cached_property
    def shadow(self) -> tuple[Floats, Floats]:
        """The shadow accounts' losses, (rounds, bots), and how they stand at the last decision."""
        accounts = self.start.bots[1:].copy()
        quotes = self.quotes
        return ledger.shadow_losses(
            quotes.table, quotes.costs, self.decisions, self.shadowed, accounts
        ), accounts

    def walk_moves(self) -> tuple[Floats, Floats]:
        """The summaries and growth of the four moves of a long-or-cash account; see `ledger.walk_moves`."""
        summaries, growth = ledger.walk_moves(self.quotes.table, self.quotes.costs, self.traded)
        summaries[:-1, :, ledger.REWARD] = self.rewards[self.learning :].repeat(2, axis=1)
        return summaries, growth

    moves = cached_property(walk_moves)

    def closing(self, held: float) -> Opening:
        """The opening of a later track that starts at this one's last decision, before which `held` stood."""
        before = self.shadowed[:, -2] if self.rounds > 1 else self.start.bots[0]
        return Opening(self.start.round + self.rounds - 1, held, np.vstack([before, self.shadow[1]]))


@kernel
def follow(advice: NDArray[Any], held: Floats) -> Floats:
    """The positions, (bots, rounds), of bots that each see only their own."""
    rounds, _, bots = advice.shape
    positions = np.empty((bots, rounds))
    for round in range(rounds):
        for bot in range(bots):
            positions[bot, round] = held[bot] = advice[round, int(held[bot] > 0), bot]
    return positions
