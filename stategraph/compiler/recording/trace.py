"""Writes instructions, and follows branches.

Nothing here computes with registers. To know one, it lets the VM run what has been written. To add
a branch, it first goes along the block's code as far as the switch that lacks it.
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
        self.layouts: dict[tuple[Shape, tuple[type, ...]], int] = {}
        """The kinds of item that piles hold."""
        self._checks: dict[int, Place] = {}
        self._following = 0
        self._known: dict[int, int] = {}
        self._done: dict[Hashable, int] = {}

    def place(self) -> Place:
        """The user's line that is being followed."""
        return Place()

    def enter(self, block: Block, *, written: bool) -> list[Value]:
        """Go to the beginning of a block, and return its frames."""
        self.block = block
        self._following = block.address if written else 0
        self.forks = 0
        self._known = {}
        self._done = {}
        return unflatten(block.shape, block.leaves)

    def instruction(self, kind: int, a: int, b: int, listed: Sequence[int] = ()) -> int:
        """Write an instruction, unless this path has it already. Return its register."""
        key = (kind, a, b, *listed)
        program = self.program
        if kind < op.PUSH and kind != op.MOVE and key in self._done:
            return self._done[key]
        if at := self._following:
            assert program.code[at] == kind, "the recording does not repeat itself"
            self._following += op.HEAD + len(listed)
            register = program.code[at + 1]
        else:
            if kind <= op.SHIFT_RIGHT or kind in (op.PUSH, op.CHECK):
                self._checks[program.top] = self.place()
            register = program.new_register() if kind <= op.PEEK else program.unused
            if kind == op.LOOK_UP:
                program.new_register()
            program.write(kind, register, a, b, listed)
        self._done[key] = register
        return register

    def compute(self, kind: int, a: Value, b: Value = 0, result: type = int) -> Dyn:
        """An instruction on two values that registers hold as they are."""
        return Dyn(self.instruction(kind, self.register(a), self.register(b)), result)

    def register(self, value: Value, kind: type = int) -> int:
        """The register that holds a `Dyn` or a static value, as one of this kind would."""
        if type(value) is not Dyn:
            return self.program.constant(self.codes.encode(value, kind))
        return value.register

    def kind(self, leaf: Value) -> type:
        return leaf.kind if type(leaf) is Dyn else self.codes.kind(leaf)

    def fold(self, value: Value) -> Value:
        """The value as a static one, if this path has pinned it."""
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
        """Branch on a value, and return it as it is now. If `stable`, it will seldom differ."""
        if type(value) is not Dyn:
            return value
        program = self.program
        register = value.register
        if register not in self._known:
            word = self._known[register] = self._word(register)
            switch = self._following or program.top
            if not self._following:
                self.switches[switch] = self.block, self.place()
                program.write_switch(register)
            cases = program.cases[switch]
            self._following = cases.get(word, 0)
            if not self._following:
                program.add_case(switch, word)
            self.forks += not stable or word != next(iter(cases))
        if REORDERED_SET in self.codes.traits_of(self._known[register], value.kind):
            raise Refusal("it needs to know a whole set", "Use the set's members one by one")
        return self.fold(value)

    def read(self, value: Dyn) -> Any:
        """What a value is for the state at hand. No code may come to depend on that."""
        return self.codes.decode(self._word(value.register), value.kind)

    def _word(self, register: int) -> int:
        if not self._following and register >= len(self.program.layout.places):
            while (event := self.program.resume()) != op.OPEN:
                self.serve(event)
        return self.program.registers[register]

    def serve(self, event: int) -> None:
        """Refuse, if the VM has stopped because an instruction failed."""
        if event == op.FAILED:
            code = self.program.code
            pc = self.program.machine.pc
            if code[pc] == op.SHIFT_LEFT and self.codes.limbs == 1:
                self.codes.widen()
            in_heap = code[pc] == op.PUSH or (code[pc] == op.CHECK and code[pc + 3] == code[pc + 2])
            long = Refusal("a list grows too long", "Yield its items one by one")
            raise (long if in_heap else too_large()).at(self._checks[pc])
