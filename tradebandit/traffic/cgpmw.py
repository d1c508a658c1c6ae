"""cGP-MW: GP-MW that sees the day's capacities before it chooses."""

from tradebandit.engine import Floats, Ints
from tradebandit.traffic.gpmw import GPMW
from tradebandit.traffic.roads import Roads


class CGPMW(GPMW):
    """Sessa, Bogunovic, Krause and Kamgarpour 2020, for traffic: GP-MW over load / capacity.

    It sums, over past rounds, the optimistic loss against that round's other traffic at today's capacities.
    One running total for each context gives that sum without going back over the past.

    >>> from tradebandit.engine import play, start
    >>> from tradebandit.traffic import TrafficMarket, braess, find_drivers
    >>> market = TrafficMarket(braess(), find_drivers(braess(), detour=float("inf"), per_pair=6))
    >>> start(market, policy := CGPMW())
    >>> play(market, policy, range(50))
    >>> policy.losses.shape
    (10, 3, 6)
    """

    def _units(self, roads: Roads) -> Floats:
        return roads.capacities

    def _context(self, group: Ints | None) -> Ints:
        assert group is not None
        return group
