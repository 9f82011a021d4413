"""Ways of writing a model that are common in course projects and puzzle solvers."""

import copy
import itertools
import logging
import pickle
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

import pytest
from both_engines import outcome

import stategraph as sg
from stategraph.compiler.recording.recorder import Recorder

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


class Grid:
    """Its ``==`` is the function `same`, and its hash that of its rows."""

    def __init__(self, rows, size=2, moves=0):
        self.rows = rows
        self.size = size
        self.moves = moves
        self.trail = [[n] for n in range(moves)]

    def __eq__(self, other):
        return self.same(other)

    def __hash__(self):
        return hash(str(self.rows))

    def raises(self):
        for y, x in itertools.product(range(2), repeat=2):
            rows = copy.deepcopy(self.rows)
            rows[y][x] = (rows[y][x] + 1) % 2
            yield f"{y} {x}", type(self)(rows, self.size, self.moves + 1)


def grids(same, goal=None, **members):
    cls = type("Grid", (Grid,), {"same": same, **members})
    return sg.Problem(cls([[0, 0], [0, 0]]), successors=Grid.raises, goal=goal and cls(*goal))


def by_loops(a, b):
    for y in range(a.size):
        for x in range(a.size):
            if a.rows[y][x] != b.rows[y][x]:
                return False
    return True


def pairs(a, b):
    return zip(sum(a.rows, []), sum(b.rows, []), strict=True)  # noqa: RUF017


@pytest.mark.parametrize("same", [by_loops, lambda a, b: not any(p != q for p, q in pairs(a, b))])
def test_an_eq_that_loops_over_the_cells(same):
    assert is_same_compiled(grids(same, goal=([[1, 1], [0, 1]], 2, 99)))


def no_hash(grid):
    return 0


@pytest.mark.parametrize(
    "problem",
    [
        grids(lambda a, b: sum(p != q for p, q in pairs(a, b)) % 2 == 0, __hash__=no_hash),
        grids(lambda a, b: any(p == q for p, q in pairs(a, b)), __hash__=no_hash),
        grids(lambda a, b: all(p == q or p == 1 for p, q in pairs(a, b)), __hash__=no_hash),
        grids(lambda a, b: all(p == p for p, _ in pairs(a, b)), __hash__=no_hash),
        grids(lambda a, b: a.rows[0] == b.rows[0], __hash__=no_hash),
        grids(lambda a, b: a.rows[0] == b.rows[1] and a.rows[1] == b.rows[0], __hash__=no_hash),
        grids(lambda a, b: (a.rows[0] == b.rows[0]) == (a.rows[1] == b.rows[1]), __hash__=no_hash),
        grids(by_loops, __hash__=lambda grid: hash((str(grid.rows), grid.moves > 2))),
    ],
)
def test_an_eq_with_no_proof_is_left_to_python(problem):
    assert "whose == and hash" in outcome(problem, engine="compiled")


def test_a_goal_that_differs_in_the_bound_of_such_a_loop_is_left_to_python():
    assert "not built as the states are" in refusal(grids(by_loops, goal=([[1, 1], [0, 1]], 1)))


# Text as a key, or in a state


def swaps(cells):
    for i in range(len(cells) - 1):
        yield i, [*cells[:i], cells[i + 1], cells[i], *cells[i + 2 :]]


@pytest.mark.parametrize(
    ("start", "key"),
    [
        ([1, 12, -3, 2], str),
        ([1, 12, 0, 0, 0, 0, 0], lambda cells: " ".join(map(str, cells))),
    ],
)
def test_a_key_that_is_text(start, key):
    assert is_same_compiled(sg.Problem(start, successors=swaps, key=key))


@pytest.mark.parametrize("key", [",".join, "".join, lambda words: f"{words[0]},{words[1:]}"])
def test_other_pieces_may_make_the_same_text(key):
    rows = [list(row) for row in itertools.product(["a", "a,bb", "bb", "bb,a"], repeat=2)]
    assert is_same_compiled(sg.Problem(rows[0], successors=lambda _: enumerate(rows), key=key))


def test_a_text_needs_no_result_from_python_for_each_state(monkeypatch):
    fills = []
    fill = Recorder.fill
    monkeypatch.setattr(Recorder, "fill", lambda *call: fills.append(1) or fill(*call))
    problem = sg.Problem([1, 20, 300, -4, 5, 66, 7], successors=swaps, key=repr)
    assert len(sg.explore(problem, engine="compiled")) == 5040 > 4 * len(fills)


def test_a_state_that_is_the_text_of_its_numbers():
    def moves(text):
        return [(i, ",".join(cells)) for i, cells in swaps(text.split(","))]

    assert is_same_compiled(sg.Problem("1,22,333,4,5", successors=moves, goal="5,4,333,22,1"))


