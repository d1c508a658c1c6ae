"""Play many runs in batches of the right width, and keep what each chose."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from tradebandit import engine
from tradebandit.engine import Choice, Context, Feedback, Floats, Ints, PerLane, Policy
from tradebandit.errors import TradebanditError
from tradebandit.ledger.moves import BLOCK
from tradebandit.markets.trading.accounts import Accounts
from tradebandit.markets.trading.market import TradingMarket
from tradebandit.markets.trading.track import Track
from tradebandit.trading.agents import Agent

BATCH_LANES = 4096
"""Wide enough to hide Python's cost a round, and narrow enough for the processor's cache."""
BATCH_BYTES = 500_000_000
MOST_RECORD_BYTES = 4e9
STRIDE = 2000
"""Rounds between two reports of progress."""


@dataclass(frozen=True)
class Runs:
    """Lanes that play one track."""

    track: Track
    seeds: Ints
    learning_rate: PerLane
    exploration: PerLane
    logged: bool = False
    """Whether to keep the reasons behind the first lane's decisions."""

    def __getitem__(self, lanes: slice) -> "Runs":
        rate, exploration = (
            np.broadcast_to(rate, len(self.seeds))[lanes] for rate in (self.learning_rate, self.exploration)
        )
        return Runs(self.track, self.seeds[lanes], rate, exploration, self.logged and not lanes.start)


@dataclass(frozen=True)
class Reasons:
    """Behind one lane's decisions with money. The last two are (rounds, bots)."""

    probability: Floats
    """Of going long or, for a blend, its long share."""
    advice: Floats
    weights: Floats


@dataclass(frozen=True)
class Played:
    accounts: Accounts
    reasons: Reasons | None = None


class Log:
    """Watches the first lane of one of a market's tracks."""

    def __init__(self, market: TradingMarket, policy: Policy, track: int = 0) -> None:
        self._market, self._policy, self._index, self._lane = market, policy, track, int(market.edges[track])
        self._first = market.rounds.start
        self._weights = np.zeros((len(market.rounds), len(market.tracks[track].bots)))
        self._chances = np.zeros(len(market.rounds))

    def __call__(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        row = context.round - self._first
        self._weights[row] = self._market.weights(self._policy, choice)[:, self._lane]
        self._chances[row] = choice.probabilities[-1, self._lane]

    def reasons(self) -> Reasons:
        track = self._market.tracks[self._index]
        positions = self._market.accounts(self._index)[:1].positions()
        rounds = slice(track.learning, track.rounds)
        weights = self._weights[rounds]
        advice, chances = self._market.explain(self._index, positions[0], weights, self._chances[rounds])
        return Reasons(chances, advice, weights)


def spread_over(tracks: Sequence[Track], seeds: int) -> list[Ints]:
    """The seeds that play each start day's track: dealt out in turn, so that no day goes without."""
    return [np.arange(day, max(seeds, len(tracks)), len(tracks)) % seeds for day in range(len(tracks))]


def play_runs(
    agent: Agent, runs: Sequence[Runs], advance: Callable[[float], None] | None = None
) -> list[Played]:
    """What each of `runs` chose. `advance` is told of each lot of lanes times rounds played."""
    pieces = [piece for batch in _batches(agent, runs) for piece in _play_batch(agent, batch, advance)]
    played = []
    for _, same in groupby(pieces, key=lambda piece: piece[0]):
        first, *others = (piece for _, piece in same)
        if others:
            record = np.concatenate([piece.accounts.record for piece in (first, *others)], axis=-1)
            first = replace(first, accounts=replace(first.accounts, record=record))
        played.append(first)
    return played


def refuse_huge_record(agent: Agent, lanes: int, rounds: int) -> None:
    if (size := lanes * _lane_bytes(agent, rounds)) > MOST_RECORD_BYTES:
        raise TradebanditError(
            f"The positions of {lanes:,} runs of {agent.name} would take {size / 1e9:,.1f} GB; the limit is "
            f"{MOST_RECORD_BYTES / 1e9:g}. Use fewer --seeds or a wider --spacing."
        )


def _lane_bytes(agent: Agent, rounds: int) -> float:
    return rounds * (1 / BLOCK if agent.takes_advice else 8)


def _batches(agent: Agent, runs: Sequence[Runs]) -> Iterator[list[tuple[int, Runs]]]:
    batch: list[tuple[int, Runs]] = []
    lanes = longest = 0
    for index, some in enumerate(runs):
        count, track = len(some.seeds), some.track
        widest = int(max(1, min(BATCH_LANES, BATCH_BYTES // _lane_bytes(agent, track.rounds))))
        step = -(-count // -(-count // widest))
        for first in range(0, count, step):
            width, longest = min(step, count - first), max(longest, track.rounds)
            tables = (len(batch) + 1) * longest * len(track.bots) * (2 if agent.takes_advice else 32)
            if batch and (lanes + width > widest or tables > BATCH_BYTES):
                yield batch
                batch, lanes, longest = [], 0, track.rounds
            batch.append((index, some[first : first + step]))
            lanes += width
    if batch:
        yield batch


def _play_batch(
    agent: Agent, batch: list[tuple[int, Runs]], advance: Callable[[float], None] | None
) -> Iterable[tuple[int, Played]]:
    runs = [some for _, some in batch]

    def per_lane(rate: str) -> Floats:
        return np.concatenate([getattr(some, rate) for some in runs])

    market, policy = agent.start(
        [some.track for some in runs],
        [some.seeds for some in runs],
        per_lane("learning_rate"),
        per_lane("exploration"),
    )
    logs = {track: Log(market, policy, track) for track, some in enumerate(runs) if some.logged}

    def watch(context: Context, choice: Choice, feedback: Feedback) -> None:
        for log in logs.values():
            log(context, choice, feedback)

    work = sum(len(some.seeds) * some.track.rounds for some in runs)
    for first in range(0, len(market.rounds), STRIDE):
        rounds = market.rounds[first : first + STRIDE]
        engine.play(market, policy, rounds, watch if logs else None)
        if advance:
            advance(work * len(rounds) / len(market.rounds))
    reasons = {track: log.reasons() for track, log in logs.items()}
    return [
        (index, Played(market.accounts(track), reasons.get(track))) for track, (index, _) in enumerate(batch)
    ]
