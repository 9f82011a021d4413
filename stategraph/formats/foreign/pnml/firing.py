"""The firing rule. What it runs on a marking is kept plain, so that it compiles."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from stategraph.model import Rule

Marking: TypeAlias = dict[str, int]
ArcKind: TypeAlias = Literal["input", "output", "read", "inhibitor", "reset"]


class Arc(NamedTuple):
    """An arc as its transition sees it."""

    kind: ArcKind
    place: str
    weight: int


def firing_rule(name: str, arcs: list[Arc], capacities: Mapping[str, int]) -> Rule[Marking]:
    """A transition takes its inputs, empties the places that it resets, and gives its outputs.

    Every arc is tested on the marking before the firing, and a capacity on the marking after it.
    """
    takes = _total(arcs, "input")
    gives = _total(arcs, "output")
    reads = [(arc.place, arc.weight) for arc in arcs if arc.kind == "read"]
    needs = (*takes.items(), *reads)
    gains = {place: gives.get(place, 0) - takes.get(place, 0) for place in takes | gives}
    changes = tuple((place, gain) for place, gain in gains.items() if gain)
    resets = {arc.place: gives.get(arc.place, 0) for arc in arcs if arc.kind == "reset"}

    # The fewest tokens with which a place keeps the transition from firing
    blocking = [(arc.place, arc.weight) for arc in arcs if arc.kind == "inhibitor"]
    for place in filter(capacities.__contains__, gives):
        if gives[place] > capacities[place]:
            blocking.append((place, 0))
        elif gains[place] > 0 and place not in resets:
            blocking.append((place, capacities[place] - gains[place] + 1))
    thresholds = tuple(blocking)
    refills = tuple(resets.items())

    def fire(marking: Marking) -> Marking | None:
        for place, tokens in needs:
            if marking[place] < tokens:
                return None
        for place, tokens in changes:
            marking[place] += tokens
        return marking

    def fire_extended(marking: Marking) -> Marking | None:
        for place, tokens in thresholds:
            if marking[place] >= tokens:
                return None
        if fire(marking) is None:
            return None
        for place, tokens in refills:
            marking[place] = tokens
        return marking

    return Rule(name, fire_extended if thresholds or refills else fire)


def _total(arcs: list[Arc], kind: ArcKind) -> dict[str, int]:
    """For each place, the sum of the weights of its arcs of one kind."""
    weights: dict[str, int] = {}
    for arc in arcs:
        if arc.kind == kind:
            weights[arc.place] = weights.get(arc.place, 0) + arc.weight
    return weights
