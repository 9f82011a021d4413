"""Tidy trees of boxes: growing down, growing another way, or cut into columns."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, starmap

import numpy as np

from stategraph.render.geometry import (
    Floats,
    Sizes,
    curve,
    extent,
    heading,
    is_sideways,
    transposed,
)
from stategraph.render.layout import layers
from stategraph.render.layout.routes import BoxGraph, Route, Routing
from stategraph.render.scenes.options import Direction
from stategraph.render.scenes.scene import Scene

_ROW_NAMES = 64  # the width for them, on the left of a tree
_MOST_STRAIGHT = 4  # labelled lines from one node of a game's tree
_LABEL_AT = 0.55  # of the way along such a line
_LINE_GAP = 5  # between lines that run side by side


class TreePlacer:
    def __init__(self, scene: Scene, graph: BoxGraph) -> None:
        self._scene = scene
        self._graph = graph

    def routings(self, *, tight: bool = False) -> Iterator[Routing]:
        """A tree that grows down; then the ways that may suit it better, or if `tight` all ways.

        A scene that has a direction has only that way.
        """
        scene = self._scene
        if scene.direction:
            yield self._growing(scene.direction, tight=tight)
            return
        down = self._growing("down", tight=tight)
        yield down
        size = extent(down.places, self._graph.sizes)
        is_wide = size.real > max(1000, 3 * size.imag)
        if (tight or is_wide) and not scene.is_stacked:
            yield self._growing("right", tight=tight)
        is_tall = size.imag > max(1200, 2 * size.real)
        if (tight or is_tall) and scene.is_search:
            for columns in range(2, min(scene.rows.max() // 3, 12)):
                yield self._in_columns(down, columns)

    def _growing(self, direction: Direction, *, tight: bool) -> Routing:
        """A tree that grows sideways mirrors one with each width and height swapped."""
        sizes = self._graph.sizes
        labels = self._graph.labels
        if is_sideways(direction):
            down = self._downward(-transposed(sizes), -transposed(labels.horizontal), tight=tight)
            down = down._replace(row_places=None)
        else:
            down = self._downward(sizes, labels.vertical, tight=tight)
        turn = partial(heading, direction=direction)
        routes = [route.mapped(turn) for route in down.routes]
        row_places = None if down.row_places is None else turn(down.row_places)
        return Routing(turn(down.places), routes, row_places)

    def _downward(self, sizes: Sizes, labels: Sizes, *, tight: bool) -> Routing:
        """A tidy tree with its root on top.

        Between two rows, lines first *fan* out from each parent. Then each runs straight down to
        its child in a *stem*, which holds its label. So labels are as far apart as children are.
        """
        rows = self._scene.rows
        tails, heads = self._scene.lines.ends
        is_straight = self._scene.is_game and self._has_room_for_straight_lines(labels)
        breadths = self._breadths(sizes, labels / _LABEL_AT if is_straight else labels)
        x = layers.tidy(rows, tails, heads, (breadths + (5 if tight else 10)).tolist())
        # For each node, how far to the side its farthest child is.
        spans = np.zeros(len(rows))
        np.maximum.at(spans, tails, np.abs(x[heads] - x[tails]))
        # For each row: its tallest box, the tallest label above it, and the widest span above it.
        heights, label_heights, widest = np.zeros((3, rows.max() + 1))
        np.maximum.at(heights, rows, sizes.imag)
        np.maximum.at(label_heights, rows[heads], labels.imag)
        np.maximum.at(widest, rows[heads], spans[tails])
        # A wider fan is taller, or its lines would run nearly level.
        if tight:
            fans = np.clip(widest / 12, 7, 30)
            stems = np.where(label_heights > 0, label_heights + 10, 7)
        else:
            fans = np.clip(widest / 6, 15, 60)
            stems = np.where(label_heights > 0, label_heights + 13, 8)
        if is_straight:
            stems += 8  # room for the stroke through a pruned line
        arrowhead = 8 if tight else 10  # the room below a label
        tops = np.cumsum(heights + stems + fans) - heights  # measured downward
        places = x - 1j * (tops[rows] + sizes.imag / 2)
        routes = []
        for tail, head in zip(tails, heads, strict=True):
            row = rows[head]
            start = places[tail] - 0.5j * sizes[tail].imag
            end = places[head] + 0.5j * sizes[head].imag
            if is_straight:
                routes.append(Route(curve(start, end), start + _LABEL_AT * (end - start)))
                continue
            # Lines leave a parent apart, so that arrows back to it can be seen.
            reach = sizes[tail].real * 0.3
            start += reach * (x[head] - x[tail]) / max(spans[tail], reach)
            knee = end + 1j * stems[row]
            middle = (knee.imag - (tops[row - 1] + heights[row - 1])) / 2
            samples = curve(start, complex(start.real, middle), complex(end.real, middle), knee)
            routes.append(Route(samples, end + 1j * (arrowhead + label_heights[row] / 2), end))
        left = (x - breadths / 2).min() - _ROW_NAMES / 2 - 4
        return Routing(places, routes, left - 1j * (tops + heights / 2))

    def _has_room_for_straight_lines(self, labels: Sizes) -> bool:
        """In a wider fan, a label would lie on the lines beside its own."""
        labelled = self._graph.tails[labels != 0]
        return bool(np.bincount(labelled).max(initial=0) <= _MOST_STRAIGHT)

    def _in_columns(self, tree: Routing, columns: int) -> Routing:
        """A downward tree cut into columns, which read like a newspaper's.

        The lines that are cut run up the gutter side by side, and so do not cross.
        """
        assert tree.row_places is not None
        rows = self._scene.rows
        sizes, _, heads, *_ = self._graph
        places = tree.places.copy()
        row_places = tree.row_places.copy()
        routes = tree.routes.copy()
        breadths = self._breadths(sizes, self._graph.labels.vertical)
        count = len(row_places)
        # These three are of the column before.
        right = bottom = 0.0
        old_shift = 0j
        for first, stop in pairwise([*range(0, count, math.ceil(count / columns)), count]):
            in_column = (rows >= first) & (rows < stop)
            cut = sorted(np.flatnonzero(rows[heads] == first), key=lambda n: places[heads[n]].real)
            left = right + _LINE_GAP * len(cut) + 14
            shift = left + _ROW_NAMES - (places.real - breadths / 2)[in_column].min()
            shift -= 1j * (places.imag + sizes.imag / 2)[in_column].max()
            places[in_column] += shift
            names = row_places[first:stop]
            names[:] = left + _ROW_NAMES / 2 + 1j * (names + shift).imag
            for line in np.flatnonzero(in_column[heads]):
                routes[line] = routes[line].mapped(shift.__add__)
            for from_left, line in enumerate(cut):
                start = tree.routes[line].samples[0] + old_shift
                knee = routes[line].samples[-1]
                # The leftmost line goes outermost round the old column, and innermost over the new.
                from_right = len(cut) - 1 - from_left
                x = right + 14 + _LINE_GAP * from_right
                low = bottom - 14 - _LINE_GAP * from_right
                high = knee.imag + 12 + _LINE_GAP * from_left
                corners = (start.real, low), (x, low), (x, high), (knee.real, high)
                lead = start, *starmap(complex, corners)
                routes[line] = routes[line]._replace(samples=curve(knee + 2j, knee), lead=lead)
            right = (places.real + breadths / 2)[in_column].max()
            bottom = (places.imag - sizes.imag / 2)[in_column].min()
            old_shift = shift
        return Routing(places, routes, row_places)

    def _breadths(self, sizes: Sizes, labels: Sizes) -> Floats:
        """In a tree, each box's width, or that of the label above it."""
        breadths = sizes.real.copy()
        np.maximum.at(breadths, self._graph.heads, labels.real)
        return breadths
