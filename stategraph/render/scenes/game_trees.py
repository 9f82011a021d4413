"""The tree of a minimax search, as a textbook draws it.

A node that has moves is a triangle or a circle around its value, and a leaf is a box around its
score. The state's name stands beside it. Where states are boards or images, each node is a box
around its state, with its value below.
"""

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import RenderError, option
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted
from stategraph.render.scenes.highlights import NO_HIGHLIGHT, Highlight
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Scene, Shown, roles
from stategraph.render.scenes.trees import DrawnNodes
from stategraph.render.style.styles import Shape, Style
from stategraph.render.style.text import short_cost, short_score
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask, mask_of
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates
from stategraph.traversal.adversarial.rules import ListRules
from stategraph.traversal.adversarial.tree import MOST_WHOLE, GameNode, GameTree

_SHAPES: dict[str | None, Shape] = {"max": "triangle", "min": "invtriangle", "chance": "circle"}
_SIGNS = {"max": "△", "min": "▽", "chance": "○"}
_LONGEST_NAME = 16  # letters; a longer state goes inside its node
_GAP = "\xa0" * 6  # room in which to write a value by hand


class DrawnGameTree(DrawnNodes):
    """Its nodes are numbered row by row."""

    open_name = "not yet visited"

    def __init__(self, tree: GameTree, options: DrawOptions) -> None:
        self.tree = tree
        self.nodes = list(tree.root.walk())
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self.has_boxes = len(self.nodes) <= MOST_WHOLE
        """Or else its nodes are points."""
        if options.blank and not (tree._is_whole and self.has_boxes):
            fault = (
                f" needs the whole tree, which has more than {MOST_WHOLE} nodes; pass a smaller "
            )
            raise RenderError(option("blank"), fault, option("depth"))
        if self.has_boxes and options.is_in_rows and options.view != "layers":
            options = replace(options, direction=options.direction or "down")
        self._is_of_lists = isinstance(tree._rules, ListRules)
        super().__init__(self._as_arrays(), options, tree._rules.decoder)

    def briefer(self) -> "DrawnGameTree | None":
        """The same without the names of rows."""
        if self.brevity:
            return None
        drawn = copy.copy(self)
        drawn.brevity = 1
        return drawn

    def _as_arrays(self) -> Arrays:
        size = len(self.nodes)
        table = dict[Label, int]()
        links = [
            (parent, self.numbers[child], table.setdefault(self._label(child), len(table)))
            for parent, node in enumerate(self.nodes)
            for child in node.children
        ]
        decoder = self.tree._rules.decoder
        return Arrays(
            ListedStates(list(range(size))),
            Links.between(size, *np.array(links, int).reshape(-1, 3).T),
            list(table),
            mask_of([], size),
            np.ones(size, np.bool_),
            [0],
            Provenance(name=decoder.problem.name if decoder.problem else None),
            decoder=decoder,
        )

    def _label(self, child: GameNode) -> Label:
        """An index in a list says nothing that the picture does not."""
        if child.probability is not None:
            return Label(short_cost(child.probability), 1)
        return Label("" if self._is_of_lists else child.action, 1)

    def node(self, number: int) -> State:
        """A user's function knows no `Chance`, so a chance node has the state of its parent."""
        node = self.nodes[number]
        return node.parent.state if node.is_chance and node.parent else node.state

    @cached_property
    def roles(self) -> Ints:
        is_pruned = np.array([node.is_pruned and not self.options.blank for node in self.nodes])
        return roles(MARKED=self.marked, STRUCK=is_pruned)

    # What is written in a node

    def table(self, moves: Ints) -> list[Label]:
        return list(self.arrays.table) if self._is_of_lists else super().table(moves)

    def show_among(self, numbers: Ints) -> Callable[[State], Shown]:
        """Lists may hold a `Chance`, which the usual look of states does not know."""
        is_plain = self._is_of_lists and not self.options.show
        return brief if is_plain else super().show_among(numbers)

    def _name(self, node: GameNode) -> Shown:
        if node.is_chance or (self._is_of_lists and not self.options.show):
            is_named_leaf = isinstance(node.state, str)
            return node.state if is_named_leaf else self.tree._letters.get(node, "")
        return self.show_state(node.state)

    @cached_property
    def _has_shapes(self) -> bool:
        """Whether each state can stand beside its node."""
        names = map(self._name, self.nodes)
        return all(isinstance(x, str) and len(x) <= _LONGEST_NAME and "\n" not in x for x in names)

    def final_value(self, node: GameNode) -> str:
        """What the search has shown a node to be worth."""
        if node.value is None:
            return ""
        if self.options.blank and node.children:
            return _GAP
        if node.is_pruned or node.low == node.high:
            return short_score(node.value)
        # A node gives back the bound that shows it to be of no use to the player above.
        return ("≥" if node.value == node.low else "≤") + short_score(node.value)

    def dressed(self, scene: Scene, numbers: Ints) -> Scene:
        nodes = [self.nodes[number] for number in numbers.tolist()]
        scene = replace(scene, is_game=True)
        if not self.has_boxes:
            return scene
        values = list(map(self.final_value, nodes))
        return self.with_words(scene, nodes, values, [""] * len(nodes))

    def with_words(
        self, scene: Scene, nodes: list[GameNode], values: list[str], windows: list[str]
    ) -> Scene:
        """The scene with these values for its nodes, and these words on alpha and beta."""
        shown: list[Shown] = []
        footers = []
        styles = []
        for node, value, window in zip(nodes, values, windows, strict=True):
            name = self._name(node)
            if self._has_shapes or node.is_chance:
                note = "\n".join(filter(None, [str(name), window]))
                shown.append(value)
                footers.append("")
                styles.append(Style(shape=_SHAPES.get(node.player, "box"), note=note or None))
            else:
                shown.append(name)
                footers.append(f"{_SIGNS.get(node.player or '', '')} {value}".strip(" "))
                styles.append(Style(note=window or None))
        return replace(
            scene, show=shown.__getitem__, footer=footers.__getitem__, node_styles=styles
        )

    def row_name(self, number: int) -> str:
        """Who moves in a row, if it is the same player in all its nodes."""
        return "" if self.brevity else self._row_names[int(self.depths[number])]

    @cached_property
    def _row_names(self) -> list[str]:
        players: list[set[str]] = [set() for _ in range(self.depths.max() + 1)]
        for node, row in zip(self.nodes, self.depths.tolist(), strict=True):
            if node.player:
                players[row].add(node.player.upper())
        return [row.pop() if len(row) == 1 else "" for row in players]

    # The caption and the highlight

    @property
    def signs(self) -> dict[str, str]:
        players = {node.player for node in self.nodes if self.has_boxes}
        return {sign: player for player, sign in _SIGNS.items() if player in players}

    def summary(self) -> list[str]:
        if self.options.blank:
            return []
        root = self.nodes[0]
        method = "Alpha-beta" if self.tree._prunes else "Minimax"
        visited = sum(not node.is_pruned for node in self.nodes)
        size = counted(visited, "node")
        if self.tree._is_whole and visited < len(self.nodes):
            size = f"{visited} of {len(self.nodes)} nodes"
        sentences = [f"{method} visits {size}.", f"The value is {self.final_value(root)}."]
        if not self.tree._is_whole:
            sentences.append("Of each pruned branch, only the first node is drawn.")
        return sentences

    def solutions(self) -> tuple[Mask, str]:
        return mask_of(self._best_line(), len(self.nodes)), "the best line"

    def _best_line(self) -> list[int]:
        """Its nodes, up to the first chance node."""
        node = self.nodes[0]
        line = [0]
        while node.children and not node.is_chance:
            node = next(child for child in node.children if child.value == node.value)
            line.append(self.numbers[node])
        return line

    def _default_highlight(self) -> Highlight:
        if self.options.blank:
            return NO_HIGHLIGHT
        line = self._best_line()
        # The moves are in the order of the nodes that they lead to, and the root has none.
        return Highlight(line, [number - 1 for number in line[1:]], "best line")
