import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.generated import bars_from_returns, random_bars
from tests.trading import run, track_of
from tradebandit import backtest
from tradebandit.trading import agents
from tradebandit.trading.playing import Runs, play_runs

BARS = random_bars(320, seed=4)
AGENTS = [name for name in agents.AGENTS if name != agents.NONE]
EVERY_AGENT = [*AGENTS, "ucb1", "thompson", "hedge", "exp3"]


def decisions(bars, agent, **flags):
    result = run(bars, agent=agent, seed=3, seeds=1, cash=1, **flags)
    return result.rounds, result.equity.to_numpy()


@pytest.mark.parametrize("agent", EVERY_AGENT)
@settings(max_examples=4)
@given(cut=st.integers(70, 310), spacing=st.sampled_from([1, 4, 18]), short=st.booleans())
def test_changing_or_cutting_the_future_changes_nothing_earlier(agent, cut, spacing, short):
    flags = {"spacing": spacing, "short": short, "start": BARS.index[60], "learn_from": "1999", "interest": 2}
    rounds, equity = decisions(BARS[:cut], agent, **flags)
    other = random_bars(320, seed=cut)[cut:]
    for future in (BARS[cut:], other * BARS.close.iloc[cut - 1] / other.open.iloc[0]):
        later_rounds, later_equity = decisions(pd.concat([BARS[:cut], future]), agent, **flags)
        earlier = later_rounds[: len(rounds)].copy()
        earlier.loc[len(rounds) - 1, "reward"] = np.nan
        if rounds.date.iloc[-1] == BARS.index[cut - 1]:  # an order that is still pending has an estimate
            earlier.loc[len(rounds) - 1, "position"] = rounds.position.iloc[-1]
        pd.testing.assert_frame_equal(rounds, earlier, check_exact=True)
        assert equity.tolist() == later_equity[: len(equity)].tolist()


@pytest.mark.parametrize("agent", EVERY_AGENT)
@settings(max_examples=3)
@given(width=st.integers(2, 70), place=st.integers(0, 69), short=st.booleans())
def test_a_lane_gives_the_same_bits_alone_or_in_any_batch(agent, width, place, short):
    place %= width
    track, other = (
        track_of(BARS, spacing=2, short=short),
        track_of(BARS, spacing=1, short=short),
    )
    agent = agents.Agent(agent, "bayes-kelly" if agent == "recommended" else agent)
    rates = np.linspace(0.01, 0.6, width)
    batch = [Runs(other, np.arange(5), 0.3, 0.1), Runs(track, np.arange(width), rates, rates / 2)]
    together = play_runs(agent, batch)[1].accounts.summaries()[place]
    alone = play_runs(agent, [batch[1][place : place + 1]])[0].accounts.summaries()[0]
    assert together.tobytes() == alone.tobytes()


@pytest.mark.parametrize("agent", ["adahedge", "fixed-share", "ml-poly", "recommended"])
def test_a_blend_stays_within_the_band_of_the_bots_weighted_mean(agent):
    rounds, _ = decisions(BARS, agent, spacing=1)
    weights = rounds.filter(like="weight_").to_numpy()
    mean = (weights * rounds.filter(like="advice_").to_numpy()).sum(axis=1)
    assert weights.min() >= 0 and weights.sum(axis=1) == pytest.approx(1)
    assert np.abs(rounds.target - mean).max() <= 0.05 + 1e-9
    assert np.abs(rounds.position - rounds.target).max() <= 0.1 + 0.015  # and a day's drift


def test_the_band_saves_trades():
    flags = {"agent": "fixed-share", "spacing": 1, "report": False}
    banded, free = (backtest(BARS, band=band, **flags)["agent"]["run"]["trades"] for band in (0.2, 0))
    assert banded < free / 2


def test_a_blend_learns_from_each_bots_net_log_return():
    flags = {"bots": "short,long", "spacing": 9, "fee_bps": 30, "report": False}
    result = backtest(BARS, agent="fixed-share:eta=1:alpha=1e-300", **flags)
    held = backtest(BARS, **flags | {"bots": "long"}, agent="adahedge").equity[result.rounds.date] / 10_000
    assert (result.rounds.weight_long / result.rounds.weight_short).tolist() == pytest.approx(held.tolist())


@pytest.mark.parametrize("agent", AGENTS)
def test_a_ruined_bot_turns_no_weight_into_nan(agent):
    soaring = bars_from_returns(np.random.default_rng(0).normal(0.02, 0.02, 300))
    result = backtest(soaring, agent=agent, short=True, seeds=5, report=False)
    assert result["bots"]["short"]["ruined"] and result["bots"]["short"]["regret"] is None
    assert np.isfinite(result.rounds.filter(like="weight_")).all(axis=None)


@pytest.mark.parametrize("agent", AGENTS)
def test_flat_prices_and_a_single_bot_are_no_trouble(agent):
    returns = np.append(np.zeros(100), np.random.default_rng(0).normal(0, 0.01, 50))
    for bots in ("default", "rsi"):
        rounds, equity = decisions(bars_from_returns(returns), agent, spacing=1, bots=bots)
        assert np.isfinite(rounds.drop(columns=["date", "reward"])).all(axis=None) and equity.min() > 0.5


@pytest.mark.parametrize("sign", [1, -1])
def test_bayes_kelly_follows_a_bot_that_is_right_and_fades_one_that_is_wrong(sign):
    mood = np.repeat(np.random.default_rng(0).choice([-1, 1], 100), 15)
    bars = bars_from_returns(np.random.default_rng(1).normal(0.004 * mood, 0.01))
    hint = pd.Series(sign * mood > 0, bars.index)
    rounds, _ = decisions(
        bars, "bayes-kelly", spacing=1, bots=["short", "long", "rsi", lambda b: hint[b.index]]
    )
    assert np.corrcoef(rounds.position[-700:], mood[-700:])[0, 1] > 0.95
