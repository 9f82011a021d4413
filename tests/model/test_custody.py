"""A function may edit the state that it is handed, however late it first does so."""

import copy
import gc
import weakref
from dataclasses import dataclass
from functools import partial

import pytest

import stategraph as sg
from stategraph.model import copying, custody, ledger

LATE = 700
"""Far beyond the states that are copied on trial."""
END = 900


class Walker:
    """Its key shows only `at`."""

    def __init__(self, at, bag):
        self.at = at
        self.bag = bag


def key(walker):
    return walker.at


def step(walker):
    return Walker(walker.at + 1, walker.bag[:]) if walker.at < END else None


def by_explore(problem):
    return sg.analyze(sg.explore(problem, engine="python")).solution


RUNS = [
    by_explore,
    lambda problem: sg.solve(problem, engine="python").solution,
    lambda problem: sg.search(problem, "bfs", engine="python").solution,
    lambda problem: sg.search(problem, "astar", engine="python").solution,
    lambda problem: sg.search(problem, "dfs", prune="none", engine="python").solution,
]


def walk(rules=(step,), **changes):
    problem = sg.Problem(
        Walker(0, []), rules, lambda w: w.at == END, key=key, heuristic=lambda w: 0
    )
    return problem.replace(**changes)


def is_clean(solution):
    return [(w.at, w.bag) for w in solution.states] == [(at, []) for at in range(END + 1)]


def spoiling(function):
    """It also edits one late state, in a way that the key does not show."""

    def spoil(walker):
        answer = function(walker)
        if walker.at == LATE:
            walker.bag.append("spoilt")
        return answer

    return spoil


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(
    "problem",
    [
        walk([spoiling(lambda w: None), step], check=False),
        walk([sg.Rule("step", step, when=spoiling(lambda w: True))]),
        walk([sg.Rule("step", step, cost=spoiling(lambda w: 1))]),
        walk(goal=spoiling(lambda w: w.at == END)),
        walk(forbid=spoiling(lambda w: False)),
        walk(heuristic=spoiling(lambda w: 0)),
    ],
    ids=["rule", "when", "cost", "goal", "forbid", "heuristic"],
)
def test_a_late_edit_that_the_key_hides_changes_nothing(problem, run):
    assert is_clean(run(problem))
    assert problem.start.bag == []


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("at", range(custody._TRIAL_STATES - 1, custody._TRIAL_STATES + 3))
def test_the_states_that_were_found_on_trial_are_guarded_after_it(run, at):
    def successors(walker):
        if walker.at < 20:
            yield "step", Walker(walker.at + 1, walker.bag[:])
        if walker.at == at:
            walker.bag.append("spoilt")

    solution = run(walk(successors=successors, goal=Walker(20, [])))
    assert [walker.bag for walker in solution.states] == [[]] * 21


@pytest.mark.parametrize("run", RUNS)
def test_a_key_that_edits_changes_nothing(run):
    def moving_key(walker):
        at = walker.at
        walker.at += 5 * (at == LATE)
        return at

    assert is_clean(run(walk(key=moving_key)))


@pytest.mark.parametrize("run", RUNS)
def test_a_rule_may_begin_to_work_in_place_late(run):
    def in_place_later(walker):
        if LATE <= walker.at < END:
            walker.at += 1
            return walker
        return step(walker)

    assert is_clean(run(walk([in_place_later])))


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("first", [0, LATE])
def test_a_move_may_be_made_yielded_and_undone(first, run):
    def moves(walker):
        if walker.at < first:
            yield "step", step(walker)
        elif walker.at < END:
            walker.at += 1
            yield "step", walker
            walker.at -= 1

    assert is_clean(run(walk(successors=moves)))


@pytest.mark.parametrize("run", RUNS)
def test_a_rule_may_give_the_same_object_again_and_again(run):
    buffer = Walker(0, [])

    def reusing(walker):
        if LATE <= walker.at < END:
            buffer.at = walker.at + 1
            return buffer
        return step(walker)

    assert is_clean(run(walk([reusing])))


