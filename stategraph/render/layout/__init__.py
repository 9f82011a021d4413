"""Where things go. Places and sizes are complex numbers, as `render.geometry` explains.

Start at `arranging`, which chooses among the layouts. `point_layout` places nodes as if they took
no room, by `stress`, `layers` or the user's own places. `box_layout` makes room for boxes and
labels, and `routes` leads the lines between them. A path is a `strip`, a huge graph is `bars`, and
the grid view is `maps`. `frames` and `annotations` add `marks` around and beside the nodes.
The result is one of the classes in `placement`, which with a caption is a `picture`.
"""
