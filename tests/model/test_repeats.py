"""Rules that remember which states they have given."""

import functools
import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import stategraph as sg

SIDE = 12
CORNER = SIDE - 1, SIDE - 1


def neighbours(cell):
    x, y = cell
    return [near for near in ((x + 1, y), (x, y + 1)) if max(near) < SIDE]


def drops_children():
    seen = {(0, 0)}

    def moves(cell):
        for near in neighbours(cell):
            if near not in seen:
                seen.add(near)
                yield "go", near

    return sg.Problem((0, 0), successors=moves, goal=CORNER)


def drops_parents():
    expanded = set()

    def moves(cell):
        is_new = cell not in expanded
        expanded.add(cell)
        return [("go", near) for near in neighbours(cell) if is_new]

    return sg.Problem((0, 0), successors=moves, goal=CORNER)


def in_rules():
    seen = set()

    def step(cell, way):
        new = [near for near in neighbours(cell)[way : way + 1] if near not in seen]
        seen.update(new)
        return new[0] if new else None

    rules = {str(way): functools.partial(step, way=way) for way in (0, 1)}
    return sg.Problem((0, 0), rules, CORNER)


def in_forbid():
    seen = set()
    return honest().replace(forbid=lambda cell: cell in seen or seen.add(cell))


def honest():
    return sg.Problem((0, 0), successors=lambda c: [("go", n) for n in neighbours(c)], goal=CORNER)


def on_threads(problem):
    with ThreadPoolExecutor(2) as executor:
        return sg.explore(problem, executor=executor)


ASKING = [
    *(sg.explore, sg.solve, sg.bfs, sg.dfs, sg.census, sg.count_states, sg.analyze, sg.explain),
    on_threads,
    lambda problem: sg.search(problem, "iddfs"),
    lambda problem: sg.search(problem, "ucs"),
    lambda problem: next(sg.solutions(problem)),
    lambda problem: sg.counterexample(problem, always=lambda cell: cell != CORNER),
    lambda problem: sg.explore(problem, max_states=10),
]


@pytest.mark.parametrize("make", [drops_children, drops_parents, in_rules, in_forbid])
@pytest.mark.parametrize("ask", ASKING)
def test_they_are_refused_with_what_to_remove(make, ask):
    with pytest.raises(sg.ModelError, match="Remove any set of the states seen"):
        ask(make())


def test_the_message_shows_the_state_and_the_move():
    with pytest.raises(sg.ModelError, match=r"\(0, 0\), successors no longer gave .* \(1, 0\)"):
        sg.solve(drops_children())


@pytest.mark.parametrize("make", [drops_children, drops_parents, in_rules])
def test_a_second_run_with_the_set_already_full_is_refused_too(make):
    problem = make()
    for ask in sg.solve, sg.solve, sg.bfs:
        with pytest.raises(sg.ModelError, match="Remove any set"):
            ask(problem.replace(name="again"))


def test_rules_that_have_stopped_remembering_are_let_be():
    seen = set()

    def moves(n):
        if n < 3 and n not in seen:
            yield "up", n + 1
        if is_remembering:
            seen.add(n)

    is_remembering = True
    with pytest.raises(sg.ModelError, match="Remove any set"):
        sg.solve(sg.Problem(0, successors=moves, goal=9))
    is_remembering = False
    seen.clear()
    assert sg.solve(sg.Problem(0, successors=moves, goal=9)).status == "unsolvable"


@pytest.mark.parametrize(
    ("ask", "once"),
    [(sg.solve, 123), (partial(sg.solve, max_states=10**6), 1234), (sg.explain, 1234)],
)
def test_one_move_that_is_given_only_once_does_not_pass_for_unsolvable(ask, once):
    """That state is among those of the first glance."""
    used = set()

    def moves(n):
        if n < 5000 and n not in used:
            if n == once:  # the second run never comes here, so its rules may even compile
                used.add(n)
            yield "next", n + 1

    with pytest.raises(sg.ModelError, match=f"led to {once + 1} once"):
        ask(sg.Problem(0, successors=moves, goal=5000))


def test_nor_does_one_that_a_random_walk_has_used_up():
    """`solve` explores 2,000 states, and then takes a walk that goes deeper."""
    used = set()

    def moves(state):
        depth, tag = state
        if depth < 60 and state not in used:
            yield from (("on", (depth + 1, (7 * tag + n) % 200)) for n in range(3))
        if depth == 50:
            used.add(state)

    with pytest.raises(sg.ModelError, match=r"asked again about \(50, "):
        problem = sg.Problem((0, 0), successors=moves, goal=lambda state: state[0] == 60)
        sg.solve(problem, max_states=10**6)  # under a limit, it tries a proof on any problem


def test_a_memory_that_begins_late_does_not_pass_for_unsolvable():
    seen = set()

    def moves(n):
        if n < 5000 and (n < 1000 or n not in seen):
            yield "next", n + 1
        seen.add(n)

    with pytest.raises(sg.ModelError, match="Remove any set"):
        sg.solve(sg.Problem(0, successors=moves, goal=-1))


@pytest.mark.parametrize("ask", ASKING[:9])
def test_a_counter_a_cache_and_a_shuffle_are_welcome(ask):
    calls = itertools.count()
    cached = functools.cache(neighbours)
    rng = random.Random(0)

    def moves(cell):
        nears = rng.sample(cached(cell), len(cached(cell)))
        return [(f"call {next(calls)}", near) for near in nears]

    assert ask(sg.Problem((0, 0), successors=moves, goal=CORNER)) is not None
    assert next(calls) > 0
