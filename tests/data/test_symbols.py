import json
import subprocess
import sys

import exchange_calendars
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import requests

from tests.fake_yahoo import CRYPTO, chart
from tests.generated import random_bars
from tradebandit.data import (
    ReadOptions,
    as_known,
    cache,
    calendars,
    fingerprint,
    load,
    load_many,
    load_rates,
    load_series,
)
from tradebandit.errors import TradebanditError


def days(*closes, start="2024-03-04", freq="B"):
    close = pd.Series(closes, pd.date_range(start, periods=len(closes), freq=freq), float)
    prices = {"open": close * 0.999, "high": close * 1.01, "low": close * 0.99, "close": close}
    return pd.DataFrame({**prices, "volume": 1000.0})


def evening(yahoo, bars, options=None, **events):
    """Load X on the evening of the last of `bars`."""
    yahoo.serve("X", chart(bars, **events))
    yahoo.set_time(bars.index[-1] + pd.Timedelta(hours=23))
    return load("X", options or ReadOptions())


def closes(prices):
    return pytest.approx(prices.bars["close"].tolist())


def test_a_cache_hit_equals_the_download_and_asks_nothing(yahoo):
    first = evening(yahoo, days(100, 101, 102), dividends={"2024-03-05": 1})
    asked = len(yahoo.requests)
    second = load("x")
    assert len(yahoo.requests) == asked
    pd.testing.assert_frame_equal(first.bars, second.bars)
    assert closes(second) == [99, 101, 102]
    assert second.raw_close.tolist() == [100, 101, 102]
    assert second.actions.to_dict("index") == {pd.Timestamp("2024-03-05"): {"dividend": 1, "split": 1}}
    assert (second.exchange, second.currency, second.stale) == ("XNYS", "USD", None)


def test_a_fresh_cache_imports_neither_yfinance_nor_calendars(yahoo):
    evening(yahoo, days(100, 101, 102))
    script = (
        "import sys, pandas; from tradebandit.data import load; load('sample:nasdaq');"
        "assert not load('X', offline=True, end=pandas.Timestamp('2024-03-06')).stale;"
        "assert not {'yfinance', 'exchange_calendars', 'arch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("moment", "newest"),
    [
        ("2024-11-29 17:00", "2024-11-27"),
        ("2024-11-29 19:30", "2024-11-29"),
        ("2024-03-08 20:45", "2024-03-07"),
        ("2024-03-11 20:45", "2024-03-11"),
    ],
)
def test_an_unfinished_bar_is_left_out(yahoo, moment, newest):
    bars = random_bars(260, start="2024-01-02").drop(pd.Timestamp("2024-11-28"))
    yahoo.serve("X", chart(bars, as_of=moment[:10]))
    yahoo.set_time(moment)
    prices = load("X")
    assert (prices.bars.index[-1], prices.stale) == (pd.Timestamp(newest), None)


@pytest.mark.parametrize(
    ("symbol", "meta", "newest"),
    [
        ("^N225", {"exchangeName": "OSA", "exchangeTimezoneName": "Asia/Tokyo"}, 6),
        ("BRK-B", {"exchangeName": "NYQ"}, 5),
        ("BTC-USD", CRYPTO, 5),
        ("M&M.NS", {"exchangeName": "???", "exchangeTimezoneName": "Asia/Kolkata"}, 5),
    ],
)
def test_each_symbol_follows_its_own_exchange(yahoo, symbol, meta, newest):
    yahoo.serve(symbol, chart(days(100, 101, 102), **meta))
    yahoo.set_time("2024-03-06 12:00")
    prices = load(symbol)
    assert prices.bars.index.day.tolist() == list(range(4, newest + 1))
    assert prices.bars_per_year == (365 if meta is CRYPTO else 252)
    assert cache.symbols() == [symbol]


def test_a_null_last_day_holds_the_history_back_until_it_arrives(yahoo):
    waiting = evening(yahoo, days(100, 101, np.nan))
    assert closes(waiting) == [100, 101]
    assert "2024-03-06" in waiting.stale
    assert waiting.stale in waiting.notes
    assert closes(evening(yahoo, days(100, 101, np.nan, 103))) == [100, 101]
    arrived = evening(yahoo, days(100, 101, 102, 103))
    assert (closes(arrived), arrived.stale) == ([100, 101, 102, 103], None)


def test_a_null_day_that_never_arrives_is_given_up(yahoo):
    evening(yahoo, days(100, 101))
    assert len(evening(yahoo, days(100, 101, np.nan, 103, 104, 105, 106)).bars) == 6


