"""From sources and bots to a plan in which every cell starts on one bar."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tradebandit import data
from tradebandit.console import log
from tradebandit.errors import LookAheadError, TradebanditError, about
from tradebandit.evaluation.metrics import METRICS
from tradebandit.jobs.settings.sweep import SweepOptions
from tradebandit.jobs.sweep import layout
from tradebandit.jobs.sweep.asking import Habits, survey
from tradebandit.jobs.sweep.chosen import Chosen
from tradebandit.jobs.sweep.grid import Grid
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.jobs.sweep.playing import Player, policy_files
from tradebandit.jobs.sweep.rows import Gauge
from tradebandit.jobs.sweep.stages import Stage
from tradebandit.schedule import Spacing
from tradebandit.trading import baselines
from tradebandit.trading.agents import NONE, agent_for
from tradebandit.trading.loading import load_extra, load_prices, refuse_unlike
from tradebandit.trading.preparing import checker_for
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup
from tradebandit.trading.universe import Universe

Failure = dict[str, str]


def prepare_sweep(
    sources: list[Any], axes: Mapping[str, Any], settings: Settings, options: SweepOptions
) -> tuple[Player, list[Failure]]:
    """A symbol that cannot be had is reported, and the rest go on. A portfolio needs all of its own."""
    chosen = Chosen(settings.bots)
    with about("bots"):
        is_portfolio = any(bot.is_portfolio for bot in chosen.bots)
    lone = (options.params or chosen.has_variants or len(chosen.bots) == 1) and not settings.exp4_given
    agents = axes["agent"] if axes["agent"] is not None else NONE if lone else None

    def grid_of(agents: Any) -> Grid:
        return Grid.of({**axes, "agent": agents}, options.params, options.where, chosen, settings)

    grid = grid_of("exp4" if agents is None else agents)  # a mistake should not wait for the download
    grid.refuse_too_many(1 if is_portfolio else len(sources), settings.seeds)
    if options.scheduler and (files := policy_files(grid)):
        raise TradebanditError(f"Workers never run your code, so {files[0]} cannot go to a cluster.")
    benchmark = None if settings.benchmark is None else baselines.load_benchmark(settings)
    corners = [bot for cell in layout.corners(grid) for bot in grid.variants(cell)]
    failures: list[Failure] = []
    extra, checker = load_extra(settings), checker_for(corners, settings, len(sources))
    surveys, stages = [], []
    for source, prices in _accounts(sources, settings, is_portfolio, failures):
        try:
            found = survey(Universe.of(prices, settings, extra), corners, settings, checker)
            stages.append(_stage(found, benchmark, options))
            surveys.append(found)
        except LookAheadError:
            raise
        except TradebanditError as error:
            failures.append({"source": source, "error": str(error)})
    if not stages:
        raise TradebanditError(failures[0]["error"])
    for failure in failures:
        log.warning("Skipping %s: %s", failure["source"], failure["error"])
    if agents is None and (suited := agent_for(surveys)) != "exp4":
        grid = grid_of(suited)
    grid.refuse_too_many(len(stages), settings.seeds)
    statistic = None if options.rank_by in METRICS else options.rank_by
    gauge = Gauge(stages, options.verdict or options.walk_forward, statistic)
    plan = Plan(gauge, grid, options.start_days, settings.supervisor, Habits.of(surveys))
    return Player(plan, surveys, checker, options), failures


def with_surveyed(player: Player, numbers: Iterable[int]) -> Player:
    """Check those cells as the corners were. The same player comes back unless a start has to move."""
    plan, surveys, stages = player.plan, list(player.surveys), list(player.plan.stages)
    for number in numbers:
        place, cell = divmod(number, len(plan.grid))
        before = surveys[place]
        after = survey(before.universe, plan.grid.variants(cell), before.settings, player.checker, before)
        if (after.first, after.learn_from) != (before.first, before.learn_from):
            surveys[place], stages[place] = after, _stage(after, stages[place].benchmark, player.options)
    if stages == list(plan.stages):
        return player
    return replace(player, plan=replace(plan, gauge=replace(plan.gauge, stages=stages)), surveys=surveys)


def _stage(found: Setup, benchmark: data.Prices | None, options: SweepOptions) -> Stage:
    usual = Spacing("bars", 500) if found.universe.calendar.intraday else Spacing("d", 365)
    stage = Stage.of(found, benchmark, (options.window or usual) if options.walk_forward else None)
    stage.holding(stage.track)  # refuses a benchmark that does not cover these dates
    return stage


def _accounts(
    sources: list[Any], settings: Settings, is_portfolio: bool, failures: list[Failure]
) -> list[tuple[str, list[data.Prices]]]:
    """The source and the symbols of each account."""
    loaded = []
    with about("sources"):
        for prices in load_prices(sources, settings):
            if isinstance(prices, data.Prices):
                loaded.append(prices)
            elif is_portfolio:
                raise prices
            else:
                name = str(prices.source) if isinstance(prices.source, str | Path) else prices.name
                failures.append({"source": name, "error": str(prices)})
    if is_portfolio:
        refuse_unlike(loaded, settings)
        return [("the portfolio", loaded)]
    return [(prices.source, [prices]) for prices in loaded]
