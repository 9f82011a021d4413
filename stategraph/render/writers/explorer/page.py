"""Puts the explorer's sources and a graph's data into one page."""

import html
import json
from importlib.resources import files
from string import Template

from stategraph.errors import RenderError, RenderOptionError, option
from stategraph.render.scenes import views
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.options import DROP_VIEW
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.style.text import printable
from stategraph.render.writers.explorer.data import graph_data, search_data
from stategraph.traversal import Trace

MOST_ELEMENTS = 1_200_000
"""The most nodes plus lines in an explorer."""
_MOST_INLINE = 20_000_000  # letters

_SCRIPTS = (  # they are joined into one module, in this order
    "graph", "positions", "states", "finding", "shapes", "painting", "legend", "map",
    "starts", "game", "opponent", "dice", "panel", "search", "sharing", "main",
)  # fmt: skip


class InlinePage:
    """A page that a notebook shows in a frame. Its script cannot reach the notebook from there."""

    def __init__(self, page: str, height: int) -> None:
        if not isinstance(height, int) or height < 100:
            raise RenderOptionError(f"height is a number of pixels, 100 or more, not {height!r}")
        if len(page) > _MOST_INLINE:
            raise RenderError(
                f"this explorer takes {len(page) / 1e6:.0f} MB, and a notebook is given at most "
                f"{_MOST_INLINE / 1e6:.0f}; save it as an .html file"
            )
        self._page = page
        self._height = height

    def _repr_html_(self) -> str:
        return (
            '<iframe title="State space explorer" '
            'sandbox="allow-scripts allow-forms allow-downloads" '
            f'style="width: 100%; height: {self._height}px; border: 1px solid #ddd" '
            f'srcdoc="{html.escape(self._page)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<The explorer, which a notebook shows>"


def explorer_page(drawn: DrawnGraph, trace: Trace | None = None) -> str:
    """The explorer of a whole graph or tree. With a trace, it steps through the search."""
    options = drawn.options
    if options.view not in ("auto", "full") or options.around is not None:
        advice = DROP_VIEW, ", or save this as .svg"
        raise RenderOptionError("the explorer holds the whole graph; ", *advice)
    try:
        scene = views.scene_of(drawn, MOST_ELEMENTS)
    except views.ViewTooLarge:
        raise RenderError(
            f"{drawn.count(len(drawn.arrays))} and their edges are too many for the explorer, "
            f"which holds {MOST_ELEMENTS:,} in all; explore with ",
            option("max_states"),
            ", or save a summary as .svg",
        ) from None
    data = graph_data(drawn, scene)
    if isinstance(drawn, DrawnTree):
        data |= search_data(drawn, trace)
    source = files(__package__).joinpath
    return Template(source("page.html").read_text("utf-8")).substitute(
        title=html.escape(printable(options.heading(drawn.title) or "State space")),
        theme=options.theme,
        style=source("explorer.css").read_text("utf-8"),
        script="\n".join(source(f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
        # With no "<" in it, a user's text can neither end the element nor open a comment.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )
