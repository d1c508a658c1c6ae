"""From when a figure is known, and when a bar is finished."""

import os

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit.data import ReadOptions, as_known, finished, load, load_series
from tradebandit.errors import TradebanditError


def counting(start, freq, count=12):
    return pd.Series(np.arange(count) - 1.0, pd.date_range(start, periods=count, freq=freq))


@pytest.mark.parametrize(
    ("start", "freq", "known"),
    [
        ("2024-01-02", "B", "2024-01-03"),
        ("2024-01-01", "MS", "2024-02-01"),
        ("2024-03-29", "BME", "2024-03-30"),
        ("2024-01-01", "QS", "2024-04-01"),
        ("2024-01-01", "YS", "2025-01-01"),
        ("2024-01-01", "W-MON", "2024-01-08"),
        ("2024-01-05", "W-FRI", "2024-01-06"),
        ("2024-01-02 10:00", "15min", "2024-01-02 10:15"),
        ("2024-01-02", "47D", "2024-01-03"),
    ],
)
def test_a_value_is_known_at_the_end_of_its_period(saved, start, freq, known):
    given = counting(start, freq)
    for source in (given, given[:2], saved(given.rename("Spread").to_csv())):
        series = load_series(source)
        assert (series.index[0], series.tolist()[:2]) == (pd.Timestamp(known), [-1, 0])


def seen(series, bars, **lag):
    return pd.Series(as_known(load_series(series), load(bars), **lag), bars.index)


def test_daily_bars_see_a_month_once_it_is_over_and_published():
    bars, months = random_bars(60, start="2024-01-01"), counting("2024-01-01", "MS")
    assert seen(months, bars).first_valid_index() == pd.Timestamp("2024-01-31")
    assert seen(months, bars, lag=pd.Timedelta(days=14)).first_valid_index() == pd.Timestamp("2024-02-14")


def test_intraday_bars_see_yesterday():
    bars = random_bars(72, start="2024-01-02", freq="h").between_time("10:00", "15:00")
    assert seen(counting("2024-01-01", "D"), bars).tolist() == [-1] * 6 + [0] * 6 + [1] * 6


@pytest.mark.parametrize("freq", ["B", "W-MON", "W-FRI", "W-SUN", "MS", "ME", "h"])
def test_a_series_on_the_bars_own_dates_lines_up_with_them(freq):
    bars = random_bars(30, freq=freq)
    assert seen(bars["close"], bars).tolist() == bars["close"].tolist()


@pytest.mark.parametrize(("freq", "day"), [("W-MON", "01-05"), ("W-FRI", "01-05"), ("MS", "01-31")])
def test_a_long_bar_sees_the_days_up_to_its_close(freq, day):
    days = counting("2024-01-01", "D", 400)
    assert seen(days, random_bars(12, start="2024-01-01", freq=freq)).iloc[0] == days[f"2024-{day}"]


def test_times_in_two_zones_are_compared_as_moments():
    bars = random_bars(100, start="2024-03-08", freq="h").tz_localize("UTC")
    abroad = bars["close"].tz_convert("Asia/Tokyo")
    assert seen(abroad, bars).tolist() == bars["close"].tolist()


@pytest.mark.parametrize(
    ("freq", "exchange", "written", "is_finished"),
    [
        ("B", None, "2024-03-15 19:59", False),
        ("B", None, "2024-03-15 20:01", True),
        ("B", "lse", "2024-03-15 16:29", False),
        ("B", "XLON", "2024-03-15 16:31", True),
        ("D", None, "2024-03-15 23:59", False),
        ("D", None, "2024-03-16 00:01", True),
        ("W-MON", None, "2024-03-14 22:00", False),
        ("W-MON", None, "2024-03-15 20:01", True),
        ("MS", None, "2024-03-27 22:00", False),
        ("MS", None, "2024-03-28 20:01", True),
    ],
)
def test_a_row_written_before_its_close_is_not_finished(saved, freq, exchange, written, is_finished):
    bars = random_bars(40).set_axis(pd.date_range(end="2024-03-15", periods=40, freq=freq))
    path = saved(bars.to_csv())
    os.utime(path, (pd.Timestamp(written).timestamp(),) * 2)
    assert len(finished(load(path, ReadOptions(exchange=exchange))).bars) == 39 + is_finished


def test_an_unknown_exchange():
    with pytest.raises(TradebanditError, match=r"XLONN is no calendar.*mean XLON"):
        load(random_bars(9), ReadOptions(exchange="XLONN"))
