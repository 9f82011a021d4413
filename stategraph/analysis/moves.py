"""The moves that count: in a game those that change the state, and in a run all of them.

A graph may list its self-loops or leave them out, and no answer depends on which.
"""

import dataclasses

import networkx as nx
import numpy as np

from stategraph.engines.exploration import check_problem
from stategraph.engines.sources import Source
from stategraph.errors import ModelError
from stategraph.model.freezing import S, as_node, freeze
from stategraph.model.runner import Runner
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask


def changing(arrays: Arrays) -> Links:
    """The moves between different nodes."""
    moves = arrays.moves
    changes = moves.sources != moves.targets
    return moves if changes.all() else moves.where(changes)


def move_counts(arrays: Arrays) -> Ints:
    """The number of moves from each state, with the self-loops that were left out."""
    counts = arrays.moves.degrees()
    return counts if arrays.left_out is None else counts + arrays.left_out.degrees()


def with_every_move(arrays: Arrays, among: Mask) -> Arrays:
    """The moves that change a state, and then its self-loops, at least for the states `among`.

    So the order of the moves, and with it the run that is found, is the same for every graph.
    """
    moves = arrays.moves
    is_loop = moves.sources == moves.targets
    if is_loop.any():
        moves = moves.where(~is_loop).followed_by(moves.where(is_loop))
        arrays = dataclasses.replace(arrays, moves=moves)
    return arrays.with_self_loops(among)


def moves_within_class(arrays: Arrays, numbers: Ints, question: str) -> Ints:
    """How many moves lead from each of some nodes to another state with the same key."""
    counts = np.zeros(len(numbers), np.int32)
    decoder = arrays.decoder
    if decoder.keyed:
        runner = Runner(decoder.need_problem(f"with a key, {question}"), self_loops=True)
        for place, state in enumerate(map(decoder.thaw, arrays.states.take(numbers))):
            key = runner.identity(state)
            within = (child for _, child, other in runner.moves(state, key) if other == key)
            counts[place] = sum(as_node(child) != as_node(state) for child in within)
    return counts


def without_key(source: Source[S], question: str) -> Source[S]:
    """For a question about real moves, whose names and loops a graph of classes does not keep."""
    if not isinstance(source, nx.Graph):
        problem = check_problem(source, "a networkx graph or a Problem")
        if problem.key is None:
            return problem
        try:
            freeze(problem.start)
        except ModelError:
            raise ModelError(
                f"{question} needs every state, so it does without the key, and these states "
                "cannot be compared without one; make their class a dataclass, or give it __eq__"
            ) from None
        return problem.replace(key=None)
    graph: Source[S] = source  # networkx has no types, so `source` is now `Any`
    if isinstance(source, StateGraph) and source._source._decoder.keyed:
        raise ModelError(
            f"{question} needs every state, and this graph holds one for each key; "
            "pass the Problem itself, or explore it without its key"
        )
    return graph
