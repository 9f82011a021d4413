"""Which attribute of another tool's edges holds their costs."""

import re
from typing import Any, TypeAlias

from stategraph.errors import FormatError
from stategraph.formats.contents import Data
from stategraph.formats.numerals import as_number, is_amount, without_unit
from stategraph.model.costs import Cost, check_cost
from stategraph.model.text import brief

Edge: TypeAlias = tuple[Any, Any, Data]

_NAMES = "cost", "weight", "distance", "length"
_BITS = re.compile(r"[01](?:\s*[,/]\s*[01])*")
_AS_ACTIONS = "if labels are actions, give the edges a cost (in DOT, edge [cost=1])"


def edge_costs(edges: list[Edge], *, is_automaton: bool) -> tuple[str, list[Cost]]:
    """The attribute's name, and the cost of each edge."""
    name = _cost_name(edges, is_automaton)
    given = [data.get(name, "") for _, _, data in edges]
    bare = without_unit({value.strip() for value in given if isinstance(value, str)} - {""})
    values = (bare.get(value.strip(), "") if isinstance(value, str) else value for value in given)
    return name, [_cost(value, name, edge) for value, edge in zip(values, edges, strict=True)]


def are_amounts(labels: list[str]) -> bool:
    """Whether most of the labels that are not blank are numbers, with or without a unit."""
    amounts = set(filter(is_amount, set(labels)))
    return 2 * sum(map(amounts.__contains__, labels)) > sum(map(bool, labels))


def _cost_name(edges: list[Edge], is_automaton: bool) -> str:
    present = {name for _, _, data in edges for name in data if isinstance(name, str)}
    if {"action", "weight"} <= present:  # as a state graph has them
        return "weight"
    for wanted in _NAMES:
        if found := sorted(name for name in present if name.lower() == wanted):
            return found[-1]
    labels = [str(data.get("label", "")).strip() for _, _, data in edges]
    if "0" in "".join(labels) and all(map(_BITS.fullmatch, filter(None, labels))):
        if is_automaton:
            return "weight"
        raise FormatError(
            "its labels, 0 and 1, could be costs or actions. If they are costs, name them cost; "
            + _AS_ACTIONS
        )
    return "label" if are_amounts(labels) else "weight"


def _cost(value: Any, name: str, edge: Edge) -> Cost:
    if isinstance(value, str) and value and "," not in value:
        number = as_number(value, ".")
        value = value if number is None else number
    if type(value) in (int, float) and 0 <= value < float("inf"):
        return value  # type: ignore[no-any-return]
    if value == "" and name.lower() == "weight":  # Gephi and networkx leave out a weight of 1
        return 1
    where = f"the edge from {brief(edge[0])} to {brief(edge[1])}"
    if value == "":
        raise FormatError(f"{where} has no {name}, which holds the cost of others; give it one")
    if name == "label" and isinstance(value, str):
        raise FormatError(
            f"most labels are numbers, but that of {where} is {brief(value)}. If they are costs, "
            f"write each like 2.5, in one unit; {_AS_ACTIONS}"
        )
    return check_cost(value, f"the cost of {where}")
