"""Drivers who choose their routes through a road network, all at once: the market, and their policies."""

from tradebandit.traffic.market import TrafficMarket
from tradebandit.traffic.network import Network, braess, generated_town
from tradebandit.traffic.routes import Drivers, find_drivers
from tradebandit.traffic.tntp import read_network

__all__ = ["Drivers", "Network", "TrafficMarket", "braess", "find_drivers", "generated_town", "read_network"]
