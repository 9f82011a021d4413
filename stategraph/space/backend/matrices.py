"""The adjacency matrix, from which networkx makes PageRank and its other matrices."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from numpy.typing import DTypeLike

from stategraph.space.adjacency import Adjacency
from stategraph.space.backend.numbered import LeftToNetworkx
from stategraph.space.backend.weighted import Weighted

if TYPE_CHECKING:
    from scipy.sparse import sparray

__all__ = ["to_scipy_sparse_array"]

_FORMATS = "bsr", "csr", "csc", "coo", "lil", "dia", "dok"


def to_scipy_sparse_array(
    graph: Adjacency,
    nodelist: object = None,
    dtype: DTypeLike | None = None,
    weight: Hashable = "weight",
    format: str = "csr",
) -> "sparray":
    from scipy.sparse import coo_array

    weighted = Weighted.of(graph, weight)
    edges = graph.edges
    is_usual = len(edges) and weighted.fits_floats and format in _FORMATS
    if not is_usual or not (nodelist is None or _lists_all(graph, nodelist)):
        raise LeftToNetworkx
    weights = weighted.floats[edges.labels].astype(float if float in weighted.types else int)
    ends = edges.sources.astype(int), edges.targets.astype(int)
    return coo_array((weights, ends), shape=(edges.size, edges.size), dtype=dtype).asformat(format)


def _lists_all(graph: Adjacency, nodelist: object) -> bool:
    states = graph.arrays.states
    is_as_long = isinstance(nodelist, list) and len(nodelist) == len(states)
    return is_as_long and nodelist == list(states.listed())
