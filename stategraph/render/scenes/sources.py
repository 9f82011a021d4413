"""What to draw of a problem or a graph: its arrays, and the places that its nodes carry."""

from collections.abc import Hashable

import networkx as nx

from stategraph.analysis.games import until_finished
from stategraph.engines.exploration import explore_arrays
from stategraph.engines.sources import Source, to_arrays, with_ends
from stategraph.errors import Hint, LimitError
from stategraph.guard import Guard, Limits
from stategraph.model import Problem
from stategraph.model.definition import Goal
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import State
from stategraph.model.games import Outcome
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.space.positions import positions

_MOST_WRITTEN = 130  # states; a written-out graph of so few is an exercise, and is drawn whole


def arrays_of(source: Source, start: State, goal: Goal | None) -> Arrays:
    """Like `to_arrays`, but a problem that passes the default limit is a `LimitError`."""
    try:
        return to_arrays(source, start, goal, compact=False)
    except LimitError as error:
        hint = Hint(". Those are options of sg.explore; draw its graph", "")
        raise LimitError(*error.parts, hint) from None


def whole_arrays(
    source: Source, start: State, goal: Goal | None, outcome: Outcome | None
) -> Arrays:
    """The states of a picture. A small written-out graph keeps those that it cannot reach."""
    graph = _written(source)
    if isinstance(source, Problem) and graph and len(graph.nodes) <= _MOST_WRITTEN:
        return explore_arrays(with_ends(source, start, goal), Guard(), universe=graph.nodes)
    if isinstance(source, Problem) and outcome:  # no move is made once a game is over
        game = until_finished(with_ends(source, start, None), outcome)
        return explore_arrays(game, Guard(Limits(goals_final=True)), compact=False)
    return arrays_of(source, start, goal)


def own_places(source: Source, most: int) -> dict[Hashable, tuple[float, float]]:
    """Each node's ``pos``, if all have one and the graph has at most `most` nodes plus edges."""
    written = _written(source)
    graph = written.nodes if written else source
    if not isinstance(graph, nx.Graph) or not (places := positions(graph)):
        return {}
    return places if len(graph) + graph.number_of_edges() <= most else {}


def names_its_moves(source: Source) -> bool:
    """Rules do, and so does a graph if some edge has an ``action``."""
    written = _written(source)
    graph = written.nodes if written else source
    if not isinstance(graph, nx.Graph) or isinstance(graph, StateGraph):
        return True
    return any(action is not None for _, _, action in graph.edges(data="action"))


def _written(source: Source) -> Explicit | None:
    """The graph of a problem that was made by `Problem.from_graph`."""
    if isinstance(source, Problem) and isinstance(source.successors, Explicit):
        return source.successors
    return None
