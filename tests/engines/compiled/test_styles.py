"""Ways of writing a model that are common in course projects and puzzle solvers."""

import copy
import itertools
import pickle
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

import pytest
from both_engines import outcome

import stategraph as sg

pytestmark = pytest.mark.usefixtures("eager")


def is_same_compiled(problem, **options):
    compiled = outcome(problem, engine="compiled", **options)
    assert not isinstance(compiled, str), compiled
    return compiled == outcome(problem, engine="python", **options)


def refusal(problem):
    """The default engine must still give Python's graph."""
    assert outcome(problem) == outcome(problem, engine="python")
    return outcome(problem, engine="compiled")


# Caches, counters and subclasses


def test_a_cached_function_is_followed():
    @lru_cache(maxsize=4)
    def lamps(i):
        return 3 << i

    class Board:
        @cache  # noqa: B019
        def presses(self, size):
            return tuple(range(size))

    board = Board()
    rule = lambda s: [(i, s ^ lamps(i)) for i in board.presses(5)]  # noqa: E731
    assert is_same_compiled(sg.Problem(0, successors=rule))


def test_a_cached_list_that_a_rule_changes_is_left_to_python():
    @cache
    def steps():
        return [1]

    def rule(n):
        steps().append(1)
        steps().pop()
        return (n + steps()[0]) % 5

    assert "cannot be compiled" in refusal(sg.Problem(0, [rule]))


def test_a_count_within_one_call():
    def moves(lamps):
        for k in range(lamps.count(0)):
            rank = itertools.count()
            yield f"light {k}", tuple(1 if not x and next(rank) == k else x for x in lamps)

    assert is_same_compiled(sg.Problem((0,) * 5, successors=moves))


class Vector(tuple):
    def __new__(cls, *parts):
        return super().__new__(cls, parts)

    def __add__(self, other):
        return Vector(*(a + b for a, b in zip(self, other, strict=True)))


def test_a_subclass_of_tuple():
    def moves(place):
        near = [place + step for step in (Vector(1, 0), Vector(0, -1))]
        return [("go", each) for each in near if max(map(abs, each)) < 5]

    assert is_same_compiled(sg.Problem(Vector(0, 0), successors=moves))


def test_super_finds_the_method_that_python_does():
    @dataclass(frozen=True)
    class Dial:
        at: int

        def step(self):
            return 1

    class Double(Dial):
        def step(self):
            return 2 * super().step()

    class Skip(Dial):
        def step(self):
            return 1 + super().step()

    class Both(Double, Skip):
        def turned(self):
            return Both((self.at + super().step()) % 9)

    assert is_same_compiled(sg.Problem(Both(0), [Both.turned]))


# Objects that compare only some of their attributes


class Board:
    def __init__(self, cells, moves=0):
        self.cells = cells
        self.moves = moves

    def __eq__(self, other):
        return self.cells == other.cells

    def __hash__(self):
        return hash(str(self.cells))

    def swaps(self):
        for i in range(len(self.cells) - 1):
            cells = self.cells[:]
            cells[i], cells[i + 1] = cells[i + 1], cells[i]
            yield f"swap {i}", type(self)(cells, self.moves + 1)


@dataclass
class Counted:
    at: int
    steps: int = field(default=0, compare=False)


def test_a_frozen_dataclass_with_slots():
    @dataclass(frozen=True, slots=True)
    class Dials:
        left: int
        right: int

    rules = {
        "left": lambda dials: replace(dials, left=(dials.left + 1) % 7),
        "right": lambda dials: Dials(copy.copy(dials).left, (copy.deepcopy(dials).right + 2) % 5),
    }
    assert is_same_compiled(sg.Problem(Dials(0, 0), rules, Dials(6, 3)))


