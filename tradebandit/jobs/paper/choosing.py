"""Settle the bots and the agent that an account is to run, when it opens or changes them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tradebandit import workspace
from tradebandit.bots import Bot, choose_bots
from tradebandit.data import Prices
from tradebandit.errors import TradebanditError, about
from tradebandit.jobs.paper import deciding, expectation, listings
from tradebandit.jobs.paper.account import Account
from tradebandit.policies.guarded import GuardedPolicy
from tradebandit.trading import usersfiles
from tradebandit.trading.agents import NONE, Agent, agent_for
from tradebandit.trading.notes import setup_notes
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup


def loadable(settings: Settings) -> tuple[Settings, list[Bot]]:
    """With paths that hold from any folder, and its bots. A mistake should not wait for the download."""
    settings = replace(
        settings,
        bots=tuple(map(usersfiles.anchored, settings.bots)),
        agent=settings.agent and usersfiles.anchored(settings.agent),
        benchmark=None if settings.benchmark is None else anchored(settings.benchmark),
        extra={name: anchored(source) for name, source in settings.extra.items()},
    )
    with about("bots"):
        bots = choose_bots(settings.bots)
    if settings.agent and settings.agent.lower() != NONE:
        with about("agent"):
            Agent.of(settings.agent, settings, bots).policy()
    return settings, bots


def anchored(source: Any) -> str:
    """A link keeps its own path, so that it can be pointed at a newer file."""
    if isinstance(source, pd.DataFrame | pd.Series):
        raise TradebanditError("A paper account reads its source on every run. Save the DataFrame to a file.")
    path = workspace.typed_path(str(source))
    return str(path.absolute()) if path.exists() else str(source)


def tried(
    settings: Settings, bots: Sequence[Bot], groups: Sequence[Sequence[Prices]], extra: dict[str, pd.Series]
) -> list[Setup]:
    """Each part on its whole history, since its start may be still to come."""
    players = sorted(group[0].name for group in groups)
    return [
        replace(
            deciding.ask(settings, bots, listings.universe_of(group, settings, extra), settings.first_advice),
            player=players.index(group[0].name),
            parts=len(groups),
        )
        for group in groups
    ]


def chosen(
    account: Account, settings: Settings, setups: Sequence[Setup], start: pd.Timestamp
) -> tuple[Account, list[str]]:
    """The account with the bots of `setups` and their agent, and what its owner should know about them."""
    bots, name = setups[0].bots, agent_for(setups)
    agent = None if name == NONE else Agent.of(name, settings, bots)
    notes = setup_notes([replace(setup, settings=settings) for setup in setups])
    if agent:
        tracks = [setup.tracks(learner=True)[0] for setup in setups]
        for setup, track in zip(setups, tracks, strict=True):
            agent.refuse_unfit(setup, track)
        notes += agent.notes(tracks)
        if isinstance(agent.policy(), GuardedPolicy):
            deciding.refuse_unsaved(agent, tracks[0], settings)
    if settings.supervisor:
        from tradebandit.trading.supervising import refuse_portfolio

        refuse_portfolio(setups[0])
    spacing = setups[0].spacing if agent else settings.spacing
    account = replace(
        account,
        given=replace(settings, agent=name, spacing=spacing, offline=False).flat(),
        policy=agent.policy_name if agent else NONE,
        bots=[bot.name for bot in bots],
        files=usersfiles.digests([*settings.bots, name], bots),
        parts=[replace(part, warmup=setup.first) for part, setup in zip(account.parts, setups, strict=True)],
    )
    return replace(account, backtested=expectation.backtested(account, setups, start)), notes
