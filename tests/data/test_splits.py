import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit.data import ReadOptions, load, load_many
from tradebandit.errors import TradebanditError

BARS = random_bars(120, start="2021-03-01").assign(volume=lambda bars: 1e6 + 20 * bars["volume"])
DAY, PRICES = "2021-06-01", ["open", "high", "low", "close"]


def unadjusted(ratio, bars=BARS, day=DAY, move=1.0):
    """With a split on `day`, whose night also has a real `move`."""
    factor = np.where(bars.index < day, ratio, move)
    volume = bars["volume"] / np.where(bars.index < day, ratio, 1)
    return bars[PRICES].mul(factor, axis=0).assign(volume=volume)


def same(prices, expected=BARS):
    pd.testing.assert_frame_equal(prices.bars, expected, check_freq=False, rtol=1e-12)


@pytest.mark.parametrize(
    ("ratio", "move", "written"),
    [(10, 1.04, "10"), (1 / 8, 0.95, "1:8"), (5 / 4, 1, "5:4"), (4 / 3, 1, "4:3"), (3 / 2, 1.05, "3:2")],
)
def test_a_split_is_refused_with_the_flag_that_adjusts_it(ratio, move, written):
    bars = unadjusted(ratio, move=move)
    with pytest.raises(TradebanditError, match=f"(?s)--split {DAY}:{written} .*--accept-jumps"):
        load(bars)
    prices = load(bars, ReadOptions(split=f"{DAY}:{written}"))
    same(prices, unadjusted(1, move=move))
    np.testing.assert_allclose(prices.bars["close"] * prices.quoted_scale, bars["close"])


HOURS = random_bars(24 * 60, start="2021-05-01", freq="h", deviation=0.004).between_time("10:00", "15:00")


@pytest.mark.parametrize(
    "bars",
    [
        unadjusted(4)[["close"]],
        unadjusted(1 / 2)[["close", "volume"]],
        unadjusted(3)[PRICES],
        unadjusted(3).assign(volume=BARS["volume"]),
        unadjusted(1 / 3).assign(volume=BARS["volume"]),
        unadjusted(2).assign(open=lambda bars: bars["close"].shift().bfill()).drop(columns=["high", "low"]),
        unadjusted(3 / 2, HOURS.assign(volume=np.where(HOURS.index.hour == 10, 9e6, 1e6))),
        unadjusted(3 / 2)["2021-05-28":],
        unadjusted(3 / 2)[:DAY],
    ],
    ids=range(9),
)
def test_a_split_is_seen_in_any_kind_of_bars(bars):
    with pytest.raises(TradebanditError, match=f"--split {DAY}:"):
        load(bars)


@pytest.mark.parametrize(("fall", "turnover"), [(2, 17), (1.5, 6), (5, 9), (1 / 2, 30)])
def test_a_crash_is_a_wild_day_and_loads(fall, turnover):
    bars = unadjusted(1, move=1 / fall)
    bars.loc[DAY, "volume"] *= turnover * fall
    same(load(bars), bars)


def test_several_splits_are_refused_and_cured_at_once():
    bars = unadjusted(2, unadjusted(3, day="2021-05-24"))
    with pytest.raises(TradebanditError, match=f"--split 2021-05-24:3,{DAY}:2 "):
        load(bars)
    same(load(bars, ReadOptions(split={"2021-05-24": 3, DAY: "2-for-1"})))


def test_the_flag_touches_only_the_source_that_split():
    split, other = unadjusted(4), BARS.copy()
    split.attrs["symbol"], other.attrs["symbol"] = "A", "B"
    for prices in load_many([split, other], ReadOptions(split=f"{DAY}:4")):
        same(prices)
    small = unadjusted(1.05)
    small.attrs["symbol"] = "A"
    with pytest.raises(TradebanditError, match=f"--split A={DAY}:21:20"):
        list(load_many([small, other], ReadOptions(split=f"{DAY}:21:20")))
    for prices in load_many([small, other], ReadOptions(split=f"A={DAY}:21:20")):
        same(prices)


RAW, ON_THE_DAY = unadjusted(4), BARS.index == DAY


@pytest.mark.parametrize(
    "frame",
    [
        RAW.assign(adj_close=BARS["close"], split_coefficient=np.where(ON_THE_DAY, 4, 1)),
        RAW.assign(adj_close=BARS["close"]),
        RAW.assign(adj_close=BARS["close"], volume=BARS["volume"]),
        RAW.assign(split=np.where(ON_THE_DAY, 4, np.nan)),
        RAW.assign(split_factor=np.where(ON_THE_DAY, 0.25, 1)),
        BARS.assign(stock_splits=np.where(ON_THE_DAY, 4, 0)),
        BARS.assign(close=RAW["close"], adj_close=BARS["close"]),
    ],
    ids=range(7),
)
def test_a_source_that_tells_its_splits_is_adjusted_once(frame):
    prices = load(frame)
    same(prices)
    np.testing.assert_allclose(prices.quoted_scale, RAW["close"] / BARS["close"])


def test_prices_adjusted_for_dividends_beside_a_raw_close_are_adjusted_once():
    same(
        load(BARS.assign(close=BARS["close"] * np.where(BARS.index < DAY, 1.01, 1), adj_close=BARS["close"]))
    )


def test_a_source_that_tells_nothing_has_no_quoted_scale():
    assert load(BARS).quoted_scale is None


@pytest.mark.parametrize(
    "text", ["2", "2021-06-01", "2021-06-01:0", "2021-06-01:1:0", "June:2", "2021-06-01:x"]
)
def test_a_malformed_split(text):
    with pytest.raises(TradebanditError, match="--split must be"):
        ReadOptions(split=text)


def test_splits_planted_in_real_prices_are_refused_or_named(real_data):
    histories = [prices.bars for prices in load_many([real_data / "prices"])]
    rng = np.random.default_rng(0)
    for ratio, columns, least in [(5 / 4, 5, 0.85), (2 / 3, 5, 0.9), (2, 5, 0.99), (4, 1, 0.9)]:
        refused = named = 0
        for _ in range(150):
            bars = histories[rng.integers(len(histories))]
            row = rng.integers(30, len(bars))
            day = str(bars.index[row].date())
            planted = unadjusted(ratio, bars[row - 30 : row + 5], day)
            try:
                named += day in " ".join(load(planted if columns > 1 else planted["close"]).notes)
            except TradebanditError as error:
                refused += day in str(error)
        assert refused >= 150 * least, ratio
        assert refused + named >= 147, ratio