def test_events_on_a_null_row_move_to_the_next_bar(yahoo):
    events = {"splits": {"2024-03-05": 2}, "dividends": {"2024-03-05": 1}}
    prices = evening(yahoo, days(200, np.nan, 99, 98), **events)
    assert prices.actions.to_dict("index") == {pd.Timestamp("2024-03-06"): {"dividend": 1, "split": 2}}
    assert closes(prices) == [99, 99, 98]


def test_a_split_restates_the_cached_history(yahoo):
    evening(yahoo, days(396, 400))
    prices = evening(yahoo, days(396, 400, 101), splits={"2024-03-06": 4})
    assert (closes(prices), prices.stale) == ([99, 100, 101], None)
    assert prices.actions["split"].tolist() == [4]


def test_a_split_on_the_unfinished_day_does_not_show_yet(yahoo):
    yahoo.serve("X", chart(days(396, 400, 101), splits={"2024-03-06": 4}))
    yahoo.set_time("2024-03-06 16:00")
    during = load("X")
    assert (during.raw_close.tolist(), len(during.actions)) == ([396, 400], 0)
    yahoo.set_time("2024-03-06 23:00")
    assert load("X").raw_close.tolist() == [99, 100, 101]


@pytest.mark.parametrize(
    ("download", "cause"),
    [
        (days(400, 400, 101, 102), "unadjusted split"),
        (days(125, 125, 101, 102), "a jump on 2024-03-06"),
        (days(25, 25, 25.25, 25), "do not agree with its splits"),
        (days(100, 100, 101, 10100), "wrong unit"),
        (days(101, 102, start="2024-03-06"), "lacks cached days"),
        (days(np.nan, np.nan, np.nan, np.nan), "no finished day"),
    ],
)
def test_a_worse_download_never_replaces_the_cache(yahoo, download, cause):
    evening(yahoo, days(100, 100, 101))
    before = cache.path_of("X").read_bytes()
    prices = evening(yahoo, download)
    assert closes(prices) == [100, 100, 101]
    assert cause in prices.stale
    assert cache.path_of("X").read_bytes() == before


def test_a_real_halving_can_be_accepted(yahoo):
    evening(yahoo, days(100, 100))
    assert "--accept-jumps 2024-03-06" in evening(yahoo, days(100, 100, 50)).stale
    assert evening(yahoo, days(100, 100, 50), ReadOptions(accept_jumps=("2024-03-06",))).stale is None


def test_a_faulty_first_download_is_replaced_once_yahoo_mends_it(yahoo):
    with pytest.raises(TradebanditError, match="2024-03-06"):
        evening(yahoo, days(400, 400, 101))
    assert closes(evening(yahoo, days(400, 400, 101, 102), splits={"2024-03-06": 4})) == [100, 100, 101, 102]


def test_a_negative_adjusted_price_is_refused(yahoo):
    bars = days(5, 5, 5).assign(adj_close=[-0.7, 5, 5])
    with pytest.raises(TradebanditError, match=r"X: on 2024-03-04 a price is at or below zero"):
        evening(yahoo, bars)
    assert closes(load("X", ReadOptions(ignore_before="2024-03-05"))) == [5, 5]


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (404, "not know"),
        (401, "withholds"),
        (429, "429"),
        (500, "down"),
        (requests.ConnectionError(), "reach"),
    ],
)
def test_a_failure_is_an_error_without_a_cache_and_stale_with_one(yahoo, status, cause):
    yahoo.status = status
    with pytest.raises(TradebanditError, match=rf"(?s)Cannot get X.*{cause}.*file.*sample:nasdaq"):
        load("X")
    yahoo.status = 200
    evening(yahoo, days(100, 101))
    yahoo.status = status
    stale = evening(yahoo, days(100, 101, 102)).stale
    assert cause in stale
    assert "2024-03-05" in stale


def test_500_then_200(yahoo):
    yahoo.statuses = [500, 500]
    assert closes(evening(yahoo, days(100, 101))) == [100, 101]


def test_a_429_stops_the_batch_but_not_the_cache(yahoo):
    evening(yahoo, days(100, 101))
    yahoo.requests.clear()
    yahoo.status = 429
    first, second, third = load_many(["A", "B", "X"])
    assert set(yahoo.requests) == {"A"}
    assert "429" in str(first)
    assert "429" in str(second)
    assert closes(third) == [100, 101]


