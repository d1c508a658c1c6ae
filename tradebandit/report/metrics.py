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
}
RATIOS = ("sharpe", "sortino", "trades", "fees", "mean_reward")
"""The metrics that are not percentages."""
