"""Seeded random state graphs, and what it takes to compare them with plain ones."""

import random
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice

import networkx as nx
import numpy as np
import scipy.sparse

import stategraph as sg

COSTS = [
    (1,),
    (1, 2, 3),
    (0, 1, 1, 4),
    (0.1,),
    (0.1, 0.2, 0.3, 0.0),
    (1, 1.0, 2, 1.5),
    (Fraction(1, 3), 1, Fraction(2, 3)),
    (2**60, 2**60 + 1),
    (0,),
]


def random_graph(seed, most=40, **options):
    """It has parallel moves, self-loops and several starts, and may be acyclic or connected."""
    rng = random.Random(seed)
    size = rng.randint(1, most)
    costs = COSTS[seed % len(COSTS)]
    shape = rng.choice(["any", "any", "acyclic", "connected"])
    moves = {state: [] for state in range(size)}
    for number in range(int(size * rng.choice([0.7, 1.5, 3]))):
        ends = rng.randrange(size), rng.randrange(size)
        source, target = sorted(ends) if shape == "acyclic" else ends
        moves[source].append((f"m{number % 5}", target, rng.choice(costs)))
    if shape == "connected":
        for state in moves:
            moves[state].append(("on", (state + 1) % size, rng.choice(costs)))
    starts = rng.sample(range(size), rng.choice([1, (size + 1) // 2, size]))
    problem = sg.Problem(
        sg.AnyOf(*starts), goal=lambda n: n % 4 == 3, successors=moves.get, check=False
    )
    return sg.explore(problem, self_loops=rng.random() < 0.3, **options)


def is_filled(graph):
    return graph._arrays is None


def filled(graph):
    """A copy that is an ordinary graph through and through."""
    copy = graph.copy()
    list(copy.adjacency())
    assert type(copy._adj) is dict
    return copy


def spelt_out(value):
    """A value in a form whose ``==`` also compares types and order."""
    if isinstance(value, nx.Graph):
        own = {
            name: dict(sorted(part.items()))
            for name, part in value.graph.items()
            if name == "mapping"
        }
        inward = value.pred if value.is_directed() else None
        return type(value), *map(spelt_out, (own, value.nodes, value.adj, inward))
    if scipy.sparse.issparse(value):
        entries = value.tocoo()
        return type(value), value.shape, spelt_out([*entries.coords, entries.data])
    if isinstance(value, np.ndarray):
        return value.dtype, repr(value.tolist())
    if isinstance(value, Mapping):
        return "mapping", [(key, spelt_out(part)) for key, part in value.items()]
    if isinstance(value, Iterator):
        return "iterator", _until_it_fails(value)
    if isinstance(value, (list, tuple)):
        return type(value), list(map(spelt_out, value))
    return type(value).__name__, value if isinstance(value, (set, frozenset)) else repr(value)


def _until_it_fails(items):
    found = []
    try:
        for item in islice(items, 5000):  # a random walk has no end
            found.append(spelt_out(item))
    except Exception as error:
        found.append((type(error), str(error)))
    return found


def outcome(call, *args):
    """What a call gives or raises, spelt out."""
    try:
        return spelt_out(call(*args))
    except Exception as error:
        return type(error), str(error)
