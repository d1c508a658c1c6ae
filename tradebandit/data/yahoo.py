"""Download one symbol's whole daily history."""

import re
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from tradebandit.data.calendars import exchange_of
from tradebandit.errors import TradebanditError

if TYPE_CHECKING:
    import yfinance

SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.&=_-]{0,31}")
PAUSES = (1.0, 3.0)
"""Seconds before each new attempt, when Yahoo or the network fails."""


class Unavailable(TradebanditError):
    """Why there is no usable download, as a clause."""


class RateLimited(Unavailable):
    pass


@dataclass(frozen=True, eq=False)
class History:
    table: pd.DataFrame
    """By the exchange's date: open, high, low, close, adj_close, volume, dividend and split."""
    exchange: str | None
    timezone: str
    currency: str | None
    null_days: tuple[str, ...] = ()
    """The days whose rows had no prices, and were taken out of `table`."""


def download(symbol: str) -> History:
    """Every row that Yahoo has, null and unfinished ones included."""
    import yfinance
    from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

    hidden, yfinance.config.debug.hide_exceptions = yfinance.config.debug.hide_exceptions, False
    pauses = list(PAUSES)
    try:
        while True:
            # yfinance remembers failed replies too, and would send nothing the second time.
            yfinance.data.YfData.cache_get.cache_clear()
            try:
                return _ask(yfinance.Ticker(symbol))
            except Unavailable:
                raise
            except YFRateLimitError as error:
                raise RateLimited("Yahoo is limiting requests (429), so wait some minutes") from error
            except Exception as error:  # Each transport and each malformed reply raises its own kind.
                status = getattr(getattr(error, "response", None), "status_code", None)
                if isinstance(error, YFTickerMissingError) or status in (401, 404):
                    raise Unavailable("Yahoo does not know the symbol, or withholds its prices") from error
                if not pauses:
                    raise Unavailable(
                        f"Yahoo is down, out of reach or garbled ({type(error).__name__})"
                    ) from error
            time.sleep(pauses.pop(0))
    finally:
        yfinance.config.debug.hide_exceptions = hidden


def _ask(ticker: "yfinance.Ticker") -> History:
    frame = ticker.history(start="1900-01-01", auto_adjust=False, actions=True, keepna=True)
    about = ticker.history_metadata
    if frame.empty:
        raise Unavailable("Yahoo sent no prices")
    if about["dataGranularity"] != "1d":
        raise Unavailable(f"Yahoo sent bars of {about['dataGranularity']} instead of daily ones")
    table = frame[["Open", "High", "Low", "Close", "Adj Close", "Volume"]].astype(float)
    table.columns = ["open", "high", "low", "close", "adj_close", "volume"]
    table["dividend"] = (frame["Dividends"] + frame.get("Capital Gains", 0.0)).astype(float)
    table["split"] = frame["Stock Splits"].astype(float).replace(0.0, 1.0)
    table.index = frame.index.tz_localize(None).normalize().as_unit("ns").rename("date")
    exchange = exchange_of(about["exchangeName"], about["instrumentType"])
    return History(table, exchange, about["exchangeTimezoneName"], about["currency"])
