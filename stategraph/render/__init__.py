"""Pictures: DOT through pydot, TikZ, Mermaid, GIF, the HTML explorer, and matplotlib charts.

This is the road from ``draw(problem, "x.svg")`` to the file:

``drawing``   checks the options, explores the problem, and returns a lazy `Diagram`
``scenes/``   wraps the arrays as a `DrawnGraph`, from which a view picks a `Scene` to show
``labels/``   writes and measures the boxes, the labels of moves and the caption
``layout/``   places them; its `Arranger` chooses among rows, force, grids and points
``static``    joins a scene, its layout and its caption as a `Picture`
``printing``  tries tighter layouts, if the picture must fit a width
``writers/``  writes the picture as DOT, and has Graphviz turn that into SVG
"""

from stategraph.render.diagram import Diagram
from stategraph.render.drawing import draw
from stategraph.render.plots import plot, save_plot

__all__ = ["Diagram", "draw", "plot", "save_plot"]
