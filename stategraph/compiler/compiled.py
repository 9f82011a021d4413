"""A problem as a program, which grows as states lead it to new branches."""

import builtins
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from stategraph.compiler import routines
from stategraph.compiler.budgets import Stopwatch
from stategraph.compiler.forms import BitSet, Form, FormMismatch, Leaf, is_literal
from stategraph.compiler.guessing import Guesser
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.program import Output, Program
from stategraph.compiler.recording.codes import Codes
from stategraph.compiler.recording.recorder import Evaluator
from stategraph.compiler.recording.trace import Block
from stategraph.compiler.recording.values import Value
from stategraph.compiler.refusal import Place, Rebuild, Refusal
from stategraph.compiler.row import Row
from stategraph.compiler.semantics.interpreter import Interpreter
from stategraph.model.equality import forget_classes
from stategraph.model.freezing import State, freeze
from stategraph.model.runner import Child, Runner
from stategraph.model.text import brief
from stategraph.space.links import Ints

_MEASURED = 48  # states of the sample that are packed, for the ranges of their cells


class Outgrown(Exception):
    """A cell must hold a value outside its range. See `Compiled.widen`."""

    def __init__(self, cell: int, value: int) -> None:
        self.cell = cell
        self.value = value


@dataclass
class Sample:
    """All that is known before a program is recorded. The first state is the start."""

    states: list[State]
    keys: list[Hashable]
    """Those of some of the states, as `Runner.identity` gives them."""
    codes: Codes = field(default_factory=Codes)

    def learn(self, rebuild: Rebuild) -> None:
        self.states += rebuild.states
        self.keys += rebuild.keys


class Packing(NamedTuple):
    """All that says what a row means."""

    form: Form
    key_form: Form | None
    exact: bool
    codes: Codes
    layout: Layout
    goals: Ints


