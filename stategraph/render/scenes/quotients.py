"""A quotient to be drawn: each node stands for many states, and each edge for many moves."""

import networkx as nx
import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import RenderOptionError
from stategraph.model.text import counted
from stategraph.render.scenes.graphs import DrawnGraph, without_goals
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import roles
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints

_ABOUT_SOLUTIONS = "solution", "solutions", "goal_distance", "doomed", "game"


def is_quotient(source: object) -> bool:
    if not isinstance(source, nx.Graph) or "quotient_of" not in source.graph:
        return False
    return all(isinstance(size, int) for _, size in source.nodes(data="size"))


class DrawnQuotient(DrawnGraph):
    """A path among the groups may be no path among the states, so it tells of no solution."""

    is_merged = True
    noun = "group"

    def __init__(self, graph: nx.Graph, arrays: Arrays, options: DrawOptions) -> None:
        asked = [options.view, options.highlight, options.color]
        if any(isinstance(value, str) and value in _ABOUT_SOLUTIONS for value in asked):
            raise RenderOptionError(
                "a path in a quotient need not be a real one, so its picture shows neither "
                "solutions nor distances to a goal; draw the graph itself for those"
            )
        self._sizes: list[int] = [size for _, size in graph.nodes(data="size")]
        self._moves: int = sum(count for _, _, count in graph.edges(data="count", default=0))
        self._has_classes = graph.graph["quotient_of"] == "classes"
        self._has_goal = arrays.goal
        super().__init__(without_goals(arrays), options, directed=True)

    @cached_property
    def roles(self) -> Ints:
        return np.asarray(super().roles | roles(GOAL=self._has_goal))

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
