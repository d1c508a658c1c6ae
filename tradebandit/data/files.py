"""Open a CSV, Parquet or spreadsheet file, or a DataFrame, as a table."""

import csv
import io
import re
import zipfile
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from tradebandit.data import names
from tradebandit.data.layout import HEAD_ROWS, Layout, find_layout
from tradebandit.data.table import Table, as_text
from tradebandit.errors import TradebanditError

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
MAX_STRAY_LINES = 100_000
SEPARATORS = "\t;|, "
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_table(path: Path, sheet: str | None = None) -> Table:
    try:
        _require_small(path, path.stat().st_size)
        if path.suffix.lower() in (".parquet", ".pq"):
            return _from_parquet(path)
        if path.suffix.lower() in SPREADSHEETS:
            return _from_spreadsheet(path, sheet)
        return _from_text(path.name, _decoded(path))
    except FileNotFoundError as error:
        raise TradebanditError(f"There is no file {path}. Check the path.") from error
    except (OSError, pa.ArrowException, zipfile.BadZipFile, csv.Error) as error:
        raise _unreadable(path.name, error) from error


def frame_table(source: str, frame: pd.DataFrame) -> Table:
    """The levels of the index become the first columns. Of two levels of names, one holds tickers."""
    levels = [[str(name) for name in frame.columns.get_level_values(n)] for n in range(frame.columns.nlevels)]
    levels.sort(key=names.known, reverse=True)
    index = [] if isinstance(frame.index, pd.RangeIndex) else range(frame.index.nlevels)
    columns = [frame.index.get_level_values(level).array for level in index]
    columns += [column.array for _, column in frame.items()]
    cells = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(1, len(frame) + 1), copy=False)
    leading = [str(frame.index.names[level] or "") for level in index]
    return _table(source, [leading + levels[0], *([""] * len(index) + tags for tags in levels[1:2])], cells)


def _table(
    source: str,
    headers: list[list[str]],
    cells: pd.DataFrame,
    separator: str | None = None,
    skipped: tuple[str, ...] = (),
) -> Table:
    width = cells.shape[1]
    header, tags = ((row + [""] * width)[:width] for row in [*headers, [], []][:2])
    if len(headers) == 1:
        # "Volume MA" beside "Volume" is another column, not the volume of a ticker.
        plain = {names.key(name) for name in header}
        for column, (word, tag) in enumerate(map(names.untagged, list(header))):
            if names.key(word) not in plain:
                header[column], tags[column] = word, tag
    return Table(source, header, tags, cells, separator, skipped)


def _from_parquet(path: Path) -> Table:
    import pyarrow.parquet

    about = pyarrow.parquet.read_metadata(path)
    if about.num_rows > MAX_ROWS:
        raise TradebanditError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it, or use longer bars.")
    return frame_table(path.name, pd.read_parquet(path))


