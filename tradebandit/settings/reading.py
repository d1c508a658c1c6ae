"""The settings that settle an ambiguous file."""

from dataclasses import dataclass, replace
from typing import Any

from tradebandit.settings import kinds
from tradebandit.settings.declaration import Declared, setting

DATE_ORDERS = ("dmy", "mdy", "ymd")
READING = "Reading a file"


def _day(value: Any) -> str:
    return kinds.DATE.read(value).date().isoformat()


def _ticker(value: Any) -> str:
    return kinds.NAME.read(str(value) if isinstance(value, int) else value)  # a number, as in Tokyo


_DAY = kinds.Kind(_day, "a date such as 2000-09-29", "DATE", "str | date")


@dataclass(frozen=True)
class ReadOptions(Declared):
    ticker: str | None = setting(
        None,
        replace(kinds.text("one name"), read=_ticker),
        "Which ticker to read, from a file that holds several.",
        READING,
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
