"""The costs of another tool's edges, from an attribute or from their labels."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import TypeAlias

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data
from stategraph.formats.tables.cost_columns import AS_ACTIONS, are_bits, find_costs
from stategraph.formats.tables.numerals import parse_number, without_unit
from stategraph.model.costs import Cost, check_cost
from stategraph.model.text import brief

Edge: TypeAlias = tuple[Hashable, Hashable, Data]

_EMPTY_WORD = {"ε", "ϵ", "λ"}


def edge_costs(
    edges: list[Edge], *, has_goal: bool, drawing: Collection[str]
) -> tuple[str, list[Cost]]:
    """The name of the attribute that holds the costs, and the cost of each edge.

    `drawing` names the attributes that only say how the format draws an edge.
    """
    name = _cost_name(edges, has_goal, drawing)
    given = [data.get(name, "") for _, _, data in edges]
    bare = without_unit({value.strip() for value in given if isinstance(value, str)} - {""})
    values = (bare.get(value.strip(), "") if isinstance(value, str) else value for value in given)
    return name, [_cost(value, name, edge) for value, edge in zip(values, edges, strict=True)]


def _cost_name(edges: list[Edge], has_goal: bool, drawing: Collection[str]) -> str:
    present = {name: None for _, _, data in edges for name in data}
    if "action" in present and "weight" in present:  # as a state graph has them
        return "weight"
    names = {name: name for name in present if name not in ("action", *drawing)}
    label = None if has_goal and _are_inputs(edges, _texts(edges, "label")) else "label"
    return find_costs(names, lambda name: _texts(edges, name), label) or "weight"


def _texts(edges: list[Edge], name: str) -> list[str]:
    return [str(data.get(name, "")).strip() for _, _, data in edges]


def _are_inputs(edges: list[Edge], labels: list[str]) -> bool:
    """Whether labels are what an automaton reads: bits, ε, or the same symbols at every state."""
    leaving: dict[Hashable, list[str]] = defaultdict(list)
    for (source, target, _), label in zip(edges, labels, strict=True):
        leaving[source] += map(str.strip, label.split(","))
        leaving.setdefault(target, [])
    alphabets = {tuple(sorted(symbols)) for symbols in leaving.values()}
    complete = len(alphabets) == 1 and all(len(set(one)) == len(one) > 1 for one in alphabets)
    return complete or are_bits(labels) or not all(map(_EMPTY_WORD.isdisjoint, alphabets))


def _cost(value: object, name: str, edge: Edge) -> Cost:
    if isinstance(value, str) and value and "," not in value:
        number = parse_number(value, ".")
        value = value if number is None else number
    if (type(value) is int or type(value) is float) and 0 <= value < float("inf"):
        return value
    if value == "" and name.lower() == "weight":  # Gephi and networkx leave out a weight of 1
        return 1
    where = f"the edge from {brief(edge[0])} to {brief(edge[1])}"
    if value == "":
        raise FormatError(f"{where} has no {name}, which holds the cost of others; give it one")
    if name == "label" and isinstance(value, str):
        raise FormatError(
            f"most labels are numbers, but that of {where} is {brief(value)}. If they are costs, "
            f"write each like 2.5, in one unit; {AS_ACTIONS}"
        )
    return check_cost(value, f"the {name} of {where}")