def test_states_that_turn_mutable_late_are_guarded_too():
    def grow(state):
        at, bag = state
        if isinstance(bag, list):
            bag.append(at)
        return (at + 1, [] if at == LATE else bag) if at < LATE + 3 else None

    graph = sg.explore(sg.Problem((0, ()), [grow]), engine="python")
    assert [bag for _, bag in list(graph)[-3:]] == [(), (LATE + 1,), (LATE + 1, LATE + 2)]


def test_the_users_own_objects_are_as_they_were():
    rooms = [Walker(at, []) for at in range(END + 1)]
    enter = spoiling(lambda room: rooms[room.at + 1] if room.at < END else None)
    assert is_clean(by_explore(walk([enter])))
    assert not any(room.bag for room in rooms)


def test_an_error_that_only_an_edit_has_caused_is_not_raised():
    def fussy(walker):
        assert not walker.bag
        return step(walker)

    assert is_clean(by_explore(walk([fussy], goal=spoiling(lambda w: w.at == END))))


def test_an_edit_of_a_large_part_that_all_states_share_changes_nothing():
    @dataclass
    class Scout:
        at: int
        world: list

    def look(scout):
        if scout.at == 40:
            scout.world[60] = 1

    def go(scout):
        return Scout(scout.at + 1, scout.world) if not scout.world[scout.at] else None

    problem = sg.Problem(Scout(0, [0] * 99 + [1]), [look, go], key=key, check=False)
    assert len(sg.explore(problem, engine="python")) == 100


@pytest.fixture
def copies(monkeypatch):
    """The objects that have been copied, with all their ancestors."""
    made = []
    for module in custody, copying:
        make = module.with_attributes
        monkeypatch.setattr(
            module, "with_attributes", lambda *given, make=make: made.append(1) or make(*given)
        )
    rebuild = copy._reconstruct
    monkeypatch.setattr(copy, "_reconstruct", lambda *given: made.append(1) or rebuild(*given))
    return made


@pytest.mark.parametrize("run", RUNS)
def test_the_copies_of_states_that_hold_their_parent_grow_only_with_the_solution(run, copies):
    class Node:
        def __init__(self, at, parent):
            self.at = at
            self.parent = parent

    problem = walk([lambda node: Node(node.at + 1, node)], start=Node(0, None))
    last = run(problem.replace(forbid=lambda node: node.at > END)).states[-1]
    assert last.parent.parent.at == END - 2
    assert 0 < len(copies) < 10 * END


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("corridor", [12, 30, LATE])
@pytest.mark.parametrize("give", [lambda state: state, dict])
def test_late_edits_of_two_rules_do_not_cancel(give, corridor, run):
    def go(state):
        return {**state, "x": state["x"] + 1} if state["x"] < corridor else None

    def turn(by, state):
        if state["x"] == corridor and abs(state["dial"]) < 1:
            state["dial"] += by
            return give(state)
        if state["x"] == corridor and state["dial"] * by < 0:  # only an edited state is like this
            state["dial"] += by
        return None

    rules = {"go": go, "up": partial(turn, 1), "down": partial(turn, -1)}
    problem = walk(rules, start={"x": 0, "dial": 0}, goal={"x": corridor, "dial": -1}, key=None)
    assert run(problem).actions == ["go"] * corridor + ["down"]


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("form", ["rules", "successors"])
@pytest.mark.parametrize("keyed", [None, tuple])
def test_only_the_last_move_may_work_in_place(keyed, form, run):
    def up(state):
        if state[0] == LATE:
            state[0] += 1
            return state
        return [state[0] + 1] if state[0] < LATE else None

    moves = {"rules": [up], "successors": lambda state: [("up", up(state))]}
    problem = walk(start=[0], goal=lambda s: s[0] > LATE, key=keyed, **{form: moves[form]})
    assert run(problem).states == [[at] for at in range(LATE + 2)]


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("shut_at", [70, 72])
@pytest.mark.parametrize("world", [[0] * 100, [Walker(0, []), *[0] * 99]], ids=["list", "object"])
def test_an_edit_of_a_shared_part_counts_though_a_later_rule_undoes_it(world, shut_at, run):
    def door(at, is_open, walker):
        if walker.at == at:
            walker.bag[50] = is_open
        return Walker(-at, walker.bag) if walker.at == at else None

    def go(walker):
        is_free = 0 <= walker.at < 99 and not walker.bag[50]
        return Walker(walker.at + 1, walker.bag) if is_free else None

    rules = {"open": partial(door, 70, 1), "go": go, "shut": partial(door, shut_at, 0)}
    assert len(run(walk(rules, start=Walker(0, world), goal=lambda w: w.at == 99))) == 99


