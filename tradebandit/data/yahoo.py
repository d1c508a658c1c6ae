"""Download one symbol's whole daily history."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tradebandit.data.calendars import exchange_of
from tradebandit.errors import TradebanditError

if TYPE_CHECKING:
    import yfinance

SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.&=_-]{0,31}")
PAUSES = (1.0, 3.0)
"""Seconds before each new attempt, when Yahoo or the network fails."""
_PASSING = re.compile("crumb|cookie|internal|status_code|time ?out|unavailable", re.IGNORECASE)
"""What a refusal says when it is not about the symbol."""


class Unavailable(TradebanditError):
    """Why there is no usable download, as a clause."""


class RateLimited(Unavailable):
    pass


@dataclass(frozen=True, eq=False)
class History:
    table: pd.DataFrame
    """As Yahoo gives them, by the exchange's date: open, high, low, close, adj_close, volume, split,
    dividend (all that is paid), and gain (the capital gains within that)."""
    exchange: str | None
    timezone: str
    currency: str | None
    null_days: tuple[str, ...] = ()
    """The days whose rows had no prices, and were taken out of `table`."""

    @property
    def lacks_gains(self) -> bool:
        """Whether it was cached without what it takes to mend its dividends."""
        return "gain" not in self.table and bool(self.table["dividend"].any())


def download(symbol: str) -> History:
    """Every row that Yahoo has, null and unfinished ones included."""
    import yfinance
    from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

    pauses = list(PAUSES)
    while True:
        try:
            with _watched() as replies:
                return _ask(yfinance.Ticker(symbol))
        except Unavailable:
            raise
        except YFRateLimitError as error:
            raise RateLimited("Yahoo is limiting requests (429), so wait some minutes") from error
        except Exception as error:  # Each transport and each malformed reply raises its own kind.
            if damaged := _damaged_file():
                raise Unavailable(f"yfinance's file {damaged} is damaged, so delete it") from error
            status, text = (replies[0].status_code, replies[0].text[:500]) if replies else (None, "")
            refused = status in (401, 404) or (
                status in (200, 400) and isinstance(error, YFTickerMissingError)
            )
            if refused and not _PASSING.search(text):
                raise Unavailable("Yahoo does not know the symbol, or withholds its prices") from error
            if not pauses:
                cause = type(error).__name__ if status in (None, 200) else status
                raise Unavailable(f"Yahoo is down, out of reach or garbled ({cause})") from error
        time.sleep(pauses.pop(0))


@contextmanager
def _watched() -> Iterator[list[Any]]:
    """Yahoo's newest reply about a chart: yfinance raises the same error for an outage and a wrong symbol."""
    import yfinance

    client, debug = yfinance.data.YfData(), yfinance.config.debug
    replies: list[Any] = []

    def get(url: str, *arguments: Any, **keywords: Any) -> Any:
        reply = yfinance.data.YfData.get(client, url, *arguments, **keywords)
        if "/chart/" in url:
            replies[:] = [reply]
        return reply

    # yfinance remembers failed replies too, and would send nothing the second time.
    yfinance.data.YfData.cache_get.cache_clear()
    hidden, debug.hide_exceptions, client.get = debug.hide_exceptions, False, get
    try:
        yield replies
    finally:
        debug.hide_exceptions = hidden
        vars(client).pop("get", None)


def _damaged_file() -> Path | None:
    """One of the SQLite files in which yfinance keeps time zones and cookies."""
    from yfinance.cache import _TzDBManager

    for path in sorted(Path(_TzDBManager.get_location()).glob("*.db")):
        try:
            with closing(sqlite3.connect(path)) as database:
                if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                    return path
        except sqlite3.OperationalError:
            continue  # It is locked, or may not be opened.
        except sqlite3.DatabaseError:
            return path
    return None


def _ask(ticker: "yfinance.Ticker") -> History:
    frame = ticker.history(start="1900-01-01", auto_adjust=False, actions=True, keepna=True)
    about = ticker.history_metadata
    if frame.empty:
        raise Unavailable("Yahoo sent no prices")
    if about["dataGranularity"] != "1d":
        raise Unavailable(f"Yahoo sent bars of {about['dataGranularity']} instead of daily ones")
    table = frame[["Open", "High", "Low", "Close", "Adj Close", "Volume"]].astype(float)
    table.columns = ["open", "high", "low", "close", "adj_close", "volume"]
    table["gain"] = frame.get("Capital Gains", 0.0) * 1.0
    table["dividend"] = frame["Dividends"] + table["gain"]
    table["split"] = frame["Stock Splits"].astype(float).replace(0.0, 1.0)
    table.index = frame.index.tz_localize(None).normalize().as_unit("ns").rename("date")
    exchange = exchange_of(about["exchangeName"], about["instrumentType"])
    return History(table, exchange, about["exchangeTimezoneName"], about["currency"])
