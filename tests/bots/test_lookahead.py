import sys
from contextlib import nullcontext
from textwrap import dedent

import numpy as np
import pytest

from tests.generated import random_bars
from tests.trading import answer_of
from tradebandit import backtest, bot, portfolio
from tradebandit import indicators as ind
from tradebandit.bots import View, choose_bots
from tradebandit.bots.checking import Checker
from tradebandit.bots.choosing import BUILT_IN
from tradebandit.errors import TradebanditError

BARS = random_bars(1500)
PEEKING = {
    "shift": lambda b: b.close.shift(-1) > b.close,
    "rare shift": lambda b: (b.close.shift(-1) > b.close * 1.04, b.close < b.open),
    "dodges crashes": lambda b: (
        (b.close > b.close.rolling(20).mean()) & ~(b.close.shift(-5) < 0.92 * b.close)
    ),
    "catches jumps": lambda b: (b.close > b.close.rolling(20).mean()) | (b.close.shift(-1) > 1.04 * b.close),
    "fixed day": lambda b: b.close < b.close.loc["2003-06-02"],
    "far shift": lambda b: b.close.shift(-20) > b.close,
    "centred": lambda b: b.close > b.close.rolling(11, center=True).mean(),
    "z-score": lambda b: (b.close - b.close.mean()) / b.close.std() < -1,
    "scaled": lambda b: b.close / b.close.max(),
    "rank": lambda b: b.volume.rank(pct=True) > 0.98,
    "backfill": lambda b: b.close < b.close.where(b.index.day == 15).bfill(),
    "backfilled warm-up": lambda b: (b.close > (slow := ind.sma(b.close, 50).bfill()), b.close < slow),
    "weekly": lambda b: (
        b.close
        < b.close.resample("W-MON", label="left", closed="left").last().reindex(b.index, method="ffill")
    ),
    "monthly": lambda b: b.close < b.close.groupby(b.index.to_period("M")).transform("mean"),
}
HONEST = {
    "lagged": lambda b: b.close.shift(1) < b.close,
    "expanding": lambda b: b.close / b.close.expanding().max(),
    "smoothed": lambda b: (b.close.ewm(span=30).mean() / b.close).clip(0, 1),
    "weekly": lambda b: b.close > b.close.resample("W").last().reindex(b.index, method="ffill"),
    "calendar": lambda b: b.index.day_of_week < 3,
    "needs rows": lambda b: b.close.rolling(40).mean().dropna() > b.close.iloc[39],
    "constant": lambda b: 0.5,
}


@pytest.mark.parametrize("name", PEEKING)
def test_a_peeking_bot_is_refused_with_its_name_and_a_date(name):
    with pytest.raises(TradebanditError, match=rf"{name} looks ahead: its advice for 200\d-\d\d-\d\d"):
        answer_of(bot(PEEKING[name], name=name), BARS)


def test_the_date_named_is_the_first_whose_advice_changes():
    late = bot(lambda b: (b.close.shift(-1) > b.close) & (b.index >= "2003"))
    first = BARS.index[late(BARS).argmax()]
    with pytest.raises(TradebanditError, match=f"advice for {first:%Y-%m-%d} "):
        answer_of(late, BARS)


def test_a_bot_that_needs_the_last_bar_is_refused():
    with pytest.raises(TradebanditError, match="fails without the last bar"):
        answer_of(bot(lambda b: b.close < b.close.loc[BARS.index[-1]]), BARS)


def test_advice_that_is_never_followed_may_look_ahead():
    flags = {"bots": [lambda b: b.close > b.close.loc[:"2001"].median()], "seeds": 1, "report": False}
    assert backtest(BARS, start="2002", **flags)["rounds"] > 0
    with pytest.raises(TradebanditError, match="looks ahead"):
        backtest(BARS, start="2002", learn_from="2001", **flags)


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_bot_passes(name):
    assert answer_of(bot(HONEST[name]), BARS).enters().any()


