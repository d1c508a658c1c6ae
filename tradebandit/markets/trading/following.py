"""Trading with the bots as the arms: follow the one drawn, or hold a blend of them all."""

from collections.abc import Sequence

import numpy as np

from tradebandit.engine import ROUND, Choice, Context, Feedback, Floats, Game, Ints, Policy, kernel
from tradebandit.ledger.panel import CLOSE
from tradebandit.markets.trading.accounts import Accounts, CopyAccounts, PositionAccounts
from tradebandit.markets.trading.market import TradingMarket
from tradebandit.markets.trading.track import Track
from tradebandit.schedule import DAY


class BotMarket(TradingMarket):
    """Each bot runs an account of its own, so every arm's result is known every round.

    A policy that mixes is told those accounts' net log losses. One that draws is told 1 − reward, which has
    the scale that the textbook policies assume. For one that needs "years" or "returns", the feedback's
    `extra` is a `ROUND` for each lane; with "returns", the context's has the bots' positions.
    """

    gives = frozenset({"losses", "returns", "years"})

    def __init__(self, tracks: Sequence[Track], seeds: Sequence[Ints], policy: Policy, band: float) -> None:
        super().__init__(tracks, seeds)
        bots, lanes, rounds = len(tracks[0].bots), self.lanes.count, len(self.rounds)
        self.game = Game(arms=bots, lanes=self.lanes, gives=self.gives)
        self.mixes = mixes = policy.mixes
        self._band = float(band) if mixes else 0.0
        self._copies = not ("returns" in policy.needs or all(track.has_positions for track in tracks))
        self._positions = self.side_by_side([track.positions.T for track in tracks])
        self._rewards = self.side_by_side([track.bot_rewards for track in tracks])
        self._losses = np.zeros((rounds, len(tracks), 0))
        if "losses" in policy.needs:
            self._losses = (
                self.side_by_side([track.losses for track in tracks]) if mixes else 1 - self._rewards
            )
        widths = np.diff(self.edges)
        self._shown = self._facts = None
        if "returns" in policy.needs:
            self._shown = np.ascontiguousarray(self._positions.swapaxes(1, 2).repeat(widths, axis=2))
        if {"returns", "years"} & policy.needs:
            self._facts = self.side_by_side([_rounds(track) for track in tracks]).repeat(widths, axis=1)
        self._aims = np.zeros((1 if self._copies else rounds, lanes))
        self._choices = np.zeros(
            (rounds if self._copies else 0, *[bots][:mixes], lanes), float if mixes else np.int32
        )
        self._reward, self._lane_losses = np.empty(lanes), np.empty((self._losses.shape[2], lanes))

    def show(self, round: int) -> Context:
        return Context(round, extra=None if self._shown is None else self._shown[round - self.rounds.start])

    def pay(self, context: Context, choice: Choice) -> Feedback:
        row = context.round - self.rounds.start
        if self._copies:
            self._choices[row] = choice.probabilities if self.mixes else choice.arm
        _pay(
            self._positions, self._rewards, self._losses, row, self.edges,
            np.ascontiguousarray(choice.probabilities), choice.arm, self._aims, self._reward,
            self._lane_losses,
        )  # fmt: skip
        return Feedback(self._reward, self._lane_losses, None if self._facts is None else self._facts[row])

    def accounts(self, track: int) -> Accounts:
        own, lanes, band = self.tracks[track], self.lanes_of(track), self._band
        if self._copies:
            return CopyAccounts(own, self._choices[: own.rounds, ..., lanes], band)
        # Near either end go all the way, or the last few percent never trade.
        aims = self._aims[: own.rounds, lanes]
        aims[aims >= 1 - band / 2], aims[aims <= own.out + band / 2] = 1.0, own.out
        return PositionAccounts(own, aims, band)

    def weights(self, policy: object, choice: Choice) -> Floats:
        return choice.probabilities

    def explain(
        self, track: int, positions: Floats, weights: Floats, chances: Floats
    ) -> tuple[Floats, Floats]:
        own = self.tracks[track]
        advice = own.positions.T[own.learning :]
        return advice, (weights * own.long_share(advice)).sum(axis=1).clip(0, 1)


def _rounds(track: Track) -> np.ndarray:
    """A `ROUND` for each finished round. Its returns are those of the first symbol."""
    panel, starts, ends = track.panel, track.decisions[:-1], track.decisions[1:]
    rounds = np.zeros(len(starts), ROUND)
    if not len(starts):
        return rounds
    bars, close = slice(starts[0] + 1, ends[-1] + 1), panel.prices[CLOSE, 0]

    def by_round(values: Floats) -> Floats:
        return np.add.reduceat(values, starts - starts[0])

    rounds["years"] = np.diff(panel.times[track.decisions]) / (365.25 * DAY)
    rounds["interest"] = by_round(panel.interest[bars])
    rounds["before_fill"] = np.log(track.filled_at / close[starts])
    rounds["after_fill"] = np.log(close[ends] / track.filled_at) - rounds["interest"]
    rounds["squares"] = by_round(np.log(close[bars] / close[starts[0] : ends[-1]]) ** 2)
    rounds["trading_cost"] = track.rules.fee + track.rules.slippage
    rounds["borrow_cost"] = by_round(track.rules.borrow * panel.years[bars])
    return rounds


@kernel
def _pay(
    positions: Floats,
    rewards: Floats,
    losses: Floats,
    row: int,
    edges: Ints,
    probabilities: Floats,
    arm: Ints,
    aims: Floats,
    reward: Floats,
    lane_losses: Floats,
) -> None:
    for track in range(len(edges) - 1):
        for lane in range(edges[track], edges[track + 1]):
            wanted = earned = 0.0
            if len(arm):
                wanted, earned = positions[row, track, arm[lane]], rewards[row, track, arm[lane]]
            else:
                for bot in range(len(probabilities)):
                    wanted += probabilities[bot, lane] * positions[row, track, bot]
                    earned += probabilities[bot, lane] * rewards[row, track, bot]
            aims[min(row, len(aims) - 1), lane], reward[lane] = wanted, earned
        for bot in range(len(lane_losses)):
            for lane in range(np.uint64(edges[track]), np.uint64(edges[track + 1])):
                lane_losses[bot, lane] = losses[row, track, bot]
