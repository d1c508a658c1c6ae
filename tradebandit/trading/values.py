"""Checks for single settings. Each takes a setting's name and what was given, and returns the clean value."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.errors import TradebanditError, shown

Check = Callable[[str, Any], Any]


def refusal(name: str, wanted: str, value: Any) -> TradebanditError:
    return TradebanditError(f"--{name.replace('_', '-')} must be {wanted}, not {shown(value)}.")


def number(wanted: str, holds: Callable[[float], bool], kind: type = float) -> Check:
    def check(name: str, value: Any) -> float:
        try:
            clean = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            clean = math.nan
        if not math.isfinite(clean) or not holds(clean) or kind(clean) != clean:
            raise refusal(name, wanted, value)
        return kind(clean)

    return check


def whole(least: int, most: int) -> Check:
    return number(f"a whole number from {least:,} to {most:,}", lambda value: least <= value <= most, int)


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise refusal(name, "true or false", value)
    return bool(value)


def text(name: str, value: Any, wanted: str = "a name") -> str:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise refusal(name, wanted, value)
    return str(value).strip()


def moment(name: str, value: Any) -> pd.Timestamp:
    """A date, year first, since 01/02/2020 has two readings. A year or a month alone is its first day,
    or for `end` its last.
    """
    try:
        if not isinstance(value, date | np.datetime64):
            value = str(value).strip()
            if not re.match(r"\d{4}", value):
                raise ValueError
            if name == "end" and re.fullmatch(r"\d{4}([-/.]\d\d?|-?[qQ]\d)?", value):
                return pd.Period(value.replace(".", "-")).end_time.normalize().as_unit("ns")
        return pd.Timestamp(value).tz_localize(None).as_unit("ns")
    except (ValueError, OverflowError, AttributeError):
        raise refusal(name, "a date such as 2019-12-31", value) from None


def last_instant(end: pd.Timestamp) -> pd.Timestamp:
    """An end is inclusive, so a date stands for its whole day."""
    return end + pd.Timedelta(days=1) - pd.Timedelta(1, "us") if end == end.normalize() else end


def several(value: Any) -> list[Any]:
    """A list, from a list, from text with commas, or from one value."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    if isinstance(value, Iterable) and not isinstance(value, pd.DataFrame):
        return list(value)
    return [value]


def interest(name: str, value: Any) -> float | str:
    """A yearly rate in percent, or the path of a file of them."""
    try:
        percent = float(str(value).removesuffix("%"))
    except ValueError:
        if not Path(str(value)).expanduser().is_file():
            raise refusal(name, "a yearly rate in percent, or a file of rates", value) from None
        return str(Path(value).expanduser().resolve())
    return number("a yearly rate from -20 to 200 percent", lambda rate: -20 <= rate <= 200)(name, percent)
