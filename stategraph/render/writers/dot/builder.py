"""The DOT that all pictures share."""

from typing import TYPE_CHECKING

from stategraph.render.labels import markup
from stategraph.render.style import palette
from stategraph.render.style.fonts import SANS
from stategraph.render.style.themes import Theme

if TYPE_CHECKING:
    import pydot

Attributes = dict[str, str | float]


class DotBuilder:
    """A pydot graph in the making. Nodes are named by number, never by a user's text.

    Graphviz keeps the places that it is given, unless `graph` names another ``layout``.
    """

    def __init__(
        self,
        caption: markup.Block,
        theme: Theme,
        graph: Attributes,
        nodes: Attributes,
        edges: Attributes,
    ) -> None:
        import pydot

        self._pydot = pydot
        self.graph: pydot.Dot = pydot.Dot("stategraph", graph_type="digraph")
        paper = "white" if theme.paper == palette.WHITE else theme.paper
        # The engine nop2 keeps the given places of nodes, and the given curves of edges.
        shared = {"layout": "nop2", "pad": 0.1, "margin": 0, "bgcolor": paper, "fontname": SANS}
        for name, value in (shared | graph | {"label": markup.label(caption)}).items():
            self.graph.set(name, value)
        font = {"fontname": SANS, "fontsize": 10}
        self.graph.set_node_defaults(**font | nodes)
        self.graph.set_edge_defaults(**font | {"color": theme.line} | edges)

    def node(self, name: int | str, **attributes: str | float) -> None:
        self.graph.add_node(self._pydot.Node(f"n{name}", None, **attributes))

    def edge(self, tail: int | str, head: int | str, **attributes: str | float) -> None:
        self.graph.add_edge(self._pydot.Edge(f"n{tail}", f"n{head}", None, **attributes))

    def note(self, name: str, block: markup.Block, place: complex) -> None:
        """Text that stands alone, over all that came before."""
        self.node(name, label=markup.label(block), pos=at(place), shape="plain", style="solid")

    def outline(self, name: str, place: complex, size: complex, **look: str | float) -> None:
        """A rectangle without text, unless `look` has another shape, over all that came before."""
        inches = {"width": round(size.real / 72, 4), "height": round(size.imag / 72, 4)}
        self.node(
            name, label='""', pos=at(place), fixedsize="true", **{"shape": "box"} | inches | look
        )

    def frame(self, number: int, name: markup.Block, margin: float, nodes: list[int]) -> None:
        """Have dot keep these nodes together, with room for a frame and a name."""
        label = markup.label(name)
        self._subgraph(
            self._pydot.Subgraph(f"cluster{number}", label=label, margin=margin, labeljust="l"),
            nodes,
        )

    def row(self, nodes: list[int]) -> None:
        """Have dot keep these nodes level."""
        self._subgraph(self._pydot.Subgraph(rank="same"), nodes)

    def _subgraph(self, group: "pydot.Subgraph", nodes: list[int]) -> None:
        for name in nodes:
            group.add_node(self._pydot.Node(f"n{name}"))
        self.graph.add_subgraph(group)


def at(place: complex) -> str:
    """A place as DOT writes it. Adding 0 turns -0.0 into 0.0."""
    return f"{round(place.real, 1) + 0:.8g},{round(place.imag, 1) + 0:.8g}"


def straight(start: complex, end: complex) -> str:
    """The ``pos`` of a straight edge: a Bézier curve whose control points are its ends."""
    a, b = at(start), at(end)
    return f"{a} {a} {b} {b}"
