"""The markets on which agents are judged. Together they keep "just hold" from passing as learning."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

BARS = 20 * 252
NOISE = 0.015


def bars_of(log_returns, frequency="B"):
    """Bars that open at the close before, so that all of each move can be traded."""
    close = 100 * np.exp(np.cumsum(log_returns))
    open_ = np.append(100, close[:-1])
    prices = {
        "open": open_,
        "high": np.maximum(open_, close),
        "low": np.minimum(open_, close),
        "close": close,
    }
    return pd.DataFrame(prices, pd.date_range("2000-01-03", periods=len(close), freq=frequency, name="date"))


def noise(seed, drift=0.0, bars=BARS):
    return bars_of(np.random.default_rng([seed, 0]).normal(drift, NOISE, bars))


def stormy(seed, bars=BARS):
    """GARCH(1, 1) volatility, and Student's t with five degrees of freedom."""
    shocks = np.random.default_rng([seed, 3]).standard_t(5, bars) / np.sqrt(5 / 3)
    returns, variance = [], NOISE**2
    for shock in shocks.tolist():
        returns.append(shock * variance**0.5)
        variance = 0.02 * NOISE**2 + 0.08 * returns[-1] ** 2 + 0.9 * variance
    return bars_of(returns)


def minutes(bars):
    rng = np.random.default_rng(0)
    return bars_of(rng.normal(0, 0.0003, bars), "min").assign(volume=rng.integers(1, 10_000, bars))


def trending(seed, drift=0.003, bars=BARS):
    """The drift changes sign every 120 days on average."""
    rng = np.random.default_rng([seed, 1])
    sign = rng.choice([-1, 1]) * (-1) ** np.cumsum(rng.random(bars) < 1 / 120)
    return bars_of(drift * sign + rng.normal(0, NOISE, bars))


def reverting(seed, bars=BARS):
    level = lfilter([1], [1, -0.96], np.random.default_rng([seed, 2]).normal(0, NOISE, bars))
    return bars_of(np.diff(level, prepend=0))


def mirrored(bars):
    """1 / price, in which what rose falls."""
    return bars.assign(open=1 / bars.open, high=1 / bars.low, low=1 / bars.high, close=1 / bars.close)
