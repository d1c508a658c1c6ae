"""The interest that cash earns on each bar."""

import pandas as pd

from tradebandit import data
from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.trading.settings import Settings

OLD = pd.Timedelta(days=366)
LIKE_A_FRACTION = 0.002
"""Rates that never pass this, 0.2%, may have been written as fractions and not in percent."""


def yearly_rates(settings: Settings, index: pd.Index, first: int) -> tuple[float | Floats, list[str]]:
    """The rate that stands at each of `index`, and notes on a file of them."""
    if not isinstance(path := settings.interest, str):
        return path / 100, []
    try:
        rates = data.read_rates(path)
    except TradebanditError:
        # The flags may be meant for the prices alone, so they settle only what this file leaves open.
        rates = data.read_rates(path, settings.reading)
    if rates.index[0] > index[first]:
        raise TradebanditError(
            f"The rates in {path} begin on {stamp(rates.index[0])}, after the first decision "
            f"on {stamp(index[first])}. Pass a later --start."
        )
    notes = []
    if index[-1] - rates.index[-1] > OLD:
        notes.append(
            f"The rates end on {stamp(rates.index[-1])}, so {rates.iloc[-1]:.2%} holds from then on."
        )
    if 0 < rates.max() < LIKE_A_FRACTION:
        notes.append(f"The rates are read in percent, so the highest is {rates.max():.3%} a year.")
    return rates.reindex(index, method="ffill").fillna(0.0).to_numpy(), notes
