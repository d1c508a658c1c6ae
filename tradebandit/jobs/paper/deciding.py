"""Play the new rounds with the backtest's loop."""

import json
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from tradebandit import engine
from tradebandit.engine import Ints
from tradebandit.jobs.paper.account import Account, Learner, Standing
from tradebandit.jobs.trading.agents import Agent
from tradebandit.jobs.trading.playing import Log
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.markets.one_symbol.ledger import Quotes
from tradebandit.markets.one_symbol.track import Opening, Track
from tradebandit.policies.state import learnt, restore


def advised_track(symbol: Symbol, first_new: int = 0, due: Ints | None = None) -> Track:
    """The symbol's whole track, as the supervisor leaves it. From bar `first_new` on, it decides on `due`."""
    track = symbol.track()
    if due is not None:
        decisions = np.append(track.decisions[track.decisions < first_new], due)
        track = replace(track, decisions=decisions, advice=symbol.advice.positions[decisions])
    if not symbol.settings.supervisor:
        return track
    from tradebandit.jobs.trading.masking import supervise_tracks

    return supervise_tracks(symbol, [track]).tracks[0]


def due_bars(symbol: Symbol, standing: Standing, new_times: Ints) -> Ints:
    """Which of the new bars get a decision. The grid rests on the journal, whatever the source has kept."""
    past = standing.times if symbol.spacing.unit == "bars" else np.array([standing.first, standing.times[-1]])
    bars = symbol.spacing.decisions(np.append(past, new_times), 0) - len(past)
    return bars[bars >= 0]


def continued(whole: Track, learner: Learner, quotes: Quotes, bars: Ints) -> Track:
    """A short track: the pending round on the first of `quotes`, then `whole`'s last rounds on `bars`."""
    return replace(
        whole,
        quotes=quotes,
        decisions=np.append(0, bars),
        advice=np.concatenate([learner.advice[None], whole.advice[-len(bars) :]]),
        learning=0,
        opening=Opening(**learner.opening),
    )


def decide(account: Account, track: Track, learner: Learner | None) -> tuple[pd.DataFrame, Learner]:
    """A row for each of the track's decisions with money, and the agent as it stood before the last."""
    settings = account.settings
    market, policy = Agent(**account.agent).start(
        [track],
        [np.array([settings.seed])],
        np.array([settings.learning_rate]),
        np.array([settings.exploration]),
    )
    if learner:
        restore(policy, learner.arrays)
    log = Log(market, policy)
    engine.play(market, policy, market.rounds[:-1], log)
    arrays = {path: array.copy() for path, array in learnt(policy).items()}
    engine.play(market, policy, market.rounds[-1:], log)  # has no reward yet, so what it teaches is dropped
    rounds = log.table(account.bots)
    held, position = [track.start.held, *rounds["position"].tolist()][-2:]
    opening = track.closing(held)

    def packed(prefix: str) -> list[str]:
        return [json.dumps(row) for row in rounds[[prefix + bot for bot in account.bots]].to_numpy().tolist()]

    return (
        rounds[["date", "position", "probability", "reward"]].assign(
            advice=packed("advice_"), weights=packed("weight_")
        ),
        Learner(
            arrays,
            {one.name: getattr(opening, one.name) for one in fields(opening)},
            track.advice[-1],
            position,
        ),
    )
