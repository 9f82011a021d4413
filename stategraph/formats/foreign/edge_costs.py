"""The costs of another tool's edges, from an attribute or from their labels.

A label such as 1 may be a cost, or the input that an automaton reads. So labels are costs only if
the file does not look like an automaton.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import NamedTuple, TypeAlias

from stategraph.errors import FormatError
from stategraph.formats.file_costs import are_bits, costs_or_not, find_costs, have_outputs
from stategraph.formats.file_graph import Data, without
from stategraph.formats.numerals import parse_number, without_unit
from stategraph.formats.options import Column
from stategraph.model.costs import NO_WEIGHT, Cost, cost_field
from stategraph.model.explicit import edge_cost, edge_text, missing_cost
from stategraph.model.text import brief

Edge: TypeAlias = tuple[Hashable, Hashable, Data]

_EMPTY_WORD = {"ε", "ϵ", "λ"}


class Marks(NamedTuple):
    """Whether a file marks a start, as any automaton has, and a goal, as an acceptor has."""

    start: bool
    goal: bool


def cost_name(
    edges: list[Edge], marks: Marks, drawing: Collection[str], weight: Column | None
) -> str | None:
    """The name of the attribute that holds the costs, or `None` if every move costs 1.

    `drawing` names the attributes that only say how the format draws an edge.
    """
    names = dict.fromkeys(name for _, _, data in edges for name in data)
    fields = {name: [str(data.get(name, "")).strip() for _, _, data in edges] for name in names}
    if weight is not None:
        return cost_field(fields, weight)
    labels = fields.get("label", [])
    are_inputs = any(labels) and _are_inputs(edges, labels, marks)
    name = find_costs(without(fields, "action", *drawing), None if are_inputs else "label")
    if name == "label":
        _check_it_is_no_machine(edges, labels, marks)
    return name


def edge_costs(edges: list[Edge], name: str | None) -> list[Cost]:
    """The cost of each edge, from the attribute of this name."""
    if name is None:
        return [1] * len(edges)
    values = [data.get(name, "") for _, _, data in edges]
    numerals = without_unit({value.strip() for value in values if isinstance(value, str)} - {""})
    costs = []
    for (source, target, _), value in zip(edges, values, strict=True):
        if isinstance(value, str):
            value = _number(numerals.get(value.strip(), ""), name, source, target)
        costs.append(edge_cost(source, target, name, value))
    return costs


def _check_it_is_no_machine(edges: list[Edge], labels: list[str], marks: Marks) -> None:
    """A Moore machine has no goal to tell it by, and a Mealy machine may leave an output out."""
    could_be_one = marks.start or any("/" in label for label in labels)
    if could_be_one and _is_complete(edges, labels):
        raise FormatError(
            "every state has the same numbers in its labels, which could be costs or a machine's "
            "inputs. ",
            *costs_or_not("label"),
        )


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
    alphabet = alphabets.pop()
    return not alphabets and len(set(alphabet)) == len(alphabet) > 1


def _number(text: str, name: str, source: Hashable, target: Hashable) -> Cost | str:
    """The number that an attribute's text spells, or else the text."""
    # These formats write a decimal point, so a comma more likely separates two labels.
    number = None if "," in text else parse_number(text, ".")
    if number is not None:
        return number
    if not text and name.lower() == "weight":  # Gephi and networkx leave out a weight of 1
        return 1
    if not text:
        raise FormatError(*missing_cost(source, target, name))
    if name == "label":
        raise FormatError(
            f"most labels are numbers, but that of {edge_text(source, target)} is "
            f"{brief(text)}. If they are costs, write each like 2.5, in one unit; if they are "
            "actions, pass ",
            NO_WEIGHT,
        )
    return text
