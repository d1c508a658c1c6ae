"""The one set of metrics, from the ledger's summaries."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tradebandit.engine import Floats, Ints, kernel
from tradebandit.ledger import summaries as ledger
from tradebandit.schedule import DAY

METRICS = (
    "total_return", "cagr", "volatility", "sharpe", "sortino", "max_drawdown",
    "trades", "fees", "exposure", "mean_reward", "regret", "ruined",
)  # fmt: skip
SPREAD = ("p5", "p50", "p95", "mean")
STILL = 1e-26
"""A mean squared return below this is rounding noise."""


@dataclass(frozen=True)
class Period:
    """What turns a summary into metrics."""

    bars: int
    """How many returns there are: one fewer than the closes."""
    years: float
    bars_per_year: float
    rewarded_rounds: int
    cash: float
    best_growth: float | Floats = np.nan
    """The best bot's, or each lane's own best, which regret is measured against."""


def years_of(times: np.ndarray) -> float:
    return int(times[-1] - times[0]) / (365.25 * DAY)


def merged_year(times: np.ndarray, parts: Iterable[tuple[np.ndarray, float]]) -> float:
    """The bars a year of `times`, which merges the calendars of `parts`: each one's times and bars a year.

    It is the longest part's, scaled by how much more often the whole has a bar.
    """
    own, bars_per_year = max(parts, key=lambda part: (years_of(part[0]), part[1]))
    if len(own) < 2:
        return bars_per_year
    return bars_per_year * ((len(times) - 1) / (len(own) - 1)) * (years_of(own) / years_of(times))


def measure(summaries: Floats, period: Period) -> Floats:
    """(METRICS, lanes). An undefined figure is NaN, and a ruined account's regret is infinite."""
    s = summaries.T
    growth = s[ledger.GROWTH]
    with np.errstate(all="ignore"):
        log_growth = np.log(np.ascontiguousarray(growth)) / period.years
        sums = s[ledger.RETURNS], s[ledger.SQUARES], period.bars
        root = np.sqrt(period.bars_per_year)
        return np.array([
            growth - 1,
            np.expm1(log_growth),
            deviation(*sums) * root,
            sharpe(*sums) * root,
            sortino(s[ledger.RETURNS], s[ledger.DOWNSIDE], period.bars) * root,
            s[ledger.WORST_FALL] - 1,
            s[ledger.TRADES],
            s[ledger.FEES] * period.cash,
            s[ledger.INVESTED] / period.bars,
            s[ledger.REWARD] / period.rewarded_rounds,
            np.log(period.best_growth) / period.years - log_growth,
            growth <= 0,
        ])  # fmt: skip


def deviation(total: Floats, squares: Floats, count: Any) -> Floats:
    """The sample deviation of returns, from their sum and the sum of their squares. Noise counts as 0."""
    with np.errstate(all="ignore"):
        variance = (squares - total * total / count) / (count - 1)
        return np.sqrt(np.where(variance > 1e-12 * squares / count + STILL, variance, 0.0))


def sharpe(total: Floats, squares: Floats, count: Any) -> Floats:
    """The per-bar Sharpe ratio; NaN for returns that do not vary."""
    spread = deviation(total, squares, count)
    with np.errstate(all="ignore"):
        return np.where(spread > 0, total / count / spread, np.nan)


def sortino(total: Floats, downside: Floats, count: Any) -> Floats:
    """The per-bar Sortino ratio, from the sum of the returns and that of their losses' squares."""
    with np.errstate(all="ignore"):
        return np.where(downside / count > STILL, total / count / np.sqrt(downside / count), np.nan)


def money_weighted_return(times: np.ndarray, paid_in: Floats, equity: float) -> float:
    """The yearly rate at which all that was `paid_in`, the first cash included, grows to `equity`."""
    when = np.flatnonzero(paid_in)
    amounts, years = paid_in[when], (times[-1] - times[when]).astype("m8[ns]").view(np.int64) / (365.25 * DAY)
    if len(when) == 1:
        with np.errstate(all="ignore"):
            return float(np.expm1(np.log(equity / amounts[0]) / years[0]))
    low, high = np.array([-300.0, 300.0]) / years[0]
    for _ in range(64):
        rate = (low + high) / 2
        low, high = (rate, high) if amounts @ np.exp(rate * years) < equity else (low, rate)
    return float(np.expm1(min(low, 700.0)))


def named(figures: Floats) -> dict[str, Any]:
    """One lane's column of `measure`, by name."""
    row = dict(zip(METRICS, figures.tolist(), strict=True))
    return {**row, "trades": round(row["trades"]), "ruined": bool(row["ruined"])}


def spread(figures: Floats) -> Floats:
    """`SPREAD` over the last axis, leaving out NaN. It does not depend on the lanes' order."""
    ordered = np.sort(figures.reshape(-1, figures.shape[-1]), axis=1)
    defined = (ordered == ordered).sum(axis=1)
    return _spread(ordered, defined).reshape(*figures.shape[:-1], len(SPREAD))


def named_spread(figures: Floats) -> dict[str, float]:
    return dict(zip(SPREAD, spread(figures).tolist(), strict=True))


@kernel
def _spread(ordered: Floats, defined: Ints) -> Floats:
    """NumPy's percentiles make NaN of an infinite value, and cost more than the loop at wide spacings."""
    out = np.full((len(ordered), 4), np.nan)
    for row in range(len(ordered)):
        count, total = defined[row], 0.0
        if count == 0:
            continue
        for index, share in enumerate((0.05, 0.5, 0.95)):
            place = share * (count - 1)
            low, high = ordered[row, int(place)], ordered[row, int(np.ceil(place))]
            out[row, index] = low if low == high else low + (high - low) * (place - int(place))
        for lane in range(count):
            total += ordered[row, lane]
        out[row, 3] = total / count
    return out
