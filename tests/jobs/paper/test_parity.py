"""However it is run, an account equals one backtest."""

import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.fake_yahoo import chart
from tests.generated import bars_from_returns, random_bars
from tests.jobs.paper.helpers import PRICES, assert_equals_backtest, dump, run, scaled, tables
from tradebandit import TradebanditError
from tradebandit.data import calendars
from tradebandit.jobs import paper
from tradebandit.trading.agents import AGENTS

BARS = random_bars(130, seed=4, start="2023-01-02")
START = BARS.index[60]
FLAGS = st.fixed_dictionaries({
    "agent": st.sampled_from(list(AGENTS)),
    "spacing": st.sampled_from([1, 2, 7, 18, "3bars"]),
    "short": st.booleans(),
    "interest": st.sampled_from([0, 4]),
    "slippage_bps": st.sampled_from([0, 10]),
    "seed": st.integers(0, 9),
})  # fmt: skip
GAPS = st.lists(st.integers(0, 12), min_size=2, max_size=6)
"""Bars between runs: 0 repeats a run, and more than 1 is late."""


def events(sizes):
    return st.dictionaries(st.integers(61, 100), sizes, min_size=1, max_size=3)


def emptied(home):
    shutil.rmtree(home)
    home.mkdir()


@settings(max_examples=6, phases=[Phase.generate])
@given(
    flags=FLAGS,
    gaps=GAPS,
    factors=events(st.sampled_from([0.25, 2 / 3, 10, 0.99, 0.9995])),
    learns=st.booleans(),
)
def test_a_file_that_grows_and_is_rescaled(home, publish, flags, gaps, factors, learns):
    emptied(home)

    def known_on(bar):
        return publish(scaled(BARS[: bar + 1], np.prod([f for day, f in factors.items() if day <= bar])))

    path = known_on(60)
    paper.init("a", path, start=None if learns else START, **flags)
    for bar in [*np.minimum(60 + np.cumsum(gaps), 129), 129]:
        known_on(bar)
        run()
    assert_equals_backtest("a", path, start=START, learn_from=BARS.index[0] if learns else None, **flags)


@settings(max_examples=3, phases=[Phase.generate])
@given(
    flags=FLAGS,
    gaps=GAPS,
    splits=events(st.sampled_from([4, 1.5, 0.1])),
    yields=events(st.floats(0.001, 0.03)),
)
def test_yahoo_with_splits_and_dividends(home, yahoo, flags, gaps, splits, yields):
    emptied(home)
    days = [day for day in BARS.index if calendars.next_trading_day("XNYS", day) == day]
    traded = BARS.loc[days].copy()
    for bar, ratio in splits.items():
        traded.loc[days[bar] :, PRICES] /= ratio
    splits = {days[bar]: ratio for bar, ratio in splits.items()}
    dividends = {days[bar]: share * traded["close"].iloc[bar] for bar, share in yields.items()}

    def live_until(bar, hour):
        yahoo.serve("ACME", chart(traded, splits, dividends, as_of=days[bar]))
        yahoo.set_time(days[bar] + pd.Timedelta(hours=hour))

    live_until(60, 23)
    paper.init("a", "ACME", **flags)
    for bar in np.minimum(60 + np.cumsum(gaps), len(days) - 2):
        live_until(bar + 1, 16)  # in the middle of the next session, whose events already show
        assert run()["as_of"] == str(days[bar].date())
    live_until(len(days) - 1, 23)
    run()
    assert_equals_backtest("a", "ACME", start=days[60], learn_from=days[0], **flags)
    booked = tables()
    actions = booked["actions"].set_index("date")
    assert actions["value"][actions["kind"] == "split"].to_dict() == splits
    assert actions["value"][actions["kind"] != "split"].to_dict() == pytest.approx(dividends)
    slipped = 1 + np.where(booked["trades"]["side"] == "buy", 1, -1) * flags["slippage_bps"] / 1e4
    assert list(booked["trades"]["price"]) == pytest.approx(
        list(traded["open"][booked["trades"]["date"]] * slipped)
    )
    bought = booked["trades"]["shares"] * np.where(booked["trades"]["side"] == "buy", 1, -1)
    granted = actions["shares_after"] - actions["shares_before"]
    assert paper.status("a")["shares"] == pytest.approx(bought.sum() + granted.sum(), abs=1e-6)


