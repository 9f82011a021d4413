"""Comparing what the two engines make."""

import stategraph as sg


def contents(graph):
    """All of a graph, as text, in which 1 and True differ."""
    nodes = [(state, data, graph.moves(state)) for state, data in graph.nodes(data=True)]
    path = sg.bfs(graph).solution if graph.goals and graph.start is not None else None
    return repr(nodes), repr(path and path.states), graph.truncated


def outcome(problem, **options):
    try:
        return contents(sg.explore(problem, **options))
    except sg.ModelError as error:
        return str(error)