@pytest.mark.parametrize("options", [{}, {"key": lambda room: room[0]}])
def test_a_graph_does_not_change_with_the_table_that_its_states_came_from(options):
    rooms = [[number, ["lamp"]] for number in range(1200)]
    graph = sg.explore(sg.Problem(rooms[0], [lambda room: rooms[(room[0] + 1) % 1200]], **options))
    for room in rooms:
        room[1].clear()
    assert list(graph)[LATE] == (LATE, ("lamp",))
    assert len(sg.reachable(graph, goal=lambda room: room[1] or pytest.fail("no lamp"))) == 1200


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_graph_does_not_change_with_a_global_map_in_its_states(engine):
    bag = list(range(3000))
    problem = walk([lambda w: Walker(w.at + 1, bag) if w.at < END else None], start=Walker(0, bag))
    graph = sg.explore(problem, engine=engine)
    bag.clear()
    assert {len(node.bag) for node in graph} == {3000}


def test_a_rule_may_return_its_edited_argument_without_a_second_run(monkeypatch):
    def step_in_place(walker):
        walker.at += 1
        return walker if walker.at <= END else None

    cares = []
    monkeypatch.setattr(custody.Custody, "end", lambda self: cares.append(self.care))
    assert len(sg.explore(walk([step_in_place]), engine="python")) == END + 1
    assert cares == [custody.Care.RULES]


class Dog:
    """It points back at its walker."""

    def __init__(self, walker):
        self.walker = walker
        self.tricks = []


def with_a_dog(walker):
    child = Walker(walker.at + 1, [])
    child.bag.append(Dog(child))
    return child


def with_a_new_row(walker):
    """The other rows are shared with its parent."""
    rows = walker.bag[:] or [[[] for _ in range(60)] for _ in range(5)]
    rows[walker.at % 2] = [[] for _ in range(60)]
    return Walker(walker.at + 1, rows)


EDITS_WITHIN = [
    (with_a_dog, lambda walker: walker.bag[0].tricks),
    (with_a_new_row, lambda walker: walker.bag[0][7]),
    (with_a_new_row, lambda walker: walker.bag[4][7]),
]


@pytest.mark.parametrize(("make", "part"), EDITS_WITHIN)
def test_back_references_and_shared_rows_need_no_walk_for_each_state(monkeypatch, make, part):
    walks = []
    misfit = ledger.Ledger._note_misfit
    monkeypatch.setattr(ledger.Ledger, "_note_misfit", lambda *a: walks.append(1) or misfit(*a))
    graph = sg.explore(walk([lambda w: make(w) if w.at < END else None]), engine="python")
    assert len(graph) == END + 1 and len(walks) < END / 4
    assert not any(map(part, list(graph)[1:]))


@pytest.mark.parametrize(("make", "part"), EDITS_WITHIN)
def test_a_late_edit_is_seen_beside_back_references_and_shared_rows(make, part):
    def step_and_edit(walker):
        child = make(walker) if walker.at < LATE + 20 else None
        if walker.at == LATE:
            child = copy.deepcopy(child)
            part(walker).append("late")
        return child

    graph = sg.explore(walk([step_and_edit], goal=None), engine="python")
    assert not any(map(part, list(graph)[1:]))


