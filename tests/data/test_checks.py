import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit.data import ReadOptions, load
from tradebandit.errors import TradebanditError

BARS = random_bars(60, start="2021-03-01")
DAY, PRICES = pd.Timestamp("2021-04-01"), ["open", "high", "low", "close"]


def scaled(rows, columns, factor):
    bars = BARS.copy()
    bars.loc[rows, columns] *= factor
    return bars


def falling(factor):
    """With an open on `DAY` that is exactly the last close over `factor`."""
    overnight = BARS["open"] / BARS["close"].shift()
    return scaled(slice(DAY, None), PRICES, 1 / (factor * overnight[DAY]))


FAULTY = [
    (scaled(DAY, "low", 0), "at or below zero"),
    (scaled(DAY, "close", -1), "at or below zero"),
    (pd.concat([BARS, BARS.loc[[DAY]] * 1.01]), "two different rows"),
    (scaled(DAY, "high", 0.9), "below the low"),
    (scaled(DAY, PRICES, 100), "wrong unit"),
    (scaled(DAY, "close", 0.1), "wrong unit"),
    (scaled(DAY, "high", 100), "wrong unit"),
    (scaled(DAY, "close", 10)[["close"]], "wrong unit"),
    (falling(100)[["close"]], "wrong unit"),
    *((falling(factor), "unadjusted split") for factor in (1.25, 1.5, 1.9, 2.05, 7, 10.5, 20, 1 / 10)),
]


@pytest.mark.parametrize(("bars", "cause"), FAULTY)
def test_a_fault_is_refused_by_date_unless_it_comes_after_the_end(bars, cause):
    with pytest.raises(TradebanditError, match=f"on 2021-04-01 .*{cause}"):
        load(bars, end=DAY)
    before = load(bars, end=DAY - pd.Timedelta(days=1))
    assert before.bars["close"].tolist() == BARS["close"][BARS.index < DAY].tolist()


def test_a_real_halving_can_be_accepted():
    with pytest.raises(TradebanditError, match="--accept-jumps 2021-04-01"):
        load(falling(2))
    assert load(falling(2), ReadOptions(accept_jumps=["2021-04-01"])).notes == ()


@pytest.mark.parametrize(
    ("bars", "note"),
    [
        (BARS.rename(columns={"high": "Hoog"}), "numbers tell.*high = Hoog"),
        (falling(1.5)[["close"]], "size of a split.*2021-04-01"),
        (falling(2.2)[["close"]], "size of a split.*2021-04-01"),
        (pd.concat([BARS, BARS.loc[[DAY]] * 1.0001]), "repeat another.*2021-04-01"),
        (scaled(DAY, "close", np.nan), "dropped: 2021-04-01"),
        (scaled(DAY, "open", np.nan), "missing open on 2021-04-01"),
        (pd.concat([BARS, BARS.loc[[DAY]]]), "repeat another.*2021-04-01"),
        (BARS.drop(BARS.loc["2021-04-02":"2021-04-30"].index), "32 days.*2021-04-01"),
        (BARS.assign(open=BARS["close"].shift().bfill()), "100% of the opens"),
    ],
)
def test_what_is_only_odd_is_reported(bars, note):
    assert pd.Series(load(bars).notes).str.contains(note).any()


def test_sound_bars_pass_without_a_word():
    assert load(BARS).notes == ()


def test_a_few_impossible_rows_are_left_out_by_name_and_many_are_refused_at_once():
    bars = random_bars(400)
    days = bars.index[[50, 120, 121, 300, 350]]
    names = [str(day.date()) for day in days]
    bars.loc[days[:4], "open"] *= [1.4, 0, 0.7, 100]
    prices = load(bars)
    assert prices.bars.equals(bars.drop(days[:4]))
    assert ", ".join(names[:4]) in prices.notes[0]
    bars.loc[days[4], "open"] *= 2
    with pytest.raises(TradebanditError, match="(?s)" + ".*".join(names)):
        load(bars)


@pytest.mark.parametrize(("row", "close"), [(-1, 0), (200, -5)])
def test_the_newest_row_and_a_negative_close_are_never_left_out(row, close):
    bars = random_bars(400)
    bars.loc[bars.index[row], "close"] = close
    with pytest.raises(TradebanditError, match="at or below zero"):
        load(bars)
