"""A search tree to be drawn.

An iterative search has a tree for each round, and these are drawn one below another. So the
rounds are first joined in one graph, whose nodes are numbered from 0: those of each round in turn,
and then the pruned children that are to be drawn. From there on, a tree is drawn as any graph is.
"""

import copy
import dataclasses
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import Hint, ModelError, RenderOptionError, option
from stategraph.model.costs import Cost
from stategraph.model.freezing import State, as_node
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.highlights import NO_HIGHLIGHT, Highlight, describe_length
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import roles
from stategraph.render.style.text import short_cost
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder
from stategraph.space.links import Ints, Links, Mask, mask_of
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates
from stategraph.traversal import SearchTree
from stategraph.traversal.strategies import MEASURES

NO_NUMBERS = 2
"""The highest `brevity`. At 1, scores are written as "3+4=7", and rows have no names."""


class DrawnNode(NamedTuple):
    """A node of the tree, or a pruned child. Steps count within its round."""

    round: int
    name: int | None
    """Its number in the table. A child that was never on the frontier has none."""
    state: State
    measures: dict[str, Cost]
    """Its ``depth``, ``cost``, ``h`` and ``f``, as far as they are known."""
    born: int
    """The step that generated it."""
    order: int | None = None
    """The step that took it from the frontier."""
    reason: str = ""
    """Why it was pruned or discarded."""
    dropped: int = 0
    """The step at which that happened."""
    goal: bool = False
    backward: bool = False
    unpriced: bool = False
    """The search did not record the cost of the move to it."""

    @property
    def is_start(self) -> bool:
        return self.name == 0 or (self.measures.get("depth") == 0 and not self.backward)


class _Edge(NamedTuple):
    parent: int
    place: int
    """The child's place among the parent's children."""
    child: int
    label: Label


class DrawnNodes(DrawnGraph):
    """A tree, in which a state may be in many nodes. The `arrays` have the nodes' numbers."""

    is_search = True
    noun = "node"

    def __init__(self, arrays: Arrays, options: DrawOptions, decoder: Decoder) -> None:
        colors_by_graph = isinstance(options.color, str) and options.color != "depth"
        if options.view == "components" or colors_by_graph:
            raise RenderOptionError(
                "a search tree has neither components nor distances to a goal, nor anything else "
                "that takes the whole graph; ",
                Hint("draw sg.explore(problem) to see them", "drop --tree to see them"),
            )
        self._decoder = decoder
        super().__init__(arrays, options, directed=True)

    def own_states(self, numbers: Ints) -> Iterator[State]:
        return map(self.thawed, numbers.tolist())

    def number(self, state: State, what: str) -> int:
        """The first node with this state."""
        key = self._key(state)
        if key not in self._keys:
            raise ModelError(f"the {what} {brief(state)} is not in the tree")
        return self._keys.index(key)

    def _key(self, state: State) -> Hashable:
        decoder = self._decoder
        if decoder.problem and decoder.problem.key:
            return decoder.caller.identity(decoder.thaw(state) if decoder.keyed else state)
        return as_node(state)

    @cached_property
    def _keys(self) -> list[Hashable]:
        return [self._key(self.node(number)) for number in range(len(self.arrays))]

    def _nodes_with(self, states: Iterable[State]) -> list[int]:
        keys = set(map(self._key, states))
        if missing := keys.difference(self._keys):
            example = min(map(brief, missing))
            raise RenderOptionError(f"the highlighted state {example} is not in the tree")
        return [node for node, key in enumerate(self._keys) if key in keys]

    def _moves_to(self, source: int, state: State) -> list[int]:
        moves = self.arrays.moves
        key = self._key(state)
        return [move for move in moves.row(source) if self._keys[moves.targets[move]] == key]