def test_offline_makes_no_call(yahoo, monkeypatch):
    evening(yahoo, days(100, 101))
    yahoo.requests.clear()
    yahoo.set_time("2024-03-15")
    assert "10 days ago" in load("X", offline=True).stale
    assert load("X", end=pd.Timestamp("2024-03-05")).stale is None
    monkeypatch.setenv("TRADEBANDIT_OFFLINE", "1")
    with pytest.raises(TradebanditError, match="offline"):
        load("Y")
    assert not yahoo.requests


@pytest.mark.parametrize("symbol", ["A?range=1d", "A#B", "A B", "", ".."])
def test_a_malformed_symbol_is_never_sent(yahoo, symbol):
    with pytest.raises(TradebanditError):
        load(symbol)
    assert not yahoo.requests


def test_half_a_cache_file_is_fetched_again(yahoo):
    whole = fingerprint(evening(yahoo, days(100, 101)))
    path = cache.path_of("X")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert fingerprint(load("X")) == whole


def test_an_interrupted_write_leaves_the_old_file(yahoo, monkeypatch):
    evening(yahoo, days(100, 101))

    def write_half(table, path, **_):
        path.write_bytes(b"PAR1")
        raise KeyboardInterrupt

    monkeypatch.setattr(pq, "write_table", write_half)
    with pytest.raises(KeyboardInterrupt):
        evening(yahoo, days(100, 101, 102))
    assert closes(load("X", offline=True)) == [100, 101]


