"""`Problem.from_object`."""

import pytest

import stategraph as sg

ROADS = {"P": {"R": 9, "Q": 1}, "Q": {"R": 2}, "R": {}}


class Trip:
    def actions(self, city):
        return set(ROADS[city])

    def result(self, city, action):
        return action


class Problem:
    def goal_test(self, state):
        return state == self.goal


class ThirdEdition(Trip, Problem):
    initial, goal = "P", "R"

    def path_cost(self, so_far, city, action, other):
        return so_far + ROADS[city][other]

    def h(self, node):
        return int(node.state != "R")


class FourthEdition(ThirdEdition):
    def action_cost(self, city, action, other):
        return ROADS[city][other]


class Simple(Trip):
    initial_state = "P"

    def is_goal(self, state):
        return state == "R"

    def cost(self, city, action, other):
        return ROADS[city][other]

    def heuristic(self, state):
        return 0


class Homemade(Trip):
    goal_state = "R"

    def initial_state(self):
        return "P"

    def step_cost(self, city, action):
        return ROADS[city][action]

    def h(self, city):
        return {"P": 1, "Q": 1, "R": 0}[city]


@pytest.mark.parametrize("kind", [ThirdEdition, FourthEdition, Simple, Homemade])
def test_from_object_takes_each_librarys_names(kind):
    solution = sg.search(sg.Problem.from_object(kind()), "astar").solution
    assert (solution.actions, solution.cost) == (["Q", "R"], 3)


def test_from_object_takes_overrides_for_what_the_object_has_or_lacks():
    bare = sg.Problem.from_object(Trip(), start="P", goal="R", name="trip")
    assert (sg.bfs(bare).solution.actions, bare.name) == (["R"], "trip")
    changed = sg.Problem.from_object(Simple(), goal="Q", heuristic=None)
    assert (sg.bfs(changed).solution.actions, changed.heuristic) == (["Q"], None)
    with pytest.raises(ValueError, match="has no 'initial'"):
        sg.Problem.from_object(Trip(), initial="P")


def test_from_object_lets_result_change_its_state():
    class Bits:
        initial = [0, 0]  # noqa: RUF012

        def actions(self, bits):
            return (place for place in range(2) if not bits[place])

        def result(self, bits, place):
            bits[place] = 1
            return bits

    assert list(sg.explore(sg.Problem.from_object(Bits()))) == [(0, 0), (1, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"goal": None}, "needs a goal"),
        ({"path_cost": None, "road_cost": lambda *_: 2}, "if road_cost gives the cost"),
        ({"initial": None}, "has no start"),
        ({"result": None}, "lacks one"),
        ({"result": lambda *_: None}, "result returned None"),
        ({"actions": lambda *_: None}, "actions returned None"),
        ({"path_cost": lambda _, so_far, *move: max(so_far, 2)}, "must add"),
    ],
)
def test_from_object_says_what_is_wrong(changes, message):
    with pytest.raises(sg.ModelError, match=message):
        sg.bfs(sg.Problem.from_object(type("Odd", (ThirdEdition,), changes)()))


@pytest.mark.parametrize(
    ("members", "cost"),
    [
        ({"cost": lambda _, city, next_city: ROADS[city][next_city]}, 3),
        ({"cost": lambda _, action: {"Q": 1, "R": 4}[action]}, 4),
        ({"step_cost": 5}, 5),
    ],
)
def test_from_object_hands_a_cost_method_what_it_names(members, cost):
    members = members | {"initial": "P", "goal": "R", "actions": lambda _, city: ROADS[city]}
    problem = sg.Problem.from_object(type("Other", (Trip,), members)())
    assert sg.search(problem, "ucs").solution.cost == cost