class DrawnTree(DrawnNodes):
    """With `whole_frontier`, it also has the pruned children that were on the frontier first."""

    def __init__(
        self, rounds: Sequence[SearchTree], options: DrawOptions, *, whole_frontier: bool = False
    ) -> None:
        self.rounds = list(map(_whole_tree, rounds))
        self.tree = self.rounds[-1]
        self.nodes = list(_nodes(rounds))
        self.numbers = {(node.round, node.name): n for n, node in enumerate(self.nodes)}
        """The number of each node but the pruned children, by its round and its name."""
        self.is_bidirectional = any(node.backward for node in self.nodes)
        edges = list(self._edges(rounds))
        if options.pruned or whole_frontier:
            edges += self._add_pruned(every=options.pruned)
        super().__init__(self._as_arrays(sorted(edges)), options, self.tree._decoder)
        # At a limit, a node is taken from the frontier, and so has a number, but is not expanded.
        self._is_limited = any(tree.unfinished for tree in self.rounds)
        if not self._is_limited:
            self.open_name = "on the frontier"
        elif any(tree.frontier for tree in self.rounds):
            self.open_name = "on the frontier, or cut off by a limit"
        else:
            self.open_name = "cut off by a limit"

    def briefer(self) -> "DrawnTree | None":
        if self.brevity == NO_NUMBERS:
            return None
        drawn = copy.copy(self)
        drawn.brevity += 1
        return drawn

    # The rounds as one graph

    def _edges(self, rounds: Sequence[SearchTree]) -> Iterator[_Edge]:
        for n, tree in enumerate(rounds):
            for a, b, data in tree.edges(data=True):
                label = Label(data.get("action", ""), data.get("weight", 1))
                yield _Edge(self.numbers[n, a], data.get("place", 0), self.numbers[n, b], label)

    def _add_pruned(self, *, every: bool) -> list[_Edge]:
        """Adds `every` pruned child to the nodes, or else those that were on the frontier."""
        edges = []
        for n, tree in enumerate(self.rounds):
            for child in tree.pruned:
                parent = self.numbers.get((n, child.parent))
                if parent is None or (child.number is None and not every):
                    continue
                label = Label(child.action, 1 if child.move_cost is None else child.move_cost)
                edges.append(_Edge(parent, child.place, len(self.nodes), label))
                node = DrawnNode(
                    n,
                    child.number,
                    child.state,
                    child.measures,
                    born=child.step,
                    reason=child.reason,
                    dropped=child.dropped,
                    backward=self.nodes[parent].backward,
                    unpriced=child.move_cost is None,
                )
                self.nodes.append(node)
        return edges

    def _as_arrays(self, edges: list[_Edge]) -> Arrays:
        size = len(self.nodes)
        table = dict[Label, int]()
        links = [(e.parent, e.child, table.setdefault(e.label, len(table))) for e in edges]
        parents, children, labels = np.array(links, int).reshape(-1, 3).T
        moves = Links.between(size, parents, children, labels)
        unexpanded = [
            self.numbers[n, name]
            for n, tree in enumerate(self.rounds)
            for name in (*tree.frontier, *tree.unfinished)
            if (n, name) in self.numbers
        ]
        depth = None
        if self.is_bidirectional or len(self.rounds) > 1:  # count from every root, not the start
            depth = moves.steps(np.flatnonzero(~mask_of(children, size)))
        last = len(self.rounds) - 1
        return Arrays(
            ListedStates(list(range(size))),
            moves,
            list(table),
            self.column("goal") > 0,
            ~mask_of(unexpanded, size),
            [n for n, node in enumerate(self.nodes) if node.is_start and node.round == last],
            Provenance(name=self.tree.name or None),
            depth,
            dataclasses.replace(self.tree._decoder, keyed=False),
        )

    def column(self, name: str) -> Ints:
        """An attribute of every node, with 0 for `None`."""
        return np.array([getattr(node, name) or 0 for node in self.nodes], int)

    def earlier_rounds(self, values: Ints) -> Ints:
        """For each node, the sum of the greatest value in each round before its own."""
        most = np.zeros(len(self.rounds), int)
        rounds = self.column("round")
        np.maximum.at(most, rounds, values)
        return np.asarray((most.cumsum() - most)[rounds])

    @cached_property
    def depths(self) -> Ints:
        """Each round begins one row below the deepest of the round before."""
        depths = super().depths
        return np.asarray(depths + self.earlier_rounds(depths) + self.column("round"))

    @cached_property
    def roles(self) -> Ints:
        return roles(
            START=self.column("is_start") > 0,
            GOAL=self.arrays.goal,
            OPEN=self.arrays.open,
            MARKED=self.marked,
            STRUCK=np.array([node.reason != "" for node in self.nodes], np.bool_),
            BACKWARD=self.column("backward") > 0,
            UNPRICED=self.column("unpriced") > 0,
        )

    # States and moves

    def node(self, number: int) -> State:
        return self.nodes[number].state

    def target(self, move: int) -> int:
        """In the tree from the goal, a move leads from the child to its parent."""
        child = super().target(move)
        return int(self.arrays.moves.sources[move]) if self.nodes[child].backward else child

    def table(self, moves: Ints) -> list[Label]:
        labels = super().table(moves)
        if self.brevity and "g" in self.measures:  # the costs can be read from g
            return [Label(label.action, 1) for label in labels]
        return labels

    # What is written in a node. With a `step` of its round, only what was known by then.

    def header(self, number: int, step: float = np.inf) -> str:
        name = self.nodes[number].name
        if name is None or self.brevity == NO_NUMBERS:
            return ""
        return f"S{name}\t{self._order(number, step)}"

    def notes(self, number: int, step: float = np.inf) -> list[str]:
        # A space holds the place of a line that is yet to come, so that a box keeps its size.
        node = self.nodes[number]
        is_briefest = self.brevity == NO_NUMBERS
        notes = [self.scores(number)]
        if is_briefest and node.order and not self.measures:
            notes.append(self._order(number, step) or " ")
        # A node that is struck out with no reason given was repeated.
        if node.reason and not (is_briefest and node.reason == "repeated"):
            notes.append(node.reason if node.dropped <= step else " ")
        return list(filter(None, notes))

    def _order(self, number: int, step: float) -> str:
        order = self.nodes[number].order
        return f"#{order}" if order and order <= step else ""

    def row_name(self, number: int) -> str:
        node = self.nodes[number]
        if len(self.rounds) > 1:
            bound = self.rounds[node.round].bound or 0
            return f"bound {short_cost(bound)}" if node.name == 0 else ""
        return "" if self.brevity else f"depth {node.measures.get('depth', self.depths[number])}"

    @property
    def measures(self) -> str:
        if self.options.estimates is False:
            return ""
        names = self.tree.measures
        if self.options.estimates is not None:
            names += "h"
        return "".join(name for name in MEASURES if name in names)

    def scores(self, number: int) -> str:
        known = self.nodes[number].measures
        values = {name: known.get(MEASURES[name]) for name in self.measures}
        if self.options.estimates and (estimate := self.estimate(number)) is not None:
            values["h"] = estimate
        texts = {name: short_cost(value) for name, value in values.items() if value is not None}
        if self.brevity and len(texts) == 3:
            return "{g}+{h}={f}".format(**texts)
        return " ".join(f"{name}={text}" for name, text in texts.items())

    # The caption

    @property
    def signs(self) -> dict[str, str]:
        signs = {}
        if self.brevity < NO_NUMBERS or not self.measures:
            event = "removal from the frontier" if self._is_limited else "expansion"
            signs["#"] = f"order of {event}"
        if self.brevity and self.measures == "ghf":
            signs[""] = "g + h = f"
        return signs

    def summary(self) -> list[str]:
        if self.brevity == NO_NUMBERS:
            return self.outcome()
        drawn_pruned = len(self.nodes) - len(self.numbers)
        size = counted(len(self.numbers), "node")
        if drawn_pruned:
            size += f", and {drawn_pruned:,} pruned"
        sentences = [f"{self._description()}: {size}.", *self.outcome()]
        if left_out := sum(len(tree.pruned) for tree in self.rounds) - drawn_pruned:
            children = "child is" if left_out == 1 else "children are"
            sentences.append(f"{left_out:,} pruned {children} left out.")
        return sentences

    def _description(self) -> str:
        tree = self.tree
        if len(self.rounds) > 1:
            return f"{len(self.rounds)} rounds of {tree.strategy}"
        if tree.bound is not None:
            return f"Search tree ({tree.strategy}, bound {short_cost(tree.bound)})"
        if self.is_bidirectional:
            return f"Search trees ({tree.strategy})"
        return f"Search tree ({tree.strategy})"

    def outcome(self) -> list[str]:
        """Sentences on how the search ended, unless it simply ran out of nodes."""
        tree = self.tree
        sentences = [self.highlight.sentence] if self.highlight.sentence else []
        if tree.truncated and not tree.solution_path:
            if tree.unfinished or all(node.reason != "discarded" for node in self.nodes):
                sentences.append("A limit cut the search short.")
            else:
                sentences.append("It found no solution.")
        return sentences

    # The highlight

    def solutions(self) -> tuple[Mask, str]:
        nodes = self._default_highlight().nodes
        if not nodes:
            raise RenderOptionError(
                option("view", "solutions"), " needs a solution, and this search found none"
            )
        return mask_of(nodes, len(self.arrays)), "the solution"

    def _default_highlight(self) -> Highlight:
        """The solution that was found, unless this is a part of the tree that lacks some of it."""
        last = len(self.rounds) - 1
        moves = self.arrays.moves
        nodes = [self.numbers.get((last, name), -1) for name in self.tree.solution_path]
        if not nodes or -1 in nodes:
            return NO_HIGHLIGHT
        path = []
        meeting = ""
        for a, b in pairwise(nodes):
            first, second = self.nodes[a], self.nodes[b]
            if first.backward != second.backward:
                meeting = f" The two halves meet in S{first.name} and S{second.name}."
                continue
            parent, child = (b, a) if first.backward else (a, b)
            found = [move for move in moves.row(parent) if moves.targets[move] == child]
            if not found:
                return NO_HIGHLIGHT
            path += found
        sentence = f"The solution found has {describe_length(self.arrays, path)}.{meeting}"
        return Highlight(nodes, path, "solution", sentence)

    def _moves_to(self, source: int, state: State) -> list[int]:
        """Those that were not pruned."""
        targets = self.arrays.moves.targets
        moves = super()._moves_to(source, state)
        return [move for move in moves if targets[move] < len(self.numbers)]


def _whole_tree(tree: SearchTree) -> SearchTree:
    while "_graph" in vars(tree):  # one of networkx's views, such as a subgraph
        tree = tree._graph
    return tree


def _nodes(rounds: Sequence[SearchTree]) -> Iterator[DrawnNode]:
    for n, tree in enumerate(rounds):
        for name, data in tree.nodes(data=True):
            yield DrawnNode(
                n,
                name,
                data.get("state", name),
                data,
                born=data.get("born", 0),
                order=data.get("order"),
                reason="discarded" if "discarded" in data else "",
                dropped=data.get("discarded", 0),
                goal=bool(data.get("goal")),
                backward=bool(data.get("backward")),
            )
