import numpy as np
import pandas as pd
import pytest

from tests.fake_yahoo import chart
from tests.generated import random_bars
from tradebandit.data import ReadOptions, cache, load
from tradebandit.errors import TradebanditError

WORTH = random_bars(700, seed=3, start="2021-01-04", deviation=0.01)
EX_DATES = WORTH.index[40::63]
PRICES = ["open", "high", "low", "close"]


def paying(shares):
    """Bars that fall by these shares of the price on the ex-dates, and the dividends."""
    kept = pd.Series(1 - np.broadcast_to(shares, len(EX_DATES)), EX_DATES).reindex(WORTH.index, fill_value=1)
    bars = WORTH.assign(**{name: WORTH[name] * kept.cumprod() for name in PRICES})
    return bars.assign(adj_close=WORTH["close"] * kept.prod()), (bars["close"].shift() * (1 - kept))[EX_DATES]


def served(yahoo, reply, options=None):
    yahoo.serve("X", reply)
    yahoo.set_time(WORTH.index[-1] + pd.Timedelta(hours=36))
    return load("X", options or ReadOptions())


def assert_true_returns(prices):
    np.testing.assert_allclose(prices.bars["close"].pct_change(), WORTH["close"].pct_change(), atol=1e-9)


BARS, PAID = paying(0.02)
RAW = BARS.drop(columns="adj_close")
ONE = PAID.index == EX_DATES[4]
FUND = {"exchangeName": "NAS", "instrumentType": "MUTUALFUND"}


@pytest.mark.parametrize(
    ("reply", "mistake"),
    [
        (chart(RAW, dividends=PAID / 100), "wrong unit"),
        (chart(RAW, dividends=PAID * 100), "wrong unit"),
        (chart(RAW, dividends=PAID.mask(ONE, PAID * 100)), "wrong unit"),
        (chart(RAW, dividends=PAID.mask(ONE, PAID / 100)), "wrong unit"),
        (chart(BARS, dividends=PAID / 100), "wrong unit"),
        (chart(RAW.assign(adj_close=RAW["close"]), dividends=PAID), "adjusted close missed"),
        (chart(RAW, dividends={**PAID, WORTH.index[42]: PAID.iloc[0]}), "given twice"),
    ],
    ids=range(7),
)
def test_a_mistake_is_mended_and_named(yahoo, reply, mistake):
    prices = served(yahoo, reply)
    assert_true_returns(prices)
    assert len(yahoo.requests) == 2  # The time zone, and the history.
    assert any(note.startswith("Mended") and mistake in note for note in prices.notes)
    np.testing.assert_allclose(prices.actions["dividend"], PAID)


def counted_twice():
    bars, paid = paying(np.where(np.arange(len(EX_DATES)) % 4 == 3, 0.12, 0.003))
    gains = 0.9 * paid[3::4]
    doubled = paid.add(gains, fill_value=0)
    adjusted = chart(bars.drop(columns="adj_close"), dividends=doubled)["chart"]["result"][0]["indicators"]
    wrong = bars.assign(adj_close=adjusted["adjclose"][0]["adjclose"])
    return chart(wrong, dividends=paid, gains=gains.to_dict(), **FUND)


def test_capital_gains_count_once_whether_or_not_the_dividend_holds_them(yahoo):
    assert_true_returns(served(yahoo, counted_twice()))
    cache.path_of("X").unlink()
    bars, paid = paying(0.1)
    apart = served(yahoo, chart(bars, dividends=0.6 * paid, gains=(0.4 * paid).to_dict(), **FUND))
    assert_true_returns(apart)
    assert not any("Mended" in note for note in apart.notes)


def test_a_cache_of_the_first_format_is_replaced_as_soon_as_it_can_be(yahoo, monkeypatch):
    served(yahoo, counted_twice())
    entry = cache.read("X")
    del entry.history.table["gain"]
    with monkeypatch.context() as earlier:
        earlier.setattr(cache, "VERSION", 1)
        cache.write("X", entry)
    with pytest.raises(TradebanditError, match="shows in no fall"):
        load("X", offline=True)
    assert_true_returns(load("X", end=WORTH.index[-9]))
    assert_true_returns(load("X", offline=True))


def test_a_dividend_that_no_fall_explains_is_refused_unless_it_is_accepted(yahoo):
    bars, paid = paying(np.where(ONE, 0.1, 0.01))
    reply, day = chart(bars.drop(columns="adj_close"), dividends=paid.mask(ONE, 3 * paid)), EX_DATES[4].date()
    with pytest.raises(TradebanditError, match=f"on {day} a dividend.*--accept-jumps {day}"):
        served(yahoo, reply)
    accepted = load("X", ReadOptions(accept_jumps=day))
    assert accepted.actions["dividend"].iloc[4] == pytest.approx(3 * paid.iloc[4])


@pytest.mark.parametrize("share", [0.00005, 0.0003, 0.005, 0.04, 0.08, 0.4])
def test_sound_dividends_are_left_alone(share):
    for seed in range(15):
        worth = random_bars(700, seed, deviation=0.02)
        paid = pd.Series(np.where(np.arange(700) % (63, 250)[seed % 2] == 40, share, 0), worth.index)
        bars = worth.assign(**{name: worth[name] * (1 - paid).cumprod() for name in PRICES})
        bars = bars.assign(adj_close=worth["close"], dividends=paid * bars["close"].shift())
        np.testing.assert_allclose(load(bars).bars["close"], worth["close"], rtol=1e-12)


def test_real_mistakes_end_as_yfinance_repairs_them(yahoo, real_data):
    def read(path):
        frame = pd.read_csv(path, index_col=0).rename(columns=lambda name: name.lower().replace(" ", "_"))
        return frame.set_axis(pd.to_datetime(frame.index.str[:10])).sort_index()

    def total(closes):
        return closes.dropna().iloc[-1] / closes.dropna().iloc[0] - 1

    yahoo.set_time("2026-06-01")
    paths = [path for path in (real_data / "yahoo-faults").glob("*.csv") if "fixed" not in path.name]
    assert paths
    for number, path in enumerate(paths):
        given, sound = read(path), "no-bad" in path.name
        right = given if sound else read(path.with_stem(f"{path.stem}-fixed"))
        paid, gains = (given.get(name, given["dividends"] * 0) for name in ("dividends", "capital_gains"))
        events = {"dividends": paid[paid > 0], "gains": gains[gains > 0].to_dict()}
        yahoo.serve(f"S{number}", chart(given, **events, **(FUND if gains.any() else {})))
        for prices in (load(f"S{number}"), load(path)):
            expected = pytest.approx(total(right["adj_close"]), abs=1e-12 if sound else 0.002)
            assert total(prices.bars["close"]) == expected, path.name
            assert any("Mended" in note for note in prices.notes) != sound, path.name
