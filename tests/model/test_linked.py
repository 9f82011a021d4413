"""States that are the nodes of a user's own graph, which is too deeply linked to be copied."""

from functools import partial

import pytest

import stategraph as sg

SIDE = 24


class Town:
    def __init__(self, place):
        self.place = place
        self.roads = []


class NamedTown(Town):
    def __eq__(self, other):
        return self.place == other.place

    def __hash__(self):
        return hash(self.place)


def grid(kind=Town):
    towns = {(x, y): kind((x, y)) for x in range(SIDE) for y in range(SIDE)}
    for (x, y), town in towns.items():
        near = (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)
        town.roads += [(towns[place], 1 + x % 2) for place in near if place in towns]
    return list(towns.values())


def place(town):
    return town.place


def trip(towns, roads=lambda town: town.roads, key=place):
    last = towns[-1]
    return sg.Problem.from_neighbors(roads, towns[0], lambda t: t is last, weighted=True, key=key)


RUNS = [
    partial(sg.search, strategy="ucs"),
    sg.solve,
    lambda problem: sg.analyze(sg.explore(problem)),
]


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(("kind", "key"), [(Town, place), (NamedTown, None)])
def test_the_answer_is_that_for_their_names(run, kind, key):
    towns = grid(kind)
    roads = {town.place: {other.place: cost for other, cost in town.roads} for town in towns}
    wanted = run(sg.Problem.from_graph(roads, (0, 0), towns[-1].place)).solution
    found = run(trip(towns, key=key)).solution
    assert list(map(place, found.states)) == wanted.states
    assert found.cost == wanted.cost and found.states[-1] is towns[-1]


@pytest.mark.parametrize("size", [5, 1000])
def test_they_may_be_the_keys_of_their_neighbors_dicts(size):
    ring = [NamedTown(number) for number in range(size)]
    for town in ring:
        town.roads = {ring[town.place - 1]: 2, ring[(town.place + 1) % size]: 3}
    problem = sg.Problem.from_neighbors(lambda town: town.roads, ring[0], ring[2], weighted=True)
    assert sg.solve(problem).solution.cost == 6


def test_their_text_leaves_out_their_neighbors():
    solution = sg.bfs(trip(grid())).solution
    assert solution.actions[-1] == "Town(place=(23, 23), roads=[(..., 2), (..., 2)])"


def test_they_can_be_traversed_and_counted_and_stay_in_python():
    problem = trip(grid())
    assert len(list(sg.traverse(problem))) == sg.count_states(problem) == SIDE**2
    with pytest.raises(sg.ModelError, match="its states are linked"):
        sg.explore(problem, engine="compiled")


def test_a_state_may_hold_one_under_a_key():
    def drive(state):
        town, fuel = state
        return [(other, fuel - 1) for other, _ in town.roads if fuel]

    start = grid()[0], 2
    problem = sg.Problem.from_neighbors(drive, start, key=lambda s: (s[0].place, s[1]))
    assert len(sg.explore(problem)) == 7
    with pytest.raises(sg.ModelError, match="nested too deeply"):
        sg.Problem.from_neighbors(drive, start)


@pytest.mark.parametrize("run", [*RUNS, lambda problem: list(sg.traverse(problem))])
@pytest.mark.parametrize("where", [(0, 0), (20, 3)])
def test_an_edit_is_an_error_and_is_undone(run, where):
    def close_a_road(town):
        if town.place == where:
            town.roads.pop()
        return town.roads

    towns = grid()
    before = [len(town.roads) for town in towns]
    with pytest.raises(sg.ModelError, match="class Town are linked too deeply to be copied"):
        run(trip(towns, close_a_road))
    assert [len(town.roads) for town in towns] == before


def test_an_edit_that_the_next_rule_undoes_is_an_error_too():
    def add_road(town):
        town.roads.append(town.roads[0])

    def take_last_road(town):
        return town.roads.pop()[0]

    with pytest.raises(sg.ModelError, match="linked too deeply"):
        sg.explore(sg.Problem(grid()[0], [add_road, take_last_road], key=place, check=False))


def test_each_may_hold_the_whole_graph():
    towns = grid()
    for town in towns:
        town.country = towns
    assert len(sg.bfs(trip(towns)).solution) == 2 * SIDE - 2
