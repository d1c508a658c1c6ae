"""The tear sheet's figures against pandas, SciPy and plain loops."""

from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.generated import random_bars
from tradebandit.evaluation.statistics import (
    CURVE_STATISTICS,
    TRADE_STATISTICS,
    curve_statistics,
    trade_statistics,
)
from tradebandit.report.metrics import METRIC_FORMS


def returns_by(equity, rule):
    closes = equity.iloc[1:].resample(rule).last().dropna()
    return closes / closes.shift(fill_value=equity.iloc[0]) - 1


def falls_of(equity):
    """Each drawdown's depth and days, by walking the curve."""
    falls, since, peak, low = [], equity.index[0], equity.iloc[0], equity.iloc[0]
    for time, value in equity.items():
        low = min(low, value)
        if low < peak and (value >= peak or time == equity.index[-1]):
            falls.append((low / peak - 1, (time - since) / pd.Timedelta(days=1)))
        if value >= peak:
            since, peak, low = time, value, value
    return np.array(falls).T


def expected_of(equity, benchmark):
    days, months, years = (returns_by(equity, rule) for rule in ("D", "ME", "YE"))
    market, (depths, lengths) = returns_by(benchmark, "D"), falls_of(equity)
    span, growth = (
        (equity.index[-1] - equity.index[0]) / pd.Timedelta(days=365.25),
        equity.iloc[-1] / equity.iloc[0],
    )
    line, a_year, low = stats.linregress(market, days), len(days) / span, days.quantile(0.05)
    expected = {
        "calmar": (growth ** (1 / span) - 1) / -depths.min(),
        "recovery_factor": (growth - 1) / -depths.min(),
        "longest_drawdown_days": lengths.max(),
        "mean_drawdown": depths.mean(),
        "ulcer_index": ((equity / equity.cummax() - 1) ** 2).mean() ** 0.5,
        "value_at_risk": low,
        "expected_shortfall": days[days <= low].mean(),
        "tail_ratio": days.quantile(0.95) / -low,
        "omega": days.clip(lower=0).sum() / -days.clip(upper=0).sum(),
        "skew": stats.skew(days),
        "kurtosis": stats.kurtosis(days),
        "beta": line.slope,
        "correlation": line.rvalue,
        "alpha": line.intercept * a_year,
        "information_ratio": (days - market).mean() / (days - market).std() * a_year**0.5,
        "mean_gaining_month": months[months > 0].mean(),
        "mean_losing_month": months[months < 0].mean(),
        "month_to_date": months.iloc[-1],
        "year_to_date": years.iloc[-1],
    }
    for name, returns in (("day", days), ("month", months), ("year", years)):
        expected[f"best_{name}"], expected[f"worst_{name}"] = returns.max(), returns.min()
        expected[f"gaining_{name}s"] = (returns[returns != 0] > 0).mean()
    spans = {
        "3_months": 91,
        "6_months": 183,
        "12_months": 365,
        "3_years": 1096,
        "5_years": 1826,
        "10_years": 3652,
    }
    for name, length in spans.items():
        expected[f"last_{name}"] = (
            equity.iloc[-1] / equity.asof(equity.index[-1] - pd.Timedelta(days=length)) - 1
        )
    return expected


@pytest.mark.parametrize(("freq", "unit"), [("B", "ns"), ("D", "s"), ("bh", "us"), ("W", "ns"), ("ME", "D")])
def test_curve_statistics_match_pandas_and_scipy(freq, unit):
    benchmark = random_bars(1500, seed=len(freq), freq=freq)["close"]
    rng = np.random.default_rng(3)
    own = (benchmark.pct_change().fillna(0) * 0.6 + rng.normal(0.0005, 0.004, 1500)) * (
        rng.random(1500) < 0.7
    )
    equity = 1000 * (1 + own).cumprod()
    found = curve_statistics(equity.index.to_numpy(f"M8[{unit}]"), equity.to_numpy(), benchmark.to_numpy())
    assert found == pytest.approx(expected_of(equity, benchmark), rel=1e-9, nan_ok=True)


def test_curves_that_stand_still_or_end_have_no_made_up_figures():
    times = pd.date_range("2020-01-01", periods=400).to_numpy()
    market = random_bars(400)["close"].to_numpy()
    interest = curve_statistics(times, 1.0001 ** np.arange(400), market)
    assert interest["beta"] == pytest.approx(0, abs=1e-12)
    assert interest["longest_drawdown_days"] == 0
    for name in ("calmar", "skew", "correlation", "omega", "tail_ratio", "last_3_years"):
        assert np.isnan(interest[name]), name
    assert np.isnan(curve_statistics(times, market, market)["information_ratio"])
    assert np.isnan(curve_statistics(times, market, np.ones(400))["beta"])
    ruined = curve_statistics(times, np.where(np.arange(400) < 100, market, 0), market)
    assert (ruined["worst_day"], ruined["calmar"]) == (-1, -1)
    for count in (1, 2):
        assert tuple(curve_statistics(times[:count], market[:count], market[:count])) == CURVE_STATISTICS


@pytest.mark.parametrize("as_records", [False, True])
def test_trade_statistics_match_a_count_by_hand(as_records):
    rng = np.random.default_rng(0)
    opened = pd.date_range("2020-01-01", periods=60, freq="20D")
    days, gain = rng.integers(0, 19, 60), rng.normal(0.01, 0.05, 60).round(2)
    trips = pd.DataFrame({"opened": opened, "closed": opened + pd.to_timedelta(days, "D"), "gain": gain})
    trips["profit"] = gain * rng.uniform(500, 2000, 60)
    wins, losses = trips.query("profit > 0"), trips.query("profit <= 0")
    payoff, runs = (
        wins.gain.mean() / -losses.gain.mean(),
        [(won, len([*run])) for won, run in groupby(gain > 0)],
    )
    assert trade_statistics(trips.to_records() if as_records else trips) == pytest.approx({
        "round_trips": 60,
        "win_rate": len(wins) / 60,
        "mean_gain": gain.mean(),
        "mean_win": wins.gain.mean(),
        "mean_loss": losses.gain.mean(),
        "best_trip": gain.max(),
        "worst_trip": gain.min(),
        "profit_factor": wins.profit.sum() / -losses.profit.sum(),
        "payoff_ratio": payoff,
        "kelly_fraction": len(wins) / 60 - len(losses) / 60 / payoff,
        "winning_streak": max(length for won, length in runs if won),
        "losing_streak": max(length for won, length in runs if not won),
        "median_days_held": np.median(days),
    })  # fmt: skip
    only_wins, none = trade_statistics(wins), trade_statistics(trips[:0])
    assert only_wins["losing_streak"] == none.pop("round_trips") == 0
    assert np.isnan([only_wins["profit_factor"], only_wins["payoff_ratio"], *none.values()]).all()


def test_every_figure_has_a_label_and_spells_nan():
    for name in (*CURVE_STATISTICS, *TRADE_STATISTICS):
        assert METRIC_FORMS[name][1](np.nan) == "n/a"


def test_the_manual_defines_every_figure():
    manual = (Path(__file__).parents[2] / "docs/reports.md").read_text("utf-8")
    assert [name for name in (*CURVE_STATISTICS, *TRADE_STATISTICS) if f"`{name}`" not in manual] == []
