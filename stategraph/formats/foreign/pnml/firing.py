"""The firing rule. What it runs on a marking is kept plain, so that it compiles."""

from collections.abc import Iterator, Mapping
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
    needs = (*takes.items(), *_weights(arcs, "read"))
    gains = {place: gives.get(place, 0) - takes.get(place, 0) for place in takes | gives}
    changes = tuple((place, gain) for place, gain in gains.items() if gain)
    resets = {place: gives.get(place, 0) for place, _ in _weights(arcs, "reset")}
    refills = tuple(resets.items())
    # For each place that can keep the transition from firing, the fewest tokens with which it does
    thresholds = (*_weights(arcs, "inhibitor"), *_overflows(capacities, gives, gains, resets))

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


def _overflows(
    capacities: Mapping[str, int], gives: Marking, gains: Marking, resets: Marking
) -> Iterator[tuple[str, int]]:
    """The places that a firing could overfill, each with the fewest tokens at which it would."""
    for place in filter(capacities.__contains__, gives):
        if gives[place] > capacities[place]:
            yield place, 0
        elif gains[place] > 0 and place not in resets:
            yield place, capacities[place] - gains[place] + 1


def _weights(arcs: list[Arc], kind: ArcKind) -> list[tuple[str, int]]:
    return [(arc.place, arc.weight) for arc in arcs if arc.kind == kind]


def _total(arcs: list[Arc], kind: ArcKind) -> dict[str, int]:
    """For each place, the sum of the weights of its arcs of one kind."""
    totals: dict[str, int] = {}
    for place, weight in _weights(arcs, kind):
        totals[place] = totals.get(place, 0) + weight
    return totals