# Parts whose class varies


@dataclass
class Crate:
    weight: int


@dataclass
class Barrel(Crate):
    pass


def loads(hold):
    for i, item in enumerate(hold):
        new = {type(None): Crate(i), Crate: Barrel(i), Barrel: [i], list: (i, [])}.get(type(item))
        yield i, [*hold[:i], new, *hold[i + 1 :]]


def test_a_part_of_several_classes():
    problem = sg.Problem([None, None], successors=loads, goal=[Barrel(0), [1]])
    assert is_same_compiled(problem)
    census = sg.census(problem, engine="compiled")
    assert (census.states, census.engine) == (25, "compiled")


def test_a_list_and_a_tuple_are_one_state():
    assert is_same_compiled(sg.Problem((0, 1), [lambda s: [s[1], (s[0] + 1) % 3]], (1, 1)))


def test_unless_the_users_hash_tells_them_apart():
    rules = [lambda board: Board(tuple(board.cells)), lambda board: Board([1 - board.cells[0]])]
    assert "in some states" in refusal(sg.Problem(Board([0]), rules))


def test_a_state_that_holds_a_function():
    def step(state):
        return Board((state.moves(state.cells)) % 7, state.moves)

    def change(state):
        return Board(state.cells + 7, abs) if state.cells == 6 else None

    start = Board(0, lambda n: n + 1)
    assert is_same_compiled(sg.Problem(start, [step]))
    assert "cannot be compiled" in refusal(sg.Problem(start, [step, change]))


# Stacks


def pours(tubes):
    for i, j in itertools.permutations(range(len(tubes)), 2):
        if tubes[i] and len(tubes[j]) < 2:
            poured = copy.deepcopy(tubes)
            poured[j].append(poured[i].pop())
            yield (i, j), poured


@pytest.mark.parametrize(
    "key",
    [
        lambda tubes: ";".join(sorted(",".join(tube) for tube in tubes)),
        lambda tubes: str(sorted(tubes)),
    ],
)
def test_stacks_under_a_text_key(key):
    start = [["a", "dark;red"], ["]", "a"], ["b"], []]
    assert is_same_compiled(sg.Problem(start, successors=pours, key=key))


@pytest.mark.parametrize("key", [None, str, lambda stacks: tuple(sorted(map(tuple, stacks)))])
def test_three_stacks_whose_items_take_any_order(key, budget):
    budget(patience=60)  # so that the sample shows those orders
    problem = sg.Problem([["a", "b"], ["c", "d"], []], successors=pours, key=key)
    assert is_same_compiled(problem)


# Actions and logs


class Jump:
    def __init__(self, size):
        self.size = size

    def __eq__(self, other):
        return True


class Hop(Jump):
    def __repr__(self):
        return f"<hop {self.size} at 0x123456789>"


class Leap(Hop):
    def __str__(self):
        return f"leap {self.size}"


def test_actions_that_are_objects():
    def moves(n):
        actions = [Jump(n % 2), Hop(n % 3), Leap(n), *fixed]
        return [(action, (n + action.size + 1) % 9) for action in actions]

    fixed = Jump(2), Leap(5)
    assert is_same_compiled(sg.Problem(0, successors=moves))


def test_moves_that_are_the_items_of_a_dict():
    assert is_same_compiled(sg.Problem(0, successors=lambda n: {"b": n // 2, "a": 7 - n}.items()))


@pytest.mark.parametrize("towns", [{8, 16, 0, 10}, {"a", "a b", "a'", None}])
def test_actions_that_come_as_a_set(towns):
    class Tour:
        initial = ()

        def actions(self, route):
            return towns.difference(route)

        def result(self, route, town):
            return (*route, town)

    assert is_same_compiled(sg.Problem.from_object(Tour()))


def test_a_log_compiles_only_while_it_is_off(caplog):
    def step(n):
        log.debug("at %s", n)
        logging.debug(f"at {n}")
        return (n + 1) % 5

    log = logging.getLogger("rules")
    assert is_same_compiled(sg.Problem(0, [step]))
    caplog.set_level(logging.DEBUG, "rules")
    assert "it changes a log" in refusal(sg.Problem(0, [step]))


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


def test_a_move_that_is_named_after_a_state_with_a_parent_passes_the_replay():
    class Step:
        def __init__(self, at, parent=None):
            self.at = at
            self.parent = parent

    problem = sg.Problem.from_neighbors(
        lambda step: [Step(step.at + 1, step)],
        Step(0),
        lambda step: step.at == 50,
        key=lambda step: step.at,
    )
    compiled, python = (sg.solve(problem, engine=name).solution for name in ("compiled", "python"))
    assert len(compiled) == 50 and compiled.actions == python.actions
