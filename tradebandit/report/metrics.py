"""What each trading metric is called, and how it is spelt."""

from collections.abc import Callable
from functools import partial

from tradebandit.report.figures import duration, number, percent

Form = Callable[[float | None], str]
Forms = dict[str, tuple[str, Form]]

unsigned = partial(percent, signed=False)
fine = partial(percent, digits=2)
whole = partial(number, digits=0)

MAIN: Forms = {
    "total_return": ("Total return", percent),
    "cagr": ("Return a year", percent),
    "money_weighted_return": ("Money-weighted, a year", percent),
    "volatility": ("Volatility a year", unsigned),
    "sharpe": ("Sharpe ratio", number),
    "sortino": ("Sortino ratio", number),
    "max_drawdown": ("Worst drawdown", percent),
    "trades": ("Fills", whole),
    "fees": ("Fees", whole),
    "turnover": ("Turnover a year", unsigned),
    "exposure": ("Exposure", unsigned),
    "mean_reward": ("Mean reward", partial(number, digits=3)),
    "regret": ("Regret a year", percent),
    "ruined": ("Ruined", unsigned),
}
MONEY: Forms = {"paid_in": ("Paid in", whole), "final_equity": ("Final equity", whole)}
RISK: Forms = {
    "calmar": ("Calmar ratio", number),
    "recovery_factor": ("Recovery factor", number),
    "longest_drawdown_days": ("Longest drawdown", duration),
    "mean_drawdown": ("Mean drawdown", percent),
    "ulcer_index": ("Ulcer index", unsigned),
    "value_at_risk": ("Daily value at risk", fine),
    "expected_shortfall": ("Expected shortfall", fine),
    "tail_ratio": ("Tail ratio", number),
    "omega": ("Omega ratio", number),
    "skew": ("Skew", number),
    "kurtosis": ("Excess kurtosis", number),
    "beta": ("Beta", number),
    "correlation": ("Correlation", number),
    "alpha": ("Alpha a year", percent),
    "information_ratio": ("Information ratio", number),
}
PERIODS: Forms = {
    "best_day": ("Best day", percent),
    "worst_day": ("Worst day", percent),
    "gaining_days": ("Days that gained", unsigned),
    "best_month": ("Best month", percent),
    "worst_month": ("Worst month", percent),
    "gaining_months": ("Months that gained", unsigned),
    "best_year": ("Best year", percent),
    "worst_year": ("Worst year", percent),
    "gaining_years": ("Years that gained", unsigned),
    "mean_gaining_month": ("Mean gaining month", percent),
    "mean_losing_month": ("Mean losing month", percent),
}
LATEST: Forms = {
    "month_to_date": ("Month to date", percent),
    "year_to_date": ("Year to date", percent),
    "last_3_months": ("Last 3 months", percent),
    "last_6_months": ("Last 6 months", percent),
    "last_12_months": ("Last 12 months", percent),
    "last_3_years": ("Last 3 years", percent),
    "last_5_years": ("Last 5 years", percent),
    "last_10_years": ("Last 10 years", percent),
}
TRIPS: Forms = {
    "round_trips": ("Round trips", whole),
    "win_rate": ("Win rate", unsigned),
    "mean_gain": ("Mean round trip", fine),
    "mean_win": ("Mean win", fine),
    "mean_loss": ("Mean loss", fine),
    "best_trip": ("Best round trip", percent),
    "worst_trip": ("Worst round trip", percent),
    "profit_factor": ("Profit factor", number),
    "payoff_ratio": ("Payoff ratio", number),
    "kelly_fraction": ("Kelly fraction", percent),
    "winning_streak": ("Most wins in a row", whole),
    "losing_streak": ("Most losses in a row", whole),
    "median_days_held": ("Median time held", duration),
}
METRIC_FORMS = MAIN | MONEY | RISK | PERIODS | LATEST | TRIPS
RATIOS = tuple(key for key, (_, form) in METRIC_FORMS.items() if not form(1).endswith("%"))
"""The metrics that are not percentages."""
LOWER_IS_BETTER = (
    "volatility", "trades", "fees", "turnover", "regret", "ruined",
    "longest_drawdown_days", "ulcer_index", "kurtosis", "losing_streak",
)  # fmt: skip
LEVEL = 0.05
"""A p-value below this counts as more than luck."""


def amount(value: float | None, largest: float = 0) -> str:
    """A figure of no fixed size, with as many decimals as the `largest` of its column.

    >>> amount(0.71234), amount(17.43), amount(1926.2)
    ('0.712', '17.4', '1,926')
    """
    size = largest or abs(value or 0)
    return number(value, 3 if size < 10 else 1 if size < 100 else 0)


def between(spread: dict[str, float], form: Form = percent) -> str:
    return " to ".join(dict.fromkeys(form(spread[end]) for end in ("p5", "p95")))
