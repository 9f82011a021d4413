"""A quotient to be drawn: each node stands for many states, and each edge for many moves."""

import networkx as nx

from stategraph.model.text import counted
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.highlights import NO_HIGHLIGHT, Highlight
from stategraph.render.scenes.options import DrawOptions
from stategraph.space.arrays import Arrays


def is_quotient(source: object) -> bool:
    if not isinstance(source, nx.Graph) or "quotient_of" not in source.graph:
        return False
    return all(isinstance(size, int) for _, size in source.nodes(data="size"))


class DrawnQuotient(DrawnGraph):
    is_merged = True
    noun = "group"

    def __init__(self, graph: nx.Graph, arrays: Arrays, options: DrawOptions) -> None:
        self._sizes: list[int] = [size for _, size in graph.nodes(data="size")]
        self._moves: int = sum(count for _, _, count in graph.edges(data="count", default=0))
        self._has_classes = graph.graph["quotient_of"] == "classes"
        super().__init__(arrays, options, directed=True)

    def _states(self, number: int) -> str:
        if self._has_classes:
            return "1 class" if number == 1 else f"{number:,} classes"
        return counted(number, "state")

    def scores(self, number: int) -> str:
        found = " found" if self.arrays.truncated else ""
        return self._states(self._sizes[number]) + found

    def summary(self) -> list[str]:
        whole = f"{self._states(sum(self._sizes))} and {counted(self._moves, 'move')}"
        sentences = [f"{whole}, in {counted(len(self._sizes), 'group')}."]
        if self.options.labels:
            sentences.append("A count is of the moves one way.")
        if self.arrays.truncated:
            sentences.append("Truncated, so there may be more.")
        return sentences

    def _default_highlight(self) -> Highlight:
        """A path among the groups may be no path among the states."""
        return NO_HIGHLIGHT