@pytest.mark.parametrize("agent", [*AGENTS, "ucb1", "thompson", "hedge", "exp3", "exp4:experts=ucb1+random"])
def test_every_agent_survives_being_saved(publish, agent):
    path, flags = publish(BARS), {"agent": agent, "spacing": 2, "start": START, "learn_from": "2023-01-01"}
    paper.init("a", path, **flags)
    for bar in (62, 63, 80, 129):
        assert run(as_of=BARS.index[bar])["notes"] == []
    assert_equals_backtest("a", path, **flags)


def test_thirty_runs_of_a_bar_leave_the_same_bits_as_one_run(publish):
    path = publish(BARS[:91])
    for name in "ab":
        paper.init(name, path, bots="ma-cross,switching,long", spacing=1, start=START)
    for day in BARS.index[61:91]:
        run("a", as_of=day)
    run("b")
    state, other = ([line for line in dump(name) if '"account"' in line] for name in "ab")
    assert state == other
    assert len(state) == 1


def test_a_basket_with_other_calendars_and_a_late_listing(publish):
    sources = [
        publish(BARS, "stock"),
        publish(random_bars(190, seed=5, start="2023-01-01", freq="D"), "coin"),
        publish(random_bars(70, seed=6, start="2023-03-15"), "newcomer"),
    ]
    flags = {"start": "2023-03-04", "spacing": 3, "interest": 3, "seed": 2}
    status = paper.init("a", *sources, **flags)
    assert [part["as_of"] for part in status["parts"]] == [None, "2023-03-04", None]
    for day in ("2023-03-05", "2023-03-07", "2023-03-20", "2023-05-07", None):
        run(as_of=day)
    assert_equals_backtest("a", *sources, **flags)


@pytest.mark.parametrize(("freq", "spacing"), [("h", None), ("h", "5h"), ("W-FRI", 18), ("W-FRI", "2bars")])
def test_intraday_and_weekly_bars(publish, freq, spacing):
    bars = random_bars(150, seed=7, start="2020-01-01", freq=freq)
    path = publish(bars[:49])  # hourly, this ends at midnight
    paper.init("a", path, spacing=spacing)
    for count in (50, 51, 73, 100, 150):
        publish(bars[:count])
        run()
    assert_equals_backtest("a", path, spacing=spacing, start=bars.index[48], learn_from=bars.index[0])


def test_closes_only_and_a_file_of_rates(publish, tmp_path):
    rates = tmp_path / "rates.csv"
    rates.write_text("date,rate\n2022-01-01,2.0\n2023-04-01,5.5\n2023-05-01,3.1\n")
    path, flags = publish(BARS[["close"]]), {"start": START, "spacing": 3, "interest": rates}
    paper.init("a", path, **flags)
    run(as_of="2023-04-15")
    run()
    assert_equals_backtest("a", path, **flags)


def test_a_ruined_short_stays_at_zero(publish):
    bars = bars_from_returns(np.r_[np.zeros(5), np.full(10, 0.12), np.full(10, -0.12)])
    path, flags = publish(bars), {"bots": "short", "short": True, "exploration": 0, "spacing": 2}
    paper.init("a", path, start=bars.index[0], **flags)
    for day in bars.index[::3]:
        run(as_of=day)
    assert_equals_backtest("a", path, **flags)
    status = paper.status("a")
    assert (status["equity"], status["next_order"], status["metrics"]["ruined"]) == (0, None, True)
    assert "ruined" in status["sentence"]


def test_an_account_waits_for_a_start_to_come_and_stops_at_its_end(publish):
    path, flags = publish(BARS[:50]), {"start": START, "end": BARS.index[100], "spacing": 5}
    assert paper.init("a", path, **flags)["as_of"] is None
    assert run()["bars"] == 0
    publish(BARS)
    run()
    assert_equals_backtest("a", path, **flags)


