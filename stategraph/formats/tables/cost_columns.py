"""Which column of a table, or which attribute of a file's edges, holds the costs."""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from stategraph.errors import FormatError
from stategraph.formats.tables.cell_text import heading
from stategraph.formats.tables.numerals import are_amounts, is_amount
from stategraph.model.text import brief

Place = TypeVar("Place")
"""A column's number, or an attribute's name."""

AS_ACTIONS = (
    "if labels are actions, name them action or give the edges a cost (in DOT, edge [cost=1])"
)

_MEASURE = (
    "costs?|weights?|distance|dist|length|km|miles|time|minutes|duration|price|value|w"
    "|peso|poids|gewicht|cost[eo]|custo|co[uû]t|kosten|dist[aâ]n[cz]i?a|distanz|entfernung"
)
_UNIT = "km|m|mi|miles|meters|metres|h|hours|mins?|minutes|m?s|secs?|seconds|usd|eur"
_END = "(source|target|from|to|start|end)"
COST = re.compile(f"(edge|link|step|path|road|travel|total)?({_MEASURE})((in)?({_UNIT}))?")
"""Every heading that may name the costs."""
COUNTER = re.compile("(edge|link|row)?(id|no|nr|index|key)?|unnamed0")
"""The headings of a column that only numbers the edges."""
NO_COST = re.compile(
    f"{COUNTER.pattern}|(su|uu|osm)id|{_END}(id|index|port|handle)"
    "|label|type|kind|group|class|category|directed|selected|start|end|timestamp|date|year"
    f"|{_END}[xyz]|[xyz][012]|{_END}?(lat|latitude|lon|lng|longitude)"
    "|alpha|zorder|curvature|curveness|.*(colou?r|width|size|thickness|opacity|betweenness)"
)
"""The headings of numbers that identify, date, place or draw an edge."""

_BITS = re.compile(r"[01](?:\s*[,/]\s*[01])*")
_ONES = {"", "1", "1.0"}
_GAPS = {"None", "null", "NULL", "nan", "NaN", "NA", "inf"}
_NUMERIC = re.compile(r"(?!\d{4}-\d\d-\d\d)\D*\d")


def find_costs(
    names: Mapping[Place, str], cells: Callable[[Place], list[str]], label: Place | None
) -> Place | None:
    """The place of the costs, or `None` if every move costs 1.

    `names` has the name at each place, and `cells` gives what the edges hold there, as text. If no
    name says "cost", the labels at the place `label` are the costs, provided that they are numbers.

    >>> find_costs({0: "road", 1: "Length (km)"}, [["E60"], ["5"]].__getitem__, None)
    1
    """
    if (found := _named_as_costs(names, cells)) is not None:
        return found
    if label is not None and are_bits(cells(label)):
        raise FormatError(
            "its labels, 0 and 1, could be costs or actions. If they are costs, name them cost; "
            + AS_ACTIONS
        )
    if label is not None and are_amounts(cells(label)):
        if have_outputs(cells(label)):
            raise FormatError(
                f"its labels, such as {brief(next(filter(None, cells(label))))}, could be "
                "fractions or a Mealy machine's inputs and outputs. If they are costs, name them "
                f"cost; {AS_ACTIONS}"
            )
        return label
    _check_no_cost_is_missed(names, cells)
    return None


def are_bits(labels: list[str]) -> bool:
    return "0" in "".join(labels) and all(map(_BITS.fullmatch, filter(None, labels)))


def have_outputs(labels: list[str]) -> bool:
    """Whether every label could be a Mealy machine's ``input/output``."""
    return any(labels) and all("/" in label for label in labels if label)


def _named_as_costs(
    names: Mapping[Place, str], cells: Callable[[Place], list[str]]
) -> Place | None:
    headings = {place: heading(name) for place, name in names.items()}

    def named(word: str) -> list[Place]:
        places = [p for p, name in headings.items() if name == word and any(cells(p))]
        return [p for p in places if names[p] == word] or places

    found = named("cost") or named("weight")
    # Gephi gives every edge a weight of 1 unasked, so that does not settle it.
    if all(headings[p] == "weight" and _ONES.issuperset(cells(p)) for p in found):
        found += [p for p in named("label") if found and _has_numbers(cells(p))]
        # A "value" or a "time" may well be a word or a date.
        measures = (p for p, name in headings.items() if COST.fullmatch(name))
        found += [p for p in measures if p not in found and any(map(_NUMERIC.match, cells(p)))]
    if len(found) > 1:
        first, second = (names[place] for place in found[:2])
        raise FormatError(f"both {first!r} and {second!r} could be the cost; name one cost")
    return found[0] if found else None


def _check_no_cost_is_missed(
    names: Mapping[Place, str], cells: Callable[[Place], list[str]]
) -> None:
    """Before every move is given the cost 1, see that no other numbers would be passed over."""
    headings = set(map(heading, names.values()))
    # A lone g or z may be anything, but r, g and b are a colour, and x and y a position.
    drawn = {n for group in ("xyz", "rgba") if set(group[:-1]) <= headings for n in group}
    for place, name in names.items():
        if COST.fullmatch(heading(name)) and (gap := _GAPS.intersection(cells(place))):
            raise FormatError(
                f"its edges have {min(gap)} under {name!r}, and no number. Fill in the costs, or "
                f"delete {name!r} to let every move cost 1"
            )
        excused = heading(name) in drawn or NO_COST.fullmatch(heading(name))
        if not excused and _has_numbers(cells(place)):
            raise FormatError(
                f"its edges have numbers under {name!r}. If they are the costs, name them cost; "
                "if not, delete them or give every edge a cost"
            )


def _has_numbers(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 * sum(map(is_amount, filled)) >= len(filled) and not _ONES.issuperset(filled)
