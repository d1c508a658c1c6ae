"""Drivers who choose their routes through a road network, all at once."""

from tradebandit.markets.traffic.market import TrafficMarket
from tradebandit.markets.traffic.network import Network, braess, generated_town
from tradebandit.markets.traffic.routes import Drivers, find_drivers
from tradebandit.markets.traffic.tntp import read_network

__all__ = ["Drivers", "Network", "TrafficMarket", "braess", "find_drivers", "generated_town", "read_network"]
