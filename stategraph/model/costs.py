"""Costs: what counts as one, how two compare, and which field of an edge holds it.

Costs are exact for `int` and `Fraction`, and equal within one tolerance for floats.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Real
from typing import Literal, TypeAlias, TypeVar

from stategraph.errors import Hint, ModelError, OptionError, option
from stategraph.model.text import brief, nearest

Cost: TypeAlias = int | float | Fraction
Weight: TypeAlias = str | Literal[False] | None
"""The option ``weight``: the field that holds the costs, `False` for none, or `None` if unsaid."""

NO_WEIGHT = Hint("weight=False", "--no-weight")

_MEASURE = (
    "costs?|weights?|distance|dist|length|km|miles|time|minutes|duration|price|value|w"
    "|peso|poids|gewicht|cost[eo]|custo|co[uû]t|kosten|dist[aâ]n[cz]i?a|distanz|entfernung"
)
_UNIT = "km|m|mi|miles|meters|metres|h|hours|mins?|minutes|m?s|secs?|seconds|usd|eur"
COST_NAME = re.compile(f"(edge|link|step|path|road|travel|total)?({_MEASURE})((in)?({_UNIT}))?")
"""The names that costs go by, as `plain_name` spells them."""
EXPLICIT_NAMES = "cost", "weight"
"""The two among them that can mean nothing else."""

_QUANTITY = re.compile(r"(?!\d{4}-\d\d-\d\d).*?\b\d")  # holds a number, and is not a date

TOLERANCE = 1e-9
"""Two costs, one of them a float, are equal if they differ by this share of the larger."""
ROUNDING = 1e-15
"""The share of a sum of floats that a few additions can lose."""

LEAST_EXPONENT = -1074
SCALES = [
    10.0 ** min(14 - math.ceil(exponent * math.log10(2)), 308)
    for exponent in range(LEAST_EXPONENT, 1026)
]
"""For each binary exponent, the power of ten that leaves 13 or 14 digits before the point."""
NO_FRACTION = 1.5 * 2**52
"""A float of this size has no bits for a fraction, so to add it and take it away is to round."""

_Priority = TypeVar("_Priority")


def as_number(value: object) -> Cost | None:
    """The value as an `int`, `float` or `Fraction`; `None` if it is no number, or is NaN."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Fraction) or (isinstance(value, Decimal) and value.is_finite()):
        return Fraction(value)
    if isinstance(value, (Real, Decimal)) and not math.isnan(value):
        return float(value)
    return None


def check_cost(value: object, what: str | Callable[[], str]) -> Cost:
    """The value as a cost, or a `ModelError` that begins with `what`, or with what that gives."""
    cost = as_number(value)
    if cost is None or cost in (math.inf, -math.inf):
        what = what if isinstance(what, str) else what()
        raise ModelError(f"{what} is {brief(value)}; a cost must be a finite number")
    return cost


def cheaper(a: Cost, b: Cost, move: Cost | None = None) -> bool:
    """Whether `a` is less than `b` by more than rounding.

    A choice between two ways to a state is made again at every state along a path. For that, pass
    the cost of the last `move` in `b`: the tolerance is then a share of that move alone, so the
    shares add up to no more than the tolerance of the whole path.

    >>> cheaper(0.15 + 0.15, 0.1 + 0.2), cheaper(1e12, 1e12 + 1), cheaper(1e12, 1e12 + 1, move=3)
    (False, False, True)
    """
    if a >= b:
        return False
    if type(a) is not float and type(b) is not float:
        return True
    if move is None:
        return not math.isclose(a, b, rel_tol=TOLERANCE)
    return not math.isclose(a, b, rel_tol=ROUNDING, abs_tol=TOLERANCE * move)


def rounded(cost: _Priority) -> _Priority:
    """A priority without the noise of floating point. The searches' kernel does just the same.

    >>> rounded(0.1 + 0.2) == rounded(0.3), rounded(1 + 1e-12) == rounded(1.0)
    (True, False)
    """
    if not isinstance(cost, float):
        return cost
    scale = SCALES[math.frexp(cost)[1] - LEAST_EXPONENT]
    return (cost * scale + NO_FRACTION - NO_FRACTION) / scale  # type: ignore[return-value]


def cost_text(cost: Cost) -> str:
    """A cost without the noise of floating point: 0.1 + 0.2 reads 0.3."""
    return f"{cost:.12g}" if isinstance(cost, float) else str(cost)


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """A field's name without its letter case, its punctuation and a unit in brackets.

    >>> plain_name("Travel_Time (min)")
    'traveltime'
    """
    folded = unicodedata.normalize("NFKC", name[:200]).casefold()
    return re.sub(r"[(\[].*[)\]]|[\W_]", "", folded)


@lru_cache(maxsize=1024)
def is_cost_name(name: str) -> bool:
    return COST_NAME.fullmatch(plain_name(name)) is not None


def cost_field(fields: Mapping[str, Sequence[object]], chosen: object = None) -> str | None:
    """Which attribute or column holds the costs of a graph's edges, or `None` if none does.

    `fields` has what each edge holds under each name: a number, some text, or "" for nothing.
    `chosen` is the user's ``weight``, which settles the matter. Otherwise it is the field named
    ``cost`` or ``weight``, or else one whose name is in `COST_NAME`. Two that have an equal claim
    and disagree are a `ModelError`.

    >>> fields = {"road": ["E60", "E81"], "Length (km)": [5, 2]}
    >>> cost_field(fields), cost_field(fields | {"minutes": [4, 3]}, "minutes")
    ('Length (km)', 'minutes')
    """
    if chosen is False:
        return None
    if isinstance(chosen, str) and chosen in fields:
        return chosen
    if chosen is not None:
        raise OptionError(
            option("weight"),
            f" must be False or a name that the edges have, not {brief(chosen)}",
            nearest(chosen, fields) or f"; they have {brief(list(fields))}",
        )
    candidates = {name: values for name, values in fields.items() if is_cost_name(name)}
    found = [
        name
        for name, values in candidates.items()
        if plain_name(name) in EXPLICIT_NAMES and any(map(str, values))
    ]
    # Gephi gives every edge a weight of 1 unasked, so such a weight outranks nothing.
    if all(is_default_weight(name, fields[name]) for name in found):
        # A "value" or a "time" may well be a word or a date.
        found += [name for name, values in candidates.items() if any(map(_is_quantity, values))]
    for other in found[1:]:
        if list(map(_comparable, fields[found[0]])) != list(map(_comparable, fields[other])):
            raise rival_costs(found[0], other)
    return found[0] if found else None


def is_default_weight(name: str, values: Sequence[object]) -> bool:
    """Whether a field is a ``weight`` that is 1 wherever it is given."""
    return plain_name(name) == "weight" and all(_comparable(value) in (1, "") for value in values)


def rival_costs(first: str, second: str) -> ModelError:
    return ModelError(
        f"both {first!r} and {second!r} could be the cost of an edge; choose one, as with ",
        option("weight", second),
    )


def _is_quantity(value: object) -> bool:
    if isinstance(value, str):
        return bool(_QUANTITY.match(value))
    return not isinstance(value, bool) and as_number(value) is not None


def _comparable(value: object) -> float | str:
    """The same for 2, 2.0 and "2"."""
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return str(value)
