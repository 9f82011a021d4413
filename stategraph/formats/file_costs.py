"""The costs in a file: `cost_field`, with numeric labels as the last resort.

Whoever loads a file may never have looked inside it. So before every move is given the cost 1, any
numbers that could be costs are an error.
"""

import re
from collections.abc import Mapping

from stategraph.errors import Advice, FormatError, option
from stategraph.formats.numerals import are_amounts, is_amount
from stategraph.model.costs import (
    NO_WEIGHT,
    cost_field,
    is_cost_name,
    is_default_weight,
    plain_name,
    rival_costs,
)
from stategraph.model.explicit import LIKE_PROBABILITY
from stategraph.model.text import brief

_END = "(source|target|from|to|start|end)"
ROW_NUMBER = re.compile("(edge|link|row)?(id|no|nr|index|key)?|unnamed0")
"""The names of a column that only numbers the edges. The empty name is one."""
NO_COST = re.compile(
    f"{ROW_NUMBER.pattern}|(su|uu|osm)id|{_END}(id|index|port|handle)"
    "|label|type|kind|group|class|category|directed|selected|start|end|timestamp|date|year"
    f"|{_END}[xyz]|[xyz][012]|{_END}?(lat|latitude|lon|lng|longitude)"
    "|alpha|zorder|curvature|curveness|.*(colou?r|width|size|thickness|opacity|betweenness)"
)
"""The names of numbers that identify, date, place or draw an edge."""

_BITS = re.compile(r"[01](?:\s*[,/]\s*[01])*")
_ONES = {"", "1", "1.0"}

_GAPS = {"None", "null", "NULL", "nan", "NaN", "NA", "inf"}


def find_costs(fields: Mapping[str, list[str]], label: str | None) -> str | None:
    """The name of the field that holds the costs, or `None` if every move costs 1.

    `fields` has the text that each edge holds under each name. `label` is the field that holds the
    actions, unless it turns out to hold the costs.

    >>> find_costs({"road": ["E60"], "label": ["5"]}, "label")
    'label'
    """
    if "cost" in map(plain_name, fields):
        # Gephi adds its weight of 1 even to edges that have a cost.
        fields = {
            name: fields[name] for name in fields if not is_default_weight(name, fields[name])
        }
    found = cost_field(fields)
    if found is None:
        if label is not None and label in fields:
            check_are_no_inputs(label, fields[label])
            if are_amounts(fields[label]):
                return label
        _check_no_cost_is_missed(fields)
    elif is_default_weight(found, fields[found]):
        for name, cells in fields.items():
            if plain_name(name) == "label" and _has_numbers(cells):
                raise rival_costs(found, name)
    return found


def costs_or_not(field: str | int) -> Advice:
    return "If they are the costs, pass ", option("weight", field), "; if not, pass ", NO_WEIGHT


def are_bits(labels: list[str]) -> bool:
    """Whether the labels could be the inputs of an automaton that reads 0 and 1."""
    return "0" in "".join(labels) and all(map(_BITS.fullmatch, filter(None, labels)))


def have_outputs(labels: list[str]) -> bool:
    """Whether every label could be a Mealy machine's ``input/output``."""
    return any(labels) and all("/" in label for label in labels if label)


def check_are_no_inputs(field: str | int, labels: list[str]) -> None:
    """Refuse to take labels for costs if they could as well be a machine's inputs."""
    if are_bits(labels):
        raise FormatError("its labels, 0 and 1, could be costs or actions. ", *costs_or_not(field))
    if have_outputs(labels) and are_amounts(labels):
        example = next(filter(None, labels))
        raise FormatError(
            f"its labels, such as {brief(example)}, could be fractions or a Mealy machine's "
            "inputs and outputs. ",
            *costs_or_not(field),
        )


def _check_no_cost_is_missed(fields: Mapping[str, list[str]]) -> None:
    plain_names = set(map(plain_name, fields))
    # A lone g or z may be anything, but x and y are a position, and r, g and b a colour.
    drawing: set[str] = set()
    if plain_names.issuperset("xy"):
        drawing.update("xyz")
    if plain_names.issuperset("rgb"):
        drawing.update("rgba")
    for name, cells in fields.items():
        if is_cost_name(name) and (gaps := _GAPS.intersection(cells)):
            raise FormatError(
                f"its edges have {min(gaps)} under {name!r}, and no number. Fill in the costs, or "
                "let every move cost 1 with ",
                NO_WEIGHT,
            )
        plain = plain_name(name)
        is_candidate = plain not in drawing and not NO_COST.fullmatch(plain)
        # A reward of 1 at the goal, with blanks elsewhere, is not the same as a cost of 1.
        if is_candidate and (are_amounts(cells) if plain == "reward" else _has_numbers(cells)):
            fault = f"its edges have numbers under {name!r}. "
            if plain in LIKE_PROBABILITY:
                fault += "If they are probabilities, rename that 'probability'. "
            raise FormatError(fault, *costs_or_not(name))


def _has_numbers(cells: list[str]) -> bool:
    """Whether at least half of the cells that are not blank are numbers, and not all are 1."""
    filled = list(filter(None, cells))
    return 2 * sum(map(is_amount, filled)) >= len(filled) and not _ONES.issuperset(filled)
