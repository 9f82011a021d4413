"""Pictures: DOT through pydot, TikZ, Mermaid, GIF, the HTML explorer, and matplotlib charts.

A picture passes through these stages. Each imports only from those before it.

- ``style`` and ``geometry``: colours, fonts, text that is made to fit, and places in the plane.
- ``scenes``: what is shown. A view of a graph, a search tree or a path becomes a `Scene`.
- ``labels``: what is written in each node and on each line, and how much room that takes.
- ``layout``: where it goes. A scene gets a `BoxLayout` or a `PointLayout`.
- ``writers``: one for each format.

Start reading at ``drawing``. For a problem, `draw` explores it and wraps the result in a
`DrawnGraph`. A `PictureMaker`, in ``static``, takes that through the stages to a `Picture`, and
``printing`` fits it to a width if one was asked for. `Diagram` holds the picture, and picks the
writer by a file's extension. The explorer is written straight from the `DrawnGraph`. The grid
view has a `GridScene` in place of a `Scene`, and ``notebooks`` says what a cell's last line shows.
"""

from stategraph.render import notebooks  # noqa: F401 (it registers what notebooks show)
from stategraph.render.diagram import Diagram
from stategraph.render.drawing import draw
from stategraph.render.plots import plot, save_plot

__all__ = ["Diagram", "draw", "plot", "save_plot"]
