"""A tear sheet's figures beyond the metrics: those of an equity curve, and those of its round trips."""

from math import isfinite
from typing import Any

import numpy as np

from tradebandit.engine import Bools, Floats
from tradebandit.evaluation.curves import ONE_DAY, Falls, changes, drawdown, period_ends
from tradebandit.evaluation.metrics import deviation, sharpe, years_of

TAIL = 0.05
"""The share of days that are worse than the value at risk."""
TRAILING_DAYS = {
    "last_3_months": 91, "last_6_months": 183, "last_12_months": 365,
    "last_3_years": 1096, "last_5_years": 1826, "last_10_years": 3652,
}  # fmt: skip
CURVE_STATISTICS = (
    "calmar", "recovery_factor", "longest_drawdown_days", "mean_drawdown", "ulcer_index",
    "value_at_risk", "expected_shortfall", "tail_ratio", "omega", "skew", "kurtosis",
    "beta", "correlation", "alpha", "information_ratio",
    "best_day", "worst_day", "gaining_days", "best_month", "worst_month", "gaining_months",
    "best_year", "worst_year", "gaining_years", "mean_gaining_month", "mean_losing_month",
    "month_to_date", "year_to_date", *TRAILING_DAYS,
)  # fmt: skip
TRADE_STATISTICS = (
    "round_trips", "win_rate", "mean_gain", "mean_win", "mean_loss", "best_trip", "worst_trip",
    "profit_factor", "payoff_ratio", "kelly_fraction", "winning_streak", "losing_streak", "median_days_held",
)  # fmt: skip


def curve_statistics(times: np.ndarray, equity: Floats, benchmark: Floats) -> dict[str, float]:
    """`CURVE_STATISTICS`, NaN where undefined. With deposits, the curves are a unit's value.

    Intraday bars are taken at each day's last close. For bars longer than a day, a "day" is a bar.
    """
    if len(times) < 2:
        return dict.fromkeys(CURVE_STATISTICS, np.nan)
    times = times.astype("M8[ns]", copy=False)
    equity, benchmark = np.asarray(equity, float), np.asarray(benchmark, float)
    years, closes = years_of(times), period_ends(times, "D")
    days, market = changes(equity[closes]), changes(benchmark[closes])
    with np.errstate(all="ignore"):
        figures = {
            **_of_falls(times, equity, years),
            **_of_days(days),
            **_against(days, market, len(days) / years),
            **_of_periods(times, equity, days),
            **_trailing(times, equity),
        }
    return _defined(figures, CURVE_STATISTICS)


def trade_statistics(trips: Any) -> dict[str, float]:
    """`TRADE_STATISTICS` of finished round trips in closing order, NaN where undefined.

    `trips` has the columns `opened`, `closed`, `profit` (money, after fees) and `gain` (a share of what was
    put in). A trip that only breaks even is not a win.
    """
    profit, gain = np.asarray(trips["profit"], float), np.asarray(trips["gain"], float)
    if not len(profit):
        return dict.fromkeys(TRADE_STATISTICS, np.nan) | {"round_trips": 0}
    won, held = profit > 0, (np.asarray(trips["closed"]) - np.asarray(trips["opened"])) / ONE_DAY
    with np.errstate(all="ignore"):
        win_rate, win, loss = _mean(won), _mean(gain[won]), _mean(gain[~won])
        figures = {
            "round_trips": len(profit),
            "win_rate": win_rate,
            "mean_gain": _mean(gain),
            "mean_win": win,
            "mean_loss": loss,
            "best_trip": gain.max(),
            "worst_trip": gain.min(),
            "profit_factor": profit[won].sum() / -profit[~won].sum(),
            "payoff_ratio": win / -loss,
            "kelly_fraction": win_rate + (1 - win_rate) * loss / win,
            "winning_streak": _longest_run(won),
            "losing_streak": _longest_run(~won),
            "median_days_held": _quantile(np.sort(held), 0.5),
        }
    return _defined(figures, TRADE_STATISTICS)


