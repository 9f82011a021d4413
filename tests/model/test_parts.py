from collections import OrderedDict, deque
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np
import pytest

from stategraph.model.freezing import fields_of, freeze
from stategraph.model.parts import Step, columns, parts


class Point(NamedTuple):
    x: int
    y: int


@dataclass
class Walker:
    at: list[int]
    steps: int = field(default=0, compare=False)


@pytest.mark.parametrize(
    ("state", "kind", "names", "values"),
    [
        ((5, 6), "sequence", [0, 1], [5, 6]),
        (deque("ab"), "sequence", [0, 1], ["a", "b"]),
        (Point(5, 6), "sequence", ["x", "y"], [5, 6]),
        ({7}, "set", [], [7]),
        (OrderedDict(b=1, a=2), "mapping", ["b", "a"], [1, 2]),
        (Walker([1], 9), "object", ["at", "steps"], [[1], 9]),
        (freeze(Walker([1], 9)), "object", ["at"], [(1,)]),
        ("text", "leaf", [], []),
        (Enum("Side", "LEFT").LEFT, "leaf", [], []),
        (np.zeros(2), "leaf", [], []),
    ],
)
def test_a_value_gives_its_kind_names_and_values(state, kind, names, values):
    found = parts(state)
    assert (found.kind, list(found.names), list(found.values)) == (kind, names, values)


def test_the_caller_chooses_an_objects_fields():
    assert parts(Walker([1], 9), fields_of).by_name() == {"at": [1]}
    assert parts(object(), fields_of).kind == "leaf"


def test_columns_match_a_mappings_parts_by_name_and_stop_at_the_depth():
    states = [{"at": Point(0, 1), "key": False}, {"key": True, "at": Point(2, 3)}]
    at = Step("at", is_field=False)
    key = Step("key", is_field=False)
    assert dict(columns(states, lambda _: True)) == {
        (at, Step("x", is_field=True)): [0, 2],
        (at, Step("y", is_field=True)): [1, 3],
        (key,): [False, True],
    }
    assert dict(columns(states, lambda _: True, depth=1)) == {
        (at,): [(0, 1), (2, 3)],
        (key,): [False, True],
    }


def test_values_that_the_caller_refuses_are_not_split():
    found = columns([[Point(0, 1)]], lambda value: type(value) is list)
    assert [values for _, values in found] == [[(0, 1)]]


@pytest.mark.parametrize(
    "states", [[(1,), (1, 2)], [{"a": 1}, {"b": 1}], [(1,), {0: 1}], [{1}, {2}], [(1,), None]]
)
def test_states_of_no_fixed_shape_are_one_column(states):
    assert list(columns(states, lambda _: True)) == [((), states)]
