"""The SQLite database that other programs read: each network's verdict, and whether it is switched on."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tradebandit import workspace
from tradebandit.errors import TradebanditError
from tradebandit.supervisor.store import FOLDER

FORMAT = 1
WAIT_SECONDS = 30
CURES = dict.fromkeys(["CORRUPT", "NOTADB", "ERROR"], "Move it away to start a new one.") | {
    "BUSY": "Another program is writing to it; try again.",
    "FULL": "Free some space on its disk.",
}
"""By SQLite's kind of error. Only a damaged file is worth throwing away."""
COLUMNS = {
    "network": "TEXT NOT NULL",
    "symbol": "TEXT NOT NULL",
    "date": "TEXT NOT NULL",
    "side": "TEXT NOT NULL",
    "prediction": "REAL NOT NULL",
    "reliability": "REAL NOT NULL",
    "corrected": "REAL NOT NULL",
    "threshold": "REAL",
    "allowed": "INTEGER NOT NULL",
    "stale": "INTEGER NOT NULL",
    "written_at": "TEXT NOT NULL",
}
_DECLARED = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS signals ({_DECLARED}, PRIMARY KEY (network, side));
CREATE TABLE IF NOT EXISTS history ({_DECLARED}, PRIMARY KEY (network, date, side));
CREATE TABLE IF NOT EXISTS disabled (network TEXT PRIMARY KEY);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def path() -> Path:
    return workspace.home() / FOLDER / "signals.db"


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    workspace.writable_folder(FOLDER)
    try:
        with closing(sqlite3.connect(path(), timeout=WAIT_SECONDS)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise TradebanditError(f"{path()} was written by a newer tradebandit. Upgrade to open it.")
            if not version:
                database.execute(
                    "PRAGMA journal_mode = WAL"
                )  # readers and the writer never wait for each other
                database.executescript(SCHEMA)
            database.row_factory = sqlite3.Row
            with database:
                yield database
    except sqlite3.DatabaseError as error:
        kind = getattr(error, "sqlite_errorname", "SQLITE_ERROR").split("_")[1]
        cure = CURES.get(kind, "Check that its disk has room, and that you may write to it.")
        raise TradebanditError(f"Cannot use {path()}: {error}. {cure}") from error


def _rows(query: str) -> list[dict[str, Any]]:
    if not path().exists():
        return []
    with _transaction() as database:
        return [dict(row) for row in database.execute(query)]


def disabled() -> set[str]:
    return {row["network"] for row in _rows("SELECT network FROM disabled")}


def current() -> list[dict[str, Any]]:
    return _rows("SELECT * FROM signals ORDER BY network, side")


def switch(network: str, on: bool) -> None:
    """A network that is off has no current verdict."""
    with _transaction() as database:
        if on:
            database.execute("DELETE FROM disabled WHERE network = ?", [network])
        else:
            database.execute("INSERT OR IGNORE INTO disabled VALUES (?)", [network])
            database.execute("DELETE FROM signals WHERE network = ?", [network])


def publish(network: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Replace a network's current verdicts in one step. With no rows, they are withdrawn."""
    values = ", ".join(f":{name}" for name in COLUMNS)
    with _transaction() as database:
        database.execute("DELETE FROM signals WHERE network = ?", [network])
        if not database.execute("SELECT 1 FROM disabled WHERE network = ?", [network]).fetchone():
            for table in ("signals", "history"):
                database.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({values})", rows)


def withdraw_all_but(networks: Sequence[str]) -> None:
    """So that a deleted network's last verdict does not stand for ever."""
    for gone in {row["network"] for row in current()} - set(networks):
        publish(gone, [])
