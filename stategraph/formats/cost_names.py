"""Which column of a table, or which attribute of a file's edges, holds the costs."""

import re
from collections.abc import Callable, Sequence

from stategraph.errors import FormatError
from stategraph.formats.numerals import is_amount
from stategraph.formats.tables import heading

_MEASURE = (
    "costs?|weights?|distance|dist|length|km|miles|time|minutes|duration|price|value|w"
    "|peso|poids|gewicht|cost[eo]|custo|co[uû]t|kosten|dist[aâ]n[cz]i?a|distanz|entfernung"
)
_UNIT = "km|m|mi|miles|meters|metres|h|hours|mins?|minutes|m?s|secs?|seconds|usd|eur"
_END = "(source|target|from|to|start|end)"
_RANKS = (
    re.compile("cost"),
    re.compile("weight"),
    re.compile(f"{_MEASURE}|stepcost|edgecost|edgeweight|distancekm|traveltime"),
    re.compile(f"(edge|link|step|path|road|travel|total)?({_MEASURE})((in)?({_UNIT}))?"),
)
COST = _RANKS[-1]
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

_ONES = {"", "1", "1.0"}
_NUMERIC = re.compile(r"(?!\d{4}-\d\d-\d\d)\D*\d")


def find_costs(names: Sequence[str], cells: Callable[[int], list[str]]) -> int | None:
    """The place among `names` of the costs, if one of the names says so.

    `cells` gives, as text, what the edges hold under the name at a place.

    >>> find_costs(["road", "Length (km)"], [["E60"], ["5"]].__getitem__)
    1
    """
    headings = list(map(heading, names))
    found: list[int] = []
    for rank in _RANKS:
        # A "value" or a "time" may well be a word or a date.
        counts = bool if rank in _RANKS[:2] else _NUMERIC.match
        named = [p for p, name in enumerate(headings) if rank.fullmatch(name)]
        named = [p for p in named if names[p] == rank.pattern] or named
        found += [p for p in named if p not in found and any(map(counts, cells(p)))]
        # Gephi gives every edge a weight of 1 unasked, so that does not settle it.
        if found and rank is _RANKS[1] and _ONES.issuperset(cells(found[0])):
            found += [p for p, n in enumerate(headings) if n == "label" and _has_numbers(cells(p))]
        elif found:
            break
    if len(found) > 1:
        first, second = (names[place] for place in found[:2])
        raise FormatError(f"both {first!r} and {second!r} could be the cost; name one cost")
    return found[0] if found else None


def check_no_cost_is_missed(names: Sequence[str], cells: Callable[[int], list[str]]) -> None:
    """Before every move is given the cost 1, see that no other numbers would be passed over."""
    headings = list(map(heading, names))
    # A lone g or z may be anything, but r, g and b are a colour, and x and y a position.
    drawn = {n for group in ("xyz", "rgba") if set(group[:-1]) <= set(headings) for n in group}
    for place, name in enumerate(names):
        excused = headings[place] in drawn or NO_COST.fullmatch(headings[place])
        if not excused and _has_numbers(cells(place)):
            raise FormatError(
                f"its edges have numbers under {name!r}. If they are the costs, name them cost; "
                "if not, delete them or give every edge a cost"
            )


def _has_numbers(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 * sum(map(is_amount, filled)) >= len(filled) and not _ONES.issuperset(filled)
