"""Ask the bots about the new bars, and play the new rounds with the backtest's loop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tradebandit import engine
from tradebandit.bots import Bot
from tradebandit.engine import Choice, Policy
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.paper import recording
from tradebandit.jobs.paper.account import Follows, Learner, Strategy
from tradebandit.jobs.paper.replay import PartReplay
from tradebandit.markets.trading.accounts import CopyAccounts, PositionAccounts
from tradebandit.markets.trading.market import TradingMarket
from tradebandit.markets.trading.track import Track
from tradebandit.policies.state import learnt, restore
from tradebandit.trading.agents import Agent
from tradebandit.trading.playing import Log, Reasons
from tradebandit.trading.preparing import prepare
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup, every_of
from tradebandit.trading.universe import Universe

TRIED_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Decided:
    replay: PartReplay
    """With the decisions added to the part's last strategy."""
    count: int
    """How many of them are new."""
    reasons: Reasons | None
    """Of which only the rows of the new decisions hold."""


def ask(settings: Settings, bots: Sequence[Bot], universe: Universe, since: pd.Timestamp | None) -> Setup:
    """The bots' answers, checked for look-ahead from `since` on. `first` is where they are all warmed up."""
    settings = replace(settings, start=None, learn_from=since, interest=0.0)
    return prepare(universe, bots, settings, least_bars=1)


def begun(replay: PartReplay, setup: Setup, start: pd.Timestamp, learn_from: pd.Timestamp | None) -> Strategy:
    """A strategy that has decided nothing yet."""
    account, times = replay.account, replay.panel.times
    first = max(setup.first, replay.bar(start.value))
    earliest = None
    if account.agent and learn_from is not None:
        earliest = int(times[min(first, max(setup.first, replay.bar(learn_from.value)))])
    spacing = setup.spacing if account.agent else every_of(setup.bots[0], account.settings.spacing)
    return Strategy(
        bots=list(setup.names),
        start=int(times[first]),
        learn_from=earliest,
        since=int(times[first]),
        spacing=spacing.label if spacing else None,
    )


def track_of(setup: Setup, learner: bool) -> Track:
    """As the supervisor, if any, leaves it."""
    (track,) = setup.tracks(learner)
    if not setup.settings.supervisor:
        return track
    from tradebandit.trading.supervising import supervise_tracks

    return supervise_tracks(setup, [track]).tracks[0]


def fresh_track(replay: PartReplay, setup: Setup, strategy: Strategy) -> Track:
    """What a backtest of the strategy would have on the booked prices."""
    first = replay.bar(strategy.start)
    learn_from = (
        None if strategy.learn_from is None else min(first, max(setup.first, replay.bar(strategy.learn_from)))
    )
    pinned = replace(
        setup, panel=replay.panel, first=first, learn_from=learn_from, parts=len(replay.account.parts)
    )
    return track_of(pinned, replay.account.agent is not None)


def goes_on(strategy: Strategy, fresh: Track) -> bool:
    """Whether its bots still have the options, and give the kind of answer, that they had."""
    now = (
        recording.recorded(fresh.bots[bot], fresh.panel, fresh.panel.last) for bot in range(len(fresh.bots))
    )
    return all(map(recording.alike, strategy.said, now))


def refuse_cold(replay: PartReplay, setup: Setup, as_of: int) -> None:
    if setup.first > (booked := replay.bar(as_of) + 1):
        raise TradebanditError(
            f"The bots need {setup.first} bars of {setup.name} up to {stamp(as_of)} to warm up, but its "
            f"prices have {booked}. Give it a longer history."
        )


