"""The settings that settle an ambiguous file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tradebandit.settings import kinds
from tradebandit.settings.declaration import Declared, setting

DATE_ORDERS = ("dmy", "mdy", "ymd")
ROLES = ("date", "time", "ticker", "open", "high", "low", "close", "adj_close", "volume", "split")
READING = "Reading a file"
_SPLIT = re.compile(r"(?:(.+)=)?([^:]+):([\d.]+)(?:(?:[:/]|[- ]for[- ])([\d.]+))?")


class Split(NamedTuple):
    symbol: str | None
    day: str
    ratio: float
    """New shares for an old one."""

    @classmethod
    def parse(cls, text: str) -> "Split":
        """
        >>> Split.parse("GE=2021-08-02:1:8")
        Split(symbol='GE', day='2021-08-02', ratio=0.125)
        """
        if not (found := _SPLIT.fullmatch(text)):
            raise ValueError(text)
        new, old = float(found[3]), float(found[4] or 1)
        kinds.require(old and 1e-6 <= new / old <= 1e6)
        return cls(found[1], _day(found[2]), new / old)


def _day(value: Any) -> str:
    return kinds.DATE.read(value).date().isoformat()


def _tickers(value: Any) -> str | None:
    """Tokyo's tickers are numbers."""
    names = [value] if isinstance(value, str) else kinds.several(value)
    return ",".join(kinds.NAME.read(str(name) if isinstance(name, int) else name) for name in names) or None


def _splits(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{_day(day)}:{ratio}" for day, ratio in value.items()]
    return tuple(dict.fromkeys(text for text in _NAMES.read(value) if Split.parse(text)))


def _columns(value: Any) -> tuple[str, ...]:
    if not isinstance(value, Mapping):  # A column's name may hold a comma.
        texts = [value] if isinstance(value, str) else value
        value = [pair for text in texts for pair in re.split(r",(?=[\w -]+=)", text)]
    role = kinds.choice(*ROLES).read
    return tuple(f"{role(given.replace(' ', '_'))}={name}" for given, name in kinds.pairs(value).items())


def _encoding(value: Any) -> str:
    try:
        "a".encode(name := kinds.NAME.read(value))
    except LookupError:
        raise ValueError(value) from None
    return name


_DAY = kinds.Kind(_day, "a date such as 2000-09-29", "DATE", "str | date")
_NAMES = kinds.list_of(kinds.NAME)
_SPLITS = replace(
    _NAMES,
    read=_splits,
    wanted="a date and the new shares for the old, as in 2024-06-10:10 or 2021-08-02:1:8",
    metavar="DATE:RATIO",
    annotation="str | Iterable[str] | Mapping[str, float]",
)
_COLUMNS = replace(
    _NAMES,
    read=_columns,
    wanted=f"pairs such as close=Last,volume=6, for any of {', '.join(ROLES)}",
    metavar="ROLE=NAME",
    annotation="str | Iterable[str] | Mapping[str, str | int]",
)


@dataclass(frozen=True)
class ReadOptions(Declared):
    ticker: str | None = setting(
        None,
        kinds.Kind(_tickers, "a name, or names with commas", "LIST", "str | Iterable[str]"),
        "Which tickers to read, from a file or a folder that holds several.",
        READING,
        "all",
    )
    date_order: str | None = setting(
        None, kinds.choice(*DATE_ORDERS), "How a file writes its dates.", READING
    )
    decimal: str | None = setting(None, kinds.choice(".", ","), "A file's decimal mark.", READING)
    accept_jumps: tuple[str, ...] = setting(
        (),
        replace(kinds.list_of(_DAY), metavar="DATE"),
        "A day on which a move that looks like a split or a fault was real. Repeatable.",
        READING,
    )
    currency: str | None = setting(
        None, kinds.text("one name", "CODE"), "The currency of a file's prices, such as EUR.", READING
    )
    ignore_before: str | None = setting(None, _DAY, "Neither check nor use earlier bars.", READING)
    exchange: str | None = setting(
        None,
        kinds.text("a calendar's name", "CODE"),
        "The market of a file's prices, such as XLON or 24/7, which tells when a day is finished.",
        READING,
    )
    split: tuple[str, ...] = setting(
        (), _SPLITS, "A split that the prices are not adjusted for, as 2024-06-10:10. Repeatable.", READING
    )
    columns: tuple[str, ...] = setting(
        (), _COLUMNS, "Which column is which, by name or number, as close=Last,volume=6.", READING
    )
    encoding: str | None = setting(
        None,
        replace(kinds.text("an encoding such as shift_jis or gbk"), read=_encoding),
        "A file's text encoding, if it is not UTF-8, UTF-16 or Windows-1252.",
        READING,
    )

    def tickers(self) -> list[str]:
        return kinds.several(self.ticker or "")

    def splits(self) -> list[Split]:
        return [Split.parse(text) for text in self.split]

    def named_columns(self) -> dict[str, str]:
        return kinds.pairs(self.columns)
