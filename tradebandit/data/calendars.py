"""When an exchange trades, and when a day's bar can be trusted.

`exchange` and `timezone` are those of `Prices`. Without a calendar, weekdays are taken for trading days,
and a day is finished only once it is over. Days are naive midnights; moments carry a zone.
"""

from datetime import time
from difflib import get_close_matches
from functools import cache

import pandas as pd

from tradebandit.errors import TradebanditError

ALWAYS_OPEN = "24/7"
FROM_SUNDAY = "Sun-Thu"
DAYS_OF = "days of "
"""Before a calendar's name: its trading days, but each lasts until midnight."""
DAY = pd.Timedelta(days=1)
SETTLING = pd.Timedelta(minutes=30)
"""Closing auctions and delayed quotes still change a bar for a while after the close."""

_YAHOO_CODES = {
    "XNYS": "NYQ NMS NGM NCM NAS ASE PCX BTS PNK OQB OQX OEM OID SNP DJI NIM NYS WCB CXI",
    "XTSE": "TOR VAN CNQ NEO TSI", "XMEX": "MEX", "BVMF": "SAO", "XBUE": "BUE", "XSGO": "SGO",
    "XLON": "LSE IOB FGI", "XDUB": "ISE", "XETR": "GER", "XPAR": "PAR", "XAMS": "AMS", "XBRU": "BRU",
    "XLIS": "LIS", "XMAD": "MCE", "XMIL": "MIL", "XSWX": "EBS ZRH", "XWBO": "VIE", "XSTO": "STO",
    "XOSL": "OSL", "XCSE": "CPH", "XHEL": "HEL", "XICE": "ICE", "XWAR": "WSE", "XPRA": "PRA",
    "XBUD": "BUD", "ASEX": "ATH", "XIST": "IST", "XTAE": "TLV", "XSAU": "SAU", "XJSE": "JNB",
    "XTKS": "JPX OSA", "XHKG": "HKG", "XSHG": "SHH SHZ", "XKRX": "KSC KOE", "XTAI": "TAI TWO",
    "XBOM": "BSE NSI", "XSES": "SES", "XKLS": "KLS", "XIDX": "JKT", "XBKK": "SET", "XASX": "ASX",
    "XNZE": "NZE", "XDFM": "DFM", "XPHS": "PHS", "XTAL": "TAL", "XRIS": "RIS", "XLIT": "LIT",
    "XBSE": "BVB", "XBOG": "BVC", ALWAYS_OPEN: "CCC", FROM_SUNDAY: "DOH KUW CAI",
    # Germany's floors trade on into the evening.
    f"{DAYS_OF}XFRA": "FRA BER MUN", f"{DAYS_OF}XSTU": "STU",
    f"{DAYS_OF}XDUS": "DUS", f"{DAYS_OF}XHAM": "HAM HAN",
}  # fmt: skip


def exchange_of(yahoo_code: str, instrument: str) -> str | None:
    """The calendar for one of Yahoo's exchange codes.

    A fund is priced hours after the close. Outside the US, it keeps the holidays of wherever it is run from.
    """
    name = next((name for name, codes in _YAHOO_CODES.items() if yahoo_code in codes.split()), None)
    if instrument in ("MUTUALFUND", "MONEYMARKET"):
        return DAYS_OF + name if name == "XNYS" else None
    return name


def knows_holidays(exchange: str | None, day: pd.Timestamp) -> bool:
    """If not, a day without a bar may just be a holiday."""
    return exchange == ALWAYS_OPEN or _closes(exchange, day.year) is not None


def named(name: str) -> tuple[str, str]:
    """The calendar that a user names, as XNYS or NYSE, and its zone."""
    if name == ALWAYS_OPEN:
        return name, "UTC"
    import exchange_calendars

    if name.upper() not in (known := exchange_calendars.get_calendar_names()):
        raise TradebanditError(
            f"--exchange {name} is no calendar. Give a market's code, such as XNYS, XLON or XTKS, or 24/7."
            + "".join(f" Did you mean {near}?" for near in get_close_matches(name.upper(), known, n=1))
        )
    return (name := exchange_calendars.resolve_alias(name.upper())), _zone(name)


@cache
def _zone(exchange: str) -> str:
    import exchange_calendars

    return str(exchange_calendars.get_calendar(exchange, start="2024-01-01", end="2024-01-31").tz)


def closing_time(exchange: str | None, timezone: str | None, day: pd.Timestamp) -> pd.Timestamp:
    """The moment at which trading ends on `day`."""
    close = (_closes(exchange, day.year) or {}).get(day)
    if close is None or str(exchange).startswith(DAYS_OF):
        close = (day + DAY).tz_localize(timezone or "UTC", ambiguous=False, nonexistent="shift_forward")
    return close.tz_convert("UTC")


def next_trading_day(exchange: str | None, day: pd.Timestamp) -> pd.Timestamp:
    """The first trading day on or after `day`."""
    day = day.normalize()
    while not _trades_on(exchange, day):
        day += DAY
    return day


def last_trading_day(exchange: str | None, day: pd.Timestamp) -> pd.Timestamp:
    """The last trading day on or before `day`."""
    while not _trades_on(exchange, day):
        day -= DAY
    return day


def accepted_at(exchange: str | None, timezone: str | None, day: pd.Timestamp) -> pd.Timestamp:
    """The moment from which the bar of `day` counts as finished."""
    return closing_time(exchange, timezone, day) + SETTLING


def last_finished_day(exchange: str | None, timezone: str | None, moment: pd.Timestamp) -> pd.Timestamp:
    """The newest trading day whose bar is finished at `moment`."""
    day = moment.tz_convert(timezone or "UTC").tz_localize(None).normalize()
    while not _trades_on(exchange, day) or accepted_at(exchange, timezone, day) > moment:
        day -= DAY
    return day


def accepted_after(exchange: str | None, timezone: str | None, day: pd.Timestamp) -> time:
    """The exchange's local time from which a full day's bar is finished, in the weeks from `day` on.

    Without a calendar, and where trading never stops, that is early on the following day.
    """
    days = (next_trading_day(exchange, day + ahead * DAY) for ahead in range(14))
    return max(accepted_at(exchange, timezone, each).tz_convert(timezone or "UTC").time() for each in days)


def _trades_on(exchange: str | None, day: pd.Timestamp) -> bool:
    closes = _closes(exchange, day.year)
    weekend = {ALWAYS_OPEN: (), FROM_SUNDAY: (4, 5)}.get(exchange or "", (5, 6))
    return day.weekday() not in weekend if closes is None else day in closes


@cache
def _closes(exchange: str | None, year: int) -> dict[pd.Timestamp, pd.Timestamp] | None:
    if exchange is None or exchange in (ALWAYS_OPEN, FROM_SUNDAY):
        return None
    if exchange.startswith(DAYS_OF):
        return _closes(exchange.removeprefix(DAYS_OF), year)
    import exchange_calendars

    try:
        calendar = exchange_calendars.get_calendar(exchange, start=f"{year}-01-01", end=f"{year}-12-31")
    except (ValueError, exchange_calendars.errors.InvalidCalendarName):  # Those holidays are not known.
        return None
    return calendar.closes.to_dict()
