"""Which column is which where the names do not say, and the columns that are left over."""

import random

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit.data import ReadOptions, fingerprint, load
from tradebandit.errors import TradebanditError

BARS = random_bars(80, start="2021-03-01").round(2)
VWAP = (BARS[["open", "high", "low", "close"]].mean(axis=1)).round(4)
COUNT = (BARS["volume"] / 7 + BARS["close"] % 1 * 90).round()


def same(source, expected=BARS, **options):
    prices = load(source, ReadOptions(**options))
    pd.testing.assert_frame_equal(prices.bars, expected, check_freq=False, rtol=1e-12)
    return prices


@pytest.mark.parametrize("seed", range(12))
def test_unknown_names_in_any_order_are_settled_by_the_numbers(saved, seed):
    rng = random.Random(seed)
    frame = BARS.assign(
        value=(BARS["volume"] * VWAP).round(2),
        vwap=VWAP,
        change=BARS["close"].diff().round(2),
        previous=BARS["close"].shift(),
        yearly_high=BARS["high"].cummax() + 5,
    )
    order = rng.sample(list(frame), len(frame.columns))
    names = {name: f"Sütun {rng.choice('ğşç')}{place}x" for place, name in enumerate(order)}
    prices = same(saved(frame[order][:: rng.choice([1, -1])].rename(columns=names).to_csv()))
    assert f"close = {names['close']}" in prices.notes[0]


@pytest.mark.parametrize("volume", [BARS["volume"], BARS["volume"] / 1e4])
def test_a_vwap_is_not_the_volume(saved, volume):
    frame = BARS.drop(columns="volume").assign(vwap=VWAP, volume=volume, count=COUNT)
    same(saved(frame.to_csv(header=False)), BARS.assign(volume=volume))
    assert load(saved(frame.iloc[:, :5].to_csv(header=False))).bars["volume"].isna().all()


def test_the_only_column_that_moves_as_a_price_is_the_close(saved):
    closes = BARS["close"].rename("SPX Index").to_frame()
    for frame in (closes, closes.assign(Hacim=BARS["volume"], Fark=BARS["close"].diff())):
        assert load(saved(frame.to_csv())).bars["close"].tolist() == BARS["close"].tolist()


def test_indicators_and_forecasts_are_not_taken_for_prices():
    close = BARS["close"]
    mean, reach = close.rolling(20).mean(), 2.5 * close.rolling(20).std()
    frame = pd.DataFrame(
        {
            "close": close,
            "upper": mean + reach,
            "lower": mean - reach,
            "sma": mean,
            "forecast": close.shift(-1),
        }
    )
    prices = load(frame)
    assert prices.closes_only
    assert list(prices.extra) == ["upper", "lower", "sma", "forecast"]


def test_what_the_numbers_cannot_settle_the_flag_does(saved):
    path = saved(pd.DataFrame({"Alış, TL": BARS["open"], "Satış": BARS["close"], "Kod": 7}).to_csv())
    with pytest.raises(TradebanditError, match="--columns close=NAME"):
        load(path)
    for columns in ("open=Alış, TL,close=satış", {"close": 3, "open": 2}, ["Close=3", "open=2"]):
        bars = load(path, ReadOptions(columns=columns)).bars
        assert bars[["open", "close"]].equals(BARS[["open", "close"]])
    with pytest.raises(TradebanditError, match="'Last' in --columns is no column"):
        load(path, ReadOptions(columns="close=Last"))
    with pytest.raises(TradebanditError, match="--columns must be"):
        ReadOptions(columns="shut=Last")


def test_the_flag_overrules_names():
    swapped = BARS.rename(columns={"open": "close", "close": "open"})
    same(swapped, columns="open=close,close=open")


OTHERS = {
    "Prediction": BARS["close"].pct_change().round(4),
    "52W High": 200.0,
    "return": 1,
    "Volume MA": 3.5,
    "Buy?": BARS["close"] > 100,
    "Note": "text 1",
}


@pytest.mark.parametrize("form", [None, {}, {"sep": ";", "decimal": ","}])
def test_other_number_columns_are_kept_on_the_rows_of_the_bars(saved, form):
    frame = BARS.assign(**OTHERS)
    frame.loc["2021-03-10", "close"] = np.nan
    prices = load(frame[::-1] if form is None else saved(frame[::-1].to_csv(**form)))
    expected = frame.dropna(subset="close")[list(OTHERS)[:-1]].astype(float)
    expected.columns = ["prediction", "_52w_high", "return_", "volume_ma", "buy"]
    pd.testing.assert_frame_equal(prices.extra, expected, check_freq=False)
    early = prices.until(pd.Timestamp("2021-03-20"))
    assert early.extra.index.equals(early.bars.index) and len(early.bars) == 14


@pytest.mark.parametrize("negative", ["1,234.5-", "$1234.50 -", "–1234.5", "−1234.5", "(1,234.5)"])
@pytest.mark.parametrize("count", [1, 40, 80])
def test_a_minus_is_read_however_it_is_written(saved, negative, count):
    prices = same(saved(BARS.assign(flow=[negative] * count + ["2.5"] * (80 - count)).to_csv()))
    assert prices.extra["flow"].tolist() == [-1234.5] * count + [2.5] * (80 - count)


def test_a_dash_for_no_cents_is_no_minus(saved):
    prices = same(saved(BARS.assign(fee=["12.-"] + ["1.5"] * 79).to_csv()))
    assert "'12.-' in row 2 (fee)" in prices.notes[0]


def test_extra_columns_count_in_the_fingerprint():
    prints = [fingerprint(load(BARS.assign(**more))) for more in ({}, {"a": 1}, {"a": 2}, {"b": 1})]
    assert len(set(prints)) == 4
    assert load(BARS).extra.shape == (80, 0)


def test_a_bad_cell_in_another_column_costs_only_that_column(saved):
    prices = same(saved(BARS.assign(score=["1..2"] + ["1.5"] * 79).to_csv()))
    assert "'1..2' in row 2 (score)" in prices.notes[0]


def test_prices_beside_an_adjusted_close_alone_count_if_they_are_on_its_scale():
    frame = BARS.rename(columns={"close": "Adj Close"})
    same(frame)
    assert load(frame.assign(**{"Adj Close": BARS["close"] * 0.9})).closes_only
