"""A problem as a program, which grows as states lead it to new branches.

The program has a routine for the children of a row, and one for each function that is asked about.
All begin empty. `Program.run` stops wherever it lacks something, and `Compiled.learn` adds it: the
interpreter records a new path, or Python fills an entry of the memo. Then the run goes on.
"""

import builtins
from collections import Counter
from collections.abc import Callable, Sequence, Sized
from types import NoneType

import numpy as np

from stategraph.compiler import routines
from stategraph.compiler.forms import BitSet, FormMismatch, Implied
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.program import Output, Program
from stategraph.compiler.packing import Packing, Sample, guess_packing
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Evaluator
from stategraph.compiler.recording.shelves import SHELVING
from stategraph.compiler.recording.values import Value
from stategraph.compiler.refusal import Place, Rebuild, Refusal
from stategraph.compiler.row import Row
from stategraph.compiler.semantics.interpreter import Interpreter
from stategraph.model.equality import forget_classes
from stategraph.model.freezing import State, freeze
from stategraph.model.rules import Child
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.links import Ints

_MISSES_A_RECORDING = 100
"""To record one path takes about as long as so many misses of the memo."""
_ITEMS_A_MISS = 400
"""A table of so many items for each of its misses is worth copying, since more misses will come."""
_MISSES_A_CONTAINER = 25
"""What follows if the entry that is missed has items. An object takes a new path or two instead."""
_MISSES_A_LOOK = 300
_EARLY_LOOKS = 16, 32, 64, 128, 256, 512
"""After so many misses in one table of the memo, a container of such entries may be copied."""
_SUBSCRIPTS = purity.get_item, purity.get_char
_MOST_TABLES = 12
"""A table that the rules make anew is another one in each program, and is never found again."""


class Outgrown(Exception):
    """A cell must hold a value outside its range. See `Compiled.widen`."""

    def __init__(self, cell: int, value: int) -> None:
        self.cell = cell
        self.value = value


