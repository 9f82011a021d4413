"""The costs of another tool's edges, from an attribute or from their labels."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import NamedTuple, TypeAlias

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data
from stategraph.formats.tables.cost_columns import AS_ACTIONS, are_bits, find_costs, have_outputs
from stategraph.formats.tables.numerals import parse_number, without_unit
from stategraph.model.costs import Cost, check_cost
from stategraph.model.text import brief

Edge: TypeAlias = tuple[Hashable, Hashable, Data]

_EMPTY_WORD = {"ε", "ϵ", "λ"}


class Marks(NamedTuple):
    """Whether a file marks a start, as any automaton has, and a goal, as an acceptor has."""

    start: bool
    goal: bool


def edge_costs(edges: list[Edge], marks: Marks, drawing: Collection[str]) -> tuple[str, list[Cost]]:
    """The name of the attribute that holds the costs, and the cost of each edge.

    `drawing` names the attributes that only say how the format draws an edge.
    """
    name = _cost_name(edges, marks, drawing)
    given = [data.get(name, "") for _, _, data in edges]
    bare = without_unit({value.strip() for value in given if isinstance(value, str)} - {""})
    values = (bare.get(value.strip(), "") if isinstance(value, str) else value for value in given)
    return name, [_cost(value, name, edge) for value, edge in zip(values, edges, strict=True)]


def _cost_name(edges: list[Edge], marks: Marks, drawing: Collection[str]) -> str:
    present = {name: None for _, _, data in edges for name in data}
    if "action" in present and "weight" in present:  # as a state graph has them
        return "weight"
    names = {name: name for name in present if name not in ("action", *drawing)}
    labels = _texts(edges, "label")
    label = None if any(labels) and _are_inputs(edges, labels, marks) else "label"
    name = find_costs(names, lambda name: _texts(edges, name), label) or "weight"
    if name == "label":
        _check_it_is_no_machine(edges, labels, marks)
    return name


def _check_it_is_no_machine(edges: list[Edge], labels: list[str], marks: Marks) -> None:
    """A Moore machine has no goal to tell it by, and a Mealy machine may leave an output out."""
    could_be_one = marks.start or any("/" in label for label in labels)
    if could_be_one and _is_complete(edges, labels):
        raise FormatError(
            "every state has the same numbers in its labels, which could be costs or a machine's "
            f"inputs. If they are costs, name them cost; {AS_ACTIONS}"
        )


def _texts(edges: list[Edge], name: str) -> list[str]:
    return [str(data.get(name, "")).strip() for _, _, data in edges]


def _are_inputs(edges: list[Edge], labels: list[str], marks: Marks) -> bool:
    """Whether labels are what an automaton reads, even if they look like numbers."""
    if have_outputs(labels):
        return _is_complete(edges, labels) or (marks.goal and are_bits(labels))
    if marks.goal:
        has_empty_word = any(not _EMPTY_WORD.isdisjoint(_symbols(each)) for each in set(labels))
        return has_empty_word or are_bits(labels) or _is_complete(edges, labels)
    return marks.start and are_bits(labels) and _is_complete(edges, labels)


def _symbols(label: str) -> list[str]:
    """An edge may stand for several moves."""
    return [symbol.strip() for symbol in label.replace("\n", ",").split(",")]


def _is_complete(edges: list[Edge], labels: list[str]) -> bool:
    """Whether every state has one move for each of the same two or more inputs."""
    leaving: dict[Hashable, list[str]] = defaultdict(list)
    for (source, target, _), label in zip(edges, labels, strict=True):
        leaving[source] += (symbol.partition("/")[0].strip() for symbol in _symbols(label))
        leaving.setdefault(target, [])
    alphabets = {tuple(sorted(inputs)) for inputs in leaving.values()}
    return len(alphabets) == 1 and all(len(set(one)) == len(one) > 1 for one in alphabets)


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
