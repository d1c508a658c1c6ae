"""An account's SQLite file. A run is one transaction, so the file is always wholly old or wholly new."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tradebandit import workspace
from tradebandit.data import clock
from tradebandit.errors import TradebanditError, unknown
from tradebandit.jobs.paper import blocks, stored
from tradebandit.jobs.paper.account import Account

APPLICATION = int.from_bytes(b"tbpa")
FOLDER = "paper"
FILE = "journal.sqlite"
NAME = re.compile(r"\w([\w.-]{0,58}[\w-])?")
PATIENCE = 120.0
"""Seconds to wait for another run to finish."""


class Message(NamedTuple):
    title: str
    body: str


class Journal:
    """Open inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def account(self) -> Account:
        return stored.ACCOUNT.read(self.document())

    def save(self, account: Account) -> None:
        self.save_document(stored.ACCOUNT.write(account))

    def document(self) -> dict[str, Any]:
        row = self.connection.execute("SELECT CAST(document AS BLOB), sha256 FROM account").fetchone()
        if not row or blocks.checksum(row[0]) != row[1]:
            raise sqlite3.DatabaseError("its state does not match its checksum")
        return blocks.unpack(row[0], dict(self.connection.execute("SELECT sha256, data FROM blocks")))

    def save_document(self, document: dict[str, Any]) -> None:
        text, needed = blocks.pack(document)
        checksum, execute = blocks.checksum(text.encode()), self.connection.executemany
        if self.connection.execute("SELECT 1 FROM account WHERE sha256 = ?", [checksum]).fetchone():
            return
        kept = {name for (name,) in self.connection.execute("SELECT sha256 FROM blocks")}
        execute("DELETE FROM blocks WHERE sha256 = ?", zip(sorted(kept - needed.keys())))
        execute("INSERT INTO blocks VALUES (?, ?)", (row for row in needed.items() if row[0] not in kept))
        execute("REPLACE INTO account VALUES (1, ?, ?)", [(text, checksum)])

    def append(self, table: str, rows: list[dict[str, Any]]) -> None:
        columns = ", ".join(rows[0])
        self.connection.executemany(f"INSERT INTO {table} ({columns}) VALUES (:{', :'.join(rows[0])})", rows)

    def note(self, notes: list[str]) -> None:
        self.connection.executemany("INSERT INTO notes VALUES (?, ?)", [(now(), note) for note in notes])

    def has_noted(self, note: str) -> bool:
        return bool(self.connection.execute("SELECT 1 FROM notes WHERE note = ?", [note]).fetchone())

    def complete_latest(self, part: str, **outcome: float) -> None:
        """Add what came of a part's latest decision: the only change that a stored row ever sees."""
        for column, value in outcome.items():
            self.connection.execute(
                f"UPDATE decisions SET {column} = ? WHERE rowid = ?",
                (value, self.latest_decision(part)["rowid"]),
            )

    def latest_decision(self, part: str) -> sqlite3.Row:
        cursor = self.connection.cursor()
        cursor.row_factory = sqlite3.Row
        query = "SELECT rowid, * FROM decisions WHERE symbol = ? ORDER BY date DESC, strategy DESC LIMIT 1"
        return cursor.execute(query, [part]).fetchone()

    def table(self, name: str) -> pd.DataFrame:
        """All of a table, in the order it was written."""
        cursor = self.connection.execute(f"SELECT * FROM {name} ORDER BY rowid")
        rows = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
        if "date" in rows:
            rows["date"] = pd.to_datetime(rows["date"], format="ISO8601").astype("datetime64[ns]")
            rows["caught_up"] = rows["caught_up"].astype(bool)
        return rows

    def rewards(self) -> tuple[float, int]:
        """The sum of what the agent has been paid, and for how many decisions."""
        return self.connection.execute("SELECT total(reward), count(reward) FROM decisions").fetchone()

    def days_on_time(self) -> int:
        return self.connection.execute(
            "SELECT count(DISTINCT date) FROM equity WHERE NOT caught_up"
        ).fetchone()[0]

    def rounds(self) -> list[dict[str, Any]]:
        keys = "date", "position", "probability", "reward", "caught_up", "symbol"
        query = f"SELECT {', '.join(keys)} FROM decisions ORDER BY date, symbol, strategy"
        return [
            dict(zip(keys, (date.removesuffix(" 00:00:00"), *figures, bool(late), symbol), strict=True))
            for date, *figures, late, symbol in self.connection.execute(query)
        ]

    def post(self, message: Message) -> None:
        self.connection.execute("INSERT INTO outbox VALUES (NULL, ?, ?, ?)", (now(), *message))

    def outbox(self) -> list[Message]:
        return [
            Message(*row) for row in self.connection.execute("SELECT title, body FROM outbox ORDER BY id")
        ]

    def remove_oldest_message(self) -> None:
        self.connection.execute("DELETE FROM outbox WHERE id = (SELECT min(id) FROM outbox)")

    def clear_outbox(self) -> None:
        self.connection.execute("DELETE FROM outbox")


