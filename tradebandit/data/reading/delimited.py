"""Split delimited text into a table."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tradebandit.data.reading import names
from tradebandit.data.reading.layout import HEAD_ROWS, Layout, find_layout, no_table
from tradebandit.data.reading.table import Table, first_where, headed_table
from tradebandit.errors import TradebanditError

MAX_STRAY_LINES = 100_000
SEPARATORS = "\t;|, "
_QUOTED = rb'(?<![^\t;|,\r\n])"(?:[^"]|""){0,1000}+"(?![^\t;|,\r\n])'
_LINE = re.compile(rb'(?!\Z)(?:[^\r\n"]++|%b|")*+(?:\r\n?|\n)?' % _QUOTED)
"""One row, which runs on where a quoted cell holds a line break."""
_PLAIN = [
    (re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?"), pa.timestamp("ns")),
    (
        re.compile(r"\d*|\d{4}-\d\d-\d\d[ T][-+\d:.Z]+|\d+/\d+/[\d :]+|[A-Za-z^][A-Za-z.=-]*"),
        pa.large_string(),
    ),
    (re.compile(r"-?\d*\.?\d*(e[-+]?\d+)?"), pa.float64()),
]
"""Cells with only one reading, and their type. Whole numbers stay text: they may be dates or tickers."""


def best_split(
    lines: list[str], find: Callable[[Iterator[list[str]]], Layout | None]
) -> tuple[str, Layout] | None:
    """The separator with which `find` finds the strongest table in a file's first lines."""
    layouts: dict[str, Layout] = {}
    for separator in SEPARATORS:
        is_there = separator in "".join(lines) and not (separator == " " and layouts)
        if is_there and (layout := find(_split(line, separator) for line in lines)):
            layouts[separator] = layout
    # Without a header to go by, the comma comes last: it may be a decimal mark.
    return max(layouts.items(), key=lambda found: found[1].strength[0], default=None)


def text_table(source: str, text: bytes, decimal: str | None) -> Table:
    head = [line[0] for line in islice(_LINE.finditer(text, 0, 2**21), HEAD_ROWS)]
    lines = [" ".join(line.decode(errors="replace").splitlines()) for line in head]
    if not (found := best_split(lines, find_layout)):
        raise no_table(source)
    separator, layout = found
    body = pa.py_buffer(text)[sum(map(len, head[: layout.start])) :]
    if separator == " ":
        body = pa.py_buffer(re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", body))
    cells = None
    skipped: tuple[str, ...] = ()
    if separator != ";" and decimal != ",":
        cells = _plain_cells(
            body, [_split(line, separator) for line in lines[layout.start :][:20]], separator, layout
        )
    if cells is None:
        cells, skipped = _cells(source, body, separator, layout)
    table = headed_table(source, layout.headers, cells, separator, skipped)
    if b'"' in text:
        for _, column in cells.items():
            if column.dtype.kind not in "fM":
                for line, cell in column[column.str.contains("[\r\n]", na=False)].items():
                    _require_closed_quote(source, line, cell, separator)
    named = max((place + 1 for place, name in enumerate(table.names) if name), default=layout.width)
    for column in range(named, layout.width):
        if (row := first_where(cells[column].notna())) is not None:
            raise _too_wide(source, cells.index[row], separator)
    return table


def _read(
    body: pa.Buffer, separator: str, types: list[pa.DataType], set_aside: Callable | None = None
) -> pd.DataFrame:
    columns = {str(column): kind for column, kind in enumerate(types)}
    table = pyarrow.csv.read_csv(
        body,
        # Only a single thread knows the number of a line that it sets aside.
        pyarrow.csv.ReadOptions(
            use_threads=set_aside is None and len(body) > 2**20, column_names=list(columns)
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            ignore_empty_lines=False,
            newlines_in_values=set_aside is not None,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=columns, strings_can_be_null=True, null_values=[""]),
    )
    as_text = {pa.large_string(): pd.ArrowDtype(pa.large_string())}.get
    cells = table.to_pandas(types_mapper=as_text, split_blocks=True, self_destruct=True)
    cells.columns = pd.RangeIndex(len(types))
    return cells


def _plain_cells(
    body: pa.Buffer, head: list[list[str]], separator: str, layout: Layout
) -> pd.DataFrame | None:
    """Typed at once, which is several times faster, if the whole file is as plain as its first rows."""
    types = [
        next((kind for pattern, kind in _PLAIN if all(map(pattern.fullmatch, column))), None)
        for column in zip(*filter(None, head), strict=False)
    ]
    if len(types) == layout.width and all(kind is not None for kind in types):
        for column in names.matches("volume", next(iter(layout.headers), [])[: layout.width]):
            types[column] = pa.float64()
        with suppress(pa.ArrowInvalid):
            cells = _read(body, separator, types)
            cells.index += layout.start + 1
            return cells
    return None


def _cells(source: str, body: pa.Buffer, separator: str, layout: Layout) -> tuple[pd.DataFrame, tuple]:
    """All as text. Arrow sets aside the lines of another width, which are fitted in afterwards."""
    stray: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        stray[row.number + layout.start] = row.text
        return "skip" if len(stray) < MAX_STRAY_LINES else "error"

    cells = _read(body, separator, [pa.large_string()] * layout.width, set_aside)
    lines = pd.RangeIndex(len(cells) + len(stray)) + layout.start + 1
    cells.index = lines.drop(list(stray)) if stray else lines
    fitted, skipped = {}, []
    for line, text in stray.items():
        _require_closed_quote(source, line, text, separator)
        row = _split(text, separator)
        if find_layout([row]) is None:
            skipped += [text] if any(map(str.strip, row)) else []
        elif any(map(str.strip, row[layout.width :])) and len(row) > len(next(iter(layout.headers), [])):
            raise _too_wide(source, line, separator)
        elif len(row) < layout.width and line == lines[-1] and body[-1] not in b"\r\n":
            raise TradebanditError(f"{source}: row {line} is cut short. Delete it, or get the file again.")
        else:
            fitted[line] = [cell or None for cell in (row + [""] * layout.width)[: layout.width]]
    if fitted:
        extra = pd.DataFrame(fitted.values(), list(fitted), cells.columns, cells[0].dtype)
        cells = pd.concat([cells, extra]).sort_index()
    return cells, tuple(skipped)


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    return next(csv.reader([line], delimiter=separator, skipinitialspace=separator == " "), [])


def _require_closed_quote(source: str, line: int, text: str, separator: str) -> None:
    """A stray quote makes one cell of the rows after it."""
    if find_layout([_split(row, separator) for row in text[:10_000].splitlines()[1:]]):
        raise TradebanditError(f"{source}: a quote that opens in row {line} is not closed there. Remove it.")


def _too_wide(source: str, line: int, separator: str) -> TradebanditError:
    return TradebanditError(
        f"{source}: row {line} has more fields than there are columns. "
        f"Name every column, and put quotes around values that contain {separator!r}."
    )