def test_the_supervisor(publish):
    bars = random_bars(420, seed=8)
    path = publish(bars)
    flags = {"bots": "ma-cross:2:3,long", "spacing": 1, "start": bars.index[340], "learn_from": "2000"}
    paper.init("a", path, supervisor=True, **flags)
    for bar in (370, 419):
        run(as_of=bars.index[bar])
    assert_equals_backtest("a", path, supervisor=True, **flags)
    paper.init("plain", path, **flags)
    run("plain")
    status = paper.status("a")
    assert status["unsupervised_equity"] == pytest.approx(paper.status("plain")["equity"], rel=1e-12)
    assert "without the supervisor" in status["sentence"]
    assert not tables("a")["rounds"]["advice_ma-cross:2:3"].equals(
        tables("plain")["rounds"]["advice_ma-cross:2:3"]
    )


def test_a_policy_of_the_users_whose_arrays_grow(publish, tmp_path):
    agent = tmp_path / "diary.py"
    agent.write_text(
        "import numpy as np\n"
        "from tradebandit.engine import Policy\n"
        "class Diary(Policy):\n"
        "    needs, mixes = frozenset({'losses'}), True\n"
        "    def start(self, game):\n"
        "        self.past = np.zeros((1, game.arms, game.lanes.count))\n"
        "    def choose(self, context):\n"
        "        odds = np.exp(-30 * self.past[-5:].sum(axis=0))\n"
        "        return odds / odds.sum(axis=0)\n"
        "    def learn(self, context, choice, feedback):\n"
        "        self.past = np.concatenate([self.past, feedback.losses[None]])\n"
    )
    path, flags = publish(BARS), {"agent": str(agent), "spacing": 3, "start": START}
    paper.init("a", path, **flags)
    for bar in (70, 90, 129):
        run(as_of=BARS.index[bar])
    assert_equals_backtest("a", path, **flags)


def test_recommended_keeps_meaning_what_it_meant(publish, monkeypatch):
    path = publish(BARS)
    monkeypatch.setattr("tradebandit.trading.agents.recommended_for", lambda bots: "ml-poly")
    paper.init("a", path, agent="recommended", spacing=2, start=START)
    monkeypatch.setattr("tradebandit.trading.agents.recommended_for", lambda bots: "fixed-share")
    run()
    assert paper.status("a")["agent"] == "recommended"
    assert_equals_backtest("a", path, agent="ml-poly", spacing=2, start=START)


@pytest.mark.parametrize(
    ("reply", "kinds"),
    [
        ("MSFT_dividends", ["dividend"] * 3),
        # This one was recorded without its dividends, which show only in the adjusted close.
        ("NVDA_split", ["rescale", "split", "rescale", "rescale"]),
    ],
)
def test_yahoos_recorded_replies(real_data, yahoo, reply, kinds):
    yahoo.serve("ACME", real_data / "yahoo" / f"{reply}.json")
    yahoo.set_time("2022-01-29")
    flags = {"start": "2021-04-01", "spacing": 3}
    paper.init("a", "ACME", **flags)
    for day in ("2021-05-18", "2021-05-19", "2021-07-19", "2021-07-20", None):
        run(as_of=day)
    assert_equals_backtest("a", "ACME", **flags)
    assert list(tables()["actions"]["kind"]) == kinds


def test_a_policy_that_cannot_be_saved_opens_no_account(publish, tmp_path):
    (agent := tmp_path / "turns.py").write_text(
        "import numpy as np\n"
        "from tradebandit import Policy\n"
        "class Turns(Policy):\n"
        "    def start(self, game):\n"
        "        self.game, self.turn = game, 0\n"
        "    def choose(self, context):\n"
        "        return np.eye(self.game.arms)[:, [self.turn % self.game.arms] * self.game.lanes.count]\n"
        "    def learn(self, context, choice, feedback):\n"
        "        self.turn += 1\n"
    )
    with pytest.raises(TradebanditError, match="cannot be saved"):
        paper.init("a", publish(BARS), agent=agent)
