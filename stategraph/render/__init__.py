"""Pictures: DOT through pydot, charts through matplotlib, and the HTML explorer.

A graph or a tree is a *drawn*. A view of it is a *scene*, which an *arranger* lays out, and
`BoxLayout` or `PointLayout` then paints as DOT. Graphviz turns that into a file in a child process.
"""

from stategraph.render.diagram import Diagram, format_of
from stategraph.render.drawing import draw
from stategraph.render.layout.arranging import LAYOUTS
from stategraph.render.plots import KINDS, plot, save_plot
from stategraph.render.scenes.options import COLORS, VIEWS

__all__ = [
    "COLORS",
    "KINDS",
    "LAYOUTS",
    "VIEWS",
    "Diagram",
    "draw",
    "format_of",
    "plot",
    "save_plot",
]
