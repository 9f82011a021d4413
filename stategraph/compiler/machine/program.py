"""A program: its code and its memo, and the machine that runs it.

Code and memo only grow, and Python appends to them between runs. The `Machine` holds bare
addresses, so `Program.address` tells it afresh where the arrays are before each run.
"""

import ctypes
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import libm, loading, native
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.tuning import Tuning
from stategraph.resources import require_memory
from stategraph.space.links import Ints

_PADDING = (op.UNRECORDED,) * op.HEAD
"""Always ends the code, so that the VM stops where the recording has come to."""
_NO_CASE = (1 << 63) - 1  # no whole number that fits, and as a float a NaN
_BYTES_A_WORD = 32  # at the peak of copying, or with the slots
_ROOMY = 1 << 18  # spare slots; a table with more would not fit in the cache
_SCRATCH = {"machine", "_heap", "_slots", "_resume", "_buffers"}
"""The attributes that are made anew in each process."""


class Output(NamedTuple):
    """What a routine gave for the first `done` of some rows."""

    done: int
    rows: Ints
    sources: Ints
    """For each of `rows`, the place of the row that it came from."""
    words: Ints
    """For each of `rows`, the number that goes with it: a move's label, or a function's value."""


class Program:
    """Routines over rows in one `layout`. A copy, or a pickle of it, has a machine of its own."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.code = array("q", _PADDING * 2)  # addresses 0 and 1 hold no instruction
        self.cases: dict[int, dict[int, int]] = {}
        self.registers = array("q", [0] * len(layout.places))
        self.constants: dict[int, int] = {}
        self.routines = array("q", [0] * op.ROUTINE * 2)
        self.unused = self.new_register()
        """Takes the results of instructions that have none."""
        self.zero = self.constant(0)
        self._memo = array("q", [0] * op.ENTRY)  # no entry is at 0, which marks an empty slot
        self._entries = 0
        self._tunings: dict[int, Tuning] = {}
        self._translated: dict[int, loading.Function] = {}

    def __getstate__(self) -> dict[str, object]:
        kept = {name: value for name, value in vars(self).items() if name not in _SCRATCH}
        routines = self.routines[:]
        _records(routines)[:, op.NATIVE] = 0  # machine code stays behind
        return kept | {
            "routines": routines,
            "registers": self.registers[:],
            "_translated": {},
            "_tunings": {},
        }

    @property
    def top(self) -> int:
        """The address of the next instruction."""
        return len(self.code) - op.HEAD

    def write(self, kind: int, d: int, a: int, b: int, listed: Sequence[int] = ()) -> None:
        """Append an instruction."""
        self.code[-op.HEAD :] = array("q", (kind, d, a, b, len(listed), *listed, *_PADDING))

    def write_switch(self, register: int) -> None:
        """Append a switch that has no cases yet."""
        self.cases[self.top] = {}
        self.write(op.SWITCH, self.unused, register, 0, [_NO_CASE] * 4)

    def add_case(self, switch: int, value: int) -> None:
        """For this value, let the switch go to the next instruction."""
        cases = self.cases[switch]
        if len(cases) < 2:
            at = switch + op.HEAD + 2 * len(cases)
            self.code[at] = value
            self.code[at + 1] = self.top
        else:  # a switch's table has a negative number, to be told from those of `LOOK_UP`
            self.remember(-switch, [value], self.top, 0)
        cases[value] = self.top

    def new_register(self) -> int:
        self.registers.append(0)
        return len(self.registers) - 1

    def constant(self, number: int) -> int:
        """The register that holds this number."""
        if number not in self.constants:
            self.constants[number] = len(self.registers)
            self.registers.append(number)
        return self.constants[number]

    def add_routine(self, routine: int) -> None:
        """Declare a routine. Until it is recorded, it is at an address with no instruction."""
        self.routines.extend([0] * (op.ROUTINE * (routine + 1) - len(self.routines)))
        self.routines[op.ROUTINE * routine + op.ADDRESS] = 1

    def remember(self, table: int, arguments: Sequence[int], result: int, outcome: int) -> None:
        """Add an entry to the memo."""
        self._memo.extend((table, result, outcome, len(arguments), *arguments))
        self._entries += 1

    def remember_all(
        self, table: int, arguments: Sequence[Ints | int], results: Ints | int, outcome: int
    ) -> None:
        """Add many entries. Each array has a word for each of them."""
        columns = np.broadcast_arrays(table, results, outcome, len(arguments), *arguments)
        require_memory(_BYTES_A_WORD * len(columns) * columns[0].size, "copying a table")
        self._memo.frombytes(np.stack(columns, axis=-1, dtype=np.int64).tobytes())
        self._entries += columns[0].size

    def store(self, words: Ints, outcome: int) -> int:
        """Add a block of words to the memo, and return its address.

        They are the arguments of an entry in table 0, which nothing looks up.
        """
        require_memory(_BYTES_A_WORD * len(words), "copying a table")
        self.remember(0, (), 0, outcome)
        self._memo[op.COUNT] = len(words)
        self._memo.frombytes(words.astype(np.int64).tobytes())
        return len(self._memo) - len(words)

    def set_layout(self, layout: Layout) -> None:
        self.layout = layout
        for routine in self._translated:  # machine code has the old layout built in
            self.routines[op.ROUTINE * routine + op.NATIVE] = 0
        self.provide(self.machine.room)

    @cached_property
    def machine(self) -> op.Machine:
        self._heap = np.empty(op.HEAP, np.int64)
        self._slots = np.zeros(0, np.int64)
        self._resume = loading.kernel(loading.VM)
        self.machine = op.Machine(heap=self._heap.ctypes.data, resume=self._resume.address)
        self.machine.libm = libm.ADDRESSES.buffer_info()[0]
        self.provide(1 << 12)  # which reads `self.machine`
        return self.machine

    def provide(self, room: int) -> None:
        """Make room for so many rows of output. The job at hand must then begin again."""
        m = self.machine
        layout = self.layout
        self._buffers = _buffers(room, layout.words)
        m.out, m.notes, m.spare_out, m.spare_notes = (b.ctypes.data for b in self._buffers)
        m.places = layout.places.ctypes.data
        m.cells = len(layout.places)
        m.words = layout.words
        m.room = room

    def address(self) -> int:
        """The address of the machine, which is first told where the arrays are now."""
        m = self.machine
        m.code = self.code.buffer_info()[0]
        m.registers = self.registers.buffer_info()[0]
        m.routines = self.routines.buffer_info()[0]
        m.admits = self.routines[op.ROUTINE * op.ADMIT + op.ADDRESS]
        m.memo, m.memo_size = self._memo.buffer_info()
        if 3 * self._entries >= len(self._slots):
            self._slots = np.zeros(
                1 << (min(8 * self._entries, _ROOMY + 3 * self._entries) + 1000).bit_length(),
                np.int64,
            )
            m.slots = self._slots.ctypes.data
            m.slot_mask = len(self._slots) - 1
            m.memo_indexed = op.ENTRY  # the VM will put all the entries into the new table
        return ctypes.addressof(m)

    def resume(self) -> int:
        """Go on with the job at hand, and return why it stops."""
        address = self.address()  # first, since it also loads the VM
        return self._resume.run(address)

    def index_memo(self) -> None:
        """Hash the new entries, so that a run only reads the memo. No job may be under way."""
        m = self.machine
        m.routine = op.CHILDREN
        m.last = 0
        m.count = 0
        self.resume()

    def credit(self, work: Ints) -> None:
        """Count the steps and the rows of a `SpareMachine` towards tuning."""
        _records(self.routines)[: len(work), op.STEPS :] += work

    @property
    def levels(self) -> dict[int, int]:
        """The level of optimisation of each routine that is in machine code."""
        native_code = self.routines[op.NATIVE :: op.ROUTINE]
        return {routine: t.level for routine, t in self._tunings.items() if native_code[routine]}

    def ready(self, levels: dict[int, int], room: int) -> None:
        """Prepare for spare machines. It also restores the machine code that pickling left out."""
        if self.machine.room < room:
            self.provide(room)
        for routine, level in levels.items():
            if not self.routines[op.ROUTINE * routine + op.NATIVE]:
                self.translate(routine, level)
        self.index_memo()

    def tune(self) -> None:
        """Translate the routines for which that is due."""
        for routine, (start, _, steps, rows) in enumerate(_records(self.routines).tolist()):
            tuning = self._tunings.setdefault(routine, Tuning())
            if tuning.due(steps, rows) is None:
                continue
            # Measuring a routine takes a walk over it, so its old size has to pass first.
            addresses, _ = native.reachable(self.code, self.cases, start)
            tuning.size = sum(1 + len(op.operands(self.code, pc)[-1]) / 6 for pc in addresses)
            level = tuning.due(steps, rows)
            if level is not None:
                self.translate(routine, level)
                tuning.level = level
                tuning.translations += 1

    def translate(self, routine: int, level: int) -> None:
        """Turn a routine into machine code, and begin to count its work again."""
        at = op.ROUTINE * routine
        start = self.routines[at + op.ADDRESS]
        function = native.translate(
            self.code, self.cases, self.constants, self.layout, start, level
        )
        self._translated[routine] = function
        self.routines[at : at + op.ROUTINE] = array("q", [start, function.address, 0, 0])

    def run(self, routine: int, rows: Ints, learn: Callable[[int], bool] | None = None) -> Output:
        """Run a routine on rows, up to the first for which the program lacks something.

        `learn` is told why the machine stopped, and returns whether it can now go on.
        """
        m = self.machine
        rows = np.ascontiguousarray(rows, np.int64)
        m.routine = routine
        m.rows = rows.ctypes.data
        m.last = len(rows)
        m.row = m.count = m.pc = 0
        while (event := self.resume()) != op.DONE:
            if event == op.FULL:
                self.provide(2 * m.room)
                return self.run(routine, rows, learn)
            can_go_on = learn(event) if learn else event == op.PAUSED
            if not can_go_on:
                return self.run(routine, rows[: self.row()])
        out = self._buffer(m.out)[: m.count].copy()
        notes = self._buffer(m.notes)[: m.count].copy()
        self.tune()
        return Output(len(rows), out, *notes.T)

    def row(self) -> int:
        """The place, among the job's rows, of the one at hand."""
        m = self.machine
        if m.routine == op.ADMIT:  # it is at a child, whose note names the parent
            return int(self._buffer(m.spare_notes)[m.row, 0])
        return int(m.row)

    def _buffer(self, address: int) -> Ints:
        """The buffer at an address. The VM swaps the two pairs, so their order says nothing."""
        return next(buffer for buffer in self._buffers if buffer.ctypes.data == address)


