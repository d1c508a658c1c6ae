"""The many forms in which users give conditions, positions and weights, as arrays shaped (bars, symbols)."""

from collections.abc import Mapping
from datetime import date
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tradebandit.bots.protocol import CONDITIONS, Bot, names_conditions
from tradebandit.bots.views import View
from tradebandit.engine import Bools, Floats
from tradebandit.errors import TradebanditError, shown
from tradebandit.formats import stamp

Table: TypeAlias = pd.Series | pd.DataFrame
BOOL = np.dtype(bool)


def conditions_of(bot: Bot, said: Any, view: View) -> list[Bools] | None:
    """`buy, sell` or `buy, sell, short, cover`. None if the bot gave a target instead."""
    if type(said) is not tuple and names_conditions(said):
        said = tuple(said[name] for name in CONDITIONS if name in said)
    if not isinstance(said, (tuple, list)) or len(said) not in (2, 4):
        return None
    if (isinstance(said, list) or bot.is_portfolio) and not any(np.ndim(one) for one in said):
        return None  # a number for each bar, or for each symbol
    return [_condition(bot, False if one is None else one, view) for one in said]


def by_bar(bot: Bot, said: Any, view: View, missing: float | None = None) -> Floats:
    """A date that is left out gets `missing`, or else repeats the row before. A symbol left out gets 0."""
    undated = isinstance(said, pd.Series) and not isinstance(said.index, pd.DatetimeIndex)
    if view.symbols and (isinstance(said, Mapping) or undated):
        names = list(said.keys())
        values = np.empty((len(view), len(names)))
        for column, name in enumerate(names):
            values[:, column] = _shaped(bot, said[name], view, missing, 1)[:, 0]
    elif view.symbols and isinstance(said, pd.DataFrame):
        names, values = said.columns.tolist(), _shaped(bot, said, view, missing, said.shape[1])
    else:
        return _shaped(bot, said, view, missing, view.width)
    if tuple(names) == view.symbols:
        return values
    whole = np.zeros((len(view), view.width))
    whole[:, view.places_of(names, bot.refusal)] = values
    return whole


def within(bot: Bot, table: Table, view: View) -> Table:
    """A ready-made table in the prices' period. A target from before that period stands at its first bar."""
    first, last = view.index[0], view.index[-1]
    dates = _dates(bot, table.index, daily=view.index.is_normalized)
    table = table.set_axis(dates).sort_index(kind="stable")
    inside, earlier = table.loc[first:last], table.loc[:first]
    if not len(inside):
        raise bot.refusal(f"it has other dates than the bars, which run from {stamp(first)} to {stamp(last)}")
    if len(earlier) and inside.index[0] > first and not names_conditions(table):
        return pd.concat([earlier.iloc[-1:].set_axis([first]), inside])
    return inside


def _dates(bot: Bot, index: pd.Index, daily: bool) -> pd.DatetimeIndex:
    """On their own clock and, for daily bars, with no time of day: as a source's are read."""
    try:
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp(how="end")
        elif not all(isinstance(label, date | str) for label in index[:1]):
            raise ValueError
        dates = pd.to_datetime(index, format="ISO8601").tz_localize(None)
    except (TypeError, ValueError):
        raise bot.refusal("its index must hold the dates, such as 2024-01-31") from None
    return dates.normalize() if daily else dates


def _condition(bot: Bot, said: Any, view: View) -> Bools:
    if type(said) is pd.Series and said.dtype is BOOL and said.index.equals(view.index):
        said = said.to_numpy()
    if type(said) is np.ndarray and said.dtype is BOOL and said.shape == view.one_column:
        return said[:, None]
    values = by_bar(bot, said, view, 0.0)
    if ((values != 0) & (values != 1) & ~np.isnan(values)).any():
        raise bot.refusal("its buy and sell conditions must be true or false")
    return values == 1


def _shaped(bot: Bot, said: Any, view: View, missing: float | None, width: int) -> Floats:
    """(bars, `width`). With several columns, a plain list has a number for each of them."""
    if said is None or isinstance(said, str):
        raise _unusable(bot, shown(said))
    try:
        if isinstance(said, Table):
            values = said.to_numpy(np.float64, na_value=np.nan)
        else:
            values = np.asarray(said, np.float64)
    except (TypeError, ValueError):
        has_text = isinstance(said, Table | np.ndarray)
        raise _unusable(bot, "values other than numbers" if has_text else shown(said)) from None
    if isinstance(said, Table):
        values = _on_every_bar(bot, values, said.index, view, missing)
    by_symbol = width > 1 and values.shape == (width,) and not isinstance(said, Table)
    try:
        shaped = values[:, None] if values.ndim == 1 and not by_symbol else values
        return np.broadcast_to(shaped, (len(view), width))
    except ValueError:
        size = " by ".join(f"{length:,}" for length in values.shape)
        raise _unusable(bot, f"{size} values for {len(view):,} bars") from None


def _on_every_bar(bot: Bot, values: Floats, index: pd.Index, view: View, missing: float | None) -> Floats:
    if index.equals(view.index) or index.equals(pd.RangeIndex(len(view))):
        return values
    if index.has_duplicates:
        raise bot.refusal(f"its answer has {_label(index[index.duplicated()][0])} twice")
    bars = view.index.get_indexer(index)
    if (bars < 0).any():
        own = "prices" if bot.is_portfolio else "bars"
        raise bot.refusal(
            f"its answer has other dates than the bars, such as {_label(index[bars.argmin()])}; use "
            f".reindex({own}.index, method='ffill')"
        )
    whole = np.full((len(view), *values.shape[1:]), np.nan if missing is None else missing)
    whole[bars] = values
    if missing is not None:
        return whole
    latest = np.zeros(len(view), np.int64)
    latest[bars] = bars
    return whole[np.maximum.accumulate(latest)]


def _label(label: Any) -> str:
    return stamp(label) if isinstance(label, pd.Timestamp) else shown(label)


def _unusable(bot: Bot, given: str) -> TradebanditError:
    if bot.is_portfolio:
        return bot.refusal(
            f"it must return a table of weights with a row a bar, or a dict of them, not {given}"
        )
    hint = "; weights by symbol need @portfolio" if given.startswith(("{", "a dict")) else ""
    return bot.refusal(f"it must return `buy, sell` or one position, with a value a bar, not {given}{hint}")
