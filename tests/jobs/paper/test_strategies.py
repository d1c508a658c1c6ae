"""All that a backtest can run, an account runs and equals."""

import numpy as np
import pandas as pd
import pytest

from tests.fake_yahoo import chart
from tests.generated import random_bars
from tests.jobs.paper.helpers import PRICES, assert_equals_backtest, on_nyse, run, scaled, tables
from tradebandit import TradebanditError, paper

BARS = on_nyse(random_bars(240, seed=14, start="2023-01-03", deviation=0.02))
START = BARS.index[60]


def some_days(seed, count=5, first=61):
    return np.sort(np.random.default_rng(seed).choice(np.arange(first, len(BARS) - 1), count)).tolist()


@pytest.mark.parametrize(
    "flags",
    [
        {"bots": "ma-cross:3:8:stop=0.02:take=0.03", "slippage_bps": 10},
        {"bots": "ma-cross:3:8:stop=1atr:max_bars=4:risk=0.01", "commission": 1, "interest": 3},
        {"bots": "ma-cross:3:8:trail=2atr", "short": True, "min_fee": 8},
        {"bots": "ma-cross:3:8:every=week-end:size=1.5", "leverage": 2},
        {"bots": "ma-cross:3:8", "deposit": 300, "deposit_every": "month-end"},
        {"bots": "ma-cross:3:8:trail=0.03,rsi:5:stop=0.02,long", "spacing": 7, "learn_from": "2023"},
        {"bots": "ma-cross:3:8:take=0.03,long", "agent": "ucb1", "spacing": "month-end"},
        {"spacing": "week-end", "commission": 2},
    ],
    ids=lambda flags: " ".join(map(str, flags.values())),
)
def test_exits_schedules_and_costs_on_a_file_that_is_adjusted_anew(publish, flags):
    paper.init("a", publish(BARS[:61]), start=START, **flags)
    for bar in some_days(len(str(flags))):
        publish(scaled(BARS[: bar + 1], 1 - bar / 400))
        assert run()["notes"] == []
    path = publish(BARS)
    run()
    assert len(assert_equals_backtest("a", path, start=START, **flags).trades) > 4


@pytest.mark.parametrize("seed", range(2))
def test_a_trail_and_whole_shares_on_yahoo_through_splits_and_dividends(yahoo, seed):
    rng, traded = np.random.default_rng(seed), BARS.copy()
    splits = dict(zip(BARS.index[some_days(seed + 10, 2)], rng.permutation([4, 1.5, 0.2]), strict=False))
    for day, ratio in splits.items():
        traded.loc[day:, PRICES] /= ratio
    dividends = {day: 0.01 * traded["close"][day] for day in BARS.index[some_days(seed + 20, 3)]}

    def evening(bar):
        yahoo.serve("ACME", chart(traded, splits, dividends, as_of=BARS.index[bar]))
        yahoo.set_time(BARS.index[bar] + pd.Timedelta(hours=23))

    flags = {"bots": "ma-cross:3:12:trail=0.04", "whole_shares": True, "per_share": 0.01, "start": START}
    evening(60)
    paper.init("a", "ACME", **flags)
    for bar in [*some_days(seed, 7), len(BARS) - 1]:
        evening(bar)
        assert run()["notes"] == []
    trades = assert_equals_backtest("a", "ACME", **flags).trades
    assert "trail" in set(trades["reason"])
    bought = tables()["trades"].query("side == 'buy'")["shares"]
    assert (bought == bought.round()).all()


def funds(publish, bar=None):
    """One lists late, one has holidays of its own, and one ends early."""
    frames = {
        name: on_nyse(random_bars(240, seed=seed, start="2023-01-03")) for seed, name in enumerate("ABCD")
    }
    frames["B"] = frames["B"][90:]
    frames["C"] = frames["C"].drop(BARS.index[[70, 103, 104, 150]])
    frames["D"] = frames["D"][:180]
    return [publish(bars, name) for name, bars in frames.items()]


