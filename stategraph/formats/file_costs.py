"""The costs in a file: `cost_field`, with numeric labels as the last resort.

Unlike a graph in memory, a file has numbers that its reader may never have looked at. So before
every move is given the cost 1, any numbers that could be costs are an error.
"""

import re
from collections.abc import Callable, Collection

from stategraph.errors import Advice, FormatError, option
from stategraph.formats.numerals import are_amounts, is_amount
from stategraph.model.costs import (
    COST_NAME,
    NO_WEIGHT,
    cost_field,
    is_default_weight,
    plain_name,
    rival_costs,
)
from stategraph.model.text import brief

_END = "(source|target|from|to|start|end)"
ROW_NUMBER = re.compile("(edge|link|row)?(id|no|nr|index|key)?|unnamed0")
"""The names of a column that only numbers the edges."""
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


def find_costs(
    names: Collection[str], cells: Callable[[str], list[str]], label: str | None
) -> str | None:
    """The name of the field that holds the costs, or `None` if every move costs 1.

    `cells` gives what the edges hold under a name, as text. `label` is the field that holds the
    actions unless it holds the costs.

    >>> find_costs(["road", "label"], {"road": ["E60"], "label": ["5"]}.get, "label")
    'label'
    """
    if any(plain_name(name) == "cost" for name in names):
        # Gephi adds its weight of 1 even to edges that have a cost.
        names = [name for name in names if not is_default_weight(name, cells(name))]
    found = cost_field(names, cells)
    if found is None:
        if label is not None and _labels_are_costs(label, cells(label)):
            return label
        _check_no_cost_is_missed(names, cells)
    elif is_default_weight(found, cells(found)):
        for name in names:
            if plain_name(name) == "label" and _has_numbers(cells(name)):
                raise rival_costs(found, name)
    return found


def costs_or_not(name: str) -> Advice:
    return "If they are the costs, pass ", option("weight", name), "; if not, pass ", NO_WEIGHT


def are_bits(labels: list[str]) -> bool:
    return "0" in "".join(labels) and all(map(_BITS.fullmatch, filter(None, labels)))


def have_outputs(labels: list[str]) -> bool:
    """Whether every label could be a Mealy machine's ``input/output``."""
    return any(labels) and all("/" in label for label in labels if label)


def _labels_are_costs(name: str, labels: list[str]) -> bool:
    if are_bits(labels):
        raise FormatError("its labels, 0 and 1, could be costs or actions. ", *costs_or_not(name))
    if not are_amounts(labels):
        return False
    if have_outputs(labels):
        example = next(filter(None, labels))
        raise FormatError(
            f"its labels, such as {brief(example)}, could be fractions or a Mealy machine's "
            "inputs and outputs. ",
            *costs_or_not(name),
        )
    return True


def _check_no_cost_is_missed(names: Collection[str], cells: Callable[[str], list[str]]) -> None:
    plain_names = set(map(plain_name, names))
    # A lone g or z may be anything, but x and y are a position, and r, g and b a colour.
    drawing: set[str] = set()
    if plain_names.issuperset("xy"):
        drawing.update("xyz")
    if plain_names.issuperset("rgb"):
        drawing.update("rgba")
    for name in names:
        plain = plain_name(name)
        if COST_NAME.fullmatch(plain) and (gaps := _GAPS.intersection(cells(name))):
            raise FormatError(
                f"its edges have {min(gaps)} under {name!r}, and no number. Fill in the costs, or "
                "let every move cost 1 with ",
                NO_WEIGHT,
            )
        if plain not in drawing and not NO_COST.fullmatch(plain) and _has_numbers(cells(name)):
            raise FormatError(f"its edges have numbers under {name!r}. ", *costs_or_not(name))


def _has_numbers(cells: list[str]) -> bool:
    """Whether at least half of the cells that are not blank are numbers, and not all are 1."""
    filled = list(filter(None, cells))
    return 2 * sum(map(is_amount, filled)) >= len(filled) and not _ONES.issuperset(filled)