def stamps(dates: np.ndarray) -> np.ndarray:
    """As the tables hold them: the day alone at midnight."""
    text = np.char.replace(np.datetime_as_string(dates, "s"), "T", " ")
    return np.char.replace(text, " 00:00:00", "")


def now() -> str:
    return clock.now().isoformat(timespec="seconds")


def names() -> list[str]:
    folders = (workspace.home() / FOLDER).glob("*")
    return sorted(folder.name for folder in folders if folder.is_dir() and NAME.fullmatch(folder.name))


def folder_of(name: str) -> Path:
    if not NAME.fullmatch(name):
        raise TradebanditError(
            f"{name!r} cannot name an account. Use up to 60 letters, digits, dashes and dots, as in nvda-18."
        )
    return workspace.home() / FOLDER / name


def existing_folder(name: str) -> Path:
    if not (folder := folder_of(name)).is_dir():
        raise unknown("account", name, names()) if names() else no_accounts()
    return folder


def no_accounts() -> TradebanditError:
    return TradebanditError(
        f"There is no paper account in {workspace.home()}. "
        "Open one with `tradebandit paper init`, or set TRADEBANDIT_HOME."
    )


def require_unused(name: str) -> None:
    if (folder := folder_of(name)).exists():
        raise TradebanditError(f"The account {name} exists already. Choose another name, or delete {folder}.")


@contextmanager
def creating(name: str) -> Iterator[tuple[Journal, Path]]:
    """A new journal and its folder, which gets its name only once it is complete."""
    workspace.writable_folder(FOLDER)
    folder = folder_of(name)
    scratch = workspace.scratch_name(folder)
    try:
        scratch.mkdir()
        (scratch / FILE).touch()
        with _connected(name, scratch / FILE) as connection:
            connection.execute("BEGIN")
            connection.execute(f"PRAGMA application_id = {APPLICATION}")
            connection.execute(f"PRAGMA user_version = {stored.FORMAT}")
            for table, columns in stored.TABLES.items():
                connection.execute(f"CREATE TABLE {table} ({columns})")
            yield Journal(connection), scratch
        try:
            scratch.rename(folder)  # fails on a folder with anything in it
        except OSError:
            require_unused(name)
            raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def writing(name: str) -> Iterator[Journal]:
    """Takes the lock before it reads, so that a second run sees the first one's work."""
    with _connected(name, existing_folder(name) / FILE) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield _checked(name, connection)


@contextmanager
def reading(name: str, check: bool = True) -> Iterator[Journal]:
    """A copy in memory: a reader holds up no run, and leaves an older format as it is."""
    with (
        _connected(name, existing_folder(name) / FILE) as connection,
        closing(sqlite3.connect(":memory:", isolation_level=None)) as copy,
    ):
        connection.execute("BEGIN")
        connection.execute("PRAGMA schema_version")  # waits for a commit, where the copy would spin
        connection.backup(copy)
        connection.commit()
        yield _checked(name, copy, check)


def _checked(name: str, connection: sqlite3.Connection, check: bool = True) -> Journal:
    """In the present format, to which an older one is brought inside the caller's transaction."""

    def pragma(name: str) -> Any:
        return connection.execute(f"PRAGMA {name}").fetchone()[0]

    if pragma("application_id") != APPLICATION or pragma("user_version") < 1:
        raise sqlite3.DatabaseError("it is empty, or no journal")
    if pragma("user_version") > stored.FORMAT:
        raise TradebanditError(f"The account {name} was saved by a newer tradebandit. Upgrade to open it.")
    if check and pragma("quick_check(1)") != "ok":
        raise sqlite3.DatabaseError("it fails SQLite's check")
    journal = Journal(connection)
    for version in range(pragma("user_version"), stored.FORMAT):
        from tradebandit.jobs.paper.upgrading import STEPS

        STEPS[version](journal)
        connection.execute(f"PRAGMA user_version = {version + 1}")
    return journal


@contextmanager
def _connected(name: str, path: Path) -> Iterator[sqlite3.Connection]:
    """Commits if the block ends well. Closing without that rolls back."""
    try:
        if not path.is_file():
            raise sqlite3.DatabaseError("the file is missing")
        # By path, because SQLite takes no URI that names a server, as that of a network share does.
        with closing(sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA cache_spill = OFF")  # or a long run would lock readers out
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
        elif code in cannot_write:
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