def decide(replay: PartReplay, strategy: Strategy, fresh: Track, as_of: int | None) -> Decided:
    """Add what `fresh` has after `as_of` to the strategy, which becomes the part's last."""
    panel, times = replay.panel, replay.panel.times[fresh.decisions]
    known = len(strategy.decisions)
    if known and as_of is not None:
        earlier = times[:0] if strategy.said else times[times < strategy.decisions[0]]
        times = np.concatenate(
            [earlier, strategy.decisions, times[recording.later(times, strategy.decisions, as_of)]]
        )
        known += len(earlier)
    said = [
        recording.recorded(fresh.bots[bot], panel, replay.bar(times[0])) for bot in range(len(fresh.bots))
    ]
    if strategy.said and as_of is not None:
        said = [recording.continued(old, new, as_of) for old, new in zip(strategy.said, said, strict=True)]
    after = replace(strategy, said=said, polled=fresh.bots.polled.tolist(), decisions=times)
    others, reasons = [one for one in replay.part.strategies if one is not strategy], None
    if replay.account.agent and len(times) > known:
        after, reasons = _play(replay.having(strategies=[*others, after]), after, known)
    count = len(times) - (known or int(times.searchsorted(strategy.start)))
    return Decided(replay.having(strategies=[*others, after]), count, reasons)


def _play(replay: PartReplay, strategy: Strategy, known: int) -> tuple[Strategy, Reasons]:
    """From the last of the `known` rounds on, whose reward has only now come."""
    agent, settings, learner = replay.account.agent, replay.settings, strategy.learner
    assert agent
    track, pending, chosen = replay.track(strategy), max(known - 1, 0), strategy.choices
    if learner:
        track = replace(track, first_round=learner.round - pending)
    if agent.takes_advice and len(chosen) > 1:
        track = replace(track, held=float(chosen[-2]))
    market, policy = _start(agent, track, settings)
    if learner:
        restore(policy, learner.arrays)
    log, rounds = Log(market, policy), market.rounds[pending:]
    if agent.takes_advice and len(
        chosen
    ):  # It learns from the side that it took, whatever it would draw now.
        context, choice = engine.decide(market, policy, rounds[0])
        taken = Choice(choice.probabilities, np.full_like(choice.arm, chosen[-1] > 0))
        engine.settle(market, policy, context, taken, log)
        rounds = rounds[1:]
    engine.play(market, policy, rounds[:-1], log)
    learner = Learner(rounds[-1], {path: array.copy() for path, array in learnt(policy).items()})
    engine.play(market, policy, rounds[-1:], log)  # has no reward yet, so what it teaches is dropped
    accounts = market.accounts(0)
    assert isinstance(accounts, CopyAccounts | PositionAccounts)
    choices = accounts.choices[0] if isinstance(accounts, CopyAccounts) else accounts.positions()[0]
    follows: Follows = "weights" if isinstance(accounts, CopyAccounts) else "positions"
    if follows == strategy.follows:
        choices = np.concatenate([chosen, choices[known - track.rounds :]])
    return replace(
        strategy, follows=follows, band=accounts.band, choices=choices, learner=learner
    ), log.reasons()


def refuse_unsaved(agent: Agent, track: Track, settings: Settings) -> None:
    """An agent that plays differently once it has been restored would drift from its backtest."""
    (market, policy), (other, heir) = (_start(agent, track, settings) for _ in range(2))
    for round in market.rounds[:TRIED_ROUNDS]:
        arrays, heir = learnt(heir), _start(agent, track, settings)[1]
        restore(heir, arrays)
        turns = [(*pair, *engine.decide(*pair, round)) for pair in ((market, policy), (other, heir))]
        if not np.allclose(turns[0][3].probabilities, turns[1][3].probabilities):
            raise TradebanditError(
                f"{agent.name} cannot be saved. Keep all it learns in arrays made in start(), "
                "with no leading underscore.",
                "agent",
            )
        for turn in turns:
            engine.settle(*turn)


def _start(agent: Agent, track: Track, settings: Settings) -> tuple[TradingMarket, Policy]:
    rates = np.array([settings.learning_rate]), np.array([settings.exploration])
    return agent.start([track], [np.array([settings.seed])], *rates)
