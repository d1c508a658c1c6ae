"""Prices, rates and trades, from Yahoo, files and DataFrames. Nothing else touches the network."""

from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import Prices, fingerprint
from tradebandit.data.rates import read_rates
from tradebandit.data.sources import load, load_many
from tradebandit.data.trades import read_trades

__all__ = ["Prices", "ReadOptions", "fingerprint", "load", "load_many", "read_rates", "read_trades"]
