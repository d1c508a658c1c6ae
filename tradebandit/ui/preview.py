"""How a file that a form names is read, so that a wrong reading shows before anything is run on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from tradebandit import data, workspace
from tradebandit.data.records import merge, read_sheets
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.settings.choose import ChooseOptions
from tradebandit.report.figures import count, percent
from tradebandit.report.html.page import spell
from tradebandit.ui.forms import Filled

ROWS_AT_EACH_END, MOST_COLUMNS = 3, 8


@dataclass(frozen=True)
class Preview:
    file: str
    summary: str
    facts: dict[str, str] = field(default_factory=dict)
    head: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    refused: bool = False


def of(filled: Filled) -> Preview | None:
    """Of the last source that is a file. A symbol is left alone, since reading it would download."""
    options = data.ReadOptions.declared().keys()
    if filled.errors.keys() & {"sources", *options}:
        return None
    sources = filled.given["sources"]
    names = [sources] if isinstance(sources, str) else sources
    name = next((name for name in reversed(names) if (workspace.home() / name).is_file()), None)
    if name is None:
        return None
    try:
        reading = data.ReadOptions.of({key: filled.given.get(key) for key in options})
        if filled.form.key == "choose":
            return _records(name, ChooseOptions(filled.given.get("holds")).holds, reading)
        return _prices(name, reading)
    except TradebanditError as error:
        return Preview(name, str(error).replace(f"{workspace.home()}/", ""), refused=True)


def _prices(name: str, options: data.ReadOptions) -> Preview:
    found = list(data.load_many([workspace.home() / name], options, offline=True))
    if isinstance(prices := found[0], TradebanditError):
        raise prices
    summary = _span(prices.bars, "bar")
    if len(found) > 1:
        summary = f"{count(len(found), 'ticker')}. The first, {prices.name}, has {summary}"
    facts = {**prices.reading, "currency": prices.currency, "bars_per_year": round(prices.bars_per_year)}
    facts["columns"] = ", ".join(f"{role} = {column}" for role, column in facts.get("columns", {}).items())
    facts |= {mark: repr(facts[mark]) for mark in ("separator", "decimal") if facts.get(mark)}
    spelt = {key.replace("_", " "): spell(value) for key, value in facts.items() if value}
    bars = prices.bars[["close"] if prices.closes_only else ["open", "high", "low", "close"]]
    return Preview(name, summary, spelt, ["date", *bars], _ends(bars), prices.notes)


def _records(name: str, holds: str | None, options: data.ReadOptions) -> Preview:
    sheets = read_sheets(workspace.home() / name, holds, options, offline=True)
    records = merge(sheets)
    returns, shown = records.returns, records.returns.iloc[:, :MOST_COLUMNS]
    summary = f"{count(len(records.names), 'record')} over {_span(returns, 'date')} These are their returns."
    facts = {"holds": sheets[0].holds, "a date every": records.pace.name}
    return Preview(
        name, summary, facts, ["date", *shown], _ends(shown, partial(percent, digits=2)), records.notes
    )


def _span(table: pd.DataFrame, noun: str) -> str:
    return f"{count(len(table), noun)}, from {stamp(table.index[0])} to {stamp(table.index[-1])}."


def _ends(table: pd.DataFrame, form: Callable[[float], str] = spell) -> list[list[str]]:
    ends = pd.concat([table[:ROWS_AT_EACH_END], table[ROWS_AT_EACH_END:][-ROWS_AT_EACH_END:]])
    return [
        [stamp(date), *("" if pd.isna(value) else form(float(value)) for value in values)]
        for date, *values in ends.itertuples()
    ]
