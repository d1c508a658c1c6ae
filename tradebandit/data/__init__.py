"""Prices, rates and trades, from Yahoo, files and DataFrames. Nothing else touches the network."""

from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import Prices, fingerprint
from tradebandit.data.records import read_rates, read_trades
from tradebandit.data.sources import load, load_many

__all__ = ["Prices", "ReadOptions", "fingerprint", "load", "load_many", "read_rates", "read_trades"]
