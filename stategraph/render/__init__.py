"""Pictures: DOT through pydot, charts through matplotlib, and the HTML explorer.

A graph or a tree is a *subject*. A view of it is a *scene*, which an *arranger* lays out, and
`Boards` or `Points` then paints as DOT. Graphviz turns that into a file in a child process.
"""

from stategraph.render.arranging import LAYOUTS
from stategraph.render.diagram import Diagram, format_of
from stategraph.render.drawing import draw
from stategraph.render.options import COLORS, VIEWS
from stategraph.render.plots import KINDS, plot, save_plot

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
