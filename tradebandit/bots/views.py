"""The prices that a bot is shown."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.data.prices import COLUMNS
from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.indicators import frozen

MOST_NAMED = 12
COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


@dataclass(frozen=True, eq=False)
class View:
    """One symbol's bars or, with `symbols`, tables with a column a symbol. Time is on axis 0.

    Built-in bots read its columns as attributes. Users' bots get `for_users`, which they may change.
    """

    index: pd.DatetimeIndex
    columns: Mapping[str, Floats]
    """`COLUMNS`, and then any others."""
    symbols: tuple[str, ...] | None = None
    bars_per_year: float = 252
    rows: Ints | slice = field(default_factory=lambda: slice(None))
    """The bars for which a portfolio's weights are wanted."""
    _frozen: dict[str, Floats] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, bars: pd.DataFrame) -> "View":
        return cls(pd.DatetimeIndex(bars.index), {str(name): bars[name].to_numpy(float) for name in bars})

    def __len__(self) -> int:
        return len(self.index)

    def __getattr__(self, name: str) -> Floats:
        if name not in COLUMNS:
            raise AttributeError(name)
        if name not in self._frozen:
            self._frozen[name] = frozen(self.columns[name])
        self.__dict__[name] = self._frozen[name]
        return self._frozen[name]

    @cached_property
    def one_column(self) -> tuple[int] | None:
        """The shape of one symbol's values; None where there are several."""
        return (len(self),) if self.width == 1 else None

    @cached_property
    def width(self) -> int:
        return len(self.symbols or (1,))

    def places_of(
        self, names: Iterable[Any], refusal: Callable[[str], Exception] = TradebanditError
    ) -> list[int]:
        """The columns of some symbols, in any letter case. A sample answers to its short name too."""
        symbols, places = self.symbols or (), []
        known = {symbol.removeprefix("sample:").upper(): place for place, symbol in enumerate(symbols)}
        for name in map(str, names):
            place = (
                symbols.index(name) if name in symbols else known.get(name.removeprefix("sample:").upper())
            )
            if place is None:
                listed = ", ".join(symbols[:MOST_NAMED]) + (" ..." if len(symbols) > MOST_NAMED else "")
                raise refusal(f"{name} is not among the sources ({listed})")
            if place in places:
                raise refusal(f"it names {symbols[place]} twice")
            places.append(place)
        return places

    def on(self, rows: Ints) -> "View":
        return View(self.index, self.columns, self.symbols, self.bars_per_year, rows, self._frozen)

    def part(self, start: int, stop: int, change: Callable[[str, Floats], Floats] | None = None) -> "View":
        """Some of the bars, with each column passed through `change`."""
        columns = {name: values[start:stop] for name, values in self.columns.items()}
        if change:
            columns = {name: change(name, values) for name, values in columns.items()}
        return View(self.index[start:stop], columns, self.symbols, self.bars_per_year)

    def for_users(self) -> "pd.DataFrame | Tables":
        return self._frame.copy(deep=not COPIES_ON_WRITE) if self.symbols is None else Tables(self)

    @cached_property
    def _frame(self) -> pd.DataFrame:
        values = np.array(list(self.columns.values()), float).T
        names = pd.Index(list(self.columns), object)  # looked up quicker than pandas' own strings
        return pd.DataFrame(values, self.index, names, copy=False)

    def table(self, name: str) -> pd.DataFrame | pd.Series:
        values = self.columns[name].copy("F")
        if values.ndim == 1:
            return pd.Series(values, self.index, name=name, copy=False)
        return pd.DataFrame(values, self.index, self._labels, copy=False)

    @cached_property
    def _labels(self) -> pd.Index:
        return pd.Index(self.symbols or ())


class Extra(dict[str, Any]):
    """A Series for each `--extra`, and a table for each further column of the sources."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"prices.extra has no {name!r}; it has: {', '.join(self) or 'nothing'}")
        return self[name]


class Tables:
    """What a portfolio gets: `open`, `high`, `low`, `close` and `volume`, with a column a symbol."""

    open: pd.DataFrame
    high: pd.DataFrame
    low: pd.DataFrame
    close: pd.DataFrame
    volume: pd.DataFrame

    def __init__(self, view: View) -> None:
        self._view = view
        self.index, self.symbols, self.bars_per_year = (
            view.index,
            list(view.symbols or ()),
            view.bars_per_year,
        )

    def __len__(self) -> int:
        return len(self.index)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._view.columns:
            raise AttributeError(f"prices has no {name!r}; it has {', '.join(COLUMNS)}, symbols and extra")
        self.__dict__[name] = self._view.table(name)
        return self.__dict__[name]

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    @cached_property
    def extra(self) -> Extra:
        return Extra({name: self[name] for name in self._view.columns if name not in COLUMNS})
