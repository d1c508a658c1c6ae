"""The drivers of a network, and the routes that each may take."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import yen

from tradebandit.engine import Bools, Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.markets.traffic.network import Network

MOST_DRIVERS = 200_000


@dataclass(frozen=True)
class Drivers:
    """`links`, `uses` and `demand` are as in `engine.roads.Roads`."""

    links: Ints
    uses: Bools
    demand: Floats

    @property
    def routes(self) -> Ints:
        """How many routes each driver has."""
        return self.uses.any(axis=1).sum(axis=0)


def find_drivers(network: Network, routes: int = 5, detour: float = 3.0, per_pair: int = 1) -> Drivers:
    """`per_pair` drivers share each demand. Their `routes` shortest routes are kept if under `detour` times
    the shortest, by free-flow time.

    >>> from tradebandit.markets.traffic.network import braess
    >>> find_drivers(braess(), detour=np.inf, per_pair=6).routes.tolist()
    [3, 3, 3, 3, 3, 3]
    """
    if (count := len(network.demand) * per_pair) > MOST_DRIVERS:
        raise TradebanditError(
            f"{network.name} would have {count:,} drivers, and the limit is {MOST_DRIVERS:,}. "
            "Use fewer drivers a pair, or a smaller network."
        )
    choices = []
    for found in _shortest_routes(network, routes):
        shortest, *times = (network.free_time[route].sum() for route in found)
        longest = np.inf if detour == np.inf else detour * shortest
        choices.append([found[0], *(r for r, time in zip(found[1:], times, strict=True) if time < longest)])
    owned = [np.unique(np.concatenate(choice)) for choice in choices]
    links = np.zeros((max(map(len, owned)), len(owned)), np.int64)
    uses = np.zeros((max(map(len, choices)), *links.shape), np.bool_)
    for pair, (choice, own) in enumerate(zip(choices, owned, strict=True)):
        links[: len(own), pair] = own
        for arm, route in enumerate(choice):
            uses[arm, np.searchsorted(own, route), pair] = True
    pairs = np.arange(count) // per_pair
    return Drivers(links.take(pairs, axis=1), uses.take(pairs, axis=2), network.demand[pairs] / per_pair)


def _shortest_routes(network: Network, count: int) -> Iterator[list[list[int]]]:
    """For each origin and destination, the links of its shortest loop-free routes (Yen 1971)."""
    nodes = np.union1d(network.tail, network.head)

    def leaving(node: Ints) -> Ints:
        return np.searchsorted(nodes, node)

    def arriving(node: Ints) -> Ints:
        # A node that bars through traffic is entered at a copy of it, which has no way out.
        return leaving(node) + len(nodes) * (node < network.first_thru_node)

    # Every link gets a vertex at its middle, so that parallel links stay apart.
    first = 2 * len(nodes)
    middle = first + np.arange(len(network.tail))
    ends = np.array([[*leaving(network.tail), *middle], [*middle, *arriving(network.head)]], np.int32)
    graph = csr_array((np.tile(network.free_time / 2, 2), tuple(ends)), shape=(middle[-1] + 1,) * 2)
    trips = zip(leaving(network.origin), arriving(network.destination), strict=True)
    for pair, (source, sink) in enumerate(trips):
        found = []
        for before in yen(graph, source, sink, count, return_predecessors=True)[1]:
            route, vertex = [], sink
            while vertex != source:
                route.append(int(before[vertex]) - first)
                vertex = before[before[vertex]]
            found.append(route[::-1])
        if not found:
            raise TradebanditError(
                f"{network.name} has trips from node {network.origin[pair]} to node "
                f"{network.destination[pair]}, but no route. Add a link, or remove those trips."
            )
        yield found
