import time

import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit.data import calendars, load

HOURS = random_bars(24 * 28, start="2021-10-18", freq="h")
WEEKDAYS = HOURS[HOURS.index.day_of_week < 5]


@pytest.mark.parametrize(
    ("bars", "size", "year"),
    [
        (random_bars(60), "1 day", 252),
        (random_bars(60, freq="D"), "1 day", 365),
        (random_bars(60, freq=pd.offsets.CDay(weekmask="Sun Mon Tue Wed Thu")), "1 day", 252),
        (random_bars(60, freq="W-FRI"), "1 week", 52),
        (random_bars(60, freq="ME"), "1 month", 12),
        (HOURS, "1 hour", 24 * 365),
        (WEEKDAYS, "1 hour", 24 * 252),
        (WEEKDAYS.between_time("10:00", "16:00"), "1 hour", 7 * 252),
        (WEEKDAYS[WEEKDAYS.index.hour.isin([9, 13])], "4 hours", 2 * 252),
        (random_bars(200, freq="min"), "1 minute", 1440 * 365),
    ],
)
def test_the_length_of_a_year(bars, size, year):
    prices = load(bars)
    assert (prices.reading["bar_size"], prices.bars_per_year) == (size, year)
    assert prices.intraday == (year > 365)


def test_intraday_bars_keep_their_local_time_across_a_clock_change(saved):
    session = WEEKDAYS.between_time("10:00", "16:00")
    path = saved(session.tz_localize("America/New_York").to_csv())
    assert load(path).bars.index.tolist() == session.index.tolist()


def test_an_hour_that_comes_twice_loses_no_bar_and_moves_no_earlier_one():
    bars = HOURS.tz_localize("UTC").tz_convert("Europe/Madrid")
    whole = load(bars).bars
    assert whole["close"].tolist() == bars["close"].tolist()
    for count in (50, 313, 314, 315, 500):
        pd.testing.assert_frame_equal(load(bars[:count]).bars, whole[:count])


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_the_machines_zone_does_not_matter(saved, monkeypatch, zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        index = load(saved("time,close\n1615815000,5\n1615901400,6\n")).bars.index
    time.tzset()
    assert index.day.tolist() == [15, 16]


def test_calendars():
    new_york, day = ("XNYS", "America/New_York"), pd.Timestamp
    assert calendars.next_trading_day("XNYS", day("2024-11-28")) == day("2024-11-29")
    assert calendars.next_trading_day("24/7", day("2024-11-30")) == day("2024-11-30")
    assert calendars.next_trading_day(None, day("2024-11-30")) == day("2024-12-02")
    assert calendars.last_finished_day(*new_york, day("2024-01-02 12:00Z")) == day("2023-12-29")
    assert str(calendars.accepted_after(*new_york, day("2024-11-29"))) == "16:30:00"


def test_past_the_end_of_a_calendar_a_day_is_finished_once_it_is_over():
    evening = pd.Timestamp("2060-03-03 23:00", tz="Asia/Shanghai")
    assert calendars.last_finished_day("XSHG", "Asia/Shanghai", evening) == pd.Timestamp("2060-03-02")


def test_bars_of_a_few_days_have_their_own_year():
    assert load(random_bars(300, freq="3D")).bars_per_year == 122
    assert load(random_bars(600)[::2]).bars_per_year == pytest.approx(261 / 2, abs=0.5)
