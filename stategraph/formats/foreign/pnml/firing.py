"""The firing rule. What it runs on a marking is kept plain, so that it compiles."""

from collections import Counter
from collections.abc import Iterable, Mapping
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
    takes = _total(arc for arc in arcs if arc.kind == "input")
    gives = _total(arc for arc in arcs if arc.kind == "output")
    reads = [(arc.place, arc.weight) for arc in arcs if arc.kind == "read"]
    needs = (*takes.items(), *reads)
    changes = tuple((p, gives[p] - takes[p]) for p in takes | gives if gives[p] != takes[p])
    resets = {arc.place: gives[arc.place] for arc in arcs if arc.kind == "reset"}

    # The fewest tokens with which a place keeps the transition from firing
    blocking = [(arc.place, arc.weight) for arc in arcs if arc.kind == "inhibitor"]
    for place in filter(capacities.__contains__, gives):
        gain = gives[place] - takes[place]
        if gives[place] > capacities[place]:
            blocking.append((place, 0))
        elif gain > 0 and place not in resets:
            blocking.append((place, capacities[place] - gain + 1))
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


def _total(arcs: Iterable[Arc]) -> Counter[str]:
    weights = Counter[str]()
    for arc in arcs:
        weights[arc.place] += arc.weight
    return weights
