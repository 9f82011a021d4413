"""Search trees."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import networkx as nx

from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.space.decoder import Decoder
from stategraph.space.pickling import Pickled, decoder_of, pickled_decoder
from stategraph.traversal.history import Candidate, History
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node


class Pruned(NamedTuple):
    """A child that is not in the tree."""

    parent: int
    place: int
    """Its place, in rule order, among all the parent's children. Edges have one too."""
    action: str
    state: State
    reason: str
    """``"repeated"``, ``"forbidden"``, or for idastar ``"over the bound"``."""
    step: int
    """The step that generated it."""
    dropped: int
    """The step after which it was pruned. It is later than `step` if it waited on the frontier."""
    number: int | None
    """Its number in the table, if it waited on the frontier."""
    measures: dict[str, Cost]
    """Its ``cost``, ``h`` and ``f``, as far as the search worked them out."""
    move_cost: Cost | None = None
    """The cost of the move to it. A tree that version 0.2 pickled does not have it."""


class SearchTree(nx.DiGraph):  # type: ignore[misc]
    """A `networkx.DiGraph` of node numbers in order of generation, rooted at 0.

    A node has its ``state``, ``depth``, ``cost`` and ``goal``; ``h`` and ``f`` if the search used
    a heuristic; ``born``, the step that generated it; and ``order``, the step that removed it from
    the frontier, or `None`. Steps count from 1. A node that the frontier discarded has
    ``discarded``, the step after which it went. An edge has its ``action``, its cost as ``weight``,
    and its ``place`` among its parent's children. The numbers and steps are those of the trace.

    A bidirectional search makes a second tree, rooted at the goal, whose nodes have ``backward``.
    An edge in it still leads from parent to child, though its move goes the other way.

    `search_tree`, and a search with ``trace=True``, make one.

    Examples
    --------
    >>> import stategraph as sg
    >>> tree = sg.search_tree(sg.Problem.from_graph({"S": ["A", "G"], "A": ["G"]}, "S", "G"))
    >>> list(tree.nodes(data="state")), tree.solution_path
    ([(0, 'S'), (1, 'A'), (2, 'G')], [0, 2])
    """

    strategy: str = ""
    measures: str = ""
    """Which of g, h and f mattered to the search: ``""``, ``"g"``, ``"h"`` or ``"ghf"``."""
    solution_path: Sequence[int] = ()
    """The nodes from the root to the first goal found. Where two trees meet, it has both nodes."""
    frontier: Sequence[int] = ()
    """The nodes still waiting at the end, the next one first."""
    unfinished: Sequence[int] = ()
    """The nodes that were removed, but whose children, if they have any, a limit kept out."""
    pruned: Sequence[Pruned] = ()
    truncated: bool = False
    """A limit cut the search short, or it found nothing after it had discarded nodes."""
    bound: Cost | None = None
    """This round's bound on depth in iddfs, or on f in idastar."""
    _decoder: Decoder = Decoder()

    def __getstate__(self) -> Pickled:
        pruned = list(map(tuple, self.pruned))
        return {**vars(self), "pruned": pruned, "_decoder": pickled_decoder(self._decoder)}

    def __setstate__(self, state: Pickled) -> None:
        self.__dict__.update(state)
        self.pruned = [Pruned(*child) for child in self.pruned]
        if "_decoder" in state:
            self._decoder = decoder_of(state["_decoder"])
        elif "_origin" in state:  # see `stategraph.migration`
            _, self._decoder = self.__dict__.pop("_origin")

    def __deepcopy__(self, memo: dict[int, object]) -> "SearchTree":
        """Unlike a pickle, a copy keeps the problem's `show`."""
        tree = memo[id(self)] = object.__new__(type(self))
        tree.__dict__.update(deepcopy(self.__dict__, memo))
        return tree

    def copy(self, as_view: bool = False) -> "SearchTree":
        """As `networkx.DiGraph.copy`, with the facts about the search."""
        tree: SearchTree = super().copy(as_view)
        for name in SearchTree.__annotations__:
            setattr(tree, name, getattr(self, name))
        return tree


def build_tree(
    search: Search, decoder: Decoder, goal: Node | None, *, truncated: bool
) -> SearchTree:
    """The tree of a search's last round. `decoder` knows how to show its states."""
    assert search.histories
    history = search.histories[-1]
    strategy = search.strategy
    like = SearchTree(name=search.runner.problem.name or "")
    like._decoder = decoder
    like.strategy = strategy.name
    like.measures = strategy.measures
    tree = round_tree(history, like)
    tree.truncated = truncated
    path = goal.lineage() if goal else []
    if goal and history.meetings:
        ahead, behind = history.meetings[max(history.meetings)]
        path = [*ahead.lineage(), *reversed(behind.lineage())]
    tree.solution_path = [node.number for node in path]
    for number in (*tree.frontier, *history.discarded):  # the search has not tested these
        node = history.nodes[number]
        tree.nodes[number]["goal"] |= search.runner.is_goal(node.state, node.key)
    return tree


def round_tree(history: History, like: SearchTree) -> SearchTree:
    """The tree of one round, without a solution. `like` is another tree of the same search."""
    tree = SearchTree(name=like.name)
    tree._decoder = like._decoder
    tree.strategy = like.strategy
    tree.measures = like.measures
    tree.bound = history.bound
    orders = {node.number: order for order, node in enumerate(history.steps, 1)}
    for node, born in zip(history.nodes, history.born, strict=True):
        if node.number in history.pruned:
            continue
        facts = {"goal": node.goal, "born": born, "order": orders.get(node.number)}
        if node.backward:
            facts |= {"backward": True, "goal": node.parent is None}
        if node.number in history.discarded:
            facts["discarded"] = history.discarded[node.number]
        tree.add_node(node.number, state=node.state, depth=node.depth, **_measures(node), **facts)
    tree.frontier = [node.number for node in history.final_frontier()]
    unexplored = {node.number for node in history.steps if node.key in history.unexplored}
    tree.unfinished = sorted(history.unfinished | unexplored)
    tree.pruned = _add_edges(tree, history)
    return tree


def _measures(node: Node | None) -> dict[str, Cost]:
    if node is None:
        return {}
    if node.h is None:
        return {"cost": node.cost}
    return {"cost": node.cost, "h": node.h, "f": node.f}


def _add_edges(tree: SearchTree, history: History) -> list[Pruned]:
    """Add an edge for each child that is in the tree, and return the other children."""
    pruned = []
    for move in history.candidates:
        child = move.node
        if child is None or move.fate != "kept":
            if move.fate != "untried":
                pruned.append(_pruned(move, move.fate, move.step, number=None))
        elif child.number in tree:
            tree.add_edge(
                move.parent, child.number, action=move.action, weight=move.cost, place=move.place
            )
        else:  # it was pruned while it waited on the frontier
            pruned.append(_pruned(move, "repeated", history.pruned[child.number], child.number))
    return pruned


def _pruned(move: Candidate, reason: str, dropped: int, number: int | None) -> Pruned:
    where = move.parent, move.place, move.action, move.state
    return Pruned(*where, reason, move.step, dropped, number, _measures(move.node), move.cost)
