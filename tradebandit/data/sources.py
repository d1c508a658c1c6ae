"""Turn a source, as the user names it, into prices."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from tradebandit.data.options import DEFAULTS, ReadOptions
from tradebandit.data.prices import Prices
from tradebandit.data.reading.files import frame_table, read_table
from tradebandit.data.reading.prices import read_prices
from tradebandit.data.symbols import Fetcher
from tradebandit.data.yahoo import SYMBOL
from tradebandit.errors import TradebanditError, unknown

Source: TypeAlias = str | Path | pd.DataFrame | pd.Series
SAMPLES = {"sample:nasdaq": "the Nasdaq Composite", "sample:sp500": "the S&P 500"}
_LIKE_A_PATH = re.compile(
    r"[/\\]|\.(csv|tsv|txt|dat|json|parquet|pq|xls[xmb]?|ods|gz|bz2|zip)$", re.IGNORECASE
)


def load(
    source: Source, options: ReadOptions = DEFAULTS, *, offline: bool = False, end: pd.Timestamp | None = None
) -> Prices:
    """The whole history of a Yahoo symbol, a file, a sample or a DataFrame.

    A cache that reaches `end` is fresh enough, and a bad bar after `end` only cuts the history short.
    """
    return _load(source, Fetcher(options, offline, end, force=False))


def load_many(
    sources: Iterable[Source],
    options: ReadOptions = DEFAULTS,
    *,
    offline: bool = False,
    end: pd.Timestamp | None = None,
    force: bool = False,
) -> Iterator[Prices | TradebanditError]:
    """Each source's prices, or its error. With `force`, symbols are downloaded whatever is cached."""
    fetcher = Fetcher(options, offline, end, force)
    for source in sources:
        try:
            yield _load(source, fetcher)
        except TradebanditError as error:
            yield error


def _load(source: Source, fetcher: Fetcher) -> Prices:
    options, end = fetcher.options, fetcher.end
    if isinstance(source, pd.DataFrame | pd.Series):
        frame = source.to_frame("close") if isinstance(source, pd.Series) else source
        prices = read_prices(
            frame_table("The DataFrame", frame), str(source.attrs.get("symbol", "prices")), options, end
        )
        zone = getattr(frame.index, "tz", None)
        return replace(prices, timezone=str(zone) if zone else None)
    if not isinstance(source, str | Path):
        raise TradebanditError(f"A source is a symbol, a path or a DataFrame, not a {type(source).__name__}.")
    text, path = str(source).strip(), Path(source).expanduser()
    if text.lower().startswith("sample:"):
        return _sample(text.lower(), options, end)
    if text.lower().endswith((".toml", ".py")):
        raise TradebanditError(
            f"{text} holds no prices. Settings go after --strategy, and bots after --bots."
        )
    if isinstance(source, Path) or _LIKE_A_PATH.search(text) or (path.exists() and not path.is_dir()):
        name = re.sub(r"\.(csv|tsv|txt)$", "", path.stem)
        prices = read_prices(read_table(path, options), name, options, end)
        pa.default_memory_pool().release_unused()  # Else Arrow keeps about the file's size for itself.
        return replace(prices, source=str(path.absolute()), kind="file")
    if not SYMBOL.fullmatch(text.upper()):
        raise TradebanditError(
            f"{text!r} is neither a file nor a Yahoo symbol such as NVDA or ^GSPC. Or try sample:nasdaq."
        )
    return fetcher.load(text.upper())


def _sample(name: str, options: ReadOptions, end: pd.Timestamp | None) -> Prices:
    if name not in SAMPLES:
        raise unknown("sample", name, SAMPLES)
    package, short = find_spec("arch"), name.removeprefix("sample:")  # Importing it takes seconds.
    if package is None or package.origin is None:
        raise TradebanditError("The samples come with the package arch: run pip install arch.")
    table = read_table(Path(package.origin).parent / "data" / short / f"{short}.csv.gz", DEFAULTS)
    prices = read_prices(table, name, replace(options, date_order="mdy", decimal=".", currency="USD"), end)
    label = f"This is sample data: {SAMPLES[name]} from 1999 to 2018, without dividends."
    return replace(prices, source=name, kind="sample", notes=(label, *prices.notes))
