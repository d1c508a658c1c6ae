"""Yahoo's finished bars, one Parquet file a symbol."""

import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tradebandit import workspace
from tradebandit.data.yahoo import SYMBOL, History
from tradebandit.errors import TradebanditError

FOLDER = "data_cache"
VERSION = 1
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


def read(symbol: str) -> Entry | None:
    """The cached entry. A damaged file counts as none, since it can be fetched again."""
    path = path_of(symbol)
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            about = json.loads(file.metadata.metadata[KEY])
            if about["version"] <= VERSION:
                table = file.read().to_pandas()
                table.index = table.index.as_unit("ns")
                history = History(table, about["exchange"], about["timezone"], about["currency"])
                moments = (pd.Timestamp(about[name]) for name in ("fetched", "next_day", "next_due"))
                return Entry(history, *moments)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        return None
    raise TradebanditError(f"{path} was written by a newer tradebandit. Upgrade, or delete the file.")


def write(symbol: str, entry: Entry) -> None:
    history = entry.history
    about = {
        "version": VERSION,
        "exchange": history.exchange,
        "timezone": history.timezone,
        "currency": history.currency,
        "fetched": entry.fetched.isoformat(),
        "next_day": entry.next_day.isoformat(),
        "next_due": entry.next_due.isoformat(),
    }
    table = pa.Table.from_pandas(history.table)
    table = table.replace_schema_metadata({**table.schema.metadata, KEY: json.dumps(about)})
    workspace.writable_folder(FOLDER)
    with workspace.atomic_file(path_of(symbol)) as scratch:
        pq.write_table(table, scratch, write_page_checksum=True)
