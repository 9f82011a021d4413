"""What a picture shows, apart from where: the one form that graphs, trees and strips all take.

A scene numbers its nodes from 0. It has *moves*, which are directed and labelled, and *lines*: all
the moves between two nodes, in either direction, share one line. Layouts see only the lines.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.model import Board
from stategraph.model.chance import Field, Probability
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.options import Direction
from stategraph.render.style.images import Image
from stategraph.render.style.styles import NO_STYLE, Shape, Style
from stategraph.render.style.themes import Theme
from stategraph.space.links import Ints, Links, Mask, mask_of

Shown = str | Board | Image
"""A state as a `show` function gives it."""


class Role(IntFlag):
    START = auto()
    GOAL = auto()
    OPEN = auto()
    """Not expanded, or on a search's frontier."""
    DEAD = auto()
    MARKED = auto()
    """Highlighted."""
    FOCUS = auto()
    """The centre of `around`, or the node that a step expands."""
    STRUCK = auto()
    """Struck out, because a search pruned or discarded it."""
    HIDDEN = auto()
    """Keeps its place, but is not drawn."""
    ASIDE = auto()
    """Drawn paler, as a neighbour of what the picture is about."""
    BACKWARD = auto()
    """Reached from the goal, so its move leads to its parent."""
    UNPRICED = auto()
    """Pruned before the search recorded the cost of its move."""


def roles(**masks: Mask) -> Ints:
    """``roles(GOAL=mask, ...)`` gives each node's roles as one number."""
    return np.asarray(sum(mask * np.uint16(Role[name]) for name, mask in masks.items()))


class Lines(NamedTuple):
    """One line for all the moves between two nodes. Its tail is in the higher row."""

    tails: Ints
    heads: Ints
    of_move: Ints
    """For each move, its line."""
    forward: Mask
    """For each move, whether it goes from its line's tail."""

    @property
    def ends(self) -> tuple[Ints, Ints]:
        return self.tails, self.heads

    def ends_of(self, line: int) -> tuple[int, int]:
        return int(self.tails[line]), int(self.heads[line])

    def having(self, moves: Mask) -> Mask:
        """Marks the lines of the marked moves."""
        return mask_of(self.of_move[moves], len(self.tails))


class Groups(NamedTuple):
    """Nodes that share a frame."""

    of_node: Ints
    """A place in `names`, or -1 for a node that is in no frame."""
    names: list[str]

    def members(self, group: int) -> Ints:
        return np.flatnonzero(self.of_node == group)


class Choice(NamedTuple):
    """A move that is left to chance. Each of its outcomes is a move of the scene."""

    moves: list[int]
    probabilities: list[Probability]
    cost: Cost | None
    """`None` if its outcomes differ in that."""
    is_decided: bool
    """Its state has other choices."""
    is_certain: bool
    """It has one outcome. A probability that is 1 to within rounding does not tell that."""


@dataclass(frozen=True, eq=False)
class Scene:
    moves: Links
    table: Sequence[Label]
    rows: Ints
    """Each node's row in a layered picture, from 0."""
    roles: Ints
    path: Mask
    """The moves that are highlighted."""
    show: Callable[[int], Shown]
    state: Callable[[int], State] = lambda node: None
    """In the user's own type, for a layout function."""
    header: Callable[[int], str] = lambda node: ""
    """A line above a node's state. A tab parts its left from its right."""
    footer: Callable[[int], str] = lambda node: ""
    coloring: Coloring | None = None
    default_coloring: Callable[[], Coloring | None] = lambda: None
    """The colours for points, if none were asked for. Boxes need none, so it is worked out late."""
    title: str = ""
    caption: tuple[str, ...] = ()
    noun: str = "state"
    """What the caption calls a node. The next three are what the legend calls a role."""
    path_name: str = "solution"
    focus_name: str = "centre"
    open_name: str = "not expanded"
    signs: Mapping[str, str] = field(default_factory=dict)
    """Signs that the boxes use, each with its meaning."""
    is_search: bool = False
    is_game: bool = False
    """A game's tree has plain lines, and a stroke through those at which it is pruned."""
    row_names: tuple[str, ...] = ()
    is_path: bool = False
    """Each node follows from the one before it, so what changed can be marked."""
    framed: bool = True
    """A box has a border around its state."""
    directed: bool = True
    grouped: Mask | None = None
    """The nodes that stand for several states."""
    theme: Theme = field(default_factory=Theme)
    direction: Direction | None = None
    """The way that rows follow one another. Without one, the layout is free to choose."""
    node_styles: Sequence[Style] = ()
    """One for each node, or none at all. `show` has their labels already."""
    move_styles: Sequence[Style] = ()
    groups: Groups | None = None
    chance: Field | None = None
    """What the numbers of its outcomes are, if it has any."""
    choices: Callable[[], list[Choice]] = list
    """Only a small scene needs them, so they are worked out late."""
    dots: int = 0
    """So many of the last nodes are no states, but where chance decides."""
    has_policy: bool = False
    """`move_styles` marks its moves."""

    def __len__(self) -> int:
        return len(self.rows)

    def role(self, node: int) -> Role:
        return Role(int(self.roles[node]))

    def node_style(self, node: int) -> Style:
        return self.node_styles[node] if self.node_styles else NO_STYLE

    def move_style(self, move: int) -> Style:
        return self.move_styles[move] if self.move_styles else NO_STYLE

    def shape(self, node: int) -> Shape:
        return self.node_style(node).shape or ("circle" if self.theme.is_automaton else "box")

    def having(self, role: Role) -> Mask:
        return np.asarray(self.roles & int(role) != 0)

    @cached_property
    def lines(self) -> Lines:
        sources = self.moves.sources.astype(np.int64)
        targets = self.moves.targets.astype(np.int64)
        descent = self.rows[targets] - self.rows[sources]
        forward = np.where(descent == 0, sources <= targets, descent > 0)
        # One number for each pair of ends, the same in both directions.
        keys = np.where(forward, sources * len(self) + targets, targets * len(self) + sources)
        pairs, first_move, of_move = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(first_move)  # so that a node's children stay in the order of the rules
        tails, heads = np.divmod(pairs[order], max(len(self), 1))
        return Lines(tails, heads, np.argsort(order)[of_move], forward)

    @cached_property
    def is_tree(self) -> bool:
        """Whether each node but one hangs from just one node, in the row above.

        A search may have several roots.
        """
        tails, heads = self.lines.ends
        has_two_parents = len(np.unique(heads)) < len(heads)
        if has_two_parents or (self.rows[tails] + 1 != self.rows[heads]).any():
            return False
        roots = len(self) - len(heads)
        return roots == 1 or (self.is_search and roots > 0)

    @property
    def is_stacked(self) -> bool:
        """Whether it is several rounds of a search, one below another."""
        rows_of_roots = np.delete(self.rows, self.lines.heads)
        return self.is_search and bool(rows_of_roots.any())
