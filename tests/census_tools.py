"""A census worked out from a graph, and models for the census to count."""

import os
from collections import Counter
from contextlib import contextmanager
from unittest import mock

import stategraph as sg

PANCAKES_7 = [1, 6, 30, 149, 543, 1357, 1903, 1016, 35]  # OEIS A092113


def pancakes(size):
    rules = {f"flip {k}": lambda s, k=k: s[:k][::-1] + s[k:] for k in range(2, size + 1)}
    return sg.Problem(tuple(range(size)), rules, lambda s: s[0] == 1)


def numbers(census):
    return census.layers, census.moves, census.goals, census.dead_ends, census.truncated


def from_graph(problem, **options):
    graph = sg.explore(problem, engine="python", compact=True, **options)
    arrays, sizes = graph._arrays, Counter(graph._arrays.depth.tolist())
    ends = sum(
        arrays.expanded[n] and not arrays.goal[n] and set(arrays.moves.targets[row]) <= {n}
        for n in range(len(graph))
        for row in [arrays.moves.row(n)]
    )
    goals = None if problem.goal is None else int(arrays.goal.sum())
    return [sizes[d] for d in range(len(sizes))], len(arrays.moves), goals, ends, graph.truncated


def check(problem, *, expand_goals=True, **options):
    """The census is that of the graph, down to the depth at which a limit ended it."""
    census = sg.census(problem, expand_goals=expand_goals, **options)
    depth = len(census.layers) - 1 if census.truncated else None
    assert numbers(census) == from_graph(problem, max_depth=depth, expand_goals=expand_goals)
    assert census.states == sum(census.layers)
    if census.truncated:
        assert census.farthest is None
    else:
        graph = sg.explore(problem, engine="python", compact=True, expand_goals=expand_goals)
        deepest = {graph.node(state) for state in census.farthest}
        assert {graph.nodes[node]["depth"] for node in deepest} == {len(census.layers) - 1}
        assert len(deepest) == min(census.layers[-1], 10)
    return census


@contextmanager
def local_cluster(count, threads=1, **options):
    """Its workers each hash strings in their own way. Dask's variables do not outlast it."""
    import dask  # the compiler's tests also run without it
    from distributed import LocalCluster

    with (
        mock.patch.dict(os.environ, PYTHONHASHSEED="random"),
        dask.config.set({"distributed.nanny.pre-spawn-environ.PYTHONHASHSEED": "random"}),
        LocalCluster(
            n_workers=count,
            threads_per_worker=threads,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
            **options,
        ) as cluster,
    ):
        yield cluster
