"""`backtest`: from sources and settings to a finished run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from tradebandit import indicators, runs
from tradebandit.bots import Bot, choose_bots
from tradebandit.errors import TradebanditError, about, import_extra
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.jobs.backtest.notes import notes, refuse_too_little_cash
from tradebandit.jobs.backtest.outlook import outlook
from tradebandit.jobs.backtest.result import Backtest
from tradebandit.jobs.backtest.tables import backtest_tables
from tradebandit.jobs.backtest.verdict import lead_verdict, sentence
from tradebandit.jobs.result import check_workspace
from tradebandit.jobs.settings.backtest import SETTINGS, BacktestOptions
from tradebandit.jobs.settings.keywords import BacktestKeywords
from tradebandit.schedule import evenly
from tradebandit.settings import takes
from tradebandit.trading import baselines, verifying
from tradebandit.trading.agents import NONE, Agent, agent_for
from tradebandit.trading.loading import load_all
from tradebandit.trading.preparing import prepare_all
from tradebandit.trading.settings import Settings, gather
from tradebandit.trading.setup import every_of

Tables = dict[str, Callable[[], pd.DataFrame]]


@takes(SETTINGS)
def backtest(
    *sources: Any, strategy: str | Path | None = None, report: bool = True, **flags: Unpack[BacktestKeywords]
) -> Backtest:
    """Run a bot or a portfolio as it is written, or let an agent follow several, beside buy-and-hold.

    A source is a Yahoo symbol, a file, a folder, a sample or a DataFrame. The keywords are the flags.

    >>> result = backtest("sample:nasdaq", bots="ma-cross:50:200:stop=0.1", save=False)
    >>> result.metrics.round_trips, sorted(set(result.trades["reason"]))
    (12, ['signal', 'stop'])
    """
    chosen, given = gather(sources, strategy, flags, extra=BacktestOptions.declared())
    options = BacktestOptions.take_from(given)
    settings = Settings.of(given)
    with about("bots"):
        bots = choose_bots(settings.bots)
    _refuse_early(settings, options, bots)
    if options.save:
        check_workspace(report)
    run, parts, symbols = _run(chosen, settings, options, bots)
    return Backtest(run, report, parts, symbols)


def _refuse_early(settings: Settings, options: BacktestOptions, bots: list[Bot]) -> None:
    """A mistake should not wait for the download."""
    if settings.agent and settings.agent.lower() != NONE:
        with about("agent"):
            Agent.of(settings.agent, settings, bots).policy()
    rows = {"buy_and_hold", baselines.HOLDING, "recommended", settings.agent or "exp4"}
    if taken := rows & {bot.name for bot in bots}:
        raise TradebanditError(
            f"A bot cannot be called {min(taken)}, like another row. Rename it with @bot(name=...).", "bots"
        )
    if options.verify:
        verifying.refuse_unverifiable(settings.leverage, bool(settings.deposit))
        import_extra("vectorbt", "vectorbt")


def _run(
    sources: list[Any], settings: Settings, options: BacktestOptions, bots: list[Bot]
) -> tuple[runs.SavedRun, Any, Any]:
    """The run, and the subject's accounts and symbols. The rest is freed before the report reads it again."""
    with indicators.remembering():
        comparison = _compare(sources, settings, bots)
    added: dict[str, Any] = {}
    tables: Tables = {}
    if settings.supervisor:
        from tradebandit.jobs.backtest.supervised import supervised

        comparison, added, tables = supervised(comparison)
    refuse_too_little_cash(comparison)
    parts, symbols = comparison.subjects[0].chosen.parts, comparison.symbols
    if options.verify:
        added["verify"] = verifying.verify(parts, symbols)
    summary, tables = _summary(comparison) | added, tables | backtest_tables(comparison)
    label = " ".join(name for part in symbols for name in part)
    if not options.save:
        return runs.UnsavedRun(Path("unsaved"), "backtest", label, summary, tables), parts, symbols
    made = {name: make() for name, make in tables.items()}
    return runs.save_run("backtest", label, summary["settings"], summary, made), parts, symbols


def _compare(sources: list[Any], settings: Settings, bots: list[Bot]) -> Comparison:
    with about("sources"):
        prices = load_all(sources, settings)
    benchmark = None if settings.benchmark is None else baselines.load_benchmark(settings)
    setups = prepare_all(prices, bots, settings)
    name = agent_for(setups)
    names = [] if name == NONE else [name] if name.lower() == "recommended" else [name, "recommended"]
    agents = [Agent.of(one, settings, bots) for one in names]
    tracks = [setup.tracks(learner=bool(agents), start_days=True) for setup in setups]
    fewest = min(map(len, tracks))  # a share's week has five start days, and a coin's has seven
    tracks = [evenly(days, fewest) for days in tracks]
    if agents:
        for setup, days in zip(setups, tracks, strict=True):
            agents[0].refuse_unfit(setup, days[0])
    return Comparison(setups, tracks, agents, benchmark)


def _summary(comparison: Comparison) -> dict[str, Any]:
    setups, agents, settings = comparison.setups, comparison.agents, comparison.settings
    first, summary = setups[0], comparison.summary()
    benchmark = comparison.benchmark_prices.name if comparison.benchmark_prices else baselines.HOLDING
    summary["unchecked"] = [bot.name for bot in first.bots if bot.ready_made]
    summary["verdict"] = None if agents else lead_verdict(comparison, summary, benchmark)
    if len(setups) > 1:
        summary["parts"] = {setup.name: comparison.summary(part) for part, setup in enumerate(setups)}
    every = first.spacing if agents else every_of(first.bots[0], settings.spacing)
    sources = dict.fromkeys(prices.source for setup in setups for prices in setup.universe.prices)
    resolved = {"agent": agents[0].name if agents else NONE, "sources": list(sources)}
    return {
        "sentence": sentence(summary, benchmark),
        **summary,
        "benchmark": benchmark,
        "policy": agents[0].policy_name if agents else None,
        "portfolio": first.is_portfolio,
        "every": every and every.label,
        "bars_per_year": comparison.basket.bars_per_year,
        "start_day_count": len(comparison.tracks[0]),
        **outlook(comparison),
        "data": [symbol for setup in setups for symbol in setup.described()],
        "notes": notes(comparison),
        "settings": settings.flat() | resolved | ({"spacing": first.spacing.label} if agents else {}),
    }