def test_a_newer_cache_format_is_refused(yahoo, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(cache, "VERSION", cache.VERSION + 1)
        evening(yahoo, days(100, 101))
    with pytest.raises(TradebanditError, match="newer tradebandit"):
        load("X")


RECORDED = {
    "AAPL_6mo_raw": (127, "2025-04-30", "2025-10-29", 2),
    "AAPL_split_and_dividend": (49, "2020-08-31", "2020-11-06", 2),
    "BTC-USD": (3, "2020-01-01", "2020-01-03", 0),
    "EURUSD": (3, "2020-01-01", "2020-01-03", 0),
    "INR_null_row": (3, "2017-07-10", "2017-07-13", 0),
    "MSFT_dividends": (252, "2021-02-01", "2022-01-28", 4),
    "NVDA_split": (252, "2021-02-01", "2022-01-28", 1),
    "OCDO.L_pence": (1, "2020-01-02", "2020-01-02", 0),
    "australia": (64, "2021-10-13", "2022-01-13", 0),
}


def test_every_recorded_reply(yahoo, real_data):
    yahoo.set_time("2026-01-05")
    for number, path in enumerate(sorted((real_data / "yahoo").glob("*.json"))):
        yahoo.serve(f"S{number}", path)
        if path.stem not in RECORDED:
            with pytest.raises(TradebanditError, match="Cannot get"):
                load(f"S{number}")
            continue
        prices = load(f"S{number}")
        first, last = prices.bars.index[[0, -1]].strftime("%Y-%m-%d")
        assert (len(prices.bars), first, last, len(prices.actions)) == RECORDED[path.stem], path.stem
        adjusted = json.loads(path.read_bytes())["chart"]["result"][0]["indicators"]["adjclose"][0]
        assert closes(prices) == [close for close in adjusted["adjclose"] if close]


def test_a_new_bad_bar_after_the_end_does_not_hold_up_the_ones_before(yahoo):
    evening(yahoo, days(100, 101))
    yahoo.serve("X", chart(days(100, 101, 102, -1)))
    yahoo.set_time("2024-03-08")
    prices = load("X", end=pd.Timestamp("2024-03-06"))
    assert (closes(prices), prices.stale) == ([100, 101, 102], None)


@pytest.mark.parametrize("zone_is_known", [False, True])
@pytest.mark.parametrize("reply", [(500, "Oops"), (503, "Oops"), (401, "Invalid Crumb")])
def test_an_outage_that_explains_itself_is_retried_and_called_one(yahoo, reply, zone_is_known):
    if zone_is_known:
        evening(yahoo, days(100, 101))
        cache.path_of("X").unlink()
    yahoo.status = reply
    with pytest.raises(TradebanditError, match=rf"Yahoo is down.*{reply[0]}"):
        load("X")
    yahoo.status, yahoo.statuses = 200, [reply] * 3
    assert closes(evening(yahoo, days(100, 101))) == [100, 101]


@pytest.mark.parametrize("name", ["tkr-tz.db", "cookies.db"])
def test_a_damaged_file_of_yfinance_is_named(yahoo, tmp_path, name):
    (tmp_path / "yfinance").mkdir(exist_ok=True)
    (tmp_path / "yfinance" / name).write_bytes(b"not a database" * 500)
    with pytest.raises(TradebanditError, match=f"{name} is damaged"):
        evening(yahoo, days(100, 101))


def place(code, zone, kind="EQUITY"):
    return {"exchangeName": code, "exchangeTimezoneName": zone, "instrumentType": kind}


@pytest.mark.parametrize(
    ("meta", "last", "moment", "stale"),
    [
        (place("NAS", "America/New_York", "MUTUALFUND"), "2024-12-31", "2025-01-02 22:00", False),
        (place("NAS", "America/New_York", "MUTUALFUND"), "2024-12-31", "2025-01-03 12:00", True),
        (place("DOH", "Asia/Qatar"), "2024-03-07", "2024-03-09 12:00", False),
        (place("FRA", "Europe/Berlin"), "2024-03-28", "2024-04-02 19:00", False),
        (place("STU", "Europe/Berlin"), "2024-03-28", "2024-04-02 19:00", False),
        (place("STU", "Europe/Berlin"), "2024-03-28", "2024-04-03 06:00", True),
        (place("???", "Asia/Saigon"), "2024-02-07", "2024-02-15 02:00", False),
        (place("???", "Asia/Saigon"), "2024-02-07", "2024-03-15 02:00", True),
    ],
)
def test_a_day_without_trading_is_not_waited_for(yahoo, meta, last, moment, stale):
    yahoo.serve("X", chart(days(100, start=last), **meta))
    yahoo.set_time(moment)
    assert (bool(load("X").stale), bool(load("X", offline=True).stale)) == (stale, stale)


def test_a_sunday_in_doha_is_a_trading_day(yahoo):
    yahoo.serve("X", chart(days(100, 101, start="2024-03-07", freq="3D"), **place("DOH", "Asia/Qatar")))
    yahoo.set_time("2024-03-11 02:00")
    assert closes(load("X")) == [100, 101]


def test_every_calendar_exists():
    for name in calendars._YAHOO_CODES.keys() - {calendars.ALWAYS_OPEN, calendars.FROM_SUNDAY}:
        assert name.removeprefix(calendars.DAYS_OF) in exchange_calendars.get_calendar_names()


def test_the_quoted_price_is_that_of_its_own_day(yahoo):
    bars = days(400, 404, 100, 99)
    prices = evening(yahoo, bars, splits={"2024-03-06": 4}, dividends={"2024-03-07": 1})
    assert (prices.bars["close"] * prices.quoted_scale).tolist() == pytest.approx([400, 404, 100, 99])


def test_a_split_that_yahoo_missed_can_be_given(yahoo):
    evening(yahoo, days(400, 404))
    assert "--split 2024-03-06:4 " in evening(yahoo, days(400, 404, 100)).stale
    prices = load("X", ReadOptions(split="2024-03-06:4"))
    assert (closes(prices), prices.stale, prices.actions["split"].tolist()) == ([100, 101, 100], None, [4])
    mended = evening(
        yahoo, days(400, 404, 100, 99), ReadOptions(split="2024-03-06:4"), splits={"2024-03-06": 4}
    )
    assert (closes(mended), mended.stale) == ([100, 101, 100, 99], None)


def test_a_rate_may_be_zero_or_negative(yahoo):
    for percent in ([0.5, 0.02], [0.5, 0.02, -0.1], [0.5, 0.02, -0.1, 0]):
        yahoo.serve("^IRX", chart(bars := days(*percent), exchangeName="WCB"))
        yahoo.set_time(bars.index[-1] + pd.Timedelta(hours=23))
        rates = load_rates("^IRX")
        assert ((100 * rates).tolist(), rates.attrs["stale"]) == (pytest.approx(percent), None)
        assert rates.index.tolist() == (bars.index + pd.Timedelta(days=1)).tolist()


def test_tokyo_sees_new_york_a_day_later_and_new_york_sees_chicago_at_once(yahoo):
    yahoo.set_time("2024-03-07 20:00")
    for symbol, zone in (("VIX", "America/Chicago"), ("NY", "America/New_York"), ("JP", "Asia/Tokyo")):
        yahoo.serve(symbol, chart(days(10, 11, 12), **place("???", zone)))
    assert as_known(load_series("VIX"), load("NY")).tolist() == [10, 11, 12]
    assert as_known(load_series("VIX"), load("JP"))[1:].tolist() == [10, 11]
