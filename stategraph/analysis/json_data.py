"""States, costs and solutions as the data that JSON can hold."""

import math
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np

from stategraph.model import Solution
from stategraph.model.equality import attributes
from stategraph.model.freezing import State, fields_of, is_dataclass_instance
from stategraph.model.parts import parts
from stategraph.model.text import describe, in_fixed_order, literal

_TOO_LONG = 10**4300  # Python's json module neither writes nor reads a longer int


def json_data(value: State) -> Any:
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
        data = {"actions": value.actions, "states": value.states, "cost": value.cost}
        if value.loop is not None:
            data["loop"] = value.loop
        return json_data(data)
    kind, names, values = parts(value, _dataclass_fields)
    if kind == "leaf":
        return describe(value)
    if kind in ("sequence", "set"):
        return list(map(json_data, in_fixed_order(values)))
    # If only some keys were quoted, the number 1 and the string "1" would become one key.
    spell = str if all(type(name) is str for name in names) else literal
    return dict(zip(map(spell, names), map(json_data, values), strict=True))


def _dataclass_fields(value: State) -> Mapping[str, State] | None:
    if not is_dataclass_instance(value):
        return None
    return fields_of(value) or attributes(value)