# Each keeps `learn(bars)` from its first call on.
KEEPERS = {
    "global": """
        MODEL = None
        def kept(bars):
            global MODEL
            if MODEL is None:
                MODEL = learn(bars)
            return MODEL""",
    "new global": """
        def kept(bars):
            return globals().setdefault("MODEL", learn(bars))""",
    "dict": """
        STORE = {"models": [{}]}
        def kept(bars):
            return STORE["models"][0].setdefault("only", learn(bars))""",
    "lru_cache": """
        import functools
        @functools.lru_cache
        def store():
            return {}
        def kept(bars):
            return store().setdefault("only", learn(bars))""",
    "closure": """
        def keeper():
            model = None
            def kept(bars):
                nonlocal model
                model = learn(bars) if model is None else model
                return model
            return kept
        kept = keeper()""",
    "default": """
        def kept(bars, seen=[]):
            seen.append(learn(bars))
            return seen[0]""",
    "function's attribute": """
        def kept(bars):
            kept.model = getattr(kept, "model", learn(bars))
            return kept.model""",
    "class's attribute": """
        class Base:
            @classmethod
            def of(cls, bars):
                Base.model = getattr(cls, "model", learn(bars))
                return cls.model
        class Model(Base):
            pass
        kept = Model().of""",
    "slot": """
        class Model:
            __slots__ = ["level"]
            def __call__(self, bars):
                self.level = getattr(self, "level", learn(bars))
                return self.level
        kept = Model()""",
    "estimator": """
        from sklearn.dummy import DummyRegressor
        from sklearn.pipeline import make_pipeline
        MODEL = make_pipeline(DummyRegressor())
        def kept(bars):
            if not hasattr(MODEL[-1], "constant_"):
                MODEL.fit([[0]], [learn(bars)])
            return MODEL.predict([[0]])[0]""",
    "array": """
        import numpy
        LEVEL = numpy.zeros(1)
        def kept(bars):
            LEVEL[0] = LEVEL[0] or learn(bars)
            return LEVEL[0]""",
    "frame": """
        import pandas
        TABLE = pandas.DataFrame(index=[0])
        def kept(bars):
            if "level" not in TABLE:
                TABLE["level"] = learn(bars)
            return TABLE.level[0]""",
    "helper": """
        import near_the_bot
        def kept(bars):
            return near_the_bot.STORE.setdefault("only", learn(bars))""",
    "late helper": """
        def kept(bars):
            from near_the_bot import STORE
            return STORE.setdefault("only", learn(bars))""",
}
KEEPING = """
def learn(bars):
    return bars.close{part}.mean()
def mine(bars):
    return (bars.close < kept(bars)) & (bars.index > "2000-06")
"""


@pytest.fixture(params=["file", "python"])
def written(request, tmp_path, monkeypatch):
    """Turns code into a bot, as a file or as a notebook's function."""
    (tmp_path / "near_the_bot.py").write_text("STORE = {}\n")

    def as_bot(code):
        if request.param == "file":
            (tmp_path / "mine.py").write_text(code)
            return tmp_path / "mine.py"
        monkeypatch.syspath_prepend(tmp_path)
        exec(code, names := {"__name__": "__main__"})
        return names["mine"]

    yield as_bot
    sys.modules.pop("near_the_bot", None)


@pytest.mark.parametrize("name", KEEPERS)
def test_a_model_of_the_whole_history_is_refused_wherever_it_is_kept(written, name):
    leaking = written(dedent(KEEPERS[name]) + KEEPING.format(part=""))
    for _ in range(2):
        with pytest.raises(TradebanditError, match=r"mine looks ahead: .*removed\.\n"):
            answer_of(leaking, BARS[:400])


@pytest.mark.parametrize("name", KEEPERS)
def test_a_model_of_the_past_passes_wherever_it_is_kept(written, name):
    bars = BARS[:200]
    said = answer_of(written(dedent(KEEPERS[name]) + KEEPING.format(part="[:100]")), bars)
    assert (
        said.enters()[:, 0].tolist()
        == ((bars.close < bars.close[:100].mean()) & (bars.index > "2000-06")).tolist()
    )


def test_a_memoised_shift_is_refused(written):
    code = "KEPT = {}\ndef mine(bars):\n    later = KEPT.setdefault(18, bars.close.shift(-18))\n"
    with pytest.raises(TradebanditError, match="looks ahead"):
        answer_of(written(code + "    return later.reindex(bars.index) > bars.close"), BARS)


def test_a_bot_cannot_use_what_another_saw():
    kept = {}

    def features(bars):
        return kept.setdefault("all", bars.assign(later=bars.close.shift(-1))).reindex(bars.index)

    bots = [
        bot(lambda b: features(b).close > b.open, name="a"),
        bot(lambda b: features(b).later > b.close, name="b"),
    ]
    with pytest.raises(TradebanditError, match="bot b looks ahead"):
        backtest(BARS, bots=bots, agent="none", save=False)


def test_each_symbol_of_a_basket_gets_its_own_cache():
    kept = {}

    def cached(bars):
        return kept.setdefault(len(bars), bars.close > bars.open)

    basket = {"A": BARS[:200], "B": random_bars(200, seed=3)}
    ours, plain = (backtest(basket, bots=[f], save=False) for f in (cached, lambda b: b.close > b.open))
    assert ours.returns.equals(plain.returns.rename(ours.returns.name))


