"""A search tree to be drawn, whole or step by step. Several rounds stand one below another."""

import copy
import dataclasses
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import Hint, ModelError, RenderOptionError, option
from stategraph.model.costs import cost_text
from stategraph.model.freezing import State, as_node
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted, one_line
from stategraph.render.scenes.flat_tree import FlatTree
from stategraph.render.scenes.graphs import DrawnGraph, Highlight
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Role, Scene, only, roles
from stategraph.space.links import Ints, Mask
from stategraph.traversal import SearchTree
from stategraph.traversal.strategies import MEASURES


class Timeline(NamedTuple):
    """For each node, some steps. They run on from one round to the next."""

    born: Ints
    order: Ints
    """That which took it from the frontier, or 0."""
    dropped: Ints
    before: Ints
    """The last of the rounds before its own."""


class DrawnTree(DrawnGraph):
    """`waited` is as for `FlatTree`."""

    search = True
    noun = "node"
    directed = True

    def __init__(
        self, rounds: Sequence[SearchTree], options: DrawOptions, *, waited: bool = False
    ) -> None:
        if options.view == "components" or (
            isinstance(options.color, str) and options.color != "depth"
        ):
            raise RenderOptionError(
                "a search tree has neither components nor distances to a goal, nor anything else "
                "that takes the whole graph; ",
                Hint("draw sg.explore(problem) to see them", "drop --tree to see them"),
            )
        flat = FlatTree(rounds, pruned=options.pruned, waited=waited)
        self.rounds = flat.rounds
        self.tree = flat.rounds[-1]
        self.two_sided = flat.two_sided
        self.nodes = flat.nodes
        self._places = flat.places
        self._unpriced = flat.unpriced
        super().__init__(flat.arrays, options)
        # At a limit, a node is taken from the frontier, and so has a number, but is not expanded.
        self._limited = any(tree.unfinished for tree in self.rounds)
        if not self._limited:
            self.open_name = "on the frontier"
        elif any(tree.frontier for tree in self.rounds):
            self.open_name = "on the frontier, or cut off by a limit"
        else:
            self.open_name = "cut off by a limit"

    def node(self, number: int) -> State:
        return self.nodes[number].state

    def entered(self, move: int) -> int:
        child = int(self.arrays.moves.targets[move])
        return int(self.arrays.moves.sources[move]) if self.nodes[child].backward else child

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

    def _column(self, name: str) -> Ints:
        return np.array([getattr(node, name) or 0 for node in self.nodes], int)

    def _after_earlier_rounds(self, values: Ints, gap: int) -> Ints:
        """For each node, the sum of the greatest value in each round before its own."""
        most = np.zeros(len(self.rounds), int)
        rounds = self._column("round")
        np.maximum.at(most, rounds, values)
        return np.array([0, *accumulate(most + gap)])[rounds]

    @cached_property
    def depths(self) -> Ints:
        depths = super().depths
        return depths + self._after_earlier_rounds(depths, 1)

    def row_name(self, number: int) -> str:
        node = self.nodes[number]
        if len(self.rounds) > 1:
            return f"bound {cost_text(self.rounds[node.round].bound or 0)}" * (node.name == 0)
        return "" if self.terse else f"depth {node.sums.get('depth', self.depths[number])}"

    def terser(self) -> "DrawnTree | None":
        """At 1, sums are short and rows have no names. At 2, nodes have no numbers either."""
        drawn = copy.copy(self)
        drawn.terse += 1
        return drawn if drawn.terse <= 2 else None

    @property
    def measures(self) -> str:
        asked = self.options.estimates
        own = self.tree.measures
        names = "" if asked is False else own if asked is None else own + "h"
        return "".join(name for name in MEASURES if name in names)

    @property
    def keys(self) -> tuple[tuple[str, str], ...]:
        order = "#", f"order of {'removal from the frontier' if self._limited else 'expansion'}"
        keys: list[tuple[str, str]] = [order] * (self.terse < 2 or not self.measures)
        return (*keys, *[("", "g + h = f")] * bool(self.terse and self.measures == "ghf"))

    def table(self, moves: Ints) -> list[Label]:
        labels = super().table(moves)
        if self.terse and "g" in self.measures:  # from which the costs can be read
            return [Label(label.action, 1) for label in labels]
        return labels

    def _order(self, number: int, step: float) -> str:
        order = self.nodes[number].order
        return f"#{order}" if order and order + self._before[number] <= step else ""

    def head(self, number: int, step: float = np.inf) -> str:
        name = self.nodes[number].name
        return "" if name is None or self.terse > 1 else f"S{name}\t{self._order(number, step)}"

    def sums(self, number: int) -> str:
        node = self.nodes[number]
        values = {name: node.sums.get(MEASURES[name]) for name in self.measures}
        if self.options.estimates and (estimate := self.estimate(number)) is not None:
            values["h"] = estimate
        texts = {name: cost_text(value) for name, value in values.items() if value is not None}
        if self.terse and len(texts) == 3:
            return "{g}+{h}={f}".format(**texts)
        return " ".join(f"{name}={text}" for name, text in texts.items())

    def notes(self, number: int, step: float = np.inf) -> list[str]:
        node = self.nodes[number]
        sums = self.sums(number)
        if self.terse > 1 and not self.measures and node.order:
            sums = self._order(number, step) or " "
        reason = node.reason if node.dropped + self._before[number] <= step else " "
        goes_unsaid = self.terse > 1 and node.reason == "repeated"  # that it is struck out says so
        return [sums] * bool(sums) + [reason] * bool(node.reason and not goes_unsaid)

    @cached_property
    def roles(self) -> Ints:
        arrays = self.arrays
        struck = np.array([bool(e.reason) for e in self.nodes], np.bool_)
        return roles(
            START=np.array([node.is_start for node in self.nodes], np.bool_),
            GOAL=arrays.goal,
            OPEN=arrays.open,
            MARKED=self.marked,
            STRUCK=struck,
            BACKWARD=self._column("backward") > 0,
            UNPRICED=only(len(self.nodes), self._unpriced),
        )

    def summary(self) -> list[str]:
        tree = self.tree
        kept = self.nodes[: len(self._places)]
        what = f"Search tree{'s' * self.two_sided} ({tree.strategy})"
        if len(self.rounds) > 1:
            what = f"{len(self.rounds)} rounds of {tree.strategy}"
        elif tree.bound is not None:
            what = f"Search tree ({tree.strategy}, bound {cost_text(tree.bound)})"
        struck = len(self.nodes) - len(kept)
        sentences = [
            f"{what}: {counted(len(kept), 'node')}{f', and {struck:,} pruned' * bool(struck)}."
        ]
        sentences *= self.terse < 2  # the counts
        sentences += self.outcome()
        if (hidden := sum(len(each.pruned) for each in self.rounds) - struck) and self.terse < 2:
            what = "1 pruned child is" if hidden == 1 else f"{hidden:,} pruned children are"
            sentences.append(f"{what} left out.")
        return sentences

    def outcome(self) -> list[str]:
        """A sentence on how the search ended, unless it simply ran out of nodes."""
        tree = self.tree
        sentences = [self.highlight.verdict] * bool(self.highlight.verdict)
        if not tree.truncated or tree.solution_path:
            return sentences
        let_go = any(node.reason == "discarded" for node in self.nodes) and not tree.unfinished
        return [*sentences, "It found no solution." if let_go else "A limit cut the search short."]

    def solutions(self) -> tuple[Mask, str]:
        if not self._solution.nodes:
            raise RenderOptionError(
                option("view", "solutions"), " needs a solution, and this search found none"
            )
        return only(len(self.arrays), self._solution.nodes), "the solution"

    @cached_property
    def _solution(self) -> Highlight:
        last = len(self.rounds) - 1
        moves = self.arrays.moves
        nodes = [self._places.get((last, name), -1) for name in self.tree.solution_path]
        if not nodes or -1 in nodes:
            return Highlight([], [])
        path = []
        met = ""
        for a, b in pairwise(nodes):
            parent, child = (b, a) if self.nodes[a].backward else (a, b)
            if self.nodes[a].backward != self.nodes[b].backward:
                met = f" The two halves meet in S{self.nodes[a].name} and S{self.nodes[b].name}."
            elif found := [move for move in moves.row(parent) if moves.targets[move] == child]:
                path += found
            else:
                return Highlight([], [])
        verdict = f"The solution found has {self._length(path)}.{met}"
        return Highlight(nodes, path, "solution", verdict)

    def _best(self) -> Highlight:
        return self._solution

    def _having(self, states: Iterable[State]) -> list[int]:
        keys = set(map(self._key, states))
        if missing := min(map(brief, keys.difference(self._keys)), default=None):
            raise RenderOptionError(f"the highlighted state {missing} is not in the tree")
        return [node for node, key in enumerate(self._keys) if key in keys]

    def _moves_to(self, source: int, state: State) -> list[int]:
        moves = self.arrays.moves
        key = self._key(state)
        kept = (move for move in moves.row(source) if moves.targets[move] < len(self._places))
        return [move for move in kept if self._keys[moves.targets[move]] == key]

    @cached_property
    def _before(self) -> Ints:
        """For each node, the number of steps in earlier rounds."""
        return self._after_earlier_rounds(self._column("order"), 0)

    @cached_property
    def last_step(self) -> int:
        return int((self._column("order") + self._before).max(initial=0))

    @cached_property
    def timeline(self) -> Timeline:
        before = self._before
        order = self._column("order")
        born = before + np.maximum(self._column("born"), before > 0)
        return Timeline(
            born, (order + before) * (order > 0), self._column("dropped") + before, before
        )

    def at_step(self, scene: Scene, step: int) -> Scene:
        """The scene of the whole tree as it stood after a step. Only the last has the solution."""
        (born, order, dropped, _), last = self.timeline, step == self.last_step
        order = np.where(order > 0, order, np.inf)
        struck = scene.having(Role.STRUCK) & (dropped <= step)
        waiting = (order > step) & ~struck | scene.having(Role.OPEN)
        kept = Role.START | Role.GOAL | Role.BACKWARD
        kept |= Role.MARKED * (last or not self.highlight.path)
        waiting = scene.having(Role.OPEN) if last else waiting
        now = roles(OPEN=waiting, FOCUS=order == step, STRUCK=struck, HIDDEN=born > step)
        names = "".join(f": {self._called(n)}" for n in np.flatnonzero(order == step).tolist())
        return dataclasses.replace(
            scene,
            roles=scene.roles & int(kept) | now,
            path=scene.path & last,
            head=lambda node: self.head(node, step),
            foot=lambda node: "\n".join(self.notes(node, step)),
            caption=(f"Step {step} of {self.last_step}{names}." if step else "The start.",),
        )

    def _called(self, number: int) -> str:
        if self.terse < 2:
            return f"S{self.nodes[number].name}"
        shown = self.show(number)
        short = isinstance(shown, str) and 0 < len(shown) <= 24
        return one_line(str(shown)) if short else "the bold node"
