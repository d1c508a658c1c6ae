"""Format 2 of a journal: its tables, and the keys of its document.

Only the keys that are listed here are written, so a new or renamed field cannot change the format unnoticed.
To change a key, raise `FORMAT` and add a step to `upgrading.STEPS`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tradebandit.jobs.paper.account import (
    Account,
    Backtested,
    Balance,
    Learner,
    Listing,
    Part,
    Said,
    Strategy,
)

FORMAT = 2
_ROW = "symbol TEXT NOT NULL, date TEXT NOT NULL"
_LATE = "caught_up INTEGER NOT NULL"
TABLES = {
    "account": "id INTEGER PRIMARY KEY CHECK (id = 1), document TEXT NOT NULL, sha256 TEXT NOT NULL",
    "blocks": "sha256 TEXT PRIMARY KEY, data BLOB NOT NULL",
    "decisions": f"{_ROW}, position REAL, probability REAL, reward REAL, advice TEXT, weights TEXT, {_LATE}, "
    "target REAL, strategy INTEGER NOT NULL, PRIMARY KEY (symbol, date, strategy)",
    "orders": f"{_ROW}, side TEXT, held REAL, position REAL, {_LATE}, target REAL, shares REAL, reason TEXT",
    "fills": f"{_ROW}, side TEXT, shares REAL, price REAL, fee REAL, position REAL, {_LATE}, "
    "target REAL, reason TEXT",
    "actions": f"{_ROW}, kind TEXT, value REAL, shares_before REAL, shares_after REAL, caught_up INTEGER, "
    "cash REAL",
    "equity": f"{_ROW}, equity REAL, buy_and_hold REAL, position REAL, close REAL, interest REAL, {_LATE}, "
    "PRIMARY KEY (symbol, date)",
    "notes": "time TEXT NOT NULL, note TEXT NOT NULL",
    "outbox": "id INTEGER PRIMARY KEY, time TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL",
}


class Shape(NamedTuple):
    """How one kind of value is written into the document, and read back. None stays None."""

    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _record(kind: Callable[..., Any], plain: str, **shaped: Shape) -> Shape:
    """An object with the keys in `plain`, which JSON or an array can hold, and those in `shaped`."""

    def converted(values: dict[str, Any], way: int) -> dict[str, Any]:
        inner = {key: None if values[key] is None else one[way](values[key]) for key, one in shaped.items()}
        return {key: values[key] for key in plain.split()} | inner

    return Shape(lambda value: converted(vars(value), 0), lambda keys: kind(**converted(keys, 1)))


def _list(item: Shape) -> Shape:
    return Shape(lambda values: list(map(item.write, values)), lambda values: list(map(item.read, values)))


def _times(index: pd.Index) -> np.ndarray:
    return index.to_numpy("M8[ns]").view(np.int64)


def _index(times: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(times.view("M8[ns]"), name="date")


_TABLE = Shape(
    lambda rows: {"times": _times(rows.index), "columns": list(rows), "values": rows.to_numpy(float)},
    lambda keys: pd.DataFrame(
        keys["values"], _index(keys["times"]), pd.Index(keys["columns"], object), copy=False
    ),
)
_SERIES = Shape(
    lambda rows: {"times": _times(rows.index), "values": rows.to_numpy(float)},
    lambda keys: pd.Series(keys["values"], _index(keys["times"])),
)
_LISTING = _record(
    Listing,
    "name source ticker kind bars_per_year bar_size intraday closes_only currency exchange timezone joined",
    bars=_TABLE,
)
_STRATEGY = _record(
    Strategy,
    "bots start learn_from since spacing follows band polled decisions choices",
    said=_list(_record(Said, "times signals weights distances options")),
    learner=_record(Learner, "round arrays"),
)
_PART = _record(
    Part,
    "player warmup deposits levels unsupervised_equity vetoed",
    listings=_list(_LISTING),
    strategies=_list(_STRATEGY),
    balance=_record(Balance, "as_of equity cash shares buy_and_hold"),
    rates=_SERIES,
)
ACCOUNT = _record(
    Account,
    "given policy bots files home state announced untold",
    parts=_list(_PART),
    benchmark=_LISTING,
    backtested=_record(Backtested, "first last units"),
)
