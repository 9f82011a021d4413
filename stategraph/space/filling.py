"""From the arrays to networkx's dicts."""

from collections.abc import Hashable
from itertools import islice
from typing import Any, NamedTuple

from stategraph.errors import LIMITS, LimitError
from stategraph.resources import collector_paused, require_memory
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import Edges, edges_of, keep_self_loops, usual_attributes
from stategraph.space.compact import node_attributes

_BYTES_A_STATE = 800  # beside the node itself, measured on the 8-puzzle
_BYTES_A_MOVE = 280
_BATCH = 1 << 14  # nodes
_DOING = "filling networkx's dicts"
_ADVICE = "use stategraph's own functions, which do without them, or pass ", LIMITS


class Dicts(NamedTuple):
    """networkx's ``_node``, ``_succ`` and ``_pred``."""

    nodes: dict[Hashable, dict[str, object]]
    succ: Edges
    pred: Edges


def filled(arrays: Arrays) -> Dicts:
    """The dicts of a graph, or a `LimitError` if they do not fit in memory."""
    try:
        return _dicts_of(arrays)
    except MemoryError:
        pass  # so that the error below does not keep the dicts alive
    raise LimitError(f"memory ran out while {_DOING}; ", *_ADVICE)


def _nodes_of(arrays: Arrays) -> list[Hashable]:
    """Their size is not known before they are made, so the memory is read again as they come."""
    size = _BYTES_A_STATE * len(arrays) + _BYTES_A_MOVE * len(arrays.moves)
    nodes: list[Hashable] = []
    to_come = iter(arrays.states)
    while len(nodes) < len(arrays):
        nodes += islice(to_come, _BATCH)
        require_memory(size, _DOING, *_ADVICE)
    return nodes


@collector_paused()
def _dicts_of(arrays: Arrays) -> Dicts:
    """To write them directly is over twice as fast as ``add_edge``."""
    nodes = _nodes_of(arrays)
    columns = arrays.depth.tolist(), arrays.goal.tolist(), arrays.expanded.tolist()
    attributes = dict(zip(nodes, map(node_attributes, *columns), strict=True))
    del columns  # to lower the peak of memory
    keep_self_loops(attributes, arrays.left_out)

    inward: list[dict[Hashable, Any]] = [{} for _ in nodes]
    dicts = Dicts(attributes, {}, dict(zip(nodes, inward, strict=True)))
    templates = list(map(usual_attributes, arrays.table))
    links = arrays.moves
    moves = zip(links.targets.data, links.labels.data, strict=True)
    succ = dicts.succ
    for number, (node, degree) in enumerate(zip(nodes, links.degrees().tolist(), strict=True)):
        outward = succ[node] = {}
        for target, label in islice(moves, degree):
            outward[nodes[target]] = inward[target][node] = templates[label].copy()
        if len(outward) < degree:  # some moves are parallel, and have overwritten each other
            for target, data in edges_of(arrays.labelled(links, number)).items():
                outward[nodes[target]] = inward[target][node] = data
    return dicts
