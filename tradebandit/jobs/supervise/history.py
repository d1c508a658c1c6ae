"""A robot's trades, joined to the market: from one of our bots, or from a user's file."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.bots import choose_bots
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.report.figures import count
from tradebandit.settings.kinds import last_instant
from tradebandit.supervisor.cases import STILL_OPEN, Cases
from tradebandit.supervisor.features import MarketState
from tradebandit.supervisor.reliability import Verdicts
from tradebandit.supervisor.store import Robot
from tradebandit.supervisor.tables import trades_table
from tradebandit.supervisor.trades import WantedTrades
from tradebandit.trading import usersfiles
from tradebandit.trading.preparing import prepare_all
from tradebandit.trading.settings import Settings
from tradebandit.trading.supervising import refuse_portfolio


@dataclass(frozen=True)
class History:
    prices: data.Prices
    state: MarketState
    cases: Cases
    start: pd.Timestamp | None
    """The `--start` that gives these same trades again, however the prices grow."""
    written: pd.DataFrame | None = None
    """A file's own rows, one for each case."""
    late: str | None = None
    """What is wrong with a file's trades that run past the last bar."""
    code: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file of a user's bot."""

    @property
    def dates(self) -> pd.Index:
        return self.prices.bars.index

    def opened_from(self, moment: pd.Timestamp) -> np.ndarray:
        return self.cases.opened >= self.dates.searchsorted(moment)

    def table(self, rows: np.ndarray, verdicts: Verdicts) -> pd.DataFrame:
        """Every trade, with the `verdicts` on those of `rows`."""
        every = Verdicts.none(len(self.cases))
        every.put(rows, verdicts)
        table = trades_table(self.cases, every, self.dates)
        if self.written is not None:
            table["entry"] = self.written["entry_time"].astype(str).to_numpy()
            table["exit"] = self.written["exit_time"].astype(str).where(table["result"].notna())
        return table


def observe(robot: Robot, features: tuple[str, ...], source: Any = None, **flags: Any) -> History:
    """`source` and `flags` stand in for the robot's own."""
    start, end = robot.settings.get("start"), flags.get("end")
    if start and end and pd.Timestamp(start) > last_instant(end):
        raise TradebanditError(f"The robot's trades begin on {start}, after {stamp(end)}. Give a later date.")
    settings = Settings.of(robot.settings | {key: value for key, value in flags.items() if value is not None})
    if source is None and not robot.source:
        raise TradebanditError("The network was trained on a DataFrame, so it needs prices: pass source=.")
    source = robot.source if source is None else source
    prices = data.load(source, settings.reading, offline=settings.offline, end=settings.end)
    if robot.trades:
        return _from_file(robot.trades, prices, settings, features)
    if edited := usersfiles.changed(robot.code):
        raise TradebanditError(
            f"{edited[0]} has changed since the network was trained on its trades. Restore it, or train "
            "again with --replace."
        )
    bots = choose_bots([robot.bot])
    if len(bots) > 1:
        raise TradebanditError(
            f"A network supervises one bot, but {robot.bot} is {len(bots)}. Train one each."
        )
    code = usersfiles.digests([str(robot.bot)], bots)
    if not robot.as_written:
        settings = replace(settings, spacing=settings.spacing_for(prices.intraday))
    (setup,) = prepare_all([prices], bots, settings)
    refuse_portfolio(setup)
    # The thesis's bots are asked at each decision, as by an agent. Any other runs as it is written.
    (track,), (prices,) = setup.tracks(learner=bots[0].polled), setup.universe.prices
    state = MarketState(prices.bars, features)
    cases = WantedTrades.of(track)[0].cases(state)
    return History(prices, state, cases, prices.bars.index[setup.first], code=code)


def _from_file(path: str, prices: data.Prices, settings: Settings, features: tuple[str, ...]) -> History:
    (trades, notes), dates = data.read_trades(path, prices, settings.reading), prices.bars.index
    span = f"the prices of {prices.name}, which run from {stamp(dates[0])} to {stamp(dates[-1])}"
    if len(dates) < 2:
        raise TradebanditError(f"There is only one bar in {span}. Give a longer history.")
    horizon = dates[-1] + (dates[1:] - dates[:-1]).median()
    cut = pd.Timestamp.max if settings.end is None else last_instant(settings.end)
    trades = trades[trades["entry_time"].between(settings.start or pd.Timestamp.min, cut)]

    def outside(some: pd.DataFrame, where: str, cure: str) -> str | None:
        if some.empty:
            return None
        entry, exit_ = map(stamp, some.iloc[0][["entry_time", "exit_time"]])
        return (
            f"{path} has {count(len(some), 'trade')} {where} {span}; the first is from {entry} to {exit_}. "
            f"Give prices that cover every trade, or {cure}."
        )

    early = trades[trades["entry_time"] < dates[1]]  # an entry needs a finished bar before it
    if problem := outside(early, "too early for", f"pass --start {stamp(dates[1])}"):
        raise TradebanditError(problem)
    late = trades[trades["exit_time"].clip(upper=cut) >= horizon]
    bars = prices.bars.loc[:cut]
    if bars.empty:
        raise TradebanditError(f"{stamp(cut.date())} is before {span}.")
    trades = trades[trades["entry_time"] < horizon].reset_index(drop=True)
    opened = bars.index.searchsorted(trades["entry_time"].to_numpy(), "right") - 2
    ended = (trades["exit_time"] < min(horizon, cut)).to_numpy()
    closed = bars.index.searchsorted(trades["exit_time"].to_numpy(), "right") - 1
    state = MarketState(bars, features)
    cases = Cases(
        opened,
        np.where(ended, closed, STILL_OPEN),
        np.where(ended, trades["profit"], np.nan),
        state.at(opened, trades["side"].to_numpy()),
    )
    problem = outside(late, "ending after", f"pass --end {stamp(dates[-1])}")
    return History(
        replace(prices, bars=bars, notes=(*prices.notes, *notes)),
        state,
        cases,
        settings.start,
        trades,
        problem,
    )
