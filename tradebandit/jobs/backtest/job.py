"""`backtest`: from sources and settings to a saved run."""

from pathlib import Path
from typing import Any

import pandas as pd

from tradebandit import runs
from tradebandit.bots import choose_bots
from tradebandit.errors import TradebanditError, import_extra
from tradebandit.jobs.backtest import second_opinion
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.jobs.backtest.tables import backtest_tables
from tradebandit.jobs.backtest.verdict import sentence
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.settings.backtest import BacktestOptions
from tradebandit.jobs.trading.agents import Agent
from tradebandit.jobs.trading.symbols import Symbol, basket_notes, form_basket, load_symbols
from tradebandit.markets.one_symbol.accounts import Accounts
from tradebandit.trading.settings import Settings, gather


class Backtest(Result):
    """A finished backtest. `rounds`, `equity` and `trades` are those of the chosen seed."""

    def __init__(self, run: runs.SavedRun, parts: list[Accounts], report: bool) -> None:
        super().__init__(run, report)
        self._parts = parts

    @property
    def rounds(self) -> pd.DataFrame:
        return self.run.table("rounds.csv")

    @property
    def trades(self) -> pd.DataFrame:
        return self.run.table("trades.csv")

    @property
    def equity(self) -> pd.Series:
        return self.run.table("equity.csv").set_index("date")["equity"]

    def to_vectorbt(self) -> Any:
        """The chosen run as a `vectorbt.Portfolio`, which knows neither interest nor borrow fees."""
        names = [part["symbol"] for part in self["data"]]
        return second_opinion.to_vectorbt(self._parts, names, self["settings"]["cash"])


def backtest(
    *sources: Any, strategy: str | Path | None = None, report: bool = True, **flags: Any
) -> Backtest:
    """Let an agent trade one source, or a basket of several, and compare it with buy-and-hold.

    A source is a Yahoo symbol, a file, a sample or a DataFrame. The keywords are the command's flags.

    >>> result = backtest("sample:nasdaq", start="2015-01-01", seeds=20, report=False)
    >>> result["rounds"], list(result.trades)[:2]
    (82, ['date', 'side'])
    """
    chosen, given = gather(sources, strategy, flags, extra=BacktestOptions.declared())
    verify = BacktestOptions.take_from(given).verify
    settings = Settings.of(given)
    agents = [Agent.of(settings)]
    if settings.agent.lower() != "recommended":
        agents.append(Agent.of(settings, "recommended"))
    agents[0].policy()  # a wrong name should not wait for the download
    if settings.supervisor:
        from tradebandit.jobs.supervise.masking import refuse_without_cash_arm

        refuse_without_cash_arm(agents[0], settings)
    if verify:
        import_extra("vectorbt", "vectorbt")
    check_workspace(report)
    return Backtest(*_play_and_save(_basket(chosen, settings, agents), agents, verify), report)


def _play_and_save(
    symbols: list[Symbol], agents: list[Agent], verify: bool
) -> tuple[runs.SavedRun, list[Accounts]]:
    """The saved run, and the chosen seed's accounts. The rest is freed before the report reads it again."""
    settings = symbols[0].settings
    tracks = [[symbol.track(start_day=day) for day in symbol.spacing.start_days] for symbol in symbols]
    comparison = Comparison(symbols, tracks, agents)
    extras: dict[str, Any] = {}
    tables: dict[str, pd.DataFrame] = {}
    if settings.supervisor:
        from tradebandit.jobs.backtest.supervised import supervised

        comparison, extras, tables = supervised(comparison)
    names = [symbol.name for symbol in symbols]
    if verify:
        extras["verify"] = second_opinion.verify(comparison.agents[0].chosen.parts, names, settings.cash)
    tables |= backtest_tables(comparison)
    flat = settings.flat() | {
        "spacing": symbols[0].spacing.label,
        "sources": [s.prices.source for s in symbols],
    }
    run = runs.save_run(
        "backtest", " ".join(names), flat, _summary(comparison, flat, tables) | extras, tables
    )
    return run, comparison.agents[0].chosen.parts


def _basket(sources: list[Any], settings: Settings, agents: list[Agent]) -> list[Symbol]:
    bots = choose_bots(settings.bots)
    for name in {bot.name for bot in bots} & {"buy_and_hold", *(agent.name for agent in agents)}:
        raise TradebanditError(
            f"A bot cannot be called {name}, like another row. Rename it with @bot(name=...)."
        )
    symbols = []
    for symbol in load_symbols(sources, bots, settings):
        if isinstance(symbol, TradebanditError):
            raise symbol
        symbols.append(symbol)
    return form_basket(symbols)


def _summary(
    comparison: Comparison, settings: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> dict[str, Any]:
    symbols, rounds = comparison.symbols, tables["rounds.csv"]
    summary = comparison.summary()
    last_rows = rounds.groupby("symbol", sort=False).tail(1) if len(symbols) > 1 else rounds.tail(1)
    latest = [_latest(symbol, row) for symbol, row in zip(symbols, last_rows.to_dict("records"), strict=True)]
    if len(symbols) > 1:
        summary["parts"] = {symbol.name: comparison.summary(part) for part, symbol in enumerate(symbols)}
    return {
        "sentence": sentence(summary),
        **summary,
        "bars_per_year": comparison.basket.bars_per_year,
        "start_day_count": len(comparison.tracks[0]),
        "weights": {bot: last_rows[f"weight_{bot}"].mean() for bot in symbols[0].bots},
        "latest": latest,
        "data": [symbol.described() for symbol in symbols],
        "notes": basket_notes(symbols) + comparison.agents[0].agent.notes(symbols),
        "settings": settings,
    }


def _latest(symbol: Symbol, row: dict[Any, Any]) -> dict[str, Any]:
    return {
        "symbol": symbol.name,
        **{key: row[key] for key in ("date", "position", "probability")},
        "pending": row["date"] == symbol.prices.bars.index[-1],
        "advice": {bot: row[f"advice_{bot}"] for bot in symbol.bots},
    }
