"""An account's SQLite file. A run is one transaction, so the file is always wholly old or wholly new."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import pandas as pd

from tradebandit import workspace
from tradebandit.errors import TradebanditError, unknown
from tradebandit.jobs.paper.account import Account

FORMAT = 1
APPLICATION = int.from_bytes(b"tbpa")
FOLDER = "paper"
FILE = "journal.sqlite"
NAME = re.compile(r"\w([\w.-]{0,58}[\w-])?")
PATIENCE = 120.0
"""Seconds to wait for another run to finish."""

_ROW = "symbol TEXT NOT NULL, date TEXT NOT NULL"
_KEY = "caught_up INTEGER NOT NULL, PRIMARY KEY (symbol, date)"
SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE account (id INTEGER PRIMARY KEY CHECK (id = 1), document TEXT NOT NULL, sha256 TEXT NOT NULL);
CREATE TABLE decisions (
    {_ROW}, position REAL, probability REAL, reward REAL, advice TEXT, weights TEXT, {_KEY});
CREATE TABLE orders ({_ROW}, side TEXT, held REAL, position REAL, {_KEY});
CREATE TABLE fills ({_ROW}, side TEXT, shares REAL, price REAL, fee REAL, position REAL, {_KEY});
CREATE TABLE actions (
    {_ROW}, kind TEXT, value REAL, shares_before REAL, shares_after REAL, caught_up INTEGER);
CREATE TABLE equity (
    {_ROW}, equity REAL, buy_and_hold REAL, position REAL, close REAL, interest REAL, {_KEY});
CREATE TABLE notes (time TEXT NOT NULL, note TEXT NOT NULL);
"""


class Journal:
    """Open inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def account(self) -> Account:
        stored = self._connection.execute("SELECT CAST(document AS BLOB), sha256 FROM account").fetchone()
        if not stored or sha256(stored[0]).hexdigest() != stored[1]:
            raise sqlite3.DatabaseError("its state does not match its checksum")
        return Account.from_json(stored[0])

    def save(self, account: Account) -> None:
        document = account.to_json()
        checksum = sha256(document.encode()).hexdigest()
        self._connection.execute("REPLACE INTO account VALUES (1, ?, ?)", (document, checksum))

    def append(self, table: str, rows: pd.DataFrame) -> None:
        if "date" in rows:
            rows = rows.assign(date=rows["date"].astype(str))
        self._connection.executemany(
            f"INSERT INTO {table} ({', '.join(rows)}) VALUES ({', '.join('?' * rows.shape[1])})",
            zip(*(column.tolist() for _, column in rows.items()), strict=True),
        )

    def reward_latest(self, symbol: str, reward: float) -> None:
        """The one thing that is ever added to a stored row."""
        self._connection.execute(
            "UPDATE decisions SET reward = :reward WHERE symbol = :symbol AND reward IS NULL "
            "AND date = (SELECT max(date) FROM decisions WHERE symbol = :symbol)",
            {"reward": reward, "symbol": symbol},
        )

    def latest_decision(self, symbol: str) -> sqlite3.Row:
        cursor = self._connection.cursor()
        cursor.row_factory = sqlite3.Row
        query = "SELECT * FROM decisions WHERE symbol = ? ORDER BY date DESC LIMIT 1"
        return cursor.execute(query, [symbol]).fetchone()

    def table(self, name: str) -> pd.DataFrame:
        """All of a table, in the order it was written."""
        cursor = self._connection.execute(f"SELECT * FROM {name} ORDER BY rowid")
        rows = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
        if "date" in rows:
            rows["date"] = pd.to_datetime(rows["date"], format="ISO8601").astype("datetime64[ns]")
            rows["caught_up"] = rows["caught_up"].astype(bool)
        return rows


def names() -> list[str]:
    folders = (workspace.home() / FOLDER).glob("*")
    return sorted(folder.name for folder in folders if folder.is_dir() and NAME.fullmatch(folder.name))


def folder_of(name: str) -> Path:
    if not NAME.fullmatch(name):
        raise TradebanditError(
            f"{name!r} cannot name an account. Use up to 60 letters, digits, dashes and dots, as in nvda-18."
        )
    return workspace.home() / FOLDER / name


def no_accounts() -> TradebanditError:
    return TradebanditError(
        f"There is no paper account in {workspace.home()}. "
        "Open one with `tradebandit paper init`, or set TRADEBANDIT_HOME."
    )


def require_unused(name: str) -> None:
    if (folder := folder_of(name)).exists():
        raise TradebanditError(f"The account {name} exists already. Choose another name, or delete {folder}.")


@contextmanager
def creating(name: str) -> Iterator[Journal]:
    """A new journal, which gets its name only once it is complete."""
    workspace.writable_folder(FOLDER)
    folder = folder_of(name)
    scratch = workspace.scratch_name(folder)
    try:
        scratch.mkdir()
        with _connected(name, scratch / FILE, "rwc") as connection:
            connection.executescript(f"BEGIN; {SCHEMA}")
            yield Journal(connection)
        try:
            scratch.rename(folder)  # fails on a folder with anything in it
        except OSError:
            require_unused(name)
            raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def opened(name: str, writing: bool = False) -> Iterator[Journal]:
    """A writer takes the lock before it reads, so that a second run sees the first one's work."""
    folder = folder_of(name)
    if not folder.is_dir():
        raise unknown("account", name, names()) if names() else no_accounts()
    with _connected(name, folder / FILE, "rw") as connection:
        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")

        def pragma(name: str) -> object:
            return connection.execute(f"PRAGMA {name}").fetchone()[0]

        if pragma("application_id") != APPLICATION:
            raise sqlite3.DatabaseError("it is empty, or no journal")
        if pragma("user_version") not in range(FORMAT + 1):
            raise TradebanditError(
                f"The account {name} was saved by a newer tradebandit. Upgrade to open it."
            )
        if pragma("quick_check(1)") != "ok":
            raise sqlite3.DatabaseError("it fails SQLite's check")
        yield Journal(connection)


@contextmanager
def _connected(name: str, path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """Commits if the block ends well. Closing without that rolls back."""
    try:
        # By path, because SQLite takes no URI that names a server, as that of a network share does.
        if mode == "rw" and not path.is_file():
            raise sqlite3.DatabaseError("the file is missing")
        with closing(sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            yield connection
            connection.commit()
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cannot_write = (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_CANTOPEN,
        )
        if code == sqlite3.SQLITE_BUSY:
            problem = f"Another process is still using the account {name}. Try again when it has finished."
        elif code in cannot_write and (mode == "rwc" or path.exists()):
            problem = (
                f"Cannot write the account {name} ({error}), so nothing was changed. "
                f"Check the disk's free space, and the permissions in {path.parent.parent}."
            )
        else:
            problem = (
                f"The journal of {name} is damaged ({error}), and was left as it is. "
                f"Restore {path} from a backup."
            )
        raise TradebanditError(problem) from error
