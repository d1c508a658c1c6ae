"""The state of the market at a bar's close. No feature depends on the unit of price or of volume."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tradebandit import indicators as ind
from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError, unknown

STILL = 1e-6
"""Prices that move less than this share a bar count as standing still."""
MOST_WINDOW = 1000
MOST_FEATURES = 100


def _log(values: pd.Series) -> pd.Series:
    return pd.Series(np.log(values.clip(lower=STILL)))


def _volatility(bars: pd.DataFrame, window: int) -> pd.Series:
    return _log(ind.deviation(bars["close"], window))


def _range(bars: pd.DataFrame, window: int) -> pd.Series:
    before = bars["close"].shift()
    true_range = bars["high"].clip(lower=before) - bars["low"].clip(upper=before)
    return _log(ind.sma(true_range / before, window))


def _return(bars: pd.DataFrame, window: int) -> pd.Series:
    return _log(bars["close"] / ind.lag(bars["close"], window))


def _trend(bars: pd.DataFrame, window: int) -> pd.Series:
    return _log(bars["close"] / ind.sma(bars["close"], window))


def _rsi(bars: pd.DataFrame, window: int) -> pd.Series:
    return ind.rsi(bars["close"], window) / 50 - 1


def _rci(bars: pd.DataFrame, window: int) -> pd.Series:
    return ind.rci(bars["close"], window)


def _volume(bars: pd.DataFrame, window: int) -> pd.Series:
    traded = bars["volume"].where(bars["volume"] > 0)
    return _log(traded / ind.sma(bars["volume"], window))


@dataclass(frozen=True)
class Feature:
    measure: Callable[[pd.DataFrame, int], pd.Series]
    window: int
    directed: bool = False
    """Whether it changes sign for a short, so that a high value always means "the trade's way"."""


FEATURES = {
    "volatility": Feature(_volatility, 20),
    "range": Feature(_range, 14),
    "return": Feature(_return, 20, directed=True),
    "trend": Feature(_trend, 50, directed=True),
    "rsi": Feature(_rsi, 14, directed=True),
    "rci": Feature(_rci, 14, directed=True),
    "volume": Feature(_volume, 20),
}
DEFAULT_FEATURES = (
    "volatility:10", "volatility:30", "range:14", "return:5", "return:20", "trend:50", "rsi:14", "volume:20",
)  # fmt: skip


def choose_features(typed: Iterable[str]) -> tuple[str, ...]:
    """Each feature once, as `name:window`.

    >>> choose_features(["RSI", "return:5", "rsi:14"])
    ('rsi:14', 'return:5')
    """
    chosen = []
    for text in typed:
        name, _, window = (part.strip() for part in str(text).lower().partition(":"))
        if name not in FEATURES:
            raise unknown("feature", name, FEATURES)
        if window and not (re.fullmatch(r"[0-9]{1,4}", window) and 2 <= int(window) <= MOST_WINDOW):
            raise TradebanditError(
                f"In the feature {text}, the window must be from 2 to {MOST_WINDOW:,} bars."
            )
        chosen.append(f"{name}:{int(window or FEATURES[name].window)}")
    if not 1 <= len(chosen) <= MOST_FEATURES:
        raise TradebanditError(f"Choose from 1 to {MOST_FEATURES} features, such as volatility:20,rsi.")
    return tuple(dict.fromkeys(chosen))


class MarketState:
    """Some features on every bar. They are NaN where undefined, as during their warm-up."""

    def __init__(self, bars: pd.DataFrame, names: tuple[str, ...] = DEFAULT_FEATURES) -> None:
        parts = [(FEATURES[name], int(window)) for name, window in (text.split(":") for text in names)]
        values = np.column_stack([feature.measure(bars, window) for feature, window in parts])
        self._values = np.where(np.isfinite(values), values, np.nan)
        self._directed = np.array([feature.directed for feature, _ in parts])

    def at(self, bars: Ints, sides: Ints) -> Floats:
        """A network's inputs, (trades, features + 1). The last is the side: 1 for long, −1 for short."""
        signs = np.where(self._directed, sides[:, None], 1)
        return np.column_stack([self._values[bars] * signs, sides])
