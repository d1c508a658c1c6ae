"""Open a CSV, Parquet or spreadsheet file, or a DataFrame, as a table."""

import bz2
import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from tradebandit.data.options import ReadOptions
from tradebandit.data.reading import names
from tradebandit.data.reading.dates import with_joined_date
from tradebandit.data.reading.delimited import text_table
from tradebandit.data.reading.layout import HEAD_ROWS, find_layout, no_table
from tradebandit.data.reading.table import Table, as_text, headed_table
from tradebandit.errors import TradebanditError

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
OPENERS: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open}
_DAMAGED = (OSError, EOFError, RuntimeError, zlib.error, pa.ArrowException, zipfile.BadZipFile, csv.Error)
"""An archive with a password, or of an unknown kind, raises a RuntimeError."""
SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_table(path: Path, options: ReadOptions) -> Table:
    tables = read_tables(path, options)
    if len(tables) > 1:
        raise TradebanditError(
            f"{path.name} has several sheets: {', '.join(tables)}. Name one with --ticker."
        )
    return next(iter(tables.values()))


def read_tables(path: Path, options: ReadOptions) -> dict[str, Table]:
    """The file's one table or, by name, those of a spreadsheet's sheets that are equally like one."""
    try:
        _require_small(path, path.stat().st_size)
        if path.suffix.lower() in (".parquet", ".pq"):
            return {"": _from_parquet(path)}
        if path.suffix.lower() in SPREADSHEETS:
            return _from_spreadsheet(path, options.tickers())
        return {
            "": with_joined_date(text_table(path.name, _decoded(path, options.encoding), options.decimal))
        }
    except FileNotFoundError as error:
        raise TradebanditError(f"There is no file {path}. Check the path.") from error
    except _DAMAGED as error:
        raise _unreadable(path.name, error) from error


def frame_table(source: str, frame: pd.DataFrame) -> Table:
    """The levels of the index become the first columns. Of two levels of names, one holds tickers."""
    levels = [[str(name) for name in frame.columns.get_level_values(n)] for n in range(frame.columns.nlevels)]
    levels.sort(key=names.known, reverse=True)
    index = [] if isinstance(frame.index, pd.RangeIndex) else range(frame.index.nlevels)
    columns = [frame.index.get_level_values(level).array for level in index]
    columns += [column.array for _, column in frame.items()]
    cells = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(1, len(frame) + 1), copy=True)
    leading = [str(frame.index.names[level] or "") for level in index]
    headers = [leading + levels[0], *([""] * len(index) + tags for tags in levels[1:2])]
    return with_joined_date(headed_table(source, headers, cells))


def _from_parquet(path: Path) -> Table:
    import pyarrow.parquet

    try:
        frame = pd.read_parquet(path) if pyarrow.parquet.read_metadata(path).num_rows <= MAX_ROWS else None
    except (LookupError, TypeError, ValueError) as error:  # What pandas keeps in the file is damaged.
        raise _unreadable(path.name, error) from error
    if frame is None:
        raise TradebanditError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it, or use longer bars.")
    return frame_table(path.name, frame)


def _from_spreadsheet(path: Path, wanted: list[str]) -> dict[str, Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _require_small(path, sum(member.file_size for member in archive.infolist()))
    found = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            for name in [name for name in book.sheet_names if name in wanted] or book.sheet_names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                if layout := find_layout([list(map(as_text, row)) for row in rows[:HEAD_ROWS]]):
                    found[name] = layout, rows
    except CalamineError as error:
        raise _unreadable(path.name, error) from error
    if not found:
        raise no_table(path.name)
    most = max(layout.strength[0] for layout, _ in found.values())
    tables = {}
    for name, (layout, rows) in found.items():
        if layout.strength[0] == most or name in wanted:
            cells = pd.DataFrame(rows[layout.start :], range(layout.start + 1, len(rows) + 1), dtype=object)
            tables[name] = with_joined_date(headed_table(path.name, layout.headers, cells))
    return tables


def _unpacked(path: Path) -> bytes:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = [one for one in archive.infolist() if not (one.is_dir() or _is_hidden(one.filename))]
            if len(members) != 1:
                raise TradebanditError(f"{path.name} holds {len(members)} files. Unpack it first.")
            _require_small(path, members[0].file_size)
            return archive.read(members[0])
    whole = io.BytesIO()
    with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        if path.suffix.lower() not in OPENERS and path.is_file():
            return file.read()
        while piece := file.read(2**22):
            _require_small(path, whole.tell() + whole.write(piece))
    return whole.getvalue()


def _is_hidden(name: str) -> bool:
    """Finder adds such entries to an archive."""
    return name.startswith("__MACOSX/") or name.rpartition("/")[2].startswith(".")


def _decoded(path: Path, encoding: str | None) -> bytes:
    """The file's text in UTF-8."""
    raw = _unpacked(path)
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff").encode()
        except ValueError:
            raise TradebanditError(f"{path.name} is not text in {encoding}. Check --encoding.") from None
    if raw.isascii():
        return raw
    from charset_normalizer import from_bytes

    # A table is no prose to judge by. With a one-character sample, the first encoding that fits wins.
    match = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1).best()
    if match is None:
        raise TradebanditError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding, as in "
            "--encoding shift_jis (Japanese), gbk (Chinese), cp949 (Korean) or cp1251 (Cyrillic)."
        )
    return match.output()


def _require_small(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TradebanditError(f"{path.name} holds more than the limit of 1 GiB. Split it, or use Parquet.")


def _unreadable(source: str, error: Exception) -> TradebanditError:
    cause = (getattr(error, "strerror", None) or str(error)).partition("\n")[0][:120]
    return TradebanditError(f"Cannot read {source} ({cause}). Check the file, or save it again as CSV.")
