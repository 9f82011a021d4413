"""A search tree to be drawn, whole or step by step."""

import dataclasses
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stategraph.errors import Hint, ModelError, RenderOptionError, option
from stategraph.model.costs import cost_text
from stategraph.model.freezing import State, as_node
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted
from stategraph.render.scenes.graphs import DrawnGraph, Highlight
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Role, Scene, only, roles
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates
from stategraph.traversal import SearchTree
from stategraph.traversal.strategies import MEASURES


class DrawnNode(NamedTuple):
    """A node of the tree, or a pruned child."""

    name: int | None
    """Its number in the table."""
    state: State
    facts: dict[str, Any]
    born: int
    order: int | None = None
    reason: str = ""
    """Why it was pruned."""
    dropped: int = 0


class DrawnTree(DrawnGraph):
    """With `waited`, the pruned children that were once on the frontier are always included."""

    search = True
    noun = "node"

    def __init__(self, tree: SearchTree, options: DrawOptions, *, waited: bool = False) -> None:
        if options.view == "components" or options.color in ("component", "goal_distance"):
            raise RenderOptionError(
                "a search tree has neither components nor distances to a goal; ",
                Hint("draw sg.explore(problem) to see them", "drop --tree to see them"),
            )
        self.tree = tree
        while "_graph" in vars(self.tree):  # one of networkx's views
            self.tree = self.tree._graph
        self.nodes = [
            DrawnNode(
                name, facts.get("state", name), facts, facts.get("born", 0), facts.get("order")
            )
            for name, facts in tree.nodes(data=True)
        ]
        self._places = {name: place for place, name in enumerate(tree)}
        super().__init__(self._arrays(tree, options.pruned, waited), options)
        # At a limit, a node is taken from the frontier, and so has a number, but is not expanded.
        limited = bool(self.tree.unfinished)
        self.open_name = "not expanded" if limited else "on the frontier"
        self.keys = (("#", f"order of {'removal from the frontier' if limited else 'expansion'}"),)

    def _arrays(self, tree: SearchTree, pruned: bool, waited: bool) -> Arrays:
        places, whole = self._places, self.tree
        edges = []
        for a, b, data in tree.edges(data=True):
            label = Label(data.get("action", ""), data.get("weight", 1))
            edges.append((places[a], data.get("place", 0), places[b], label))
        for child in whole.pruned:
            if child.parent in places and (pruned or (waited and child.number is not None)):
                before = self.nodes[places[child.parent]].facts.get("cost", 0)
                label = Label(child.action, child.measures.get("cost", before + 1) - before)
                edges.append((places[child.parent], child.place, len(self.nodes), label))
                when = child.step, None, child.reason, child.dropped
                self.nodes.append(DrawnNode(child.number, child.state, child.measures, *when))
        edges.sort(key=lambda edge: edge[:2])
        size, table = len(self.nodes), dict[Label, int]()
        labels = [table.setdefault(edge[3], len(table)) for edge in edges]
        sources, targets = (np.array([edge[end] for edge in edges], int) for end in (0, 2))
        moves = Links.between(size, sources, targets, np.array(labels, int))
        goal = np.array([bool(node.facts.get("goal")) for node in self.nodes], np.bool_)
        left = (*whole.frontier, *whole.unfinished)
        waiting = only(size, [places[name] for name in left if name in places])
        provenance = Provenance(name=whole.name or None)
        decoder = dataclasses.replace(whole._decoder, keyed=False)
        states = ListedStates(list(range(size)))
        return Arrays(
            states, moves, list(table), goal, ~waiting, places.get(0), provenance, None, decoder
        )

    def node(self, number: int) -> State:
        return self.nodes[number].state

    def number(self, state: State, what: str) -> int:
        """The first node with this state."""
        if (key := self._key(state)) not in self._keys:
            raise ModelError(f"the {what} {brief(state)} is not in the tree")
        return self._keys.index(key)

    def _key(self, state: State) -> Hashable:
        decoder = self.tree._decoder
        if decoder.problem and decoder.problem.key:
            return decoder.caller.identity(decoder.thaw(state) if decoder.keyed else state)
        return as_node(state)

    @cached_property
    def _keys(self) -> list[Hashable]:
        return [self._key(node.state) for node in self.nodes]

    def depth(self, number: int) -> int:
        return int(self.nodes[number].facts.get("depth", self.depths[number]))

    def head(self, number: int, step: float = np.inf) -> str:
        node = self.nodes[number]
        order = f"#{node.order}" if node.order and node.order <= step else ""
        return "" if node.name is None else f"S{node.name}\t{order}"

    def notes(self, number: int, step: float = np.inf) -> list[str]:
        node = self.nodes[number]
        known = (name for name in self.tree.measures if MEASURES[name] in node.facts)
        sums = " ".join(f"{name}={cost_text(node.facts[MEASURES[name]])}" for name in known)
        reason = node.reason if node.dropped <= step else " "
        return [sums] * bool(sums) + [reason] * bool(node.reason)

    @cached_property
    def roles(self) -> Ints:
        arrays, struck = self.arrays, np.array([bool(e.reason) for e in self.nodes], np.bool_)
        start = only(len(arrays), arrays.start)
        return roles(
            START=start, GOAL=arrays.goal, OPEN=arrays.open, MARKED=self.marked, STRUCK=struck
        )

    def summary(self) -> list[str]:
        tree = self.tree
        last = ", last round" if tree.strategy in ("iddfs", "idastar") else ""
        kept, struck = counted(len(self._places), "node"), len(self.nodes) - len(self._places)
        more = f", and {struck:,} pruned" * bool(struck)
        sentences = [f"Search tree ({tree.strategy}{last}): {kept}{more}."]
        sentences += [self.highlight.verdict] * bool(self.highlight.verdict)
        if tree.truncated and not tree.solution_path:
            sentences.append("A limit cut the search short.")
        if hidden := len(tree.pruned) - struck:
            what = "1 pruned child is" if hidden == 1 else f"{hidden:,} pruned children are"
            sentences.append(f"{what} left out.")
        return sentences

    def solutions(self) -> tuple[Mask, str]:
        if not self._solution:
            raise RenderOptionError(
                option("view", "solutions"), " needs a solution, and this search found none"
            )
        return only(len(self.arrays), self._solution), "the solution"

    @cached_property
    def _solution(self) -> list[int]:
        numbers = [self._places.get(name, -1) for name in self.tree.solution_path]
        moves = self.arrays.moves
        whole = all(a >= 0 and b in moves.targets[moves.row(a)] for a, b in pairwise(numbers))
        return numbers if whole and -1 not in numbers else []

    def _best(self) -> Highlight:
        if not (nodes := self._solution):
            return Highlight([], [])
        path = np.flatnonzero(np.isin(self.arrays.moves.targets, nodes[1:])).tolist()
        return Highlight(nodes, path, "solution", f"The solution found has {self._length(path)}.")

    def _having(self, states: Iterable[State]) -> list[int]:
        keys = set(map(self._key, states))
        if missing := min(map(brief, keys.difference(self._keys)), default=None):
            raise RenderOptionError(f"the highlighted state {missing} is not in the tree")
        return [node for node, key in enumerate(self._keys) if key in keys]

    def _moves_to(self, source: int, state: State) -> list[int]:
        moves, key = self.arrays.moves, self._key(state)
        kept = (move for move in moves.row(source) if moves.targets[move] < len(self._places))
        return [move for move in kept if self._keys[moves.targets[move]] == key]

    @cached_property
    def last_step(self) -> int:
        return max((node.order or 0 for node in self.nodes), default=0)

    def at_step(self, scene: Scene, step: int) -> Scene:
        """The scene of the whole tree as it stood after a step. Only the last has the solution."""
        born = np.array([node.born for node in self.nodes])
        order = np.array([node.order or np.inf for node in self.nodes])
        struck = scene.having(Role.STRUCK) & (np.array([e.dropped for e in self.nodes]) <= step)
        last = step == self.last_step
        waiting = scene.having(Role.OPEN) if last else (order > step) & ~struck
        kept = Role.START | Role.GOAL | Role.MARKED * (last or not self.highlight.path)
        now = roles(OPEN=waiting, FOCUS=order == step, STRUCK=struck, HIDDEN=born > step)
        names = "".join(f": S{node.name}" for node in self.nodes if node.order == step)
        said = f"Step {step} of {self.last_step}{names}."
        return dataclasses.replace(
            scene,
            roles=scene.roles & int(kept) | now,
            path=scene.path & last,
            head=lambda node: self.head(node, step),
            foot=lambda node: "\n".join(self.notes(node, step)),
            caption=(said if step else "The start.",),
        )
