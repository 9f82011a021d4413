"""The places that a graph's nodes carry, as DOT files and networkx write them."""

import math
from collections.abc import Hashable

import networkx as nx


def positions(graph: nx.Graph) -> dict[Hashable, tuple[float, float]]:
    """Each node's ``pos``. If any node has none that is a place, there are none.

    >>> graph = nx.Graph()
    >>> graph.add_nodes_from([("A", {"pos": "1,2.5!"}), ("B", {"pos": [3, 4]})])
    >>> positions(graph)
    {'A': (1.0, 2.5), 'B': (3.0, 4.0)}
    """
    places = {}
    for node, pos in graph.nodes(data="pos"):
        try:
            x, y = map(float, pos.strip().rstrip("!").split(",") if isinstance(pos, str) else pos)
        except (TypeError, ValueError):
            return {}
        if not math.isfinite(x + y):
            return {}
        places[node] = x, y
    return places
