"""A default graph against a compact one, and networkx's functions on it against a plain DiGraph."""

import gc
import statistics
import time
import timeit
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import partial

import networkx as nx
import scipy.sparse.csgraph  # noqa: F401 (loaded here, so that no side is timed loading it)
from harness import QUICK, judge, measure

import stategraph as sg
from stategraph.puzzles import hanoi, sliding

Maker = Callable[[], sg.Problem]
Call = Callable[[nx.DiGraph, Hashable, Hashable], object]


def puzzle() -> sg.Problem:
    return sliding(2, 3 if QUICK else 5)


def roads() -> sg.Problem:
    """A ring road with tolls. Fuel only falls, so there are many strong components."""
    places, fuel = (12, 100) if QUICK else (500, 1500)

    def moves(state: tuple[int, int]) -> Iterator[tuple[str, tuple[int, int], int]]:
        place, left = state
        if left % 3:
            yield "walk", ((place + 1) % places, left), 1 + place % 7
        if left > 0:
            yield "drive", ((place * 3 + 1) % places, left - 1), 2 + left % 5
        if left > 1:
            yield "fly", ((place * 7 + left) % places, left - 2), 9

    return sg.Problem((0, fuel), goal=(0, 0), successors=moves)


COVERED: dict[str, Call] = {
    "has_path": nx.has_path,
    "shortest_path": nx.shortest_path,
    "shortest_path_length": nx.shortest_path_length,
    "shortest_path, weighted": lambda g, a, b: nx.shortest_path(g, a, b, weight="weight"),
    "dijkstra_path": nx.dijkstra_path,
    "dijkstra_path_length": nx.dijkstra_path_length,
    "lengths from a node": lambda g, a, b: nx.shortest_path_length(g, a),
    "lengths from a node, weighted": lambda g, a, b: nx.shortest_path_length(g, a, weight="weight"),
    "descendants": lambda g, a, b: nx.descendants(g, a),
    "ancestors": lambda g, a, b: nx.ancestors(g, b),
    "bfs_edges": lambda g, a, b: nx.bfs_edges(g, a),
    "dfs_edges": lambda g, a, b: nx.dfs_edges(g, a),
    "bfs_tree": lambda g, a, b: nx.bfs_tree(g, a),
    "dfs_tree": lambda g, a, b: nx.dfs_tree(g, a),
    "strongly_connected_components": lambda g, a, b: nx.strongly_connected_components(g),
    "is_strongly_connected": lambda g, a, b: nx.is_strongly_connected(g),
    "weakly_connected_components": lambda g, a, b: nx.weakly_connected_components(g),
    "is_weakly_connected": lambda g, a, b: nx.is_weakly_connected(g),
    "attracting_components": lambda g, a, b: nx.attracting_components(g),
    "condensation": lambda g, a, b: nx.condensation(g),
    "is_directed_acyclic_graph": lambda g, a, b: nx.is_directed_acyclic_graph(g),
    "topological_sort": lambda g, a, b: nx.topological_sort(g),
    "eccentricity": lambda g, a, b: nx.eccentricity(g, a),
    "pagerank": lambda g, a, b: nx.pagerank(g),
    "adjacency_matrix": lambda g, a, b: nx.adjacency_matrix(g),
}
OTHERS: dict[str, Call] = {
    "degree_centrality": lambda g, a, b: nx.degree_centrality(g),
    "predecessor": lambda g, a, b: nx.predecessor(g, a),
    "astar_path": nx.astar_path,
    "to_dict_of_dicts": lambda g, a, b: nx.to_dict_of_dicts(g),
}


def seconds(call: Call, graph: nx.DiGraph, *ends: Hashable) -> float:
    """Until the answer is whole, or networkx has found that there is none."""
    began = time.perf_counter()
    try:
        if isinstance(answer := call(graph, *ends), Iterator):
            deque(answer, maxlen=0)
    except nx.NetworkXException:
        pass
    return time.perf_counter() - began


