"""When the period of a bar or a figure ends, and so from when it is known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tradebandit.data import calendars, clock
from tradebandit.data.calendars import DAY
from tradebandit.data.prices import Prices
from tradebandit.data.timeline import FRIDAY, SATURDAY, SUNDAY, is_intraday
from tradebandit.formats import stamp

SAME_DAY = np.timedelta64(3, "h")
"""Zones this close have the same days."""


def period_ends(index: pd.DatetimeIndex, soonest: bool = False) -> pd.DatetimeIndex:
    """The end of each row's minute, day, week, month, quarter or year. Irregular rows stand for their day.

    A week's date may be its first day or its last. This takes the latest end it may have, or the `soonest`.
    """
    steps = np.diff(index.to_numpy())
    if is_intraday(index):
        return index + np.median(steps[steps > np.timedelta64(0)])
    days = steps / np.timedelta64(1, "D")
    if len(days) and np.median(days) >= 5:
        if (abs(days - 7) <= 3).mean() >= 0.8:
            return _week_ends(index, soonest)
        for months in (1, 3, 6, 12):
            if (abs(days - months * 30.44) <= 5).mean() >= 0.8:
                return _month_ends(index, months)
    return index + DAY


def _week_ends(index: pd.DatetimeIndex, soonest: bool) -> pd.DatetimeIndex:
    usual = np.bincount(index.day_of_week).argmax()
    if usual in (FRIDAY, SATURDAY) or (soonest and usual):
        return index + (-DAY if usual == SUNDAY else DAY)
    first_days = index - (index.day_of_week - usual + 3) % 7 * DAY + 3 * DAY  # A holiday moves a week's date.
    return first_days + (5 if soonest else 7) * DAY


def _month_ends(index: pd.DatetimeIndex, months: int) -> pd.DatetimeIndex:
    if (index.days_in_month - index.day <= 2).mean() >= 0.8:
        return index + DAY
    ends = index.to_numpy().astype("M8[M]") + months
    return pd.DatetimeIndex(ends.astype("M8[ns]"))


def as_known(series: pd.Series, prices: Prices, lag: pd.Timedelta | None = None) -> np.ndarray:
    """For each bar, the newest value that was known `lag` before its close, or NaN.

    `series` is indexed by the moment from which each value is known, as `load_series` gives it.
    """
    known = series.index.to_numpy("M8[ns]")
    if offsets := series.attrs.get("offsets"):
        changes, ahead = (pd.Index(each).as_unit("ns").to_numpy() for each in zip(*offsets, strict=True))
        moved = prices.on_own_clock(
            known, ahead[((changes + ahead).searchsorted(known, "right") - 1).clip(0)]
        )
        whole_days = (known == known.astype("M8[D]")).all()
        known = np.where(whole_days & (abs(moved - known) <= SAME_DAY), known, moved)
    return at_closes(series.set_axis(known + pd.Timedelta(lag or 0).to_numpy()), prices.bars.index)


def at_closes(series: pd.Series, index: pd.DatetimeIndex) -> np.ndarray:
    """As `as_known`, for a series on the clock of the bars that start at `index`."""
    known = np.maximum.accumulate(series.index.to_numpy("M8[ns]"))
    finer = len(known) > 1 and np.median(np.diff(known)) < np.timedelta64(5, "D")
    closes = period_ends(index, soonest=bool(finer)).to_numpy()
    return np.append(np.nan, series.to_numpy(float))[known.searchsorted(closes, "right")]


def finished(prices: Prices) -> Prices:
    """Without a file's newest row, if the file was written before that bar closed."""
    index = prices.bars.index
    if prices.written is None or len(index) < 2:
        return prices
    written, end = min(prices.written, clock.now()), period_ends(index, soonest=True)[-1]
    if written.tz_localize(None) > end + DAY:
        return prices
    if prices.intraday:
        now = prices.on_own_clock(np.array([written.to_datetime64()]), np.zeros(1, "m8[ns]"))[0]
        is_open = prices.knows_zone and now < end
    else:
        usual = calendars.ALWAYS_OPEN if prices.bars_per_year == 365 else "XNYS"
        exchange, zone = calendars.named(prices.exchange or usual)
        day = max(index[-1], calendars.last_trading_day(exchange, end - DAY))
        is_open = written < calendars.closing_time(exchange, zone, day)
    if not is_open:
        return prices
    note = (
        f"The bar of {stamp(index[-1])} was left out, because the file was written before it closed. "
        "Save the file again after the close, or name another market with --exchange."
    )
    return replace(prices.until(index[-2]), notes=(*prices.notes, note))
