"""A table whose cells have not been interpreted yet."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from tradebandit.data.reading import names
from tradebandit.errors import TradebanditError

_AS_ARROW = (np.dtype, pd.ArrowDtype, pd.StringDtype, pd.DatetimeTZDtype)
"""The kinds of column that Arrow turns into text by itself."""


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    """What messages call it."""
    names: list[str]
    """Empty text for each column, where there is no header."""
    tags: list[str]
    """The ticker that a second header gives each column, or empty text."""
    headings: list[str]
    """Each column's header cells as they are written, joined by a space."""
    cells: pd.DataFrame
    """Text, numbers or times. Columns are numbered from 0, and rows as in the file."""
    separator: str | None = None
    skipped: tuple[str, ...] = ()
    """The text of lines that were not rows of the table."""
    given: dict[str, int] = field(default_factory=dict)
    """The columns whose role the user has stated."""

    @cached_property
    def columns(self) -> list[int]:
        return self.cells.columns.tolist()

    def matches(self, role: str) -> list[int]:
        """The columns that may play `role`, the likeliest first."""
        if role in self.given:
            return [self.given[role]] if self.given[role] in self.columns else []
        columns = [column for column in self.columns if column not in self.given.values()]
        return [columns[place] for place in names.matches(role, [self.names[column] for column in columns])]

    def with_roles(self, named: dict[str, str]) -> "Table":
        """With the columns that the user has named, or counted from 1."""
        given: dict[str, int] = {}
        for role, name in named.items():
            places = [column for column in self.columns if self.names[column].strip().lower() == name.lower()]
            places.sort(key=lambda column: self.names[column].strip() != name)
            places += [column for column in self.columns if name == str(column + 1)]
            if not places or places[0] in given.values():
                problem = "is named twice" if places else f"is no column ({self.listing()})"
                raise self.error(f"{name!r} in --columns {problem}.")
            given[role] = places[0]
        return replace(self, given=given) if given else self

    def where(self, rows: np.ndarray) -> "Table":
        return self if rows.all() else replace(self, cells=self.cells[rows])

    def listing(self) -> str:
        named = [name[:24] for name in self.names if name]
        return f"the columns are {some(named)}" if named else "there is no header"

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def text(self, column: int) -> pa.Array:
        """A column as Arrow text, which is null where the cell is empty."""
        cells = self.cells[column]
        if cells.dtype == object or cells.dtype.kind in "cS" or not isinstance(cells.dtype, _AS_ARROW):
            cells = cells.astype(object).map(as_text, na_action="ignore")
        text = pa.array(cells).cast(pa.large_string())
        return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text

    def quote(self, column: int, row: int) -> str:
        cell = self.cells[column].iloc[row]
        return f"{'' if pd.isna(cell) else str(cell)[:40]!r} in row {self.cells.index[row]}"

    def error(self, message: str) -> TradebanditError:
        return TradebanditError(f"{self.source}: {message}")


def headed_table(
    source: str,
    headers: list[list[str]],
    cells: pd.DataFrame,
    separator: str | None = None,
    skipped: tuple[str, ...] = (),
) -> Table:
    width = cells.shape[1]
    header, tags = ((row + [""] * width)[:width] for row in [*headers, [], []][:2])
    headings = [f"{name} {tag}".strip() for name, tag in zip(header, tags, strict=True)]
    if len(headers) == 1:
        # "Volume MA" beside "Volume" is another column, not the volume of a ticker.
        plain = {names.key(name) for name in header}
        for column, (word, tag) in enumerate(map(names.untagged, list(header))):
            if names.key(word) not in plain:
                header[column], tags[column] = word, tag
    return Table(source, header, tags, headings, cells, separator, skipped)


def some(words: list[str]) -> str:
    return ", ".join(words[:12]) + (", ..." if len(words) > 12 else "")


def as_text(cell: Any) -> str:
    """A typed cell as text. An exponent keeps a number from being read with the wrong decimal mark."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.17e}"
    return str(cell)


def first_where(holds: ArrayLike) -> int | None:
    """The first row on which something holds, if there is one."""
    rows = np.flatnonzero(holds)
    return int(rows[0]) if len(rows) else None
