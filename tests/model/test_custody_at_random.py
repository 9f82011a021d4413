"""Seeded models whose functions begin to edit states at some point, against a loop with copies."""

import random
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import pytest

import stategraph as sg

LENGTH = 60


@dataclass
class Cart:
    at: int
    dials: list


SHAPES = {
    "object": (Cart, lambda s: s.at, lambda s: s.dials),
    "list": (lambda at, dials: [at, dials], lambda s: s[0], lambda s: s[1]),
    "tuple": (lambda at, dials: (at, dials), lambda s: s[0], lambda s: s[1]),
    "dict": (lambda at, dials: {"at": at, "dials": dials}, lambda s: s["at"], lambda s: s["dials"]),
}
MANNERS = "pure", "gives itself", "gives a copy", "gives a part", "gives nothing", "undoes"


def model(seed):
    dice = random.Random(seed)
    make, at_of, dials_of = SHAPES[dice.choice(list(SHAPES))]

    def drive(shares, state):
        dials = dials_of(state)
        if at_of(state) < LENGTH and not any(dials):
            return make(at_of(state) + 1, dials if shares else dials[:])
        return None

    def turn(stops, manner, dial, by, state):
        if at_of(state) not in stops:
            return None
        dials = dials_of(state)[:] if manner == "pure" else dials_of(state)
        dials[dial] = (dials[dial] + by) % 3
        child = make(at_of(state), dials if manner == "gives a part" else dials[:])
        if manner == "undoes":
            dials[dial] = (dials[dial] - by) % 3
        return {"gives itself": state, "gives nothing": None}.get(manner, child)

    stops = dice.sample(range(dice.choice([0, 10, 40]), LENGTH + 1), dice.choice([1, 2, 9]))
    rules = [partial(drive, dice.random() < 0.5)]
    for _ in range(dice.randint(1, 3)):
        how = dice.choice(MANNERS), dice.randrange(2), dice.choice([1, -1])
        rules.insert(dice.randint(0, len(rules)), partial(turn, stops, *how))

    def plain(state):
        return at_of(state), *dials_of(state)

    def goal(state):
        met = plain(state) == wanted
        if goal_edits and at_of(state) == stops[0] - 1:
            dials_of(state)[0] = 2
        return met

    wanted = dice.choice(stops), dice.randrange(3), 0
    goal_edits = dice.random() < 0.2
    named = {f"rule {n}": rule for n, rule in enumerate(rules)}
    problem = sg.Problem(make(0, [0, 0]), named, goal, key=dice.choice([None, plain]), check=False)
    if dice.random() < 0.3:
        problem = problem.replace(successors=lambda s: ((n, r(s)) for n, r in named.items()))
    return problem, plain


def with_copies(problem, plain):
    """The path to each state, in the order of a breadth-first search."""
    paths = {plain(problem.start): [plain(problem.start)]}
    queue = [problem.start]
    for state in queue:
        if problem.rules:
            children = [rule.apply(deepcopy(state)) for rule in problem.rules]
        else:
            children = [deepcopy(child) for _, child in problem.successors(deepcopy(state))]
        for child in children:
            if child is not None and plain(child) not in paths:
                paths[plain(child)] = [*paths[plain(state)], plain(child)]
                queue.append(child)
    goals = [plain(state) for state in queue if problem.goal(deepcopy(state))]
    return list(paths), paths[goals[0]] if goals else None


@pytest.mark.parametrize("seed", range(60))
def test_every_run_is_as_if_each_call_had_a_copy(seed):
    problem, plain = model(seed)
    states, path = with_copies(problem, plain)
    graph = sg.explore(problem, engine="python")
    assert [plain(graph._decoder.state(node)) for node in graph] == states
    for result in sg.solve(problem, engine="python"), sg.bfs(problem), sg.search(problem, "ucs"):
        assert (list(map(plain, result.solution.states)) if result else None) == path
