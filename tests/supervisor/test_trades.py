from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.generated import random_bars
from tests.supervisor.markets import symbol_of
from tradebandit.jobs.trading.baselines import bots_alone
from tradebandit.supervisor.cases import STILL_OPEN
from tradebandit.supervisor.features import MarketState
from tradebandit.supervisor.trades import WantedTrades

BARS = random_bars(300, seed=3, deviation=0.03)
STATE = MarketState(BARS)


def wavering(bars):
    return np.sin(np.arange(len(bars)) / 5).round(1)


def test_a_result_is_the_return_from_open_to_open_less_both_fees():
    track = symbol_of(BARS, bots="switching", spacing="7bars", fee_bps=100).track()
    cases = WantedTrades.of(track)[0].cases(STATE)
    opens = BARS["open"].to_numpy()
    assert (cases.opened[:2].tolist(), cases.closed[:2].tolist()) == ([0, 14], [8, 22])
    assert cases.results[:2] == pytest.approx(opens[[8, 22]] / opens[[1, 15]] * 0.99 / 1.01 - 1)


def test_a_short_gains_what_the_price_loses():
    track = symbol_of(BARS, bots="switching", spacing="7bars", fee_bps=0, borrow_bps=0, short=True).track()
    cases = WantedTrades.of(track)[0].cases(STATE)
    assert cases.sides[:3].tolist() == [1, -1, 1]
    assert cases.results[1] == pytest.approx(1 - BARS["open"].iloc[15] / BARS["open"].iloc[8])


def test_a_trade_whose_exit_is_still_pending_is_open():
    track = symbol_of(BARS, bots="switching", spacing="1bars").track()
    cases = WantedTrades.of(track)[0].cases(STATE)
    assert cases.closed[-2:].tolist() == [298, STILL_OPEN]
    assert np.isnan(cases.results[-1])


@given(st.integers(0, 999), st.booleans(), st.sampled_from([1, 3, 8]), st.sampled_from([None, 100, 101]))
def test_a_veto_removes_its_trade_and_changes_no_other(seed, short, spacing, learnt):
    dates = {"learn_from": BARS.index[0], "start": BARS.index[learnt]} if learnt else {}
    bots = ["switching", "ma-cross", "rsi:5", "macd-bb", "long", wavering]
    track = symbol_of(BARS, bots=bots, spacing=spacing, short=short, look_ahead_check=False, **dates).track()
    advice, expected = track.advice.copy(), []
    for bot, wanted in enumerate(WantedTrades.of(track)):
        allowed = np.random.default_rng([seed, bot]).random(len(wanted.first)) < 0.5
        wanted.mask(advice[:, :, bot], allowed)
        positions = np.zeros(track.rounds)
        for first, end in zip(wanted.first[allowed], wanted.end[allowed], strict=True):
            positions[first:end] = wanted.positions[first:end]
        expected.append(positions[track.learning :])
    assert replace(track, advice=advice).alone.tolist() == np.array(expected).tolist()


@pytest.mark.parametrize("bot", ["ma-cross", wavering])
def test_the_results_compound_to_the_bots_own_account(bot):
    track = symbol_of(BARS, bots=[bot], spacing=2, slippage_bps=10).track()
    cases = WantedTrades.of(track)[0].cases(STATE).known_at(len(BARS))
    equity = bots_alone(track).equity()[0]
    assert np.cumprod(1 + cases.results) == pytest.approx(equity[cases.closed - track.traded[0]])
