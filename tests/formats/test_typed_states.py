from dataclasses import dataclass
from enum import Enum

import pytest

import stategraph as sg


@dataclass
class Lamp:
    watts: int
    on: bool


Side = Enum("Side", "LEFT RIGHT")


@pytest.mark.parametrize(
    ("start", "text", "state"),
    [
        (Lamp(0, False), "40 1", Lamp(40, True)),
        ((Side.LEFT, "1"), "RIGHT,2", (Side.RIGHT, "2")),
        ("000", "120", "120"),
        (frozenset([1]), "2,3", frozenset([2, 3])),
    ],
)
def test_a_text_takes_the_type_of_the_start(start, text, state):
    parsed = sg.parse_state(text, sg.Problem(start, []))
    assert (parsed, type(parsed)) == (state, type(state))


def test_a_text_names_a_node_of_a_graph_or_of_a_list():
    problem = sg.Problem(Lamp(0, False), [lambda lamp: Lamp(40, True)])
    graph = sg.explore(problem)
    texts = sg.AnyOf("Lamp(watts=40,on=True)", "Lamp(watts=0, on=False)")
    assert list(sg.parse_state(texts, graph)) == list(graph)[::-1]
    assert sg.parse_state("1, 2", [[0, 0], [1, 2]]) == (1, 2)


@pytest.mark.parametrize(
    ("text", "source", "message"),
    [
        ("UP", sg.Problem(Side.LEFT, []), "does not look like a state"),
        ("1 2 3", sg.Problem(Lamp(0, False), []), "the start is Lamp"),
        ("Arda", ["Arad"], "did you mean 'Arad'"),
        (5, None, "takes a str"),
    ],
)
def test_a_text_that_does_not_fit_is_refused(text, source, message):
    with pytest.raises(sg.ModelError, match=message):
        sg.parse_state(text, source)
