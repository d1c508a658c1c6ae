"""The interest that cash earns on each bar."""

import numpy as np
import pandas as pd

from tradebandit import data
from tradebandit.data.periods import at_closes
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.trading.settings import Settings

OLD = pd.Timedelta(days=366)
LIKE_A_FRACTION = 0.002
"""Rates that never pass this, 0.2%, may have been written as fractions and not in percent."""


def yearly_rates(settings: Settings, index: pd.Index, first: int) -> tuple[float | Floats, list[str]]:
    """The rate that is known at the close of each of `index`, and notes on a source of them."""
    if not isinstance(source := settings.interest, str):
        return source / 100, []
    rates = data.load_rates(source, settings.reading, offline=settings.offline, end=settings.end)
    known = at_closes(rates, index)
    notes = list(filter(None, [rates.attrs["stale"]]))
    if np.isnan(known[first]):
        begin = f"The rates in {source} are known from {stamp(rates.index[0])} on"
        first_period = rates.index[:2][-1] - rates.index[0]
        if rates.index[0] - index[first] > min(first_period, OLD) + pd.Timedelta(days=3):
            raise TradebanditError(
                f"{begin}, after the first decision on {stamp(index[first])}. Pass a later --start."
            )
        notes.append(f"{begin}, so cash earns nothing before.")
    if index[-1] - rates.index[-1] > OLD:
        notes.append(
            f"The rates end on {stamp(rates.index[-1])}, so {rates.iloc[-1]:.2%} holds from then on."
        )
    if 0 < rates.max() < LIKE_A_FRACTION:
        notes.append(f"The rates are read in percent, so the highest is {rates.max():.3%} a year.")
    return np.nan_to_num(known), notes
