"""The drivers of a network, and the routes that each may take."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import yen

from tradebandit.console import progress
from tradebandit.engine import Bools, Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.traffic.network import Network

MOST_DRIVERS = 200_000


@dataclass(frozen=True)
class Drivers:
    """`links`, `uses` and `demand` are as in `traffic.roads.Roads`."""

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

    >>> from tradebandit.traffic.network import braess
    >>> find_drivers(braess(), detour=np.inf, per_pair=6).routes.tolist()
    [3, 3, 3, 3, 3, 3]
    """
    if (count := len(network.demand) * per_pair) > MOST_DRIVERS:
        raise TradebanditError(
            f"{network.name} would have {count:,} drivers, and the limit is {MOST_DRIVERS:,}. "
            "Use fewer drivers a pair, or a smaller network."
        )
    choices = []
    with progress("Finding routes", len(network.demand)) as advance:
        for shortest, *others in _shortest_routes(network, routes):
            longest = np.inf if detour == np.inf else detour * network.free_time[shortest].sum()
            choices.append(
                [shortest, *(route for route in others if network.free_time[route].sum() < longest)]
            )
            advance(1)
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
    nodes = np.unique(np.concatenate([network.tail, network.head, network.origin, network.destination]))

    def leaving(node: Ints) -> Ints:
        return np.searchsorted(nodes, node)

    def arriving(node: Ints) -> Ints:
        # A node that bars through traffic is entered at a copy of it, which has no way out.
        return leaving(node) + len(nodes) * (node < network.first_thru_node)

    # A graph holds one edge between two vertices, so a parallel link ends at a vertex of its own.
    link_of: dict[tuple[int, int], int | None] = {}
    size = 2 * len(nodes)
    for link, ends in enumerate(zip(leaving(network.tail), arriving(network.head), strict=True)):
        if ends in link_of:
            link_of[size, ends[1]] = None
            ends, size = (ends[0], size), size + 1
        link_of[ends] = link
    times = [0.0 if link is None else network.free_time[link] for link in link_of.values()]
    graph = csr_array((times, tuple(np.array(list(link_of), np.int32).T)), shape=(size, size))
    trips = zip(leaving(network.origin), arriving(network.destination), strict=True)
    for pair, (source, sink) in enumerate(trips):
        found = []
        for before in yen(graph, source, sink, count, return_predecessors=True)[1]:
            route, vertex = [], sink
            while vertex != source:
                route.append(link_of[before[vertex], vertex])
                vertex = before[vertex]
            found.append([link for link in reversed(route) if link is not None])
        if not found:
            raise TradebanditError(
                f"{network.name} has trips from node {network.origin[pair]} to node "
                f"{network.destination[pair]}, but no route. Add a link, or remove those trips."
                + "".join(f"\n{note}" for note in network.notes)
            )
        yield found