def _from_spreadsheet(path: Path, sheet: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _require_small(path, sum(member.file_size for member in archive.infolist()))
    found = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            for name in [name for name in book.sheet_names if name == sheet] or book.sheet_names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                if layout := find_layout([list(map(as_text, row)) for row in rows[:HEAD_ROWS]]):
                    found[name] = layout, rows
    except CalamineError as error:
        raise _unreadable(path.name, error) from error
    if not found:
        raise _no_table(path.name)
    most = max(layout.strength[0] for layout, _ in found.values())
    best = [name for name, (layout, _) in found.items() if layout.strength[0] == most]
    if len(best) > 1:
        raise TradebanditError(f"{path.name} has several sheets: {', '.join(best)}. Name one with --ticker.")
    layout, rows = found[best[0]]
    cells = pd.DataFrame(rows[layout.start :], range(layout.start + 1, len(rows) + 1), dtype=object)
    return _table(path.name, layout.headers, cells)


def _decoded(path: Path) -> bytes:
    """The file's text in UTF-8, unpacked if it is compressed."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            if len(members := archive.namelist()) != 1:
                raise TradebanditError(f"{path.name} holds {len(members)} files. Unpack the one you want.")
            _require_small(path, archive.infolist()[0].file_size)
            raw = archive.read(members[0])
    else:
        whole = io.BytesIO()
        with pa.input_stream(path) as stream:
            while piece := stream.read(2**22):
                _require_small(path, whole.tell() + whole.write(piece))
        raw = whole.getvalue()
    # A table is no prose to judge by. With a one-character sample, the first encoding that fits wins.
    match = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1).best()
    if match is None:
        raise TradebanditError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV.")
    return match.output()


def _from_text(source: str, text: bytes) -> Table:
    head = [line[0] for line in islice(_LINE.finditer(text, 0, 2**21), HEAD_ROWS)]
    lines = [line.decode(errors="replace") for line in head]
    layouts: dict[str, Layout] = {}
    for separator in SEPARATORS:
        if separator in "".join(lines) and not (separator == " " and layouts):
            rows = [_split(line, separator) for line in lines]
            if layout := find_layout(rows):
                layouts[separator] = layout
    if not layouts:
        raise _no_table(source)
    # Without a header to go by, the comma comes last: it may be a decimal mark.
    separator = max(layouts, key=lambda each: layouts[each].strength[0])
    layout = layouts[separator]
    body = pa.py_buffer(text)[sum(map(len, head[: layout.start])) :]
    if separator == " ":
        body = pa.py_buffer(re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", body))
    cells, skipped = _cells(source, body, separator, layout)
    table = _table(source, layout.headers, cells, separator, skipped)
    named = max((place + 1 for place, name in enumerate(table.names) if name), default=layout.width)
    for column in range(named, layout.width):
        for row in np.flatnonzero(cells[column].notna())[:1]:
            raise _too_wide(source, cells.index[row], separator)
    return table


def _cells(source: str, body: pa.Buffer, separator: str, layout: Layout) -> tuple[pd.DataFrame, tuple]:
    """All as text. Arrow sets aside the lines of another width, which are fitted in afterwards."""
    stray: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        stray[row.number + layout.start] = row.text
        return "skip" if len(stray) < MAX_STRAY_LINES else "error"

    columns = [str(column) for column in range(layout.width)]
    table = pyarrow.csv.read_csv(
        body,
        pyarrow.csv.ReadOptions(use_threads=False, column_names=columns),
        pyarrow.csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(columns, pa.large_string()), strings_can_be_null=True, null_values=[""]
        ),
    )
    cells = table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(range(layout.width), axis=1)
    lines = pd.RangeIndex(len(cells) + len(stray)) + layout.start + 1
    cells.index = lines.drop(list(stray)) if stray else lines
    fitted, skipped = {}, []
    for line, text in stray.items():
        row = _split(text, separator)
        if find_layout([row]) is None:
            skipped += [text] if any(map(str.strip, row)) else []
        elif any(map(str.strip, row[layout.width :])) and len(row) > len(next(iter(layout.headers), [])):
            raise _too_wide(source, line, separator)
        elif len(row) < layout.width and line > cells.index[-1] and body[-1] not in b"\r\n":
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


def _require_small(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TradebanditError(f"{path.name} holds more than the limit of 1 GiB. Split it, or use Parquet.")


def _too_wide(source: str, line: int, separator: str) -> TradebanditError:
    return TradebanditError(
        f"{source}: row {line} has more fields than there are columns. "
        f"Name every column, and put quotes around values that contain {separator!r}."
    )


def _no_table(source: str) -> TradebanditError:
    return TradebanditError(
        f"{source} holds no table of prices or other dated figures: none of its first {HEAD_ROWS} rows has "
        "a date and a number. Give a CSV, Parquet or xlsx file with columns such as Date and Close."
    )


def _unreadable(source: str, error: Exception) -> TradebanditError:
    cause = (getattr(error, "strerror", None) or str(error)).partition("\n")[0][:120]
    return TradebanditError(f"Cannot read {source} ({cause}). Check the file, or save it again as CSV.")
