"""Pictures: DOT through pydot, TikZ, Mermaid, GIF, the HTML explorer, and matplotlib charts.

A picture passes through these stages. Each imports only from those before it.

- ``style``: colours, fonts, and text that is made to fit.
- ``scenes``: what is shown. A view of a graph, a search tree or a path becomes a `Scene`.
- ``labels``: what is written in each node and on each line, and how much room that takes.
- ``layout``: where it goes. A scene gets a `BoxLayout` or a `PointLayout`.
- ``writers``: one for each format.

``still`` joins the stages into a `Picture`, and ``printing`` fits one to a printed size. `Diagram`
picks the writer by a file's extension.
"""

from stategraph.render.diagram import Diagram
from stategraph.render.drawing import draw
from stategraph.render.plots import plot, save_plot

__all__ = ["Diagram", "draw", "plot", "save_plot"]
