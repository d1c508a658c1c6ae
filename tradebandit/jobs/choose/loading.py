"""The records, the benchmark and the interest, over the dates that are measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.data.reading.records import Sheet
from tradebandit.data.records import Records, merge, read_sheets
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError, about
from tradebandit.formats import stamp
from tradebandit.jobs.result import Result
from tradebandit.ledger import Panel
from tradebandit.report.catalogue import find_run
from tradebandit.runs import SavedRun
from tradebandit.settings.kinds import last_instant
from tradebandit.trading.interest import yearly_rates
from tradebandit.trading.settings import Settings
from tradebandit.workspace import typed_path

LEFT_BY_RUIN = 1e-15
"""The ledger sells at a price, so a ruined record keeps this share of its last one."""


@dataclass(frozen=True, eq=False)
class Field:
    """The strategies to choose among."""

    sheets: Sequence[Sheet]
    records: Records
    first: int
    last: int
    """The accounts run from and to these of the records' dates."""
    rates: float | Floats
    benchmark: pd.Series | None
    notes: Sequence[str]

    @cached_property
    def returns(self) -> Floats:
        """(rounds, records), and NaN where a record has not begun or has stopped."""
        return self.records.through_holidays()

    @cached_property
    def panel(self) -> Panel:
        """Each record as a symbol with closes only, which keeps its value where it has no return."""
        growth = np.maximum(1 + np.nan_to_num(self.returns.T), LEFT_BY_RUIN)
        closes = np.cumprod(np.hstack([np.ones((len(growth), 1)), growth]), axis=1)
        times = self.records.dates.to_numpy().view("i8")
        return Panel.of(times, [[close] * 4 for close in closes], True, self.rates)

    @property
    def interest(self) -> Floats:
        """What cash earns in each round."""
        return self.panel.interest[1:-1]

    @property
    def measured(self) -> slice:
        """The rounds from `first` to `last`."""
        return slice(self.first, self.last)


def load_field(sources: Sequence[Any], holds: str | None, settings: Settings) -> Field:
    with about("sources"):
        sheets = [sheet for source in sources for sheet in _sheets(source, holds, settings)]
        records = merge(sheets)
    if settings.end is not None:
        records = records.until(last_instant(settings.end))
    dates, notes = records.dates, list(records.notes)
    first, last = 0 if settings.start is None else int(dates.searchsorted(settings.start)), len(dates) - 1
    if last - first < 2:
        raise TradebanditError(f"The records end on {stamp(dates[-1])}. Pass an earlier --start.", "start")
    benchmark = None
    if settings.benchmark is not None:
        with about("benchmark"):
            benchmark = _benchmark(records, holds, settings)
        known = first + np.flatnonzero(benchmark.iloc[first:].notna())
        if len(known) < 2:
            raise TradebanditError(
                f"{benchmark.name} has too few dates in common with the records, which run from "
                f"{stamp(dates[first])} to {stamp(dates[last])}.",
                "benchmark",
            )
        if len(known) < last - first:
            first, last = int(known[0]), int(known[-1]) + 1
            notes.append(f"Results are cut to the dates that {benchmark.name} covers.")
    with about("interest"):
        rates, on_rates = yearly_rates(settings, dates, first)
    return Field(sheets, records, first, last, rates, benchmark, [*notes, *on_rates])


def _benchmark(records: Records, holds: str | None, settings: Settings) -> pd.Series:
    """One of the records by its name, or a source of its own."""
    source = settings.benchmark
    if isinstance(source, str) and source in records.names:
        own = records.returns[source]
        return own.fillna(0.0).where(own.ffill().notna() & own.bfill().notna())
    try:
        sheets = _sheets(source, None, settings)
    except TradebanditError as error:
        if error.setting != "holds" or holds is None:
            raise
        sheets = _sheets(source, holds, settings)  # --holds is about the records, unless this needs it too
    if len(names := [name for sheet in sheets for name in sheet.returns]) > 1:
        raise TradebanditError(
            f"The benchmark has {len(names):,} records, such as {names[0]}. Give just one."
        )
    return pd.Series(records.beside(sheets[0]), records.returns.index, name=names[0])


def _sheets(source: Any, holds: str | None, settings: Settings) -> list[Sheet]:
    if (run := _saved_run(source)) is None:
        return read_sheets(source, holds, settings.reading, settings.offline)
    if not run.has("equity.csv") or "agent" not in run.result:
        raise TradebanditError(
            f"{run.path.name} is a {run.kind} run, with no one equity curve. Give a backtest."
        )
    table = run.table("equity.csv").set_index("date")
    name = _name_of(run)
    return [Sheet.of_equity(name, table.get("unit_value", table["equity"]).to_frame(name))]


def _name_of(run: SavedRun) -> str:
    label, agent = run.header["label"], run.result["agent"]["name"]
    return label if agent in label else f"{agent} on {label}"


def _saved_run(source: Any) -> SavedRun | None:
    """A job's result, a run's folder, `latest`, or a name as `tradebandit runs` lists it."""
    if isinstance(source, Result):
        return source.run
    if not isinstance(source, str | Path) or typed_path(source).is_file():
        return None
    text = str(source)
    named = text == "latest" or (text[:8].isdigit() and text[8:9] == "-" and "." not in text)
    return find_run(text) if named or (typed_path(source) / "run.json").is_file() else None
