"""One saved run of each kind, made on first use and shared by the tests."""

from functools import cache

import numpy as np
import pytest

import tradebandit as tb
from tests.generated import bars_from_returns, random_bars
from tradebandit.bots.builtin import BOTS

SAMPLE = "sample:nasdaq"


def basket(folder):
    for seed, name in enumerate(["0700", "=A1"]):
        random_bars(300 + 50 * seed, seed).to_csv(folder / f"{name}.csv")
    return tb.backtest(folder / "0700.csv", folder / "=A1.csv", spacing=3, seeds=20)


def universe(folder):
    (funds := folder / "funds").mkdir(exist_ok=True)
    for seed in range(30):
        random_bars(400, seed).to_csv(funds / f"F{seed}.csv")
    return funds


@tb.portfolio(every="week-end")
def pair(prices):
    return dict(zip(prices.close, (0.5, -0.5), strict=True))


def ready_made(folder):
    bars = random_bars(400)
    model = (bars["close"] > bars["close"].rolling(20).mean()).mul(0.6).rename("model")
    return tb.backtest(bars, bots=[model, "rsi"], agent="adahedge", fill="close")


def hostile(folder):
    names = ['<img src=x onerror="window.hit=1">', "</script><b>x</b>", "$a$ &amp; %{y}", "=1+1", "{{ 7*7 }}"]
    bots = [tb.Bot(BOTS["long" if index else "switching"], name) for index, name in enumerate(names)]
    random_bars(400).to_csv(folder / "a&lt;b.csv")
    return tb.backtest(folder / "a&lt;b.csv", bots=bots, spacing=2, seeds=10, supervisor=True)


def paper(folder):
    tb.paper.init("trial", SAMPLE, start="2018-01-02", spacing=1, bots="switching", exploration=0)
    tb.paper.run("trial", as_of="2018-06-29")
    return tb.paper.report("trial")


def new_paper(folder):
    tb.paper.init("new", SAMPLE, "sample:sp500")
    return tb.paper.report("new")


def simulation(market, policy=None, **settings):
    return lambda folder: tb.simulate(market, policy, **{"seeds": 2, "rounds": 200, **settings})


RUNS = {
    "backtest": lambda folder: tb.backtest(SAMPLE, start="2015-01-01", seeds=50),
    "long": lambda folder: tb.backtest(SAMPLE, bots="long,switching", seeds=2),
    "lone": lambda folder: tb.backtest(
        SAMPLE,
        bots="ma-cross:10:50:trail=0.04:take=0.08",
        start="2015-01-01",
        end="2018-06-15",
        commission=1,
        interest=2,
    ),
    "saver": lambda folder: tb.backtest(
        SAMPLE,
        bots="rsi",
        start="2015-01-01",
        deposit=500,
        deposit_every="month-end",
        benchmark="sample:sp500",
    ),
    "ready-made": ready_made,
    "rotation": lambda folder: tb.backtest(
        universe(folder), bots="momentum:window=20:top=3", end="2001-05-31"
    ),
    "portfolios": lambda folder: tb.backtest(
        SAMPLE, "sample:sp500", bots="equal,ma-timing:window=50", start="2017-01-01"
    ),
    "pair": lambda folder: tb.backtest(SAMPLE, "sample:sp500", bots=[pair], short=True, start="2018-01-01"),
    "basket": basket,
    "hostile": hostile,
    "intraday": lambda folder: tb.backtest(
        random_bars(1500, deviation=0.002, freq="bh"), agent="recommended", bots=list(BOTS), seeds=5
    ),
    "ruin": lambda folder: tb.backtest(
        bars_from_returns(np.full(120, 0.02)), bots="short", short=True, exploration=0, seeds=5
    ),
    "two bars": lambda folder: tb.backtest(bars_from_returns(np.zeros(2)), bots="long,short", seeds=3),
    "sweep": lambda folder: tb.sweep(
        SAMPLE,
        start="2015-01-01",
        spacing="5,10",
        learning_rate="0.1,0.3",
        exploration="0,0.1",
        agent="exp4,recommended",
        seeds=5,
        walk_forward=True,
    ),
    "sweep of symbols": lambda folder: tb.sweep(
        SAMPLE, "sample:sp500", start="2017-01-01", spacing="5,3bars,200", seeds=3, rank_by="fees"
    ),
    "one cell": lambda folder: tb.sweep(SAMPLE, start="2018-01-01", seeds=1, verdict=False),
    "paper": paper,
    "new paper": new_paper,
    "training": lambda folder: tb.supervise.train(SAMPLE, "ma-cross", spacing=1, topology="2", name="net"),
    "record": lambda folder: tb.supervise.stats("net"),
    "testbed": simulation("testbed", "ucb1,softmax,thompson,random"),
    "adversary": simulation("testbed", kind="adversary"),
    "groups": simulation("groups", study="populations"),
    "portfolio": simulation("portfolio", "random,linucb"),
    "movies": simulation("movies", "random,exp4", seeds=1, rounds=60),
    "traffic": simulation("traffic", "none,hedge", rounds=10),
    "braess": simulation("traffic", study="braess", rounds=10),
}


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        metafunc.parametrize("kind", RUNS)


@pytest.fixture(scope="session")
def result_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")

    @cache
    def made(name):
        if name == "record":
            made("training")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TRADEBANDIT_HOME", str(folder))
            return RUNS[name](folder)

    return made
