"""Series that follow from an equity curve: returns, drawdowns and rolling figures."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.evaluation import metrics

ONE_DAY = np.timedelta64(1, "D")


def changes(equity: Floats) -> Floats:
    """Each step's return. It is 0 after ruin, and where it is only rounding, as on the day of a deposit."""
    before = equity[:-1]
    returns = np.divide(equity[1:], before, out=np.ones(len(before)), where=before > 0) - 1
    returns[np.abs(returns) < 1e-14] = 0.0
    return returns


def drawdown(equity: Floats) -> Floats:
    return equity / np.maximum.accumulate(equity) - 1


@dataclass(frozen=True)
class Falls:
    """Every drawdown, the deepest first. One that has not recovered ends at `len(equity)`."""

    peaks: Ints
    ends: Ints
    depths: Floats

    @classmethod
    def of(cls, under: Floats) -> "Falls":
        """`under` is the `drawdown`."""
        turns = np.flatnonzero(np.diff(under < -1e-9, prepend=False, append=False))
        starts, ends = turns[::2], turns[1::2]
        depths = np.minimum.reduceat(under, starts) if len(starts) else np.empty(0)
        order = np.argsort(depths, kind="stable")
        return cls(starts[order] - 1, ends[order], depths[order])

    def days(self, times: np.ndarray) -> Floats:
        """How long each lasted, from its peak to its recovery or the last bar."""
        return (times[self.ends.clip(max=len(times) - 1)] - times[self.peaks]) / ONE_DAY


def period_ends(times: np.ndarray, unit: str) -> Ints:
    """The first bar, and then the last bar of each day (`D`), month (`M`) or year (`Y`) that has a return."""
    if unit == "D":
        days = times.astype("M8[D]").view(np.int64)
        lasts = np.flatnonzero(days[1:] != days[:-1])
    else:  # far fewer periods than bars, and turning a time into its month is slow
        first, last = times[[0, -1]].astype(f"M8[{unit}]")
        lasts = (
            np.searchsorted(
                times, np.arange(first, last + np.ones(1, f"m8[{unit}]")[0]).astype(times.dtype)[1:]
            )
            - 1
        )
    ends = np.concatenate([[0], lasts, [len(times) - 1]])
    return ends[np.append(True, ends[1:] > ends[:-1])]


def calendar_returns(times: np.ndarray, equity: Floats, unit: str) -> tuple[np.ndarray, Floats]:
    """The days (`D`), months (`M`) or years (`Y`) that have a return, and that return.

    >>> times = np.array(["2020-01-30", "2020-01-31", "2020-03-02"], "M8[ns]")
    >>> months, returns = calendar_returns(times, np.array([100.0, 150, 75]), "M")
    >>> months.astype(str).tolist(), returns.tolist()
    (['2020-01', '2020-03'], [0.5, -0.5])
    """
    ends = period_ends(times, unit)
    return times[ends[1:]].astype(f"M8[{unit}]"), changes(equity[ends])


def turnover(times: np.ndarray, equity: Floats, when: np.ndarray, values: Floats) -> Floats:
    """What each fill adds to the turnover: half its value, over the equity at the close before it."""
    before = equity[(times.searchsorted(when) - 1).clip(0)]
    return np.divide(values, 2 * before, out=np.zeros(len(values)), where=before > 0)


def rolling(own: Floats, market: Floats, window: int, ends: Ints, bars_per_year: float) -> dict[str, Floats]:
    """Yearly figures of the `window` returns, less interest, before each of `ends`."""

    def total(values: Floats) -> Floats:
        running = np.append(0, np.cumsum(values))
        return running[ends] - running[ends - window]

    sums, squares, root = total(own), total(own * own), np.sqrt(bars_per_year)
    downside, market_sums = total(np.minimum(own, 0) ** 2), total(market)
    market_deviation = metrics.deviation(market_sums, total(market * market), window)
    covariance = (total(own * market) - sums * market_sums / window) / (window - 1)
    with np.errstate(all="ignore"):
        return {
            "Sharpe": metrics.sharpe(sums, squares, window) * root,
            "Sortino": metrics.sortino(sums, downside, window) * root,
            "Volatility": metrics.deviation(sums, squares, window) * root,
            "Beta": np.where(market_deviation > 0, covariance / market_deviation**2, np.nan),
        }
