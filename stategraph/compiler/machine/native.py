"""One routine of a program as machine code.

The code knows only the branches that have been recorded, and the layout of the moment. At anything
else it gives up the row, and the VM does that row from its beginning.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import llvmlite.binding as llvm

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.loading import LOCK, Function, made_once, target

Operand = int | str
Cases = Mapping[int, Mapping[int, int]]
"""For the address of each switch, the address for each value."""

_PLAIN = {op.AND: "and", op.OR: "or", op.XOR: "xor"}
_TESTS = {op.EQUAL: "eq", op.UNEQUAL: "ne", op.LESS: "slt", op.AT_MOST: "sle"}
_FIELDS = "rows", "row", "last", "out", "notes", "room", "count", "heap", "memo", "slots"
_PRELUDE = """
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.ctlz.i64(i64, i1)
declare i64 @llvm.abs.i64(i64, i1)
declare i64 @llvm.umin.i64(i64, i64)
declare {i64, i1} @llvm.smul.with.overflow.i64(i64, i64)
!0 = !{!"branch_weights", i32 1, i32 10000}
"""


def instructions(code: Sequence[int], cases: Cases, start: int) -> tuple[list[int], set[int]]:
    """The addresses that `start` leads to, and those of them whose jump closes a loop."""

    def following(pc: int) -> Iterator[int]:
        kind = code[pc]
        if kind == op.SWITCH:
            return iter(cases[pc].values())
        if kind in (op.END, op.UNRECORDED):
            return iter(())
        return iter([code[pc + 3] if kind == op.JUMP else pc + op.HEAD + code[pc + 4]])

    found = {start: None}
    loops = set()
    path = {start: following(start)}
    while path:
        pc = next(reversed(path))
        after = next(path[pc], None)
        if after is None:
            del path[pc]
        elif after in path:
            loops.add(pc)
        elif after not in found:
            found[after], path[after] = None, following(after)
    return list(found), loops


class _Writer:
    """Writes the body of an LLVM function."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def value(self, text: str) -> str:
        name = f"%t{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def do(self, operation: str, a: Operand, b: Operand) -> str:
        return self.value(f"{operation} i64 {a}, {b}")

    def call(self, function: str, *arguments: str) -> str:
        return self.value(f"call i64 @llvm.{function}.i64({', '.join(arguments)})")

    def select(self, test: str, a: Operand, b: Operand) -> str:
        return self.value(f"select i1 {test}, i64 {a}, i64 {b}")

    def at(self, base: str, place: Operand) -> str:
        return self.value(f"getelementptr i64, ptr {base}, i64 {place}") if place else base

    def load(self, base: str, place: Operand = 0) -> str:
        return self.value(f"load i64, ptr {self.at(base, place)}")

    def store(self, value: Operand, base: str, place: Operand = 0) -> None:
        self.lines.append(f"store i64 {value}, ptr {self.at(base, place)}")

    def leave_if(self, test: str, label: str = "%stop") -> None:
        on = f"on{len(self.lines)}"
        self.lines.append(f"br i1 {test}, label {label}, label %{on}, !prof !0\n{on}:")


@made_once
def _look_up(count: int) -> Function:
    """Finds an entry of the memo with so many arguments, as the VM does."""
    w = _Writer()
    words = ["%table", *(f"%x{place}" for place in range(count))]
    mixed: Operand = 0
    for word in words:
        mixed = w.do("mul", w.do("xor", mixed, word), op.MULTIPLIER)
    first = w.do("ashr", mixed, 32)
    w.lines.append(f"br label %try\ntry:\n%slot = phi i64 [{first}, %entry], [%next, %again]")
    at = w.load("%slots", w.do("and", "%slot", "%mask"))
    w.leave_if(w.do("icmp eq", at, 0))
    entry = w.at("%memo", at)
    for place, word in zip([0, *range(op.ENTRY, op.ENTRY + count)], words, strict=True):
        w.leave_if(w.do("icmp ne", w.load(entry, place), word), "%again")
    w.lines.append(f"ret ptr {entry}\nagain:\n%next = add i64 %slot, 1\nbr label %try")
    head = f"ptr %memo, ptr %slots, i64 %mask, {', '.join(f'i64 {word}' for word in words)}"
    body = "\n".join(w.lines)
    text = f"define ptr @run({head}) nounwind {{\nentry:\n{body}\nstop:\nret ptr null\n}}"
    return _compile(text, 1)