def test_small_lists_that_hold_their_parents_are_not_copied_for_each_rule():
    """A copy of so long a line would be nested too deeply."""
    rules = {f"add {n}": lambda s, n=n: [s[0] + n, s] if s[0] < 5000 else None for n in (1, 2)}
    problem = sg.Problem([0, None], rules, key=lambda state: state[0], check=False)
    assert len(sg.explore(problem, engine="python")) == 5002


@pytest.mark.parametrize("run", [sg.bfs, pytest.param(sg.analyze, marks=pytest.mark.slow)])
def test_a_solution_may_go_through_lists_that_hold_their_ancestors(run):
    rules = {"add": lambda state: [state[0] + 1, state] if state[0] < 2500 else None}
    problem = sg.Problem([0, None], rules, lambda s: s[0] == 2500, key=lambda s: s[0])
    states = run(problem).solution.states
    assert [state[0] for state in states] == list(range(2501))
    assert states[-1][1] is states[-2]


@pytest.mark.parametrize("wrap", [lambda n, parent: [n, parent], lambda n, p: {0: n, 1: p}])
def test_a_long_line_of_ancestors_is_copied(wrap):
    state = None
    for number in range(2500):
        state = wrap(number, state)
    copied = copying.copy_state(state)
    while state:
        assert copied is not state and copied[0] == state[0]
        state, copied = state[1], copied[1]


def test_states_are_copied_together_as_deepcopy_does():
    walker = Walker((0, 1), [])
    pair = walker.bag, {"owner": walker}
    walker.bag += [pair, pair, ((), frozenset())]
    [copied] = copying.copy_together([walker])
    first, second, constant = copied.bag
    assert first is second and first is not pair
    assert first[0] is copied.bag and first[1]["owner"] is copied
    assert copied.at is walker.at and constant == ((), frozenset())


@pytest.mark.parametrize("has_dict", [False, True])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_quick_record_shows_a_new_attribute(size, has_dict):
    class Bare:
        def __init__(self):
            for name in "abc"[:size]:
                setattr(self, name, 0)

    notes = ledger.Ledger(learns=True)
    for _ in range(20):
        notes.note(Bare())
    state = Bare()
    notes.note(state)
    assert not has_dict or len(vars(state)) == size
    assert notes.is_intact()
    state.more = 0
    assert not notes.is_intact()


@pytest.mark.parametrize("size", [12, 50, 1009])
@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize(
    "run", [sg.explore, lambda problem: sg.solve(problem, keep_graph=True).graph]
)
def test_any_graph_gets_copies_of_a_tables_entries(size, every, run):
    rooms = [[number, "lamp"] for number in range(size)]

    def onward(room):
        if (number := room[0] + 1) < size:
            yield "on", rooms[number][:] if (size - 1 - number) % every else rooms[number]

    graph = run(sg.Problem(rooms[0], successors=onward, goal=lambda room: room[0] == size - 1))
    for room in rooms:
        room[1] = "dark"
    assert len(graph) == size and not sg.solve(graph, goal=lambda room: room[1] == "dark")


@pytest.mark.parametrize("run", [sg.explore, sg.solve, sg.bfs])
def test_a_back_reference_is_not_taken_for_none(run):
    def walker_at(at, has_dog):
        walker = Walker(at, Dog(None))
        walker.bag.walker = walker if has_dog else None
        return walker

    def successors(walker):
        has_dog = walker.bag.walker is not None
        if walker.at < (6 if has_dog else 5):
            yield "go", walker_at(walker.at + 1, has_dog)
        if walker.at == 2:
            yield "whistle", walker_at(3, True)

    start = walker_at(0, False)
    with pytest.raises(sg.ModelError, match="have the same key"):
        run(sg.Problem(start, successors=successors, goal=lambda w: w.at == 6, key=key))


@pytest.mark.parametrize("run", RUNS)
def test_a_runs_states_are_freed_without_the_collector(run):
    made = weakref.WeakSet()

    def noted_step(walker):
        if child := step(walker):
            made.add(child)
        return child

    gc.disable()
    try:
        assert len(run(walk([noted_step]))) == END
        assert len(made) < 20  # the examples that the shape of the records was learnt from
    finally:
        gc.enable()
