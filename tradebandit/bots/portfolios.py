"""The built-in portfolios. Each gives weights for each of `prices.rows`, the closes on which it acts.

A window is in bars. It may be given as `months` instead, which holds for bars of any size.
"""

import math
from collections.abc import Callable

import numpy as np

from tradebandit import indicators as ind
from tradebandit.bots import allocation
from tradebandit.bots.protocol import Bot, portfolio
from tradebandit.bots.views import View
from tradebandit.engine import Bools, Floats
from tradebandit.errors import TradebanditError


def equal(prices: View) -> Floats:
    """The same weight in every symbol."""
    listed = ~np.isnan(prices.close[prices.rows])
    return listed / listed.sum(axis=1, keepdims=True).clip(1)


def fixed(prices: View, /, **weights: float) -> Floats:
    """The weights that you give, as in fixed:SPY=0.6:AGG=0.4."""
    if not weights:
        raise TradebanditError("The bot fixed needs weights, as in fixed:SPY=0.6:AGG=0.4.", "bots")
    table = np.zeros_like(prices.close[prices.rows])
    table[:, prices.places_of(weights, _refusal)] = list(weights.values())
    return table


def inverse_vol(prices: View, window: int | None = None, months: float = 12) -> Floats:
    """Weights in inverse proportion to each symbol's volatility."""
    return _by_risk(prices, _bars(prices, window, months), allocation.inverse_volatility)


def risk_parity(prices: View, window: int | None = None, months: float = 12) -> Floats:
    """Weights at which every symbol adds the same to the portfolio's risk."""
    return _by_risk(prices, _bars(prices, window, months), allocation.equal_risk)


def min_variance(prices: View, window: int | None = None, months: float = 12) -> Floats:
    """The long-only weights that would have moved least."""
    return _by_risk(prices, _bars(prices, window, months), allocation.least_variance)


def ma_timing(prices: View, window: int | None = None, safe: str | None = None, months: float = 10) -> Floats:
    """An equal part of each symbol while it is above its mean (Faber 2007)."""
    close, mean = prices.close[prices.rows], ind.sma(prices.close, _bars(prices, window, months))[prices.rows]
    listed = ~np.isnan(close) & _risky(prices, safe)
    weights = (listed & ind.above(close, mean)) / listed.sum(axis=1, keepdims=True).clip(1)
    return _with_rest(prices, weights, safe)


def momentum(
    prices: View, window: int | None = None, top: int = 3, safe: str | None = None, months: float = 6
) -> Floats:
    """An equal part of each of the `top` symbols that have gained most, if they have gained."""
    if top != int(top) or top < 1:
        raise _refusal(f"momentum's top must be a whole number above 0, not {top}")
    gain = np.fmax(ind.returns(prices.close, _bars(prices, window, months))[prices.rows], 0.0, order="C")
    gain[:, ~_risky(prices, safe)] = 0.0
    least = np.sort(gain, axis=1)[:, -int(top) :][:, :1]
    best = gain >= np.maximum(least, math.ulp(0))
    return _with_rest(prices, best * (1 / np.maximum(best.sum(axis=1, keepdims=True), top)), safe)


def _bars(prices: View, window: int | None, months: float) -> int:
    return max(1, round(prices.bars_per_year * months / 12)) if window is None else window


def _risky(prices: View, safe: str | None) -> Bools:
    risky = np.ones(prices.width, bool)
    if safe is not None:
        risky[prices.places_of([safe], _refusal)] = False
    return risky


def _with_rest(prices: View, weights: Floats, safe: str | None) -> Floats:
    if safe is not None:
        weights[:, ~_risky(prices, safe)] = np.round(1 - weights.sum(axis=1, keepdims=True), 12).clip(0)
    return weights


def _by_risk(prices: View, window: int, weigh: Callable[[Floats], Floats]) -> Floats:
    """Among the symbols that have moved, and have a whole window."""
    if window < 2:
        raise _refusal(f"a risk cannot be measured over a window of {window}")
    whole, returns = ~np.isnan(ind.lag(prices.close, window)), ind.returns(prices.close, 1)
    bars = np.arange(len(prices))[prices.rows]
    weights = np.zeros((len(bars), prices.width))
    for row, bar in zip(weights, bars, strict=True):
        recent = returns[max(0, bar + 1 - window) : bar + 1]
        recent = recent - recent.mean(axis=0)
        if (known := whole[bar] & (np.abs(recent).max(axis=0) > ind.NOISE)).any():
            row[known] = weigh(recent[:, known])
    return weights


def _refusal(reason: str) -> TradebanditError:
    return TradebanditError(f"The portfolio cannot be used: {reason}.", "bots")


_FUNCTIONS: list[Callable[..., Floats]] = [
    equal,
    fixed,
    inverse_vol,
    risk_parity,
    min_variance,
    ma_timing,
    momentum,
]
PORTFOLIOS: dict[str, Bot] = {
    (name := function.__name__.replace("_", "-")): portfolio(function, name=name, every="month-end")
    for function in _FUNCTIONS
}
OPTIMISERS = (risk_parity, min_variance)
"""Their cost grows faster than the number of symbols."""
VARIED = (
    "equal", "inverse-vol", "risk-parity", "min-variance", "ma-timing", "ma-timing:months=5", "momentum",
    "momentum:months=3", "momentum:months=12", "momentum:top=5", "momentum:months=12:top=1",
)  # fmt: skip