class Compiled:
    """A problem's program, with the interpreter that extends it.

    Any method may raise a `Refusal`. It may also raise a `Rebuild`: the sample must then learn of
    that, and a new `Compiled` be made.
    """

    def __init__(
        self,
        runner: Runner,
        source: Sample | Packing,
        check_recording: Callable[[float], None] | None = None,
    ) -> None:
        """`check_recording` is as in `Control`."""
        forget_classes()  # one may have been given a method since it was last read
        packing = source if isinstance(source, Packing) else guess_packing(runner, source)
        self.form, self.key_form, self.exact, self.codes, layout, self.goals = packing
        self.runner = runner
        self._check_recording = check_recording
        self.copies_tables = isinstance(source, Sample)
        """Rows from elsewhere could not be carried through the `Rebuild` that this takes."""
        self.has_sets = any(type(part) is BitSet for part in self.form.walk())
        self._evaluator = Evaluator(self.codes)
        self._row = Row(self.form, self.key_form, runner.labeller)
        self.links = self._row.links
        """The attributes in which a state holds its parent. `unpack` leaves them `None`."""
        self.without_cells = self._row.without_cells
        self._functions: dict[tuple[routines.Function, Callable[..., None]], tuple[int, str]] = {}
        """For each function and driver: the number of its routine, and its name in messages."""
        self._effort = Counter[tuple[Place, str]]()
        """What learning has cost, in misses of the memo: by line, and by the function missed."""
        self._begin_program(layout)

    @property
    def packing(self) -> Packing:
        layout = self.program.layout
        return Packing(self.form, self.key_form, self.exact, self.codes, layout, self.goals)

    def forget(self) -> None:
        """Begin a new `program` in the same layout, as what the rules read may have changed."""
        self._begin_program(self.program.layout)

    def _begin_program(self, layout: Layout) -> None:
        problem = self.runner.problem
        self.program = Program(layout)
        self._interpreter = Interpreter(self.codes, self.program)
        self._interpreter.check_recording = self._check_recording
        self._unrecorded: dict[int, tuple[Callable[..., None], list[Value]]] = {}
        """The driver and the arguments of each routine that has yet to run."""
        self._misses = Counter[int]()
        """By the number of the memo's table."""
        self._looked_up: dict[tuple[int, tuple[int, ...]], tuple[int, int]] = {}
        for (function, driver), (number, what) in self._functions.items():
            self._add(number, driver, what, function)
        if problem.rules is None:
            successors = problem.successors
            self._add(op.CHILDREN, routines.by_successors, "successors", successors, problem.forbid)
        else:
            rules = [(f"rule {r.name!r}", r.name, r.apply, r.when, r.cost) for r in problem.rules]
            self._add(op.CHILDREN, routines.by_rules, "the rules", rules, problem.forbid)
        if type(self.key_form) is Implied:
            key = routines.without_edits(self.key_form.key)
            self._add(op.ADMIT, routines.admit, "__eq__", key, problem.forbid)
        elif self.key_form or problem.forbid:
            self._add(op.ADMIT, routines.admit, "key", problem.key, problem.forbid)

    def anew(self) -> "Compiled":
        """Another for the same rows. It has recorded nothing, and what it learns is its own."""
        return Compiled(self.runner, self.packing._replace(codes=self.codes.reopened()))

    def _add(self, routine: int, driver: Callable[..., None], what: str, *more: Value) -> None:
        self._unrecorded[routine] = driver, [what, self._row, *more]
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
                found.append(self.form.store(self._evaluator, state, as_key=False))
                if self.key_form:
                    found[-1] += self.key_form.store(self._evaluator, key, as_key=True)
            except FormMismatch:
                raise Rebuild([state], [self.runner.identity(state)]) from None
        cells = np.array(found, np.int64).reshape(len(states), len(layout.places))
        if overflow := layout.first_overflow(cells):
            raise Outgrown(*overflow)
        return np.ascontiguousarray(layout.pack(cells))

    def unpack(self, row: Ints) -> State:
        return self.state_of(self.program.layout.unpack(row).tolist())

    def state_of(self, cells: Sequence[int]) -> State:
        [state] = self.form.build(self.codes, ([cell] for cell in cells), 1)
        return state

    def cells_of(self, state: State) -> list[int]:
        """The cells of one of the sample's states."""
        try:
            return self.form.store(self._evaluator, state, as_key=False)
        except FormMismatch as mismatch:
            raise mismatch.refusal() from None

    def cells_like(self, value: State) -> list[int] | None:
        """The cells of the state that is equal to a value, if one could be."""
        try:
            return self.form.store(self._evaluator, freeze(value), as_key=True)
        except (FormMismatch, Refusal, Rebuild):
            return None

    def look_up(self, table: int, words: tuple[int, ...]) -> tuple[int, int]:
        """What the memo has, or would have, for some arguments."""
        if (table, words) not in self._looked_up:
            interpreter = self._interpreter
            self._looked_up[table, words] = interpreter.fill(interpreter.table(table), list(words))
        return self._looked_up[table, words]

    def place_of(self, switch: int) -> Place:
        """The user's line for the switch at this address."""
        return self._interpreter.switches[switch][1]

    def widen(self, rows: Ints, outgrown: Outgrown) -> Ints:
        """Change the layout, and return `rows` in the new one. All other rows are then void."""
        old = self.program.layout
        kept = rows, old.pack(self.goals)  # the new layout must hold the goals too
        used = np.array([np.bitwise_or.reduce(part, axis=0) for part in kept])
        self.program.set_layout(old.widened(used, outgrown.cell, outgrown.value))
        return self.program.layout.repack(rows, old)

    def children(self, rows: Ints) -> Output:
        """The moves from these states that `forbid` allows, in order. It may raise `Outgrown`."""
        return self.program.run(op.CHILDREN, rows, self.learn)

    def check_moves(self, state: State) -> list[Child]:
        """Return the real rules' moves from a state, and refuse unless the program agrees."""
        runner = self.runner
        key = runner.identity(state)
        real = runner.moves(state, key)
        output = self.children(self.pack([state]))
        keys = map(runner.identity, map(self.unpack, output.rows))
        found = [
            (label, child_key)
            for label, child_key in zip(output.words.tolist(), keys, strict=True)
            if runner.self_loops or child_key != key
        ]
        if found != [(label, child_key) for label, _, child_key in real]:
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
        machine = self.program.machine
        if event == op.OVERFLOW:
            raise Outgrown(machine.cell, machine.value)
        if event in (op.BRANCH, op.OPEN):
            place = self._record_path(is_first=event == op.OPEN)
            self._effort[place, ""] += _MISSES_A_RECORDING
            return True
        self._interpreter.handle(event)
        if event == op.MISS:
            number = self.program.code[machine.pc + 3]
            table = self._interpreter.table(number)
            name = getattr(table.function, "__name__", "")
            self._effort[table.place, name] += 1
            misses = self._effort[table.place, name]
            self._misses[number] += 1
            if not misses % _MISSES_A_LOOK or self._misses[number] in _EARLY_LOOKS:
                self._copy_if_due(table.function, misses)
        return True

    def _copy_if_due(self, function: Callable[..., object], misses: int) -> None:
        """Have a table copied, once its misses have cost what that would, with a new program."""
        missed = self._interpreter.missed_container()
        if not missed or (misses % _MISSES_A_LOOK and not missed.shelved):
            return
        marks = {missed.mark}
        price = 1
        if missed.shelved:
            marks.add(SHELVING)
            has_items = all(issubclass(cls, Sized) for cls in missed.shelved - {NoneType})
            price = _MISSES_A_CONTAINER if has_items else 2 * _MISSES_A_RECORDING
        spent = price * misses
        left = price * missed.size - spent
        # A static container's items are each missed only once, so the end may be near.
        if type(missed.mark) is int and function in _SUBSCRIPTS and left < self._effort.total():
            return
        is_repaid = spent * _ITEMS_A_MISS >= missed.size and 4 * spent >= self._effort.total()
        may_copy = self.copies_tables and len(self.codes.large) < _MOST_TABLES
        if is_repaid and may_copy and any(mark not in self.codes.large for mark in marks):
            self.codes.large |= marks
            raise Rebuild

    def _record_path(self, *, is_first: bool) -> Place:
        """Record the path of the row at hand, and return the line at which it left known code."""
        program = self.program
        machine = program.machine
        if is_first:
            machine.pc = program.routines[op.ROUTINE * machine.routine + op.ADDRESS] = program.top
            block = self._interpreter.entry_block(*self._unrecorded.pop(machine.routine))
            place = Place()
        else:
            block, place = self._interpreter.switches[machine.pc]
        # The VM runs parts of the path while it is recorded, and must put out nothing meanwhile.
        machine.dry = 1
        self._interpreter.follow(block, replay=not is_first)
        machine.dry = 0
        # The row is then done again from its beginning.
        machine.pc = 0
        machine.count = machine.first
        return place

    def too_slow(self) -> Refusal:
        """The refusal that blames the line on which learning has cost most."""
        place, name = max(self._effort, key=self._effort.__getitem__, default=(Place(), ""))
        if not name:
            cause = "takes a new way through the code"
        elif hasattr(builtins, name) or hasattr(str, name):
            cause = f"needs a new result of {name} from Python"
        else:  # one of the compiler's own helpers, whose name would mean nothing to the user
            cause = "needs a new result from Python"
        return Refusal(
            f"it would be slower than Python, since nearly every state {cause}",
            "Work on numbers with arithmetic, and on long strings and tuples one item at a time",
        ).at(place)


def disagreement(state: State) -> Refusal:
    """For a state on which a cross-check of the compiled rules has failed."""
    return Refusal(
        f"the compiled rules and the real ones differ at or before the state {brief(state)}",
        "Let the rules depend on the state alone",
    )
