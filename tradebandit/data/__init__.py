"""Prices, rates and trades, from Yahoo, files and DataFrames. Nothing else touches the network."""

from tradebandit.data.options import ReadOptions
from tradebandit.data.periods import as_known, finished
from tradebandit.data.prices import Prices, fingerprint
from tradebandit.data.series import load_rates, load_series
from tradebandit.data.sources import SourceError, load, load_many
from tradebandit.data.trades import read_trades

__all__ = [
    "Prices",
    "ReadOptions",
    "SourceError",
    "as_known",
    "fingerprint",
    "finished",
    "load",
    "load_many",
    "load_rates",
    "load_series",
    "read_trades",
]