class Compiled:
    """Any method may raise a `Refusal`; or a `Rebuild`, which the sample must learn of before a
    new one of these is made."""

    def __init__(self, runner: Runner, source: Sample | Packing) -> None:
        self.runner = runner
        self.codes = source.codes
        self._evaluator = Evaluator(self.codes)
        forget_classes()  # one may have been given a method since it was last read
        self.form: Form
        self.key_form: Form | None
        self.exact: bool
        """Whether two states are equal just if their cells are."""
        self.goals: Ints
        """The cells of each goal state that fits. Those that are not compared are 0."""
        if isinstance(source, Packing):
            self.form, self.key_form, self.exact, _, layout, self.goals = source
        else:
            self._guess(source)
            layout = self._layout(source)
        self.has_sets = any(type(part) is BitSet for part in self.form.walk())
        self._row = Row(self.form, self.key_form, runner.label_of)
        self.program = Program(layout)
        self._functions: dict[tuple[routines.Function, Callable[..., None]], tuple[int, str]] = {}
        self.time_by_place: Counter[tuple[Place, str]] = Counter()
        """The time spent learning, by the line and the function that asked for it."""
        self.forget()

    @property
    def packing(self) -> Packing:
        layout = self.program.layout
        return Packing(self.form, self.key_form, self.exact, self.codes, layout, self.goals)

    def forget(self) -> None:
        """Begin a new `program` in the same layout, as what the rules read may have changed."""
        self.program, problem = Program(self.program.layout), self.runner.problem
        self._interpreter = Interpreter(self.codes, self.program)
        self._beginnings: dict[int, Block] = {}
        self._looked_up: dict[tuple[int, tuple[int, ...]], tuple[int, int]] = {}
        for (function, driver), (number, what) in self._functions.items():
            self._add(number, driver, what, function)
        if problem.rules is None:
            self._add(op.CHILDREN, routines.by_successors, "successors", problem.successors)
        else:
            rules = [(f"rule {r.name!r}", r.name, r.apply, r.when, r.cost) for r in problem.rules]
            self._add(op.CHILDREN, routines.by_rules, "the rules", rules)
        if self.key_form or problem.forbid:
            self._add(op.ADMIT, routines.admit, "key", problem.key, problem.forbid)

    def anew(self) -> "Compiled":
        """Another for the same rows. It has recorded nothing, and what it learns is its own."""
        twin = copy(self)
        twin.codes, twin._functions, twin.time_by_place = self.codes.reopened(), {}, Counter()
        twin._evaluator = Evaluator(twin.codes)
        twin._row = Row(self.form, self.key_form, self.runner.label_of)
        twin.forget()
        return twin

    def _guess(self, sample: Sample) -> None:
        runner = self.runner
        codes = self.codes
        keyed = runner.problem.key is not None
        if runner.explicit:
            raise Refusal("it is a written-out graph, which has no rules to compile")
        guesser, of_keys = (Guesser(codes, keyed=keyed, loose=loose) for loose in (False, True))
        self.form = guesser.form("state", sample.states)
        if type(self.form) is Leaf and self.form.kind is object:
            raise Refusal("its states differ in type", "Give all states one type, the start too")
        self.exact = guesser.exact and not codes.ambiguous
        self.key_form = None
        if keyed or not self.exact:
            of_keys.has_counters = guesser.has_counters
            self.key_form = of_keys.form("key" if keyed else "state", sample.keys)
        members = guesser.members | of_keys.members
        codes.set_words = max(codes.set_words, 1 + len(members) * 5 // 4 // op.SET_BITS)

    def _layout(self, sample: Sample) -> Layout:
        def some(values: Sequence[State]) -> list[State]:
            return [*values[:: len(values) // _MEASURED + 1], *values[-8:]]

        key_form = self.key_form
        compared = self.key_form or self.form
        try:
            ranges = _ranges([self._cells(self.form, state) for state in some(sample.states)])
            if key_form:
                keys = [self._cells(key_form, key) for key in some(sample.keys)]
                ranges = np.hstack([ranges, _ranges(keys)])
        except FormMismatch as mismatch:
            raise mismatch.refusal() from None
        cells = self.form.cells() + (key_form.cells() if key_form else [])
        first = len(cells) - len(compared.cells())
        goals = []
        for key in self.runner.goal_states:
            try:
                goals.append([0] * first + compared.store(self._evaluator, key, True))
            except FormMismatch:
                if not is_literal(key):  # or else no state that fits is this goal
                    rewrite = "Give it the types and the attributes that the start has"
                    raise Refusal("it is not built as the states are", rewrite).at(
                        Place("the goal")
                    ) from None
        self.goals = np.array(goals, np.int64).reshape(len(goals), len(cells))
        ranges = _ranges([*ranges.tolist(), *goals])
        families: dict[tuple[str, type], list[int]] = {}
        for cell, (path, kind) in enumerate(cells):
            families.setdefault((re.sub(r"\[[^]]*\]", "", path), kind), []).append(cell)
        return Layout(ranges, first, [family for family in families.values() if len(family) > 4])

    def _cells(self, form: Form, value: State) -> list[int]:
        return form.store(self._evaluator, value, form is self.key_form)

    def _add(self, routine: int, function: Callable[..., None], what: str, *more: Value) -> None:
        self._beginnings[routine] = self._interpreter.beginning(function, [what, self._row, *more])
        self.program.add_routine(routine)

    def routine(self, function: routines.Function, what: str, driver: Callable[..., None]) -> int:
        """The routine in which one of the drivers in `routines` calls a function."""
        if (function, driver) not in self._functions:
            number = op.ADMIT + 1 + len(self._functions)
            self._functions[function, driver] = number, what
            self._add(number, driver, what, function)
        return self._functions[function, driver][0]

    def pack(self, states: Sequence[State]) -> Ints:
        """The rows for some states. It may raise `Outgrown`."""
        layout = self.program.layout
        found = []
        for state in states:
            key = self.runner.identity(state) if self.key_form else None
            try:
                self._row.check_aliases(self._interpreter, state)
                found.append(self._cells(self.form, state))
                found[-1] += self._cells(self.key_form, key) if self.key_form else []
            except FormMismatch:
                raise Rebuild([state], [self.runner.identity(state)]) from None
        cells = np.array(found, np.int64).reshape(len(states), len(layout.places))
        if overflow := layout.first_overflow(cells):
            raise Outgrown(*overflow)
        return np.ascontiguousarray(layout.pack(cells))

    def unpack(self, row: Ints) -> State:
        return self.state_of(self.program.layout.unpack(row).tolist())

    def state_of(self, cells: Sequence[int]) -> State:
        return self.form.build(self.codes, iter(cells))

    def cells_of(self, state: State) -> list[int]:
        """Those of one of the sample's states."""
        try:
            return self._cells(self.form, state)
        except FormMismatch as mismatch:
            raise mismatch.refusal() from None

    def cells_like(self, value: State) -> list[int] | None:
        """Those of the state that is equal to a value, if one could be."""
        try:
            return self.form.store(self._evaluator, freeze(value), True)
        except (FormMismatch, Refusal, Rebuild):
            return None

    def look_up(self, table: int, words: tuple[int, ...]) -> tuple[int, int]:
        """What the memo has, or would have, for some arguments."""
        if (table, words) not in self._looked_up:
            interpreter = self._interpreter
            self._looked_up[table, words] = interpreter.fill(interpreter.table(table), list(words))
        return self._looked_up[table, words]

    def place_of(self, switch: int) -> Place:
        return self._interpreter.switches[switch][1]

    def widen(self, rows: Ints, outgrown: Outgrown) -> Ints:
        """Change the layout, and return `rows` in the new one. All other rows are then void."""
        old = self.program.layout
        kept = rows, old.pack(self.goals)
        used = np.array([np.bitwise_or.reduce(part, axis=0) for part in kept])
        self.program.set_layout(old.widened(used, outgrown.cell, outgrown.value))
        return self.program.layout.repack(rows, old)

    def children(self, rows: Ints) -> Output:
        """The moves from these states that `forbid` allows, in order. It may raise `Outgrown`."""
        return self.program.run(op.CHILDREN, rows, self.learn)

    def check_moves(self, state: State) -> list[Child]:
        """Return the real rules' moves from a state, and refuse unless the program agrees."""
        runner = self.runner
        real = runner.moves(state, key := runner.identity(state))
        output = self.children(self.pack([state]))
        keys = map(runner.identity, map(self.unpack, output.rows))
        found = zip(output.words.tolist(), keys, strict=True)
        if [m for m in found if runner.self_loops or m[1] != key] != [m[::2] for m in real]:
            raise disagreement(state)
        return real

    def values(
        self, function: routines.Function, what: str, rows: Ints, suspects: set[int] | None = None
    ) -> list[object]:
        """What a function, such as a heuristic, gives for each of these states.

        The places of those that lead to a recording are added to `suspects`.
        """

        def learn(event: int) -> bool:
            if suspects is not None and event in (op.BRANCH, op.OPEN):
                suspects.add(self.program.row())
            return self.learn(event)

        output = self.program.run(self.routine(function, what, routines.evaluate), rows, learn)
        return [self.codes.values[code] for code in output.words.tolist()]

    def learn(self, event: int) -> bool:
        """Add what the machine has stopped for. It may raise `Outgrown`."""
        interpreter = self._interpreter
        m = self.program.machine
        stopwatch = Stopwatch()
        if event == op.OVERFLOW:
            raise Outgrown(m.cell, m.value)
        if event in (op.BRANCH, op.OPEN):
            block, place = interpreter.switches[m.pc] if event == op.BRANCH else self._beginning()
            m.dry = 1
            name = ""
            interpreter.follow(block, replay=event == op.BRANCH)
            m.dry, m.pc, m.count = 0, 0, m.first
        elif event == op.MISS:
            table = interpreter.table(self.program.code[m.pc + 3])
            place = table.place
            name = getattr(table.function, "__name__", "")
            interpreter.handle(event)
        else:
            interpreter.handle(event)
            return True
        self.time_by_place[place, name] += stopwatch.seconds  # type: ignore[assignment]
        return True

    def too_slow(self) -> Refusal:
        """Blames the line that learning has taken most time on."""
        (place, name), _ = max(
            self.time_by_place.items(), key=itemgetter(1), default=((Place(), ""), 0)
        )
        named = f" of {name}" if hasattr(builtins, name) or hasattr(str, name) else ""
        cause = (
            f"needs a new result{named} from Python" if name else "takes a new way through the code"
        )
        return Refusal(
            f"it would be slower than Python, since nearly every state {cause}",
            "Work on numbers with arithmetic, and on long strings and tuples one item at a time",
        ).at(place)

    def _beginning(self) -> tuple[Block, Place]:
        program = self.program
        routine = self.program.machine.routine
        program.machine.pc = program.top
        program.routines[op.ROUTINE * routine + op.ADDRESS] = program.top
        return self._beginnings.pop(routine)._replace(address=program.top), Place()


def disagreement(state: State) -> Refusal:
    return Refusal(
        f"the compiled rules and the real ones differ at or before the state {brief(state)}",
        "Let the rules depend on the state alone",
    )


def _ranges(rows: list[list[int]]) -> Ints:
    """The least and the greatest number in each cell. Every range holds 0."""
    cells = np.array(rows, np.int64)
    return np.array([cells.min(axis=0, initial=0), cells.max(axis=0, initial=0)])
