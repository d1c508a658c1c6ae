import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit import backtest, data
from tradebandit.errors import TradebanditError
from tradebandit.trading.loading import refuse_unlike
from tradebandit.trading.settings import Settings

FRAMES = {
    "old": random_bars(500, 1).drop(pd.Timestamp("2000-07-04")),
    "young": random_bars(200, 2, start="2001-01-01"),
    "coin": random_bars(700, 3, freq="D"),
}


@pytest.fixture
def files(tmp_path):
    for name, bars in FRAMES.items():
        bars.to_csv(tmp_path / f"{name}.csv")
    return [tmp_path / f"{name}.csv" for name in FRAMES]


def test_the_whole_is_the_sum_of_single_backtests(files):
    flags = {"agent": "adahedge", "spacing": 3, "report": False}
    whole = backtest(*files, cash=9000, **flags)
    singles = [backtest(file, cash=3000, **flags) for file in files]
    summed = pd.concat([one.equity for one in singles], axis=1, sort=True).ffill().fillna(3000).sum(axis=1)
    assert whole.equity.to_numpy() == pytest.approx(summed.to_numpy())
    run, returns = whole["agent"]["run"], summed.pct_change().dropna()
    assert run["sharpe"] == pytest.approx(returns.mean() / returns.std() * 365**0.5)
    assert run["max_drawdown"] == pytest.approx((summed / summed.cummax()).min() - 1)
    assert run["fees"] == pytest.approx(whole.trades.fee.sum())
    for name, single in zip(FRAMES, singles, strict=True):
        assert whole["parts"][name]["agent"]["seeds"] == single["agent"]["seeds"]


def test_nothing_fills_on_a_day_when_its_market_was_shut(files):
    result = backtest(*files, spacing=1, seeds=3, verify=True, report=False)
    for name, trades in result.trades.groupby("symbol"):
        assert len(trades) > 10 and trades.date.isin(FRAMES[name].index).all()
    assert result.to_vectorbt().value().to_numpy() == pytest.approx(result.equity.to_numpy())


def test_the_order_of_the_symbols_changes_nothing(files):
    one, other = (backtest(*order, seeds=20, report=False) for order in (files, files[::-1]))
    assert one["parts"] == other["parts"]


def test_currencies_are_never_added_up_silently(files):
    with pytest.raises(TradebanditError, match="EUR"):
        refuse_unlike(
            [data.load(files[0], data.ReadOptions(currency=one)) for one in ("USD", "EUR")], Settings.of({})
        )
    assert "currency" in backtest(files[0], "sample:nasdaq", seeds=1, report=False)["notes"][0]


def test_ratios_are_scaled_to_the_year_of_the_merged_calendar():
    fridays = random_bars(600, 4, freq="W-FRI")
    flags = {"bots": "long", "agent": "recommended", "report": False}
    both = backtest({"FRI": fridays, "MON": fridays.shift(3, "D")}, **flags)
    assert both["bars_per_year"] == pytest.approx(104, rel=0.01) and list(both["parts"]) == ["FRI", "MON"]
    returns = both.equity.pct_change().dropna()
    assert both["agent"]["run"]["volatility"] == pytest.approx(returns.std() * 104**0.5, rel=0.01)
    assert backtest(fridays, fridays * 2, **flags)["bars_per_year"] == 52


def test_intraday_bars_in_different_zones_are_refused():
    hours = random_bars(200, freq="h").tz_localize("UTC")
    with pytest.raises(TradebanditError, match="different time zones"):
        backtest(hours, hours.tz_convert("Asia/Tokyo"))
