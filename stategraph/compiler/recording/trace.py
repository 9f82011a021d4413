"""Writing instructions and guards, along the path that one state takes.

Nothing here computes with registers. To know one, it lets the VM run what has been written so far.
`Trace.specialize` turns that knowledge into a guard: a switch with a case for the value at hand.

When a later state fails a guard, the interpreter needs its frames as they were there. They are kept
only for the beginning of each block. So it interprets the block again, and the trace *replays*: it
steps over the instructions that exist, and writes again from the switch that lacks a case.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.program import Program
from stategraph.compiler.recording.codes import Codes
from stategraph.compiler.recording.purity import REORDERED_SET
from stategraph.compiler.recording.snapshots import Shape, unflatten
from stategraph.compiler.recording.values import Dyn, Value
from stategraph.compiler.refusal import Place, Refusal, too_large


class Block(NamedTuple):
    """Code that begins where paths join, with the frames that it begins from."""

    address: int
    shape: Shape
    leaves: list[Value]


class Trace:
    """The path that one state takes through the program."""

    def __init__(self, codes: Codes, program: Program) -> None:
        self.codes = codes
        self.program = program
        self.block = Block(0, (), [])
        self.forks = 0
        """The branches that this path has taken since its block began."""
        self.switches: dict[int, tuple[Block, Place]] = {}
        """The block and the user's line of the switch at each address."""
        self.layouts: dict[tuple[Shape, tuple[type, ...]], int] = {}
        """A number for each layout of the items in heap lists."""
        self._checks: dict[int, Place] = {}
        """The user's line for each instruction that can fail."""
        self._replaying = 0
        """The address of the next instruction to replay, or 0 while new code is written."""
        self._known: dict[int, int] = {}
        """The word in each register that a guard has fixed."""
        self._computed: dict[Hashable, int] = {}
        """The register of each instruction in this block, to eliminate common subexpressions."""

    def place(self) -> Place:
        """The user's line that is being followed."""
        return Place()

    def enter(self, block: Block, *, replay: bool) -> list[Value]:
        """Go to the beginning of a block, and return its frames."""
        self.block = block
        self._replaying = block.address if replay else 0
        self.forks = 0
        self._known = {}
        self._computed = {}
        return unflatten(block.shape, block.leaves)

    def instruction(self, kind: int, a: int, b: int, listed: Sequence[int] = ()) -> int:
        """Write an instruction, unless this path has it already. Return its register."""
        key = (kind, a, b, *listed)
        program = self.program
        if key in self._computed and op.is_pure(kind):
            return self._computed[key]
        if at := self._replaying:
            assert program.code[at] == kind, "the recording does not repeat itself"
            self._replaying += op.HEAD + len(listed)
            register = program.code[at + 1]
        else:
            if op.can_fail(kind):
                self._checks[program.top] = self.place()
            register = program.new_register() if op.has_result(kind) else program.unused
            if kind == op.LOOK_UP:
                program.new_register()  # for the outcome
            program.write(kind, register, a, b, listed)
        self._computed[key] = register
        return register

    def compute(self, kind: int, a: Value, b: Value = 0, result: type = int) -> Dyn:
        """An instruction on two values that registers hold as they are."""
        return Dyn(self.instruction(kind, self.register(a), self.register(b)), result)

    def register(self, value: Value, kind: type = int) -> int:
        """The register that holds a `Dyn`, or the constant for a static value of this kind."""
        if type(value) is not Dyn:
            return self.program.constant(self.codes.encode(value, kind))
        return value.register

    def kind(self, leaf: Value) -> type:
        """The kind of register that a leaf is in, or would need."""
        return leaf.kind if type(leaf) is Dyn else self.codes.kind(leaf)

    def fold(self, value: Value) -> Value:
        """The value as a static one, if a guard on this path has fixed it."""
        if type(value) is Dyn and value.register in self._known:
            return self.codes.decode(self._known[value.register], value.kind)
        return value

    def assume(self, value: Dyn, word: int) -> None:
        """Take it as known, for the rest of this block, what a register holds."""
        self._known[value.register] = word

    def known_word(self, value: Dyn) -> int | None:
        """The word in a register, if this path knows it."""
        return self._known.get(value.register)

    def specialize(self, value: Value, *, stable: bool = False) -> Any:
        """Write a guard on a value, and return it as it is for the state at hand.

        A `stable` value will seldom differ, so its first case does not count towards `forks`.
        """
        if type(value) is not Dyn:
            return value
        program = self.program
        register = value.register
        if register not in self._known:
            word = self._known[register] = self._word(register)
            switch = self._replaying or program.top
            if not self._replaying:
                self.switches[switch] = self.block, self.place()
                program.write_switch(register)
            cases = program.cases[switch]
            self._replaying = cases.get(word, 0)
            if not self._replaying:
                program.add_case(switch, word)
            if not stable or word != next(iter(cases)):
                self.forks += 1
        if REORDERED_SET in self.codes.traits_of(self._known[register], value.kind):
            raise Refusal("it needs to know a whole set", "Use the set's members one by one")
        return self.fold(value)

    def read(self, value: Dyn) -> Any:
        """What a value is for the state at hand. No code may come to depend on that."""
        return self.codes.decode(self._word(value.register), value.kind)

    def _word(self, register: int) -> int:
        """What a register holds. New code is run first; code that is replayed has run already."""
        if not self._replaying and register >= len(self.program.layout.places):
            while (event := self.program.resume()) != op.OPEN:
                self.handle(event)
        return self.program.registers[register]

    def handle(self, event: int) -> None:
        """Refuse, if the VM has stopped because an instruction failed."""
        if event == op.FAILED:
            pc = self.program.machine.pc
            kind, _, a, b = self.program.code[pc : pc + 4]
            if kind == op.SHIFT_LEFT and self.codes.limbs == 1:
                self.codes.widen()
            # Only the check on a heap list's room has one register as both of its operands.
            if kind == op.PUSH or (kind == op.CHECK and a == b):
                refusal = Refusal("a list grows too long", "Yield its items one by one")
            else:
                refusal = too_large()
            raise refusal.at(self._checks[pc])
