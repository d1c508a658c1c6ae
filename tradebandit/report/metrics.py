"""What each trading metric is called, and how it is spelt."""

from collections.abc import Callable
from functools import partial

from tradebandit.report.figures import number, percent

unsigned = partial(percent, signed=False)

METRIC_FORMS: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "total_return": ("Total return", percent),
    "cagr": ("Return a year", percent),
    "volatility": ("Volatility a year", unsigned),
    "sharpe": ("Sharpe ratio", number),
    "sortino": ("Sortino ratio", number),
    "max_drawdown": ("Worst drawdown", percent),
    "trades": ("Trades", partial(number, digits=0)),
    "fees": ("Fees", partial(number, digits=0)),
    "exposure": ("Exposure", unsigned),
    "mean_reward": ("Mean reward", partial(number, digits=3)),
    "regret": ("Regret a year", percent),
    "ruined": ("Ruined", unsigned),
}
RATIOS = ("sharpe", "sortino", "trades", "fees", "mean_reward")
"""The metrics that are not percentages."""
LOWER_IS_BETTER = ("volatility", "trades", "fees", "regret", "ruined")
LEVEL = 0.05
"""A p-value below this counts as more than luck."""


def amount(value: float | None, largest: float = 0) -> str:
    """A figure of no fixed size, with as many decimals as the `largest` of its column.

    >>> amount(0.71234), amount(17.43), amount(1926.2)
    ('0.712', '17.4', '1,926')
    """
    size = largest or abs(value or 0)
    return number(value, 3 if size < 10 else 1 if size < 100 else 0)


def between(spread: dict[str, float], form: Callable[[float | None], str] = percent) -> str:
    return " to ".join(dict.fromkeys(form(spread[end]) for end in ("p5", "p95")))