def test_the_check_leaves_no_trace(capsys):
    calls, models = [], {}

    def yearly(bars):
        print("asked")
        calls.append(len(bars))
        for year in bars.index.year.unique().difference(list(models)):
            models[year] = bars.close[bars.index.year < year].mean()
        return bars.close > bars.index.year.map(models)

    answer_of(yearly, BARS)
    assert calls == [len(BARS)] and len(models) == 6 and capsys.readouterr().err.count("asked") == 1


def test_a_random_bot_is_told_so():
    with pytest.raises(TradebanditError, match=r"alike twice\.\nLook for unseeded randomness"):
        answer_of(lambda bars: np.random.default_rng().random(len(bars)) > 0.5, BARS)


FUNDS = {name: random_bars(700, seed) for seed, name in enumerate("ABCDEF")}


def best_two(score):
    return (score.rank(axis=1, ascending=False) <= 2) / 2


@pytest.mark.parametrize(
    "weights",
    [
        lambda p: best_two(p.close.pct_change(20).shift(-1)),
        lambda p: best_two(p.close.pct_change(20) / p.close.pct_change().std()),
        lambda p: {p.close.pct_change().mean().idxmax(): 1},
        lambda p: best_two(p.close.pct_change(20)).where(p.close.shift(-3) > 0.9 * p.close, 0),
        lambda p: best_two(p.close.pct_change(20)).mul(~(p.low.F.shift(-2) > 1.1 * p.close.F), axis=0),
        lambda p: best_two(p.close.resample("MS").last().pct_change()).reindex(p.index, method="ffill"),
    ],
)
def test_a_portfolio_that_ranks_by_later_data_is_refused(weights):
    with pytest.raises(TradebanditError, match="looks ahead"):
        backtest(FUNDS, bots=[portfolio(weights, every="month-end")], save=False)


def test_an_honest_portfolio_passes_with_a_late_listing():
    def monthly(prices):
        return best_two(prices.close.resample("ME").last().pct_change(3)).reindex(
            prices.index, method="ffill"
        )

    funds = FUNDS | {"A": FUNDS["A"][300:]}
    assert backtest(funds, bots=[portfolio(monthly)], start="2000-01-03", save=False)["agent"]["run"][
        "trades"
    ]


@pytest.mark.parametrize("shift", [0, -1])
def test_extra_columns_are_cut_and_replaced(tmp_path, shift):
    bars = FUNDS["A"].assign(alarm=0.0)
    (FUNDS["B"].close / 5).to_csv(fear := tmp_path / "fear.csv")
    for source, one in [
        (bars, lambda b: ~(b.alarm.shift(shift) > 0.5)),
        (bars, lambda b: b.fear.shift(shift) < b.fear.shift(5)),
        (FUNDS, portfolio(lambda p: {"A": (p.extra.fear.shift(shift) < p.extra.fear.shift(5)) * 1.0})),
    ]:
        with pytest.raises(TradebanditError, match="looks ahead") if shift else nullcontext():
            backtest(source, bots=[one], extra={"fear": fear}, save=False)


@pytest.mark.parametrize("name", ["ma-cross", "equal"])
def test_an_exits_function_is_checked_even_on_a_built_in_bot(name):
    funds = {name: FUNDS[name] for name in "AB"}
    backtest(funds, bots=[BUILT_IN[name].using(stop=lambda bars: bars.high - bars.low)], save=False)
    with pytest.raises(TradebanditError, match="looks ahead"):
        backtest(funds, bots=[BUILT_IN[name].using(take=lambda b: (b.high - b.low).shift(-1))], save=False)


@pytest.mark.parametrize("name", KEEPERS)
def test_a_run_without_the_check_does_not_get_a_bot_through_the_next(written, name):
    (leaking,) = choose_bots([written(dedent(KEEPERS[name]) + KEEPING.format(part=""))])
    for _ in range(2):
        Checker([leaking], check=False).answer(leaking, View.of(BARS[:400]))
    with pytest.raises(TradebanditError, match="looks ahead"):
        answer_of(leaking, BARS[:400])


def test_a_model_that_was_fitted_in_a_run_on_earlier_years_is_used(written):
    (fitted,) = choose_bots([written(dedent(KEEPERS["global"]) + KEEPING.format(part=""))])
    Checker([fitted], check=False).answer(fitted, View.of(BARS[:400]))
    said = answer_of(fitted, BARS[400:])
    assert said.enters()[:, 0].tolist() == (BARS.close[400:] < BARS.close[:400].mean()).tolist()
