"""States, costs and solutions as the data that JSON can hold."""

import math
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np

from stategraph.model import Solution
from stategraph.model.equality import attributes, items
from stategraph.model.freezing import fields_of, is_dataclass_instance
from stategraph.model.text import describe, in_fixed_order, literal

_TOO_LONG = 10**4300  # Python's json module neither writes nor reads a longer int


def json_data(value: Any) -> Any:
    """A state or a result as data that `json.dumps` accepts. It is not for loading back.

    Parameters
    ----------
    value
        A state, a cost, a `Solution` or a `Census`, or lists and dicts of those.

    Returns
    -------
    data
        Lists, dicts, strings and numbers. A dataclass becomes a dict, a set a sorted list, and
        what JSON has no form for its text.

    Raises
    ------
    ModelError
        If a state's own ``__str__`` or ``__repr__`` fails.

    Examples
    --------
    >>> json_data({"at": (0, 1), "keys": {2}, (0, 0): Fraction(1, 3)})
    {"'at'": [0, 1], "'keys'": [2], '(0, 0)': '1/3'}
    >>> json_data(Solution("a", []))
    {'actions': [], 'states': ['a'], 'cost': 0}
    """
    if isinstance(value, Enum):
        return describe(value)
    if isinstance(value, (np.ndarray, np.generic)) and not isinstance(value, np.longdouble):
        return json_data(value.tolist())
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, (int, Fraction)) and value.denominator == 1:
        return int(value) if abs(int(value)) < _TOO_LONG else literal(int(value))
    if isinstance(value, Fraction):
        return f"{literal(value.numerator)}/{literal(value.denominator)}"
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, Solution):
        return {
            "actions": value.actions,
            "states": json_data(value.states),
            "cost": json_data(value.cost),
        } | ({} if value.loop is None else {"loop": value.loop})
    if is_dataclass_instance(value):
        return json_data(fields_of(value) or attributes(value))
    if isinstance(value, Mapping):
        name = str if all(type(key) is str for key in value) else literal
        return {name(key): json_data(part) for key, part in value.items()}
    if isinstance(value, (tuple, list, deque, Set)):
        return list(map(json_data, items(in_fixed_order(value))))
    return describe(value)
