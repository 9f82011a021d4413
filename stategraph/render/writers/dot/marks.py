"""Writes marks, each as a helper node, since Graphviz draws nodes in the order that it is given."""

from collections.abc import Iterable
from itertools import pairwise

from stategraph.render.labels import markup
from stategraph.render.layout.marks import Line, Mark, Patch, Raster, Text
from stategraph.render.writers.dot.builder import Attributes, DotBuilder, at

_ARROWHEAD = 10  # points, at an ``arrowsize`` of 1
_MOST_POINTS = 200  # in one edge, since Graphviz limits the length of a string


def add_marks(dot: DotBuilder, name: str, marks: Iterable[Mark], origin: complex = 0) -> None:
    """The nodes' names begin with "ncover" and `name`."""
    for number, mark in enumerate(marks):
        node = f"cover{name}_{number}"
        match mark:
            case Text():
                dot.note(node, mark.block, origin + mark.middle)
            case Raster():
                dot.note(node, markup.image(mark.image, mark.size), origin + mark.middle)
            case Patch():
                dot.outline(node, origin + mark.middle, mark.size, **_patch(mark))
            case Line():
                _add_line(dot, node, mark, origin)


def _patch(patch: Patch) -> Attributes:
    look: Attributes = {
        "style": patch.line,
        "color": patch.border or "none",
        "penwidth": patch.width,
    }
    if patch.fill:
        look |= {"style": f"filled,{patch.line}", "fillcolor": patch.fill}
    if patch.is_round:
        look["shape"] = "circle"
    return look


def _add_line(dot: DotBuilder, node: str, line: Line, origin: complex) -> None:
    """Edges from an unseen node to itself. They are drawn right after it."""
    points = [origin + point for point in line.points]
    dot.outline(node, points[0], 1 + 1j, style="invis")
    look: Attributes = {"color": line.color, "penwidth": round(line.width, 2), "style": line.line}
    tip = points[-1]
    if line.arrowhead:
        back = points[-2] - tip
        points[-1] += line.arrowhead * back / abs(back)
    for first in range(0, len(points) - 1, _MOST_POINTS):
        part = list(map(at, points[first : first + _MOST_POINTS + 1]))
        curves = " ".join([part[0], *(f"{a} {b} {b}" for a, b in pairwise(part))])
        if line.arrowhead and first + len(part) == len(points):
            size = round(line.arrowhead / _ARROWHEAD, 2)
            dot.edge(node, node, pos=f"e,{at(tip)} {curves}", dir="forward", arrowsize=size, **look)
        else:
            dot.edge(node, node, pos=curves, dir="none", **look)