class _Routine(_Writer):
    def __init__(
        self, code: Sequence[int], cases: Cases, constants: Mapping[int, int], layout: Layout
    ) -> None:
        super().__init__()
        self.code = code
        self.cases = cases
        self.words = layout.words
        self.places: list[list[int]] = layout.places.tolist()
        self.known: dict[int, Operand] = {register: n for n, register in constants.items()}
        self.variables: set[int] = set()
        self.picks = 1

    def text(self, start: int) -> str:
        code = self.code
        (addresses, loops) = instructions(self.code, self.cases, start)
        writes = Counter(code[pc + 1] for pc in addresses)
        self.variables = {register for register, count in writes.items() if count > 1}
        targets = {code[pc + 3] for pc in addresses if code[pc] == op.JUMP}
        for cell, (word, shift, mask, low) in enumerate(self.places):
            bits = self.do("and", self.do("lshr", f"%word{word}", shift), mask)
            self.known[cell] = self.do("add", bits, low) if low else bits
        self.lines.append(f"br label %at{start}")
        ended = True
        for pc in addresses:
            if pc in targets and not ended:
                self.lines.append(f"br label %at{pc}")
            if pc in targets or ended:
                self.lines.append(f"at{pc}:")
            if pc in loops:
                self.store(fuel := self.do("sub", self.load("%fuel"), 1), "%fuel")
                self.leave_if(self.do("icmp slt", fuel, 0))
            ended = self._instruction(pc)
            after = pc + op.HEAD + code[pc + 4]
            if not ended and after in targets:
                self.lines.append(f"br label %at{after}")
                ended = True
        return self._function()

    def _function(self) -> str:
        body = self.lines
        self.lines = []
        for name in (*_FIELDS, "slot_mask"):
            kind = "i64" if name in ("row", "last", "room", "count", "slot_mask") else "ptr"
            offset = getattr(op.Machine, name).offset
            self.lines.append(f"%{name}.at = getelementptr i8, ptr %machine, i64 {offset}")
            self.lines.append(f"%{name} = load {kind}, ptr %{name}.at")
        variables = ["%made", "%fuel", "%top", *(f"%r{register}" for register in self.variables)]
        self.lines += [f"{name} = alloca i64" for name in variables]
        self.lines.append(f"""
            %picks = alloca i64, i64 {self.picks}
            store i64 %count, ptr %made
            br label %head
            next:
            %following = add i64 %i, 1
            br label %head
            stop:
            store i64 %before, ptr %count.at
            store i64 %i, ptr %row.at
            ret i64 %i
            head:
            %i = phi i64 [%row, %entry], [%following, %next]
            %before = load i64, ptr %made
            store i64 {op.FUEL}, ptr %fuel
            store i64 0, ptr %top""")
        self.lines.append("%over = icmp sge i64 %i, %last\nbr i1 %over, label %stop, label %go")
        self.lines.append(f"go:\n%state = getelementptr [{self.words} x i64], ptr %rows, i64 %i")
        for word in range(self.words):
            self.lines.append(f"%word{word}.at = getelementptr i64, ptr %state, i64 {word}")
            self.lines.append(f"%word{word} = load i64, ptr %word{word}.at")
        text = "\n".join([*self.lines, *body])
        # Windows commits a stack page by page, so there LLVM has a large frame call `__chkstk`.
        # That probe must stay on. LLVM's own loader supplies the function.
        head = "define i64 @run(ptr noalias %machine) nounwind"
        return f"{head} {{\nentry:\n{text}\n}}\n"

    def _read(self, register: int) -> Operand:
        return self.load(f"%r{register}") if register in self.variables else self.known[register]

    def _instruction(self, pc: int) -> bool:
        """Write it, and return whether control never comes to the next one."""
        kind, d, a, b, count = self.code[pc : pc + op.HEAD]
        listed = self.code[pc + op.HEAD : pc + op.HEAD + count]
        if kind == op.SWITCH:
            cases = " ".join(f"i64 {n}, label %at{to}" for n, to in self.cases[pc].items())
            self.lines.append(f"switch i64 {self._read(a)}, label %stop [{cases}]")
        elif kind in (op.JUMP, op.END, op.UNRECORDED):
            to = f"at{b}" if kind == op.JUMP else "next" if kind == op.END else "stop"
            self.lines.append(f"br label %{to}")
        elif kind == op.EMIT:
            self._emit(self._read(a), listed)
        elif kind == op.CHECK:
            self.leave_if(self.do("icmp eq", self._read(a), 0))
        elif kind == op.POKE:
            self.store(self._read(b), "%heap", self._read(a))
        else:
            more = list(map(self._read, listed))
            if kind == op.LOOK_UP:
                value: Operand = self._look(d, b, more)
            else:
                value = self._result(kind, self._read(a), self._read(b), more)
            if d in self.variables:
                self.store(value, f"%r{d}")
            self.known[d] = value
        return kind in (op.SWITCH, op.JUMP, op.END, op.UNRECORDED)

    def _look(self, d: int, table: int, arguments: list[Operand]) -> str:
        words = ", ".join(f"i64 {word}" for word in ["%slot_mask", table, *arguments])
        function = f"inttoptr (i64 {_look_up(len(arguments)).address} to ptr)"
        entry = self.value(f"call ptr {function}(ptr %memo, ptr %slots, {words}) nounwind readonly")
        self.leave_if(self.value(f"icmp eq ptr {entry}, null"))
        self.known[d + 1] = self.load(entry, 2)
        return self.load(entry, 1)

    def _result(self, kind: int, a: Operand, b: Operand, more: list[Operand]) -> Operand:
        do = self.do
        if kind in _PLAIN:
            return do(_PLAIN[kind], a, b)
        if kind in _TESTS:
            return self.value(f"zext i1 {do('icmp ' + _TESTS[kind], a, b)} to i64")
        if kind == op.MOVE:
            return a
        if kind == op.SELECT:
            return self.select(do("icmp ne", more[0], 0), a, b)
        if kind == op.PICK:
            self.picks = max(self.picks, len(more))
            for place, word in enumerate(more):
                self.store(word, "%picks", place)
            return self.load("%picks", a)
        if kind == op.BIT:
            by = do("sub", a, b)
            return self.select(do("icmp ult", by, op.SET_BITS), do("shl", 1, by), 0)
        if kind in (op.BIT_COUNT, op.BIT_LENGTH):
            size = f"i64 {self.call('abs', f'i64 {a}', 'i1 0')}"
            if kind == op.BIT_COUNT:
                return self.call("ctpop", size)
            return do("sub", 64, self.call("ctlz", size, "i1 0"))
        if kind == op.PEEK:
            return self.load("%heap", do("add", a, b))
        if kind == op.PUSH:
            top = self.load("%top")
            self.store(end := do("add", top, a), "%top")
            self.leave_if(do("icmp sgt", end, op.HEAP))
            record = self.at("%heap", top)
            for place, word in enumerate(more):
                self.store(word, record, place)
            return top
        return self._arithmetic(kind, a, b)

    def _arithmetic(self, kind: int, a: Operand, b: Operand) -> str:
        do = self.do
        if kind in (op.DIVIDE, op.MODULO):
            self.leave_if(do("icmp sle", b, 0))
            rest = do("srem", a, b)
            below = do("ashr", rest, 63)
            if kind == op.DIVIDE:
                return do("add", do("sdiv", a, b), below)
            return do("add", rest, do("and", below, b))
        if kind == op.SHIFT_RIGHT:
            self.leave_if(do("icmp slt", b, 0))
            return do("ashr", a, self.call("umin", f"i64 {b}", "i64 63"))
        if kind == op.SHIFT_LEFT:
            self.leave_if(do("icmp ugt", b, 62))
            value = do("shl", a, b)
            self.leave_if(do("icmp ne", do("ashr", value, b), a))
        elif kind == op.MULTIPLY:
            pair = self.value(f"call {{i64, i1}} @llvm.smul.with.overflow.i64(i64 {a}, i64 {b})")
            self.leave_if(self.value(f"extractvalue {{i64, i1}} {pair}, 1"))
            value = self.value(f"extractvalue {{i64, i1}} {pair}, 0")
        else:
            value = do("add" if kind == op.ADD else "sub", a, b)
        self.leave_if(do("icmp slt", do("add", value, op.BIG), 0))
        return value

    def _emit(self, word: Operand, changes: Sequence[int]) -> None:
        do = self.do
        made = self.load("%made")
        kept = [-1] * self.words
        new = dict[int, str]()
        beyond: Operand = 0
        for cell, register in zip(changes[::2], changes[1::2], strict=True):
            place, shift, mask, low = self.places[cell]
            bits = do("sub", self._read(register), low) if low else self._read(register)
            beyond = do("or", beyond, do("and", bits, ~mask))
            kept[place] &= ~(mask << shift)
            new[place] = do("or", new.get(place, 0), do("shl", bits, shift))
        self.leave_if(do("icmp ne", beyond, 0))
        self.leave_if(do("icmp eq", made, "%room"))
        out = self.at("%out", do("mul", made, self.words))
        for place, mask in enumerate(kept):
            rest = do("and", f"%word{place}", (mask + 2**63) % 2**64 - 2**63)
            self.store(do("or", rest, new.get(place, 0)), out, place)
        note = self.at("%notes", do("shl", made, 1))
        self.store("%i", note)
        self.store(word, note, 1)
        self.store(do("add", made, 1), "%made")


def translate(
    code: Sequence[int],
    cases: Cases,
    constants: Mapping[int, int],
    layout: Layout,
    start: int,
    level: int,
) -> Function:
    """The routine at `start`. `constants` gives the register that holds each number."""
    return _compile(_Routine(code, cases, constants, layout).text(start), level)


def _compile(text: str, level: int) -> Function:
    with LOCK:
        module = llvm.parse_assembly(text + _PRELUDE)
        machine = target(level)
        if level:
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.add_instruction_combine_pass()
            passes.add_simplify_cfg_pass()
            options = llvm.create_pipeline_tuning_options(level)
            passes.run(module, llvm.create_pass_builder(machine, options))
        return Function(machine.emit_object(module))