def explored(make: Maker, fill: bool) -> tuple[nx.DiGraph, Hashable, Hashable]:
    """The graph, its start and its last node."""
    graph = sg.explore(make())
    [last] = deque(graph, maxlen=1)
    if fill:
        graph.adjacency()
    return graph, graph.start, last


def on_dicts(make: Maker) -> dict[str, float]:
    graph, *ends = explored(make, fill=True)
    plain = nx.DiGraph()
    plain._node, plain._adj, plain._pred = graph._node, graph._adj, graph._pred
    gc.collect()
    return {name: seconds(call, plain, *ends) for name, call in COVERED.items()}


def on_arrays(make: Maker) -> dict[str, tuple[float, float]]:
    """The first call on a new graph, which makes its indexes and its nodes, and the second."""
    _, *ends = explored(make, fill=False)
    graphs = (sg.explore(make()) for _ in COVERED)
    return {
        name: (seconds(call, graph, *ends), seconds(call, graph, *ends))
        for (name, call), graph in zip(COVERED.items(), graphs, strict=True)
    }


def other(make: Maker, name: str, fill: bool) -> float:
    graph, *ends = explored(make, fill=False)
    filling = seconds(lambda g: [g.adjacency(), gc.collect(0)], graph) if fill else 0
    return filling + seconds(OTHERS[name], graph, *ends)


def analyzed(make: Maker, compact: bool) -> int:
    return sg.analyze(sg.explore(make(), compact=compact)).states


def compare(make: Maker) -> None:
    default, compact = (measure(analyzed, make, each, quiet=True) for each in (False, True))
    print(f"{make.__name__}, {default.answer:,} states")
    judge("analyze(explore), time over compact's", default.seconds, compact.seconds, at_most=1.2)
    judge("memory over compact's", default.megabytes, compact.megabytes, at_most=1.2)

    theirs, ours = (
        measure(side, make, runs=1, quiet=True).answer for side in (on_dicts, on_arrays)
    )
    print(f"  {'':<32}{'networkx':>10}{'first call':>12}{'second':>8}  (times as fast)")
    ratios = {name: [theirs[name] / each for each in ours[name]] for name in COVERED}
    for name, (first, second) in ratios.items():
        print(f"  {name:<32}{theirs[name]:8.2f} s{first:12.1f}{second:8.1f}")
    for which, column in zip(("first", "second"), zip(*ratios.values(), strict=True), strict=True):
        judge(f"median of the {which} calls", statistics.median(column), 1, at_least=10)
        judge(f"worst of the {which} calls", min(column), 1, at_least=1)

    for name in OTHERS:
        lazy, eager = (
            measure(other, make, name, fill, runs=1, quiet=True).answer for fill in (0, 1)
        )
        judge(f"{name}, over filling first ({eager:.1f} s)", lazy, eager, at_most=1.15)


def diameters() -> list[float]:
    graph = sg.explore(hanoi(2 if QUICK else 7))
    return [seconds(nx.diameter, each) for each in (graph, nx.DiGraph(graph.copy()))]


def dispatch_microseconds() -> float:
    """What networkx adds to each call on any graph, as soon as it has a backend."""
    graph = nx.path_graph(2)
    sides = (partial(call, graph) for call in (nx.is_empty, nx.is_empty.orig_func))
    dispatched, direct = (min(timeit.repeat(side, number=1000)) for side in sides)
    return 1000 * (dispatched - direct)


if __name__ == "__main__":
    print(f"networkx's dispatch takes {dispatch_microseconds():.1f} microseconds a call")
    ours, theirs = measure(diameters, runs=1, quiet=True).answer
    judge(
        f"diameter of Hanoi, times as fast as networkx ({theirs:.1f} s)", theirs, ours, at_least=1
    )
    compare(puzzle)
    compare(roads)