class SpareMachine:
    """Runs a program on a further thread. The program must not change meanwhile."""

    def __init__(self) -> None:
        self.machine = op.Machine()
        self._heap = np.empty(op.HEAP, np.int64)
        self._buffers = _buffers(0, 0)

    def borrow(self, program: Program) -> int:
        """Take the program as it is, with its memo indexed, and return the machine's address."""
        m = self.machine = op.Machine.from_buffer_copy(program.machine)
        if self._buffers[0].shape != (m.room, m.words):
            self._buffers = _buffers(m.room, m.words)
        m.out, m.notes, m.spare_out, m.spare_notes = (b.ctypes.data for b in self._buffers)
        self._registers = program.registers[:]
        self._routines = program.routines[:]
        _records(self._routines)[:, op.STEPS :] = 0
        m.registers = self._registers.buffer_info()[0]
        m.routines = self._routines.buffer_info()[0]
        m.heap = self._heap.ctypes.data
        return ctypes.addressof(m)

    def work(self) -> Ints:
        """The steps and the rows that it has done in each routine, for `Program.credit`."""
        return _records(self._routines)[:, op.STEPS :]


@lru_cache(maxsize=1 << 12)
def result_of(kind: int, *words: int) -> int:
    """What the VM gives for one instruction that cannot fail, on its `a`, `b` and list."""
    program = Program(Layout(np.zeros((2, 0), np.int64), 0))
    a, b, *listed = map(program.constant, words)
    result = program.new_register()
    program.routines[op.ADDRESS] = program.top
    program.write(kind, result, a, b, listed)
    program.write(op.END, program.unused, a, b)
    program.run(op.CHILDREN, np.zeros((1, 1), np.int64))
    return program.registers[result]


def _buffers(room: int, words: int) -> list[Ints]:
    require_memory(16 * room * (words + 2), "holding the moves of a few states")
    return [np.empty((room, width), np.int64) for width in (words, 2) * 2]


def _records(routines: "array[int]") -> Ints:
    """A view with a row for each routine. The array cannot grow while the view lasts."""
    return np.frombuffer(routines, np.int64).reshape(-1, op.ROUTINE)
