"""Attribute dicts that also carry what networkx's writers would refuse as attributes.

networkx makes a relabelled, reversed or copied graph by passing on the dicts of the old one. So
whatever rides on them goes along, under any names of the nodes.
"""

import dataclasses
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

from stategraph.model.runner import Label
from stategraph.space.origin import Origin, Originals

Target = TypeVar("Target", bound=Hashable)
Placed = tuple[int, Label]
"""A move's place among all those from its state, and its action and cost."""


class EdgeData(dict[str, Any]):
    """An edge from a state that has parallel moves. It holds the moves that it stands for."""

    moves: tuple[Placed, ...] = ()

    def copy(self) -> "EdgeData":
        return edge_data(self, self.moves)

    @property
    def intact(self) -> bool:
        """Whether its action and weight are still those of its cheapest move."""
        return bool(self.moves) and (self.get("action"), self.get("weight")) == _best(self.moves)


def edge_data(attributes: dict[str, Any], moves: Iterable[Placed]) -> EdgeData:
    data = EdgeData(attributes)
    data.moves = tuple(moves)
    return data


def edges_of(moves: Iterable[tuple[Target, Label]]) -> dict[Target, EdgeData]:
    """The edge to each target of one state's moves."""
    placed: dict[Target, list[Placed]] = {}
    for place, (target, label) in enumerate(moves):
        placed.setdefault(target, []).append((place, label))
    best = {target: _best(held) for target, held in placed.items()}
    return {t: edge_data({"action": a, "weight": c}, placed[t]) for t, (a, c) in best.items()}


def _best(moves: Iterable[Placed]) -> Label:
    return min((label for _, label in moves), key=lambda label: label.cost)


class GraphData(dict[str, Any]):
    """A graph's attributes, with those facts of its origin that do not depend on its nodes."""

    origin = Origin()

    def update(self, *others: Any, **attributes: Any) -> None:
        super().update(*others, **attributes)
        if others and isinstance(others[0], GraphData):
            self.origin = others[0].origin

    def remember(self, origin: Origin) -> None:
        self.origin = dataclasses.replace(
            origin, problem=None, engine=None, keyed=False, thaw=Originals(), classes={}
        )
