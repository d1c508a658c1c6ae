"""Find the symbols in a source as the user names it: a table or a folder may hold many."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tradebandit.data.options import DEFAULTS, ReadOptions
from tradebandit.data.reading import tickers
from tradebandit.data.reading.files import frame_table, read_table, read_tables
from tradebandit.data.reading.prices import Reading, read_prices
from tradebandit.data.reading.table import Table, some
from tradebandit.data.yahoo import SYMBOL
from tradebandit.errors import TradebanditError, unknown
from tradebandit.workspace import typed_path

Source: TypeAlias = str | Path | pd.DataFrame | pd.Series
SAMPLES = {"sample:nasdaq": "the Nasdaq Composite", "sample:sp500": "the S&P 500"}
_SUFFIX = re.compile(r"\.(csv|tsv|txt|dat|parquet|pq|xls[xmb]?|ods|gz|bz2|zip)$", re.IGNORECASE)
_LIKE_A_PATH = re.compile(rf"[/\\]|^\.\.?$|\.json$|{_SUFFIX.pattern}", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Found:
    """One symbol of a source, not yet read."""

    name: str
    table: Table | None
    """None for a Yahoo symbol."""
    facts: dict[str, Any]
    """The fields of `Prices` that say where it came from."""

    def read(self, options: ReadOptions) -> Reading | None:
        """The flags that say how a file is written are not meant for a sample."""
        if self.table is None:
            return None
        return read_prices(self.table, DEFAULTS if self.name in SAMPLES else options)


def find_one(source: Source, options: ReadOptions) -> Found:
    found = [one for member in members_of(source, options) for one in _find(member, options)]
    if len(found) > 1 or (found[0].facts.get("ticker") and options.ticker):
        names = [one.name for one in found]
        return found[names.index(tickers.the_one(label(source), names, options.ticker))]
    return found[0]


def find_all(
    sources: Iterable[Source], options: ReadOptions
) -> Iterator[tuple[Any, Found | TradebanditError]]:
    """Each symbol that `--ticker` picks. It picks among those of tables and folders, and must find all."""
    offered, given = [], None
    for given in sources:
        try:
            members = members_of(given, options)
        except TradebanditError as error:
            yield given, error
            continue
        for source in members:
            try:
                found = {one.name: one for one in _find(source, options)}
            except TradebanditError as error:
                yield source, error
                continue
            is_choice = source is not given or any(one.facts.get("ticker") for one in found.values())
            offered += [(name, is_choice) for name in found]
            for name in tickers.picked(list(found), options.ticker if is_choice else None):
                yield source, found[name]
    names = [name for name, _ in offered]
    missing = [wanted for wanted in options.tickers() if not tickers.picked(names, wanted)]
    whole = (options.ticker or "").strip().upper() in map(str.upper, names)
    if missing and not whole and any(is_choice for _, is_choice in offered):
        yield given, TradebanditError(f"There is no {some(missing)}, only {some(names)}. Check --ticker.")


def members_of(source: Source, options: ReadOptions) -> list[Source]:
    """The price files of a folder, or the source itself. A bare name in capitals is Yahoo's, if it may be."""
    if not isinstance(source, str | Path) or (isinstance(source, str) and SYMBOL.fullmatch(source)):
        return [source]
    if not str(source).strip() or not (folder := _path(source)).is_dir():
        return [source]
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError as error:
        raise TradebanditError(f"Cannot read {source} ({error.strerror}).") from error
    paths = [path for path in paths if _SUFFIX.search(path.name) and path.is_file()]
    paths = [path for path in paths if not re.match(r"(?i)readme|licen[cs]e", path.name)]
    if not paths:
        raise TradebanditError(f"The folder {source} holds no CSV, Parquet or spreadsheet file.")
    named = tickers.picked(list(map(_stem, paths)), options.ticker)
    return [path for path in paths if _stem(path) in named or len(named) < len(options.tickers())]


def _find(source: Source, options: ReadOptions) -> list[Found]:
    if isinstance(source, pd.DataFrame | pd.Series):
        frame = source.to_frame("close") if isinstance(source, pd.Series) else source
        zone = getattr(frame.index, "tz", None)
        facts = {"timezone": str(zone)} if zone else {}
        return _of_table(frame_table("The DataFrame", frame), label(source), facts, options)
    if not isinstance(source, str | Path):
        raise TradebanditError(f"A source is a symbol, a path or a DataFrame, not a {type(source).__name__}.")
    text, path = str(source).strip(), _path(source)
    if text.lower().startswith("sample:"):
        return [_sample(text.lower())]
    if text.lower().endswith((".toml", ".py")):
        raise TradebanditError(
            f"{text} holds no prices. Settings go after --strategy, and bots after --bots."
        )
    if isinstance(source, Path) or _LIKE_A_PATH.search(text) or path.is_file():
        sheets = read_tables(path, options)
        written = pd.Timestamp(path.stat().st_mtime, unit="s", tz="UTC")
        facts = {"source": str(path.absolute()), "kind": "file", "written": written}
        if len(sheets) == 1 and not sheets.keys() & options.tickers():
            return _of_table(next(iter(sheets.values())), _stem(path), facts, options)
        named = options.named_columns()
        return [Found(name, one.with_roles(named), facts | {"ticker": name}) for name, one in sheets.items()]
    if not SYMBOL.fullmatch(text.upper()):
        raise TradebanditError(
            f"{text!r} is neither a file nor a Yahoo symbol such as NVDA or ^GSPC. Or try sample:nasdaq."
        )
    return [Found(text.upper(), None, {})]


def _of_table(table: Table, name: str, facts: dict[str, Any], options: ReadOptions) -> list[Found]:
    table = table.with_roles(options.named_columns())
    parts = tickers.by_ticker(table, options)
    if len(parts) > 1 or (parts and options.ticker):
        return [Found(ticker, part, facts | {"ticker": ticker}) for ticker, part in parts.items()]
    return [Found(name, next(iter(parts.values()), table), facts)]


def _sample(name: str) -> Found:
    if name not in SAMPLES:
        raise unknown("sample", name, SAMPLES)
    package, short = find_spec("arch"), name.removeprefix("sample:")  # Importing it takes seconds.
    if package is None or package.origin is None:
        raise TradebanditError("The samples come with the package arch: run pip install arch.")
    table = read_table(Path(package.origin).parent / "data" / short / f"{short}.csv.gz", DEFAULTS)
    return Found(name, table, {"source": name, "kind": "sample", "currency": "USD"})


def _path(source: str | Path) -> Path:
    try:
        (path := typed_path(source)).exists()
    except OSError as error:  # A path that is too long, or a closed folder.
        raise TradebanditError(f"Cannot read {str(source)[:80]}. Check the path.") from error
    return path


def _stem(path: Path) -> str:
    return re.sub(r"\.(csv|tsv|txt)$", "", path.stem)


def label(source: Any) -> str:
    is_frame = isinstance(source, pd.DataFrame | pd.Series)
    return str(source.attrs.get("symbol", "prices") if is_frame else source)
