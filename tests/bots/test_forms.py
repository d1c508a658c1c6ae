"""The ways in which people write the same bot give the same trades, and wrong ones are told why."""

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tests.trading import run
from tradebandit import TradebanditError, portfolio

BARS = random_bars(120, 1)
TWO = {"A": BARS, "B": random_bars(120, 2)}


def rose(bars):
    return bars.close > bars.open


ROSE, DAYS = rose(BARS), BARS.index


@pytest.mark.parametrize(
    "form",
    [
        lambda bars: rose(bars).to_numpy(),
        lambda bars: rose(bars).astype("boolean"),
        lambda bars: pd.Series(np.where(rose(bars), 1, 0)),
        lambda bars: [rose(bars) * 1, 1 - rose(bars)],
        lambda bars: {"sell": ~rose(bars), "buy": rose(bars)},
        lambda bars: pd.DataFrame({"buy": rose(bars), "sell": ~rose(bars)}),
        pd.DataFrame({"buy": ROSE, "sell": ~ROSE}),
        {"mine": ROSE[::-1]},
        ROSE.tz_localize("Asia/Tokyo"),
        ROSE.set_axis(DAYS.strftime("%Y-%m-%d")),
        ROSE.set_axis(DAYS.date),
        ROSE.set_axis(DAYS + pd.Timedelta(hours=16)),
        ROSE.to_period("D"),
        ROSE[ROSE.shift() != ROSE],
    ],
)
def test_a_signal_in_any_form_makes_the_same_trades(form):
    assert run(BARS, bots=form).trades.equals(run(BARS, bots=rose).trades)


@pytest.mark.parametrize(
    "weights",
    [
        lambda prices: [0.6, 0.4],
        lambda prices: (0.6, 0.4),
        lambda prices: pd.Series({"b": 0.4, "a": 0.6}),
        lambda prices: {"A": pd.Series(0.6, prices.index[::20]), "B": np.full(len(prices), 0.4)},
    ],
)
def test_weights_in_any_form_make_the_same_trades(weights):
    ours = run(TWO, bots=portfolio(weights, every="month-end"))
    assert ours.trades.equals(run(TWO, bots={"A": 0.6, "B": 0.4}).trades)


def test_a_target_from_before_the_prices_stands_at_their_first_bar():
    positions = pd.Series([1, 0], [DAYS[0] - pd.Timedelta(days=9), DAYS[50]])
    assert run(BARS, bots=positions).trades.date.tolist() == [DAYS[1], DAYS[51]]


def test_bots_with_no_names_are_numbered():
    assert list(run(BARS, bots=[ROSE, ~ROSE], agent="none")["bots"]) == ["positions", "positions-2"]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (lambda: 1, "must be a function of the bars"),
        (lambda bars: rose(bars).to_numpy()[5:], "115 values for 120 bars"),
        (lambda bars: np.where(rose(bars), "buy", "sell"), "other than numbers"),
        (lambda bars: {"A": 0.6}, "need @portfolio"),
        (portfolio(lambda prices: {"A": [0.1, 0.2]}), "2 values for 120 bars"),
        (portfolio(lambda prices: prices.close.A * 0), "one Series for several symbols"),
        (portfolio(lambda prices: prices.close.resample("ME").last() * 0), "other dates.*2000-04-30"),
        (pd.DataFrame({"A": 0.5}, DAYS[[0, 1, 1]]), "2000-01-04 twice"),
        (pd.DataFrame({"A": [0.5]}), "must hold the dates"),
    ],
)
def test_a_wrong_form_is_told_why(wrong, cause):
    with pytest.raises(TradebanditError, match=cause):
        run(TWO, bots=[wrong])
