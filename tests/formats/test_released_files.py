"""What version 0.1.0 saved and pickled opens whole."""

import pickle
from pathlib import Path

import pytest
from file_cases import Shelf, facts, moves
from released_cases import CLASSES, PICKLED, Dial, Noted, Row

import stategraph as sg

SAMPLES = Path(__file__).parent / "samples"
RELEASED = SAMPLES / "0.1.0"


@pytest.fixture
def pickled():
    return pickle.loads((RELEASED / "graphs.pickle").read_bytes())


@pytest.mark.parametrize("name", PICKLED)
def test_a_pickled_graph_is_the_graph(name, pickled):
    old, new = pickled[name], PICKLED[name]()
    assert facts(old) == facts(new) == facts(pickle.loads(pickle.dumps(old)))
    assert all(node in old for node in new)
    report = sg.analyze(pickle.loads(pickle.dumps(new))).to_dict()
    assert sg.analyze(old).to_dict() == report | {"deadlocks": None}
    assert moves(old.reverse()) == moves(new.reverse())


def test_the_other_pickles_open(pickled):
    assert pickled["rows"].node(Row([2])).cells == (2,)
    assert facts(pickled["stand-ins"]) == facts(sg.load(SAMPLES / "listed-1.json"))
    assert pickled["tree"].solution_path == [0, 1, 2, 3]
    assert "digraph" in sg.draw(pickled["tree"]).dot
    assert pickled["solution"].states[-1] == {"on": Shelf([3, (3, 0)])}


def test_rows_that_hold_an_uncompared_field_are_found_without_it():
    graph = sg.load(RELEASED / "noted.npz", classes=CLASSES)
    assert sg.goal_distances(graph)[Noted(5)] == 995
    assert sg.analyze(graph).solution.states[5].note == "step 2"


def test_states_are_found_by_their_classs_own_equality():
    assert sg.goal_distances(sg.load(RELEASED / "dials.json", classes=CLASSES))[Dial(1, 99)] == 2


@pytest.mark.parametrize(("name", "size"), [("equal-dials.json", 6), ("equal-dials.npz", 1001)])
def test_equal_states_that_a_file_tells_apart_stay_apart(name, size):
    states = sg.analyze(sg.load(RELEASED / name, classes=CLASSES)).solution.states
    assert [(type(state), state.turns) for state in states] == [(Dial, n) for n in range(size)]


def test_a_pickle_finds_states_by_their_classs_own_equality():
    graph = pickle.loads((RELEASED / "dials.pickle").read_bytes())
    assert (graph.node(Dial(2, 99)).turns, sg.analyze(graph, goal=Dial(1)).solvable) == (2, True)


def test_states_that_are_boards_open_as_boards():
    graph = sg.load(SAMPLES / "0.1.0" / "boards.json", classes=[sg.Board])
    assert sg.bfs(graph).solution.states == [sg.Board(["ab"]), sg.Board(["ba"])]