@pytest.mark.parametrize(
    "flags",
    [
        {"bots": "equal,momentum:window=20:top=2,ma-timing:window=30:stop=0.04", "learn_from": "2023"},
        {"bots": "momentum:window=20:top=2:trail=0.05", "whole_shares": True, "commission": 1},
        {
            "bots": "equal,ma-cross:3:8",
            "agent": "adahedge",
            "spacing": 9,
            "deposit": -100,
            "deposit_every": 30,
        },
    ],
    ids=["an agent", "as written", "mixed"],
)
def test_portfolios_with_a_late_listing_holidays_and_a_delisting(publish, flags):
    sources = funds(publish)
    paper.init("a", *sources, start=START, as_of=START, **flags)
    for bar in sorted([*some_days(len(str(flags))), 103, 185]):
        assert run(as_of=BARS.index[bar])["notes"] == []
    assert "of A, B, C are" in run()["stale"], "the delisted symbol is not waited for"
    assert_equals_backtest("a", *sources, start=START, end=BARS.index[-1], **flags)


def test_a_portfolio_waits_for_a_file_that_is_late(publish):
    other = on_nyse(random_bars(240, seed=1, start="2023-01-03"))
    flags = {"bots": "equal:every=1", "start": START}
    paper.init("a", publish(BARS[:100], "A"), publish(other[:98], "B"), **flags)
    early = run()
    assert (early["as_of"], "waits for the bars of B" in early["waiting"]) == (
        str(BARS.index[97].date()),
        True,
    )
    sources = publish(BARS[:100], "A"), publish(other[:100], "B")
    assert run()["actions"] == []
    assert_equals_backtest("a", *sources, **flags)


def test_a_file_of_many_tickers_is_one_portfolio(tmp_path):
    path = tmp_path / "long.csv"
    frames = {name: random_bars(120, seed=seed) for seed, name in enumerate("XYZ")}
    pd.concat(frames, names=["ticker"]).to_csv(path)
    flags = {"bots": "inverse-vol:window=20", "start": "2000-03-01"}
    paper.init("a", path, **flags)
    run()
    assert_equals_backtest("a", path, **flags)


def test_an_account_catches_up_where_the_next_bar_shows_that_a_month_had_ended(publish):
    bars = BARS.drop(pd.Timestamp("2023-05-31"))
    flags = {
        "bots": "ma-cross:2:3:every=month-end,switching:every=month-end",
        "agent": "adahedge",
        "start": START,
    }
    paper.init("a", publish(bars[:"2023-05-30"]), **flags)
    run()
    assert paper.status("a")["next_decision"] == "2023-05-31"
    path = publish(bars[:"2023-06-01"])
    assert run()["decisions"] == 1
    assert_equals_backtest("a", path, **flags)


def test_extra_data_a_benchmark_and_a_users_portfolio(publish, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calm.py").write_text(
        "import tradebandit\n"
        "@tradebandit.portfolio\n"
        "def calm(prices):\n"
        "    falling = prices.extra.fear.diff(5) < 0\n"
        "    return (prices.score > 0).mul(falling, axis=0) * 0.45\n"
    )
    frames = [on_nyse(random_bars(240, seed=seed, start="2023-01-03")) for seed in range(4)]
    sources = [
        publish(bars.assign(score=bars["close"].diff(9)), name)
        for bars, name in zip(frames, "AB", strict=False)
    ]
    publish(frames[2], "fear"), publish(frames[3], "index")
    flags = {"bots": "calm.py", "extra": {"fear": "fear.csv"}, "benchmark": "index.csv", "start": START}
    paper.init("a", *sources, **flags)
    monkeypatch.chdir(tmp_path / "home")
    for bar in [*some_days(3, 2), -1]:
        run(as_of=BARS.index[bar])
    monkeypatch.chdir(tmp_path)
    assert_equals_backtest("a", *sources, **flags)
    assert "for index" in paper.status("a")["sentence"]


def test_a_basket_in_which_one_symbol_ends_early(publish):
    sources = publish(BARS, "long"), publish(on_nyse(random_bars(100, seed=2, start="2023-01-03")), "brief")
    paper.init("a", *sources, start=START, bots="long,ma-cross")
    outcome = run()
    assert_equals_backtest("a", *sources, start=START, bots="long,ma-cross")
    assert outcome["position"] == pytest.approx(
        sum(one["value"] for one in outcome["holdings"]) / outcome["equity"]
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"fill": "close"}, "Drop --fill close"),
        ({"whole_shares": True, "cash": 5}, "too small for one share"),
        ({"bots": "long:stop=0.1", "agent": "exp4"}, "has exits"),
        ({"bots": "long:size=2"}, "--leverage"),
    ],
)
def test_what_cannot_be_traded_is_refused(publish, flags, words):
    with pytest.raises(TradebanditError, match=words):
        paper.init("a", publish(BARS), **flags)
    assert paper.accounts() == []
