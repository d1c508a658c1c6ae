"""Yahoo's finished bars, one Parquet file a symbol."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import pandas as pd
import pyarrow as pa

from tradebandit import workspace
from tradebandit.data import clock
from tradebandit.data.yahoo import SYMBOL, History
from tradebandit.errors import TradebanditError

FOLDER = "data_cache"
VERSION = 2
"""Version 1 had no column of capital gains."""
KEY = b"tradebandit"


@dataclass(frozen=True, eq=False)
class Entry:
    history: History
    fetched: pd.Timestamp
    next_day: pd.Timestamp
    """The trading day after the last bar."""
    next_due: pd.Timestamp
    """When that day's bar is finished. Stored, so that a fresh cache needs no calendar."""


def path_of(symbol: str) -> Path:
    return workspace.home() / FOLDER / f"{quote(symbol, safe='')}.parquet"


def symbols() -> list[str]:
    names = (unquote(path.stem) for path in (workspace.home() / FOLDER).glob("*.parquet"))
    return sorted(filter(SYMBOL.fullmatch, names))


def contents() -> list[dict[str, Any]]:
    """What is cached for each symbol, or why it cannot be used."""
    listed: list[dict[str, Any]] = []
    for symbol in symbols():
        try:
            entry = read(symbol)
        except TradebanditError as error:
            listed.append({"name": symbol, "error": str(error)})
            continue
        if entry is None:
            listed.append({"name": symbol, "error": "The file is damaged, and will be fetched again."})
            continue
        days = entry.history.table.index
        span = {"name": symbol, "bars": len(days), "first": days[0], "last": days[-1]}
        listed.append({**span, "fetched": entry.fetched, "stale": clock.now() >= entry.next_due})
    return listed


def read(symbol: str) -> Entry | None:
    """The cached entry. A damaged file counts as none, since it can be fetched again."""
    import pyarrow.parquet as pq

    path = path_of(symbol)
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            about = json.loads(file.metadata.metadata[KEY])
            if about["version"] <= VERSION:
                table = file.read().to_pandas()
                table.index = table.index.as_unit("ns")
                null_days = tuple(about["null_days"])
                history = History(table, about["exchange"], about["timezone"], about["currency"], null_days)
                moments = (pd.Timestamp(about[name]) for name in ("fetched", "next_day", "next_due"))
                return Entry(history, *moments)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        return None
    raise TradebanditError(f"{path} was written by a newer tradebandit. Upgrade, or delete the file.")


def write(symbol: str, entry: Entry) -> None:
    import pyarrow.parquet as pq

    history = entry.history
    about = {
        "version": VERSION,
        "exchange": history.exchange,
        "timezone": history.timezone,
        "currency": history.currency,
        "null_days": history.null_days,
        "fetched": entry.fetched.isoformat(),
        "next_day": entry.next_day.isoformat(),
        "next_due": entry.next_due.isoformat(),
    }
    table = pa.Table.from_pandas(history.table)
    table = table.replace_schema_metadata({**table.schema.metadata, KEY: json.dumps(about)})
    workspace.writable_folder(FOLDER)
    with workspace.atomic_file(path_of(symbol)) as scratch:
        pq.write_table(table, scratch, write_page_checksum=True)
