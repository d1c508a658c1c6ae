from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.generated import random_bars
from tests.trading import track_of
from tradebandit import bot
from tradebandit.markets.trading.accounts import BotAccounts
from tradebandit.markets.trading.sides import SideMarket
from tradebandit.supervisor.cases import STILL_OPEN
from tradebandit.supervisor.features import MarketState
from tradebandit.supervisor.trades import WantedTrades

BARS = random_bars(300, seed=3, deviation=0.03)
STATE = MarketState(BARS)


def wavering(bars):
    return np.sin(np.arange(len(bars)) / 5).round(1)


def test_a_result_is_the_return_from_open_to_open_less_both_fees():
    track = track_of(BARS, bots="switching", spacing="7bars", fee_bps=100)
    cases = WantedTrades.of(track)[0].cases(STATE)
    opens = BARS["open"].to_numpy()
    assert (cases.opened[:2].tolist(), cases.closed[:2].tolist()) == ([0, 14], [8, 22])
    assert cases.results[:2] == pytest.approx(opens[[8, 22]] / opens[[1, 15]] * 0.99 / 1.01 - 1)


def test_a_short_gains_what_the_price_loses():
    track = track_of(BARS, bots="switching", spacing="7bars", fee_bps=0, borrow_bps=0, short=True)
    cases = WantedTrades.of(track)[0].cases(STATE)
    assert cases.sides[:3].tolist() == [1, -1, 1]
    assert cases.results[1] == pytest.approx(1 - BARS["open"].iloc[15] / BARS["open"].iloc[8])


def test_a_trade_whose_exit_is_still_pending_is_open():
    track = track_of(BARS, bots="switching", spacing="1bars")
    cases = WantedTrades.of(track)[0].cases(STATE)
    assert cases.closed[-2:].tolist() == [298, STILL_OPEN]
    assert np.isnan(cases.results[-1])


@given(st.integers(0, 999), st.booleans(), st.sampled_from([1, 3, 8]), st.sampled_from([None, 100, 101]))
def test_a_veto_removes_its_trade_and_changes_no_other(seed, short, spacing, learnt):
    dates = {"learn_from": BARS.index[0], "start": BARS.index[learnt]} if learnt else {}
    exiting = [
        "rsi:5:stop=0.02",
        "macd-bb:trail=1atr:every=3",
        "ma-cross:max_bars=2",
        bot(wavering, name="taking", take=0.01),
    ]
    bots = ["switching", "ma-cross", "rsi:5", "macd-bb", "long", wavering, *exiting]
    track = track_of(BARS, bots=bots, spacing=spacing, short=short, look_ahead_check=False, **dates)
    wanted = WantedTrades.of(track)
    allowed = [
        np.random.default_rng([seed, place]).random(len(one.sides)) < 0.5 for place, one in enumerate(wanted)
    ]
    masked = {place: one.masked(allowed[place]) for place, one in enumerate(wanted)}
    for before, after, kept in zip(
        wanted, WantedTrades.of(replace(track, bots=track.bots.replacing(masked))), allowed, strict=True
    ):
        for field in ("decided", "closed", "sides"):
            assert getattr(after, field).tolist() == getattr(before, field)[kept].tolist()


def test_a_vetoed_bot_advises_cash_even_to_an_agent_that_is_long():
    track = track_of(BARS, bots="rsi:5", spacing=1)
    (wanted,) = WantedTrades.of(track)
    vetoed = replace(
        track, bots=track.bots.replacing({0: wanted.masked(np.zeros(len(wanted.sides), bool))}), held=1.0
    )
    rounds = np.flatnonzero(track.decisions >= wanted.decided[0])
    advice = [
        [market.show(round).advice.item() for round in rounds]
        for market in (SideMarket([one], [np.array([0])]) for one in (replace(track, held=1.0), vetoed))
    ]
    assert any(advice[0]) and not any(advice[1])


@pytest.mark.parametrize("bot", ["ma-cross", wavering])
def test_the_results_compound_to_the_bots_own_account(bot):
    track = track_of(BARS, bots=[bot], spacing=2, slippage_bps=10)
    cases = WantedTrades.of(track)[0].cases(STATE).known_at(len(BARS))
    equity = BotAccounts.of(track).equity()[0]
    assert np.cumprod(1 + cases.results) == pytest.approx(equity[cases.closed - track.traded[0]])
