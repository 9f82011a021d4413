"""What a picture shows, apart from where: the one form that graphs, trees and strips all take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.model import Board
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.render.scenes.coloring import Coloring
from stategraph.space.links import Ints, Links, Mask

Shown = str | Board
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
    """Pruned from a search tree."""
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


def only(size: int, members: int | list[int] | Ints | None) -> Mask:
    """Marks a number, some numbers, or with `None` nothing."""
    mask = np.zeros(size, np.bool_)
    mask[[] if members is None else members] = True
    return mask


class Lines(NamedTuple):
    """One line for all the moves between two nodes. Its tail is in the higher row."""

    tails: Ints
    heads: Ints
    of_move: Ints
    """For each move, its line."""
    onward: Mask
    """For each move, whether it goes from its line's tail."""

    def having(self, moves: Mask) -> Mask:
        """Marks the lines of the marked moves."""
        return only(len(self.tails), self.of_move[moves])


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
    state: Callable[[int], State]
    """In the user's own type, for a layout function."""
    head: Callable[[int], str] = lambda node: ""
    """A line above a node's state. A tab parts its left from its right."""
    foot: Callable[[int], str] = lambda node: ""
    coloring: Coloring | None = None
    shading: Callable[[], Coloring | None] = lambda: None
    """The colours for points, if none were asked for."""
    title: str = ""
    caption: tuple[str, ...] = ()
    noun: str = "state"
    path_name: str = "solution"
    focus_name: str = "centre"
    open_name: str = "not expanded"
    keys: tuple[tuple[str, str], ...] = ()
    """Signs that the boxes use, each with its meaning."""
    search: bool = False
    """It is a search tree."""
    row_names: tuple[str, ...] = ()
    follows: bool = False
    """Each node follows from the one before it, so what changed can be marked."""
    framed: bool = True
    """A box has a border around its state."""
    directed: bool = True
    grouped: Mask | None = None
    """The nodes that stand for several states."""

    def __len__(self) -> int:
        return len(self.rows)

    def role(self, node: int) -> Role:
        return Role(int(self.roles[node]))

    def having(self, role: Role) -> Mask:
        return np.asarray(self.roles & int(role) != 0)

    @cached_property
    def lines(self) -> Lines:
        a, b = self.moves.sources.astype(np.int64), self.moves.targets.astype(np.int64)
        onward = (self.rows[a] < self.rows[b]) | ((self.rows[a] == self.rows[b]) & (a <= b))
        keys = np.where(onward, a * len(self) + b, b * len(self) + a)
        pairs, first, of_move = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(first)  # rule order
        tails, heads = np.divmod(pairs[order], max(len(self), 1))
        return Lines(tails, heads, np.argsort(order)[of_move], onward)

    @cached_property
    def is_tree(self) -> bool:
        """Whether each node but one hangs from just one node, in the row above.

        A search may have several roots.
        """
        tails, heads = self.lines[:2]
        hangs = (
            len(tails) == len(np.unique(heads)) and (self.rows[tails] + 1 == self.rows[heads]).all()
        )
        return bool(hangs and (len(tails) == len(self) - 1 or (self.search and len(self))))

    @property
    def is_stacked(self) -> bool:
        """Whether it is several rounds of a search, one below another."""
        return self.search and bool(np.delete(self.rows, self.lines.heads).any())