def test_attributes_that_are_not_compared_keep_the_first_states_values():
    goal = Board([3, 2, 1, 0], moves=99)
    assert is_same_compiled(sg.Problem(Board([0, 1, 2, 3]), goal=goal, successors=Board.swaps))
    rules = [lambda s: Counted((s.at + 1) % 9, s.steps + 1), lambda s: Counted(s.at // 2, 7)]
    assert is_same_compiled(sg.Problem(Counted(0), rules, Counted(8)))


def test_a_hash_that_reads_more_than_eq_does_is_left_to_python():
    class Hashed(Board):
        def __hash__(self):
            return hash((*self.cells, self.moves > 2))

    problem = sg.Problem(Hashed([0, 1, 2]), successors=Board.swaps)
    assert "whose == and hash" in refusal(problem)


def test_an_eq_that_does_more_than_compare_is_left_to_python():
    class Mirrored(Board):
        def __eq__(self, other):
            return self.cells in (other.cells, other.cells[::-1])

        def __hash__(self):
            return 0

    problem = sg.Problem(Mirrored([0, 1, 2]), successors=Board.swaps)
    assert "whose == and hash" in refusal(problem)


# States that hold their parent


class Node:
    def __init__(self, dials, parent=None):
        self.dials = dials
        self.parent = parent
        self.depth = parent.depth + 1 if parent else 0

    def __eq__(self, other):
        return self.dials == other.dials

    def __hash__(self):
        return hash(tuple(self.dials))

    def turns(self):
        for i, dial in enumerate(self.dials):
            if dial < 3:
                yield f"turn {i}", Node([*self.dials[:i], dial + 1, *self.dials[i + 1 :]], self)

    def line(self):
        return [*self.parent.line(), self.dials] if self.parent else [self.dials]


def by_copying(node):
    for i, dial in enumerate(node.dials):
        child = copy.deepcopy(node)
        child.dials[i] = min(dial + 1, 3)
        child.parent = node
        yield f"turn {i}", child


def nodes(successors=Node.turns, start=None, **more):
    return sg.Problem(start or Node([0, 0, 0]), successors=successors, **more)


@pytest.mark.parametrize("key", [None, lambda node: tuple(node.dials)])
@pytest.mark.parametrize("successors", [Node.turns, by_copying])
@pytest.mark.parametrize("options", [{}, {"max_states": 30}, {"compact": True}])
def test_each_state_gets_the_parent_that_it_has_in_python(successors, key, options):
    problem = nodes(successors, key=key, goal=lambda node: node.dials == [3, 1, 2])
    assert is_same_compiled(problem, **options)


def test_several_starts_have_no_parents():
    assert is_same_compiled(nodes(start=sg.AnyOf(Node([0, 0, 0]), Node([1, 0, 0]))))


@pytest.mark.parametrize("run", [sg.solve, sg.bfs, lambda p: sg.search(p, "ucs")])
def test_the_last_state_of_a_solution_leads_back_to_the_start(run, budget):
    budget("SEARCHING", patience=0, allowance=60)
    states = run(nodes(goal=Node([3, 3, 3]))).solution.states
    assert states[-1].line() == [state.dials for state in states]


def test_a_later_question_can_read_the_parent():
    graph = sg.explore(nodes(), engine="compiled")
    for each in graph, pickle.loads(pickle.dumps(graph)):
        run = sg.counterexample(each, always=lambda node: len(node.line()) < 5)
        assert len(run) == 4


def no_way_back(node):
    return [move for move in node.turns() if node.parent is None or move[1] != node.parent]


def to_grandparent(node):
    for action, child in node.turns():
        child.parent = Node([0, 0, 0])
        yield action, child


def marks_its_parent(node):
    moves = list(node.turns())
    node.depth = -1
    return moves


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (nodes(no_way_back), "looks at the earlier state that state.parent holds"),
        (nodes(goal=lambda node: len(node.line()) > 4), "looks at the earlier state"),
        (nodes(to_grandparent), "does not always hold the state before it"),
        (nodes(marks_its_parent), "does not always hold the state before it"),
        (nodes(start=Node([0, 0, 0], Node([9, 9, 9]))), "state.parent"),
    ],
)
def test_any_other_use_of_a_parent_is_left_to_python(problem, cause):
    assert cause in refusal(problem)


def test_a_census_keeps_no_moves_and_so_counts_linked_states_in_python():
    census = sg.census(nodes())
    assert (census.states, census.engine) == (64, "python")


# States that all hold one map


class Scout:
    def __init__(self, x, y, world):
        self.x = x
        self.y = y
        self.world = world

    def steps(self):
        for name, x, y in ("east", self.x + 1, self.y), ("south", self.x, self.y + 1):
            if max(x, y) < 7 and self.world[y][x] == ".":
                yield name, Scout(x, y, self.world)


def digging(copy_of):
    def moves(scout):
        yield from scout.steps()
        if scout.x == scout.y == 6 and scout.world[0][0] == ".":
            world = copy_of(scout.world)
            world[0][0] = "o"
            yield "dig", Scout(-1, 0, world)

    return moves


def scouts(successors, side):
    world = [["#" if x * y % 11 == 5 else "." for x in range(side)] for y in range(side)]
    key = lambda s: (s.x, s.y, s.world[0][0])  # noqa: E731
    return sg.Problem(Scout(0, 0, world), successors=successors, key=key)


def test_a_map_that_all_states_share_takes_no_room_in_them(budget):
    budget(patience=60)  # so that Python gets beyond the states that are copied on trial
    problem = scouts(Scout.steps, 60)
    assert is_same_compiled(problem)
    graph = sg.explore(problem, engine="compiled")
    assert len({id(node.world) for node in graph}) == 1


@pytest.mark.parametrize("copy_of", [copy.deepcopy, lambda world: world])
def test_a_map_may_change_late(copy_of):
    problem = scouts(digging(copy_of), 15)
    assert outcome(problem) == outcome(problem, engine="python")
