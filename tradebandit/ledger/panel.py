"""The prices of an account's symbols, on one calendar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tradebandit.engine import Bools, Floats, Ints

OPEN, HIGH, LOW, CLOSE = range(4)
TRADING, HOLIDAY, DELISTED, UNLISTED = range(4)
MISSING_BARS = 10
"""A symbol that has had no bar for this many is sold, on the last of them."""
YEAR = 365 * 86_400 * 10**9


class Panel(NamedTuple):
    """Every array but `times` ends in one more bar, which stands for the next open at the last close.

    What a walk fills on that bar are the next orders.
    """

    times: Ints
    """In nanoseconds."""
    prices: Floats
    """(4, symbols, bars), adjusted. A symbol that does not trade keeps its last close."""
    status: NDArray[np.int8]
    """(symbols, bars)"""
    quoted: Floats
    """(symbols, bars or 1): the price that was quoted on the day, over the adjusted one."""
    closes_only: Bools
    """For each symbol, whether its close stands in for its open."""
    interest: Floats
    """The share that cash earns from the close before to this one."""
    years: Floats
    """From the close before to this one."""
    pays_interest: bool
    delists: bool

    @classmethod
    def of(
        cls,
        times: Ints,
        symbols: Sequence[Sequence[Floats]],
        closes_only: Sequence[bool] | bool = False,
        interest: float | Floats = 0.0,
        quoted: Sequence[Floats | None] = (),
    ) -> "Panel":
        """Each symbol is its open, high, low and close at `times`, with NaN where it has no bar."""
        shape = len(symbols), len(times) + 1
        prices, status = np.empty((4, *shape)), np.zeros(shape, np.int8)
        scales = np.ones(shape if any(scale is not None for scale in quoted) else (len(symbols), 1))
        only = np.array(np.broadcast_to(closes_only, len(symbols)), bool)
        for symbol, (open_, high, low, close) in enumerate(symbols):
            own = prices[:, symbol, :-1]
            own[OPEN], own[CLOSE] = open_, close
            np.maximum(high, np.maximum(open_, close), out=own[HIGH])
            np.minimum(low, np.minimum(open_, close), out=own[LOW])
            if quoted and (scale := quoted[symbol]) is not None:
                scales[symbol, :-1] = scale
            if (missing := np.isnan(close)).any():
                _bridge(missing, own, status[symbol, :-1], scales[symbol, :-1])
        prices[:, :, -1] = prices[CLOSE, :, -2]
        status[:, -1] = np.where(status[:, -2] <= HOLIDAY, TRADING, UNLISTED)
        scales[:, -1] = scales[:, max(-2, -scales.shape[1])]
        years = np.concatenate([[0.0], np.diff(times) / YEAR, [0.0]])
        delists = bool((status == DELISTED).any())
        panel = cls(np.array(times, np.int64), prices, status, scales, only, years, years, False, delists)
        return panel.with_interest(interest)

    @property
    def last(self) -> int:
        """The last real bar."""
        return len(self.times) - 1

    @property
    def symbols(self) -> int:
        return len(self.status)

    @property
    def dates(self) -> NDArray[np.datetime64]:
        return self.times.view("datetime64[ns]")

    @property
    def listed(self) -> Bools:
        return self.status <= HOLIDAY

    @property
    def on_holiday(self) -> Bools:
        return self.status == HOLIDAY

    def with_interest(self, interest: float | Floats) -> "Panel":
        """`interest` is yearly; a bar accrues the rate that stood at the close before it."""
        accrued = np.append(0.0, interest * self.years[1:])
        return self._replace(interest=accrued, pays_interest=bool(accrued.any()))


def _bridge(missing: Bools, prices: Floats, status: NDArray[np.int8], scales: Floats) -> None:
    """Carry one symbol's last close over the bars that it lacks, and say why it lacks them."""
    bars = np.arange(len(missing))
    latest = np.maximum.accumulate(np.where(missing, -1, bars))
    absent = np.where(latest < 0, MISSING_BARS + 1, bars - latest)
    status[:] = np.select(
        [absent > MISSING_BARS, absent == MISSING_BARS, missing], [UNLISTED, DELISTED, HOLIDAY], TRADING
    )
    known = latest[missing]
    prices[:, missing] = np.where(known < 0, 1.0, prices[CLOSE, known])
    if len(scales):
        scales[missing] = np.where(known < 0, 1.0, scales[known])
