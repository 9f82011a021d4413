"""Chooses a scene's layout and its detail, by its size and shape."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from stategraph.errors import RenderError
from stategraph.model.costs import as_number
from stategraph.model.runner import Caller
from stategraph.model.text import brief
from stategraph.render.boards import Boards
from stategraph.render.cards import Cards
from stategraph.render.layout import fitting, layers
from stategraph.render.layout.folding import PAGE
from stategraph.render.layout.stress import crowding, force
from stategraph.render.layout.untangling import untangled
from stategraph.render.points import Points
from stategraph.render.scene import Role, Scene
from stategraph.render.words import Words
from stategraph.space.links import Ints

Layout = str | Callable[[Any], Any]
LAYOUTS = ("auto", "layered", "force", "radial")

_MOST_CARDS = 130
_MOST_TREE_CARDS = 250
_MOST_CELLS = 9000
_MOST_LABELS = 80
_MOST_SIDE = 2000  # points; text in a larger picture cannot be read at a glance
_BLOB = 14  # a force layout that is more crowded shows no structure


class Arranger:
    """Finds the places for one scene."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self._scene, self._layout = scene, layout
        self._tails, self._heads = scene.lines[:2]

    def painter(self) -> Boards | Points:
        """Cards and labels if they fit; else cards alone; else points."""
        scene, lines = self._scene, len(self._tails)
        if not len(scene):
            return Boards(Cards(scene), None, 0)
        most = _MOST_TREE_CARDS if scene.is_tree else _MOST_CARDS
        if len(scene) <= most and lines <= 2 * _MOST_CARDS:
            cards = Cards(scene)
            wordings = [Words(scene)] if lines <= _MOST_LABELS or scene.is_tree else []
            if cards.faces.cells <= _MOST_CELLS:
                for words in [*wordings, None]:
                    if boards := self._boards(cards, words):
                        return boards
        return Points(self.spread())

    def for_cards(self, card: complex) -> Ints:
        """Places for cards that are all of one size, and have no labels between them."""
        scene, ends = self._scene, (self._tails, self._heads)
        painter = self.painter() if len(scene) <= _MOST_CARDS else None
        if not isinstance(painter, Boards):
            return self.spread()
        if scene.is_tree and painter.depths:
            across = layers.tidy(scene.rows, *ends, [card.real] * len(scene))
        elif painter.routing:
            return painter.routing.places
        else:
            widths = np.bincount(scene.rows)[scene.rows] * (card.real + 20)
            across = (layers.row_order(scene.rows, *ends) - 0.5) * widths
        return across - 1j * scene.rows * (card.imag + 18)

    def spread(self) -> Ints:
        """Places for nodes that take no room."""
        return self._placed(self._for_points() if self._layout == "auto" else self._layout)

    def _placed(self, layout: Layout) -> Ints:
        scene = self._scene
        if callable(layout):
            return self._given
        if layout == "force":
            return self._force
        if layout == "radial":
            return layers.rings(scene.rows, layers.parents_of(scene.rows, self._tails, self._heads))
        if not scene.is_tree:
            return layers.bands(scene.rows, layers.row_order(scene.rows, self._tails, self._heads))
        across = layers.tidy(scene.rows, self._tails, self._heads, [1] * len(scene))
        return across - 1j * scene.rows * max(1, np.ptp(across) / 1.8 / max(scene.rows.max(), 1))

    def _for_points(self) -> str:
        scene = self._scene
        if scene.is_tree and scene.rows.max() <= 60:
            leaves = len(scene) - len(np.unique(self._tails))
            return "layered" if leaves <= 200 else "radial"
        if len(scene) > 60_000 and scene.rows.max() <= 60:  # so shallow a graph is never flat
            return "layered"
        if scene.rows.max() <= 1 or crowding(self._force, self._tails, self._heads) <= _BLOB:
            return "force"
        return "radial" if len(self._tails) < 1.2 * len(scene) else "layered"

    def _boards(self, cards: Cards, words: Words | None) -> Boards | None:
        scene, layout = self._scene, self._layout
        labels = np.zeros(len(self._tails), complex)
        if words:
            labels[:] = [complex(*words.block(scene, line, 1)[1:]) for line in range(len(labels))]
        if layout not in ("auto", "layered"):
            return self._fitted(cards, words, labels, layout, 1.5 * _MOST_SIDE)
        layered = (self._tree if scene.is_tree else self._rows)(cards, words, labels)
        if layout == "layered" or self._suits(layered):
            return layered
        bushy = scene.search and np.bincount(scene.rows).max() > scene.rows.max()
        most = _MOST_SIDE * (1.3 if scene.search else 1)
        other = self._fitted(cards, words, labels, "radial" if bushy else "force", most)
        smaller = abs(layered.size) < 0.8 * (abs(other.size) if other else _MOST_SIDE)
        return layered if smaller and len(scene) <= 40 and _ratio(layered.size) < 6 else other

    def _fitted(
        self, cards: Cards, words: Words | None, labels: Ints, layout: Layout, most: float
    ) -> Boards | None:
        places, sizes, ends = self._placed(layout), cards.sizes, (self._tails, self._heads)
        if layout == "force" and len(self._tails) <= _MOST_LABELS:
            places = self._untangled
        most = max(most, 6 * sizes.real.max())
        exact = layout not in ("force", "radial")
        routing = fitting.fitted(places, sizes, *ends, labels, most, exact=exact)
        return routing and Boards(cards, words, fitting.extent(routing.places, sizes), routing)

    def _suits(self, boards: Boards) -> bool:
        """Whether a layered picture is no ribbon, and is better than a force layout."""
        scene, (short, long) = self._scene, sorted([boards.size.real, boards.size.imag])
        if scene.search:
            ratio = 5 if long == boards.size.real else 3
            return long <= 1.6 * _MOST_SIDE and (long <= 1500 or long <= ratio * short)
        if long > _MOST_SIDE or (long > 900 and long > 3 * short):
            return False
        skips = np.count_nonzero(scene.rows[self._heads] - scene.rows[self._tails] != 1)
        flows = bool(scene.lines.onward.all()) and len(scene) <= 40
        return scene.is_tree or flows or bool(skips <= len(self._tails) / 8)

    def _rows(self, cards: Cards, words: Words | None, labels: Ints) -> Boards:
        """Left to dot, whose size can only be guessed."""
        rows, loops = self._scene.rows, self._tails == self._heads
        level = (rows[self._tails] == rows[self._heads]) & ~loops
        # dot would write a loop's label on top of that of a level line beside it.
        clash = words and np.isin(rows[self._tails[loops]], rows[self._tails[level]]).any()
        if clash and (own := self._fitted(cards, words, labels, "layered", _MOST_SIDE)):
            return own
        widths = np.bincount(rows, cards.sizes.real + 22)
        spans = np.arange(len(widths))[:, None]
        passing = (rows[self._tails] <= spans) & (spans < rows[self._heads])
        lines = passing @ (labels.real + 22)
        height = len(widths) * (cards.sizes.imag.mean() + 22 + labels.imag.max(initial=10))
        return Boards(cards, words, complex(max(widths.max(), lines.max()), height))

    def _tree(self, cards: Cards, words: Words | None, labels: Ints) -> Boards:
        """Growing down, unless that is a ribbon and growing to the right is less of one."""
        scene, tries = self._scene, []
        for down in (True, False):
            ends = self._tails, self._heads
            routing = fitting.tree(scene.rows, cards.sizes, *ends, labels, down=down)
            size = fitting.extent(routing.places, cards.sizes)
            tries.append(Boards(cards, words, size, routing, depths=down and scene.search))
        if tries[0].size.real <= max(1000, 3 * tries[0].size.imag):
            return tries[0]
        return min(tries, key=lambda t: _ratio(t.size.real + PAGE * 1j * t.size.imag))

    @cached_property
    def _force(self) -> Ints:
        top = int(np.argmax(self._scene.having(Role.START)))
        return force(len(self._scene), self._tails, self._heads, top)

    @cached_property
    def _untangled(self) -> Ints:
        return untangled(self._force, self._tails, self._heads)

    @cached_property
    def _given(self) -> Ints:
        assert callable(self._layout)
        places, caller = [], Caller(explicit=True)
        for state in map(self._scene.state, range(len(self._scene))):
            place = caller.call(self._layout, state, "layout")
            listed = isinstance(place, (tuple, list, np.ndarray))
            pair = list(map(as_number, place)) if listed else []
            if len(pair) != 2 or not all(x is not None and -1e300 < x < 1e300 for x in pair):
                raise RenderError(
                    f"layout gave {brief(place)} for {brief(state)}; return two numbers, (x, y)"
                )
            places.append(complex(*map(float, place)))
        return np.array(places)


def _ratio(size: complex) -> float:
    """The longer side over the shorter."""
    return max(size.real / size.imag, size.imag / size.real)