def _of_falls(times: np.ndarray, equity: Floats, years: float) -> dict[str, Any]:
    under = drawdown(equity)
    falls, growth = Falls.of(under), equity[-1] / equity[0]
    worst = -falls.depths[0] if len(falls.depths) else np.nan
    return {
        "calmar": (growth ** (1 / years) - 1) / worst,
        "recovery_factor": (growth - 1) / worst,
        "longest_drawdown_days": falls.days(times).max(initial=0.0),
        "mean_drawdown": _mean(falls.depths),
        "ulcer_index": np.sqrt(_mean(under * under)),
    }


def _of_days(days: Floats) -> dict[str, Any]:
    ordered = np.sort(days)
    low, losses = _quantile(ordered, TAIL), np.searchsorted(ordered, 0)
    apart = days - _mean(days)
    squares = apart * apart
    variance = _mean(squares) if _deviation(days) else np.nan
    return {
        "value_at_risk": low,
        "expected_shortfall": _mean(ordered[: np.searchsorted(ordered, low, "right")]),
        "tail_ratio": _quantile(ordered, 1 - TAIL) / -low if low < 0 else np.nan,
        "omega": ordered[losses:].sum() / -ordered[:losses].sum(),
        "skew": _mean(squares * apart) / variance**1.5,
        "kurtosis": _mean(squares * squares) / variance**2 - 3,
    }


def _against(days: Floats, market: Floats, a_year: float) -> dict[str, Any]:
    own, theirs, count = _deviation(days), _deviation(market) or np.nan, len(days)
    covariance = ((days * market).sum() - days.sum() * _mean(market)) / (count - 1)
    beta, ahead = covariance / theirs**2, days - market
    return {
        "beta": beta,
        "correlation": covariance / (own * theirs),
        "alpha": (_mean(days) - beta * _mean(market)) * a_year,
        "information_ratio": sharpe(ahead.sum(), (ahead * ahead).sum(), count) * np.sqrt(a_year),
    }


def _of_periods(times: np.ndarray, equity: Floats, days: Floats) -> dict[str, Any]:
    months, years = (changes(equity[period_ends(times, unit)]) for unit in "MY")
    figures = {
        "mean_gaining_month": _mean(months[months > 0]),
        "mean_losing_month": _mean(months[months < 0]),
        "month_to_date": months[-1],
        "year_to_date": years[-1],
    }
    for name, returns in (("day", days), ("month", months), ("year", years)):
        figures[f"best_{name}"], figures[f"worst_{name}"] = returns.max(), returns.min()
        figures[f"gaining_{name}s"] = np.divide(np.count_nonzero(returns > 0), np.count_nonzero(returns != 0))
    return figures


def _trailing(times: np.ndarray, equity: Floats) -> dict[str, Any]:
    starts = np.searchsorted(times, times[-1] - np.array([*TRAILING_DAYS.values()], "m8[D]"), "right") - 1
    returns = np.where(starts >= 0, equity[-1] / equity[starts] - 1, np.nan)
    return dict(zip(TRAILING_DAYS, returns, strict=True))


def _mean(values: Floats | Bools) -> np.float64:
    """NaN, with no warning, where there are no values."""
    return values.sum() / np.float64(len(values))


def _deviation(values: Floats) -> Any:
    return deviation(values.sum(), (values * values).sum(), len(values))


def _quantile(ordered: Floats, share: float) -> Any:
    """As `np.quantile`, which would take as long as all the rest."""
    below, rest = divmod(share * (len(ordered) - 1), 1)
    pair = ordered[int(below) :][:2]
    return pair[0] + (pair[-1] - pair[0]) * rest


def _longest_run(flags: Bools) -> int:
    breaks = np.flatnonzero(np.concatenate([[True], ~flags, [True]]))
    return int(np.diff(breaks).max()) - 1


def _defined(figures: dict[str, Any], names: tuple[str, ...]) -> dict[str, float]:
    """Plain numbers in the order of `names`. Counts stay whole, and a ratio to nothing is NaN."""
    values = (figures[name] if type(figures[name]) is int else float(figures[name]) for name in names)
    return {name: value if isfinite(value) else np.nan for name, value in zip(names, values, strict=True)}
