"""A track: one account's rounds on one schedule, as plain arrays that any worker can play."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tradebandit import ledger
from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.ledger import Book, Panel, Rules, Tape, Targets, Walked
from tradebandit.ledger.marking import TARGET, UNIT
from tradebandit.ledger.moves import Moves, walk_moves
from tradebandit.ledger.panel import CLOSE, OPEN
from tradebandit.ledger.summaries import REWARD
from tradebandit.markets.records import RUIN_LOSS
from tradebandit.markets.trading.lineup import Lineup

LEVEL = 1e-12
"""A move smaller than this share of the price is rounding, and counts as no move."""


@dataclass(frozen=True)
class Shadows:
    """The bots' own accounts, from the first round on. A ruined one starts again at the next decision."""

    units: Floats
    """(bots, marks)"""
    targets: Floats
    fills: np.ndarray
    ruins: list[tuple[int, int]]
    """The round and the bot."""


@dataclass(frozen=True, eq=False)
class Track:
    panel: Panel
    rules: Rules
    cash: float
    decisions: Ints
    """The bar of each round."""
    bots: Lineup
    learning: int = 0
    """How many of the first rounds are played without money."""
    out: int = 0
    """The position of the arm that is not long: 0, or −1 for a true short."""
    reward: float = 0.9
    """For a right call. A wrong one gets the rest of 1."""
    player: int = 0
    first_round: int = 0
    """With `held`, the agent's position before it: for a track that continues an earlier one."""
    held: float = 0.0

    @property
    def rounds(self) -> int:
        return len(self.decisions)

    @property
    def traded(self) -> Ints:
        """The bars of the decisions that are made with money."""
        return self.decisions[self.learning :]

    @property
    def first(self) -> int:
        return int(self.decisions[self.learning])

    @property
    def times(self) -> NDArray[np.datetime64]:
        """Of the bars from the first decision with money on."""
        return self.panel.dates[self.first :]

    @property
    def has_positions(self) -> bool:
        """Whether one position at each decision says all that the bots want."""
        return self.panel.symbols == 1 and bool(self.bots.polled.all())

    @property
    def shares_walks(self) -> bool:
        """Whether lanes that are always all in or all out can share the ledger's four walks."""
        return (
            self.panel.symbols == 1
            and not self.out
            and self.rules.is_free
            and self.rules.leverage == 1
            and not self.rules.at_close
        )

    @property
    def filled_at(self) -> Floats:
        """The one symbol's price for the decision of each finished round."""
        if self.rules.at_close:
            return self.panel.prices[CLOSE, 0, self.decisions[:-1]]
        return self.panel.prices[OPEN, 0, self.decisions[:-1] + 1]

    @cached_property
    def rewards(self) -> Floats:
        """(rounds − 1, 2): for being out of the one symbol, and for being long, in each finished round."""
        move = self.panel.prices[CLOSE, 0, self.decisions[1:]] / self.filled_at - 1
        return self._paid(np.column_stack([move < -LEVEL, move > LEVEL]))

    def long_share(self, positions: Floats) -> Floats:
        """Positions as a mix of the two arms: 0 for out, 1 for long."""
        return ((positions - self.out) / (1 - self.out)).clip(0, 1)

    def rewards_of(self, positions: Floats) -> Floats:
        """For `positions` shaped (lanes, the last so many rounds): the reward of each finished round."""
        share = self.long_share(positions[:, :-1])
        away, long = self.rewards[self.rounds - positions.shape[1] :].T
        return share * long + (1 - share) * away

    @cached_property
    def bot_rewards(self) -> Floats:
        """(rounds − 1, bots). Bots that trade between decisions are placed between the worst and the best."""
        if self.has_positions:
            return self.rewards_of(self.positions).T
        lead = self.losses.max(axis=1, keepdims=True) - self.losses
        span = lead.max(axis=1, keepdims=True, initial=0.0)
        return self._paid(np.divide(lead, span, out=np.full_like(lead, 0.5), where=span > LEVEL))

    def _paid(self, rightness: np.ndarray) -> Floats:
        return rightness * self.reward + (1 - rightness) * round(1 - self.reward, 12)

    @property
    def positions(self) -> Floats:
        """(bots, rounds): the sum of the weights that each bot itself wants."""
        return self._at_decisions.targets

    @cached_property
    def losses(self) -> Floats:
        """(rounds − 1, bots): minus the net log return of each bot's own account."""
        shadows = self._at_decisions
        with np.errstate(divide="ignore"):
            losses = np.minimum(-np.log(shadows.units[:, 1:] / shadows.units[:, :-1]), RUIN_LOSS).T
        for place in shadows.ruins:
            losses[place] = RUIN_LOSS
        return losses

    @cached_property
    def _at_decisions(self) -> Shadows:
        return self.shadows(self.decisions, fills=False)

    def tape(self) -> Tape:
        first = int(self.decisions[0])
        shadows = self.shadows(np.arange(first, self.panel.last + 1), fills=True)
        return Tape.of(first, shadows.units, shadows.fills)

    def shadows(self, marks: Ints, fills: bool) -> Shadows:
        """`marks` are bars, and include the decisions."""
        whole = self._walk_from(int(self.decisions[0]), np.arange(len(self.bots)), marks, fills)
        (units, targets), made, ruins = whole.paths, [whole.fills], []
        places = marks.searchsorted(self.decisions)
        for bot in np.flatnonzero(units[:, places[-1]] <= 0):
            while units[bot, places[-1]] <= 0:
                round = int((units[bot, places] <= 0).argmax())
                again = self._walk_from(int(self.decisions[round]), np.array([bot]), marks, fills)
                whole.paths[:, bot, places[round] :], again.fills["lane"] = again.paths[:, 0], bot
                made.append(again.fills)
                ruins.append((round - 1, int(bot)))
        if not ruins:
            return Shadows(units, targets, whole.fills, ruins)
        listed = np.concatenate(made, dtype=whole.fills.dtype)
        return Shadows(units, targets, listed[np.argsort(listed["lane"], kind="stable")], ruins)

    def _walk_from(self, first: int, bots: Ints, marks: Ints, fills: bool) -> Walked:
        """Those bots' own accounts, up to their next orders."""
        panel, rules, ahead = self.panel, self.rules.free, self.panel.last + 1
        rows, marks = (UNIT, TARGET), marks[marks >= first] - first

        def run(targets: Targets, lanes: int) -> Walked:
            book = Book.opened(lanes, panel.symbols)
            return ledger.walk(panel, rules, targets, first, ahead, book, rows=rows, marks=marks, fills=fills)

        return self.refusing_excess(self.bots.walk(bots, run), bots)

    def refusing_excess(self, walked: Walked, bots: Ints) -> Walked:
        """`walked`, of those bots, unless one asked for more than the leverage allows."""
        if not (excess := walked.book.accounts["excess"]).any():
            return walked
        lane = int((excess > 0).argmax())
        day = stamp(self.panel.dates[walked.book.accounts["excess_bar"][lane]])
        raise TradebanditError(
            f"The bot {self.bots.names[bots[lane]]} asks to hold {excess[lane]:.4g} times the equity on "
            f"{day}, but --leverage is {self.rules.leverage:g}. Lower its weights or its size, or raise "
            "--leverage.",
            "leverage",
        )

    @cached_property
    def moves(self) -> Moves:
        moves = walk_moves(self.panel, self.rules, self.traded)
        moves.summaries[:-1, :, REWARD] = self.rewards[self.learning :].repeat(2, axis=1)
        return moves
