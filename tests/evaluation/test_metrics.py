from dataclasses import replace

import numpy as np
import pytest

from tests.trading import account
from tradebandit.evaluation.metrics import measure, named, spread
from tradebandit.trading.basket import Basket


def figures(returns, bars_per_year=252, position=1, **costs):
    held = account(100 * np.cumprod([1, *(1 + np.array(returns))]), [position], **costs)
    period = Basket([replace(held.track, cash=1000.0)], [bars_per_year]).period(2.0)
    return named(measure(held.summaries(), period)[:, 0])


@pytest.mark.parametrize(("bars_per_year", "expected"), [(252, 6.1482), (365, 7.3993), (52, 2.7928)])
def test_sharpe_uses_the_datas_own_year(bars_per_year, expected):
    assert figures([0.01, -0.01, 0.02, 0], bars_per_year)["sharpe"] == pytest.approx(expected, abs=5e-5)


def test_a_negative_sharpe_stays_negative():
    assert figures([-0.01, 0.01, -0.02, 0])["sharpe"] == pytest.approx(-6.1482, abs=5e-5)


def test_sharpe_is_undefined_when_returns_do_not_vary():
    assert np.isnan(figures([0.001] * 10)["sharpe"])
    assert np.isnan(figures([0.01, -0.02], position=0)["sharpe"])
    assert np.isnan(figures([0.01, -0.02, 0.03], position=0, interest=0.05, days=[0, 1, 4, 5])["sharpe"])


def test_interest_is_the_risk_free_rate():
    returns = np.array([0.01, -0.01, 0.02, 0])
    excess = returns - 0.0001 + [0.0001 * 1.01, 0, 0, 0]  # the cash earned interest until the first open
    assert figures(returns, interest=0.0365)["sharpe"] == pytest.approx(
        excess.mean() / excess.std(ddof=1) * 252**0.5
    )


def test_the_other_metrics_against_their_definitions():
    returns = np.array([-0.1, 0.05, -0.2, 0.5])
    got, growth, years = figures(returns), np.prod(1 + returns), 4 / 365.25
    assert got["max_drawdown"] == pytest.approx(0.9 * 1.05 * 0.8 - 1)
    assert got["sortino"] == pytest.approx(returns.mean() / np.sqrt(0.05 / 4) * 252**0.5)
    assert got["volatility"] == pytest.approx(returns.std(ddof=1) * 252**0.5)
    assert got["cagr"] == pytest.approx(growth ** (1 / years) - 1)
    assert got["regret"] == pytest.approx(np.log(2 / growth) / years)
    assert (got["trades"], got["exposure"], got["ruined"]) == (1, 1, False)


def test_ruin_is_marked_and_has_no_finite_regret():
    got = figures([0.5, 0.4, -0.5], position=-1)
    assert (got["ruined"], got["total_return"], got["max_drawdown"], got["regret"]) == (True, -1, -1, np.inf)


def test_spread_is_numpys_and_skips_undefined_values():
    values = np.random.default_rng(0).normal(size=(3, 101))
    values[1, ::3] = np.nan
    expected = np.column_stack([*np.nanpercentile(values, [5, 50, 95], axis=1), np.nanmean(values, axis=1)])
    assert spread(values) == pytest.approx(expected)
