"""The flags that settle an ambiguous file."""

from dataclasses import dataclass

import pandas as pd

from tradebandit.errors import TradebanditError, shown, unknown

DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    ticker: str | None = None
    """Which of a file's many tickers to read."""
    date_order: str | None = None
    decimal: str | None = None
    """The decimal mark: a point or a comma."""
    accept_jumps: tuple[str, ...] = ()
    """The days on which a move that looks like a fault was real."""
    currency: str | None = None
    ignore_before: str | None = None
    """Earlier rows are neither checked nor used: the cure for a fault in a history that cannot be edited."""

    def __post_init__(self) -> None:
        if isinstance(self.ticker, int):  # as in Tokyo
            object.__setattr__(self, "ticker", str(self.ticker))
        for name, value in (("ticker", self.ticker), ("currency", self.currency)):
            if not isinstance(value, str | None):
                raise TradebanditError(f"--{name} takes one name, not {shown(value)}.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise unknown("date order", str(self.date_order), DATE_ORDERS)
        if self.decimal not in (None, ".", ","):
            raise TradebanditError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        given = self.accept_jumps or ()
        entries = given if isinstance(given, list | tuple) else [given]
        days = [_day(text, "--accept-jumps") for entry in entries for text in str(entry).split(",")]
        object.__setattr__(self, "accept_jumps", tuple(days))
        if self.ignore_before:
            object.__setattr__(self, "ignore_before", _day(str(self.ignore_before), "--ignore-before"))


def _day(text: str, flag: str) -> str:
    day = pd.to_datetime(text.strip(), format="ISO8601", errors="coerce")
    if pd.isna(day):
        raise TradebanditError(f"{flag} takes dates such as 2000-09-29, not {text!r}.")
    return day.date().isoformat()


DEFAULTS = ReadOptions()
