"""Where to draw a network's nodes."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from tradebandit.traffic.network import Network

PIVOTS = 50


def node_places(network: Network) -> dict[int, tuple[float, float]]:
    """The true places where they are known. Otherwise a sketch in which distance follows travel time.

    The sketch is pivot multidimensional scaling (Brandes and Pich 2006), whose cost is linear in the nodes.
    """
    if network.places is not None:
        return network.places
    nodes, ends = np.unique([network.tail, network.head], return_inverse=True)
    tail, head = ends.reshape(2, -1).astype(np.int32)
    # The added time keeps nodes apart that a link joins in no time.
    times = network.free_time + (network.free_time.mean() or 1) / 2
    graph = csr_array((times, (tail, head)), shape=(len(nodes), len(nodes)))
    pivots = np.linspace(0, len(nodes) - 1, min(PIVOTS, len(nodes))).astype(int)
    distances = shortest_path(graph, "D", directed=False, indices=pivots)
    squares = np.minimum(distances, distances[np.isfinite(distances)].max()) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    _, sizes, axes = np.linalg.svd(squares, full_matrices=False)
    points = axes[:2].T * np.sqrt(sizes[:2])
    return {node: (x, y) for node, (x, y) in zip(nodes.tolist(), points.tolist(), strict=True)}
