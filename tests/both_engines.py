"""Comparing what the two engines make."""

from collections import deque

import numpy as np

import stategraph as sg
from stategraph.compiler.machine import loading
from stategraph.engines.compiled.shared import KERNEL
from stategraph.model.equality import attributes

_ATOMS = {int, str, bool, type(None)}


def exactly(value):
    """As text, with every type. Only the order of a set is left out."""
    if type(value) in _ATOMS:  # which most parts are
        return repr(value)
    if isinstance(value, (set, frozenset)):
        parts = sorted(map(exactly, value))
    elif isinstance(value, dict):
        parts = map(exactly, value.items())
    elif isinstance(value, (tuple, list, deque)):
        parts = map(exactly, value)
    elif isinstance(value, slice):
        parts = map(exactly, (value.start, value.stop, value.step))
    elif isinstance(value, type):
        return value.__name__
    elif hasattr(value, "__dataclass_fields__") or type(value).__repr__ is object.__repr__:
        parts = [exactly(attributes(value))]
    else:
        return f"{value!r}:{value.dtype}" if isinstance(value, np.ndarray) else repr(value)
    return f"{type(value).__name__}({', '.join(parts)})"


def contents(graph):
    """All of a graph: nodes, moves, the states in the user's own types, and a solution."""
    nodes = [(node, dict(data), graph.moves(node)) for node, data in graph.nodes(data=True)]
    nodes += map(graph._successors().left_out, graph)
    states = list(map(graph._decoder.state, graph))
    path = sg.bfs(graph).solution if graph.goals and graph.start is not None else None
    return [*map(exactly, [*nodes, *states, path and path.states]), graph.truncated]


def outcome(problem, **options):
    try:
        return contents(sg.explore(problem, **options))
    except sg.ModelError as error:
        return str(error)


def load_kernels():
    loading.kernel(loading.VM)
    loading.kernel(*KERNEL)
