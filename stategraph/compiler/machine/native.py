"""One routine of a program as machine code, by way of LLVM's textual IR.

The code knows only the branches that have been recorded, and the layout of the moment. Anything
else is a *side exit*: the function takes back what it has put out for the row, and returns. The VM
then does that row from its beginning, so no registers need to be handed over.

The function is one loop over the job's rows::

    head:  if no row is left, go to stop; else unpack the row's cells
    at17:  the routine's instructions, with a label for each address that is jumped to
    next:  go on to the next row                       (from END)
    stop:  store the row and the count, and return     (also from each side exit)

Most registers are written once, and become SSA values. The others, which carry values round a loop
or into a join, become stack slots, for which LLVM works out the phi nodes.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import llvmlite.binding as llvm

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import libm
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.loading import LOCK, Function, made_once, target

Operand = int | str
Cases = Mapping[int, Mapping[int, int]]
"""For the address of each switch, the address for each value."""

_BITWISE = {op.AND: "and", op.OR: "or", op.XOR: "xor"}
_TESTS = {op.EQUAL: "eq", op.UNEQUAL: "ne", op.LESS: "slt", op.AT_MOST: "sle"}
_OF_FLOATS = {
    op.FLOAT_ADD: "fadd double {x}, {y}",
    op.FLOAT_SUBTRACT: "fsub double {x}, {y}",
    op.FLOAT_MULTIPLY: "fmul double {x}, {y}",
    op.FLOAT_DIVIDE: "fdiv double {x}, {y}",
    op.SQUARE_ROOT: "call double @llvm.sqrt.f64(double {x})",
    op.TO_FLOAT: "sitofp i64 {a} to double",
}
"""With no fast-math flags, LLVM neither fuses these nor reorders them."""
_FLOAT_TESTS = {op.FLOAT_EQUAL: "oeq", op.FLOAT_LESS: "olt", op.FLOAT_AT_MOST: "ole"}
_TERMINATORS = op.SWITCH, op.JUMP, op.END, op.UNRECORDED
_FIELDS = {
    **dict.fromkeys(["rows", "out", "notes", "heap", "memo", "slots"], "ptr"),
    **dict.fromkeys(["row", "last", "room", "count", "slot_mask"], "i64"),
}
"""The fields of the `Machine` that the code reads, with their types."""
_PRELUDE = """
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.ctlz.i64(i64, i1)
declare i64 @llvm.abs.i64(i64, i1)
declare i64 @llvm.umin.i64(i64, i64)
declare double @llvm.sqrt.f64(double)
declare double @llvm.fma.f64(double, double, double)
declare {i64, i1} @llvm.smul.with.overflow.i64(i64, i64)
!0 = !{!"branch_weights", i32 1, i32 10000}
"""


def _successors(code: Sequence[int], cases: Cases, pc: int) -> Iterator[int]:
    _, _, b, listed = op.operands(code, pc)
    if code[pc] == op.SWITCH:
        yield from cases[pc].values()
    elif code[pc] == op.JUMP:
        yield b
    elif code[pc] not in _TERMINATORS:
        yield pc + op.HEAD + len(listed)


def reachable(code: Sequence[int], cases: Cases, start: int) -> tuple[list[int], set[int]]:
    """The addresses that `start` leads to, depth first; and the sources of the back edges."""
    found = {start: None}
    back_edges = set()
    path = {start: _successors(code, cases, start)}
    while path:
        pc = next(reversed(path))
        after = next(path[pc], None)
        if after is None:
            del path[pc]
        elif after in path:
            back_edges.add(pc)
        elif after not in found:
            found[after] = None
            path[after] = _successors(code, cases, after)
    return list(found), back_edges


class _Writer:
    """Writes the body of an LLVM function."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def value(self, text: str) -> str:
        """Write an instruction, and return the name of its result."""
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
        """The address of a word in an array."""
        return self.value(f"getelementptr i64, ptr {base}, i64 {place}") if place else base

    def load(self, base: str, place: Operand = 0) -> str:
        return self.value(f"load i64, ptr {self.at(base, place)}")

    def store(self, value: Operand, base: str, place: Operand = 0) -> None:
        self.lines.append(f"store i64 {value}, ptr {self.at(base, place)}")

    def exit_if(self, test: str, label: str = "%stop") -> None:
        """Write a branch that is seldom taken: by default, a side exit."""
        on = f"on{len(self.lines)}"
        self.lines.append(f"br i1 {test}, label {label}, label %{on}, !prof !0\n{on}:")


@made_once
def _look_up(count: int) -> Function:
    """A function that probes the memo's hash table for so many arguments, as the VM does."""
    w = _Writer()
    words = ["%table", *(f"%x{place}" for place in range(count))]
    mixed: Operand = 0
    for word in words:
        mixed = w.do("mul", w.do("xor", mixed, word), op.MULTIPLIER)
    first = w.do("ashr", mixed, 32)
    w.lines.append(f"br label %try\ntry:\n%slot = phi i64 [{first}, %entry], [%next, %again]")
    at = w.load("%slots", w.do("and", "%slot", "%mask"))
    w.exit_if(w.do("icmp eq", at, 0))
    entry = w.at("%memo", at)
    for place, word in zip([0, *range(op.ENTRY, op.ENTRY + count)], words, strict=True):
        w.exit_if(w.do("icmp ne", w.load(entry, place), word), "%again")
    w.lines.append(f"ret ptr {entry}\nagain:\n%next = add i64 %slot, 1\nbr label %try")
    head = f"ptr %memo, ptr %slots, i64 %mask, {', '.join(f'i64 {word}' for word in words)}"
    body = "\n".join(w.lines)
    text = f"define ptr @run({head}) nounwind {{\nentry:\n{body}\nstop:\nret ptr null\n}}"
    return _compile(text, 1)


class _Routine(_Writer):
    """Writes the function for one routine."""

    def __init__(
        self, code: Sequence[int], cases: Cases, constants: Mapping[int, int], layout: Layout
    ) -> None:
        super().__init__()
        self.code = code
        self.cases = cases
        self.words = layout.words
        self.places: list[list[int]] = layout.places.tolist()
        self.known: dict[int, Operand] = {register: n for n, register in constants.items()}
        """The SSA value or the constant in each register."""
        self.variables: set[int] = set()
        """The registers that are written in several places, and so have stack slots."""
        self.picks = 1
        """The length of the longest list of a `PICK`, which goes through an array on the stack."""

    def text(self, start: int) -> str:
        """The IR of the routine that begins at this address."""
        code = self.code
        addresses, back_edges = reachable(code, self.cases, start)
        operands = {pc: op.operands(code, pc) for pc in addresses}
        writes = Counter(d for d, _, _, _ in operands.values())
        self.variables = {register for register, count in writes.items() if count > 1}
        targets = {b for pc, (_, _, b, _) in operands.items() if code[pc] == op.JUMP}
        for cell, (word, shift, mask, low) in enumerate(self.places):
            bits = self.do("and", self.do("lshr", f"%word{word}", shift), mask)
            self.known[cell] = self.do("add", bits, low) if low else bits
        self.lines.append(f"br label %at{start}")
        needs_label = True
        for pc, (d, a, b, listed) in operands.items():
            if needs_label:
                self.lines.append(f"at{pc}:")
            if pc in back_edges:
                fuel = self.do("sub", self.load("%fuel"), 1)
                self.store(fuel, "%fuel")
                self.exit_if(self.do("icmp slt", fuel, 0))
            needs_label = code[pc] in _TERMINATORS
            if needs_label:
                self._terminator(pc, a, b)
                continue
            self._instruction(code[pc], d, a, b, listed)
            after = pc + op.HEAD + len(listed)
            if after in targets:  # one of LLVM's blocks cannot fall through into the next
                self.lines.append(f"br label %at{after}")
                needs_label = True
        return self._function()

    def _function(self) -> str:
        """Wrap the lines so far in the loop over the rows."""
        body = self.lines
        self.lines = []
        for name, kind in _FIELDS.items():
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

    def _terminator(self, pc: int, a: int, b: int) -> None:
        kind = self.code[pc]
        if kind == op.SWITCH:
            cases = " ".join(f"i64 {n}, label %at{to}" for n, to in self.cases[pc].items())
            self.lines.append(f"switch i64 {self._read(a)}, label %stop [{cases}]")
        else:
            label = {op.JUMP: f"at{b}", op.END: "next", op.UNRECORDED: "stop"}[kind]
            self.lines.append(f"br label %{label}")

    def _instruction(self, kind: int, d: int, a: int, b: int, listed: Sequence[int]) -> None:
        if kind == op.EMIT:
            self._emit(self._read(a), listed)
        elif kind == op.CHECK:
            self.exit_if(self.do("icmp eq", self._read(a), 0))
        elif kind == op.POKE:
            self.store(self._read(b), "%heap", self._read(a))
        else:
            more = list(map(self._read, listed))
            if kind == op.LOOK_UP:
                value: Operand = self._look(d, b, more, is_whole=bool(self._read(a)))
            elif op.is_on_floats(kind):
                value = self._on_floats(kind, self._read(a), self._read(b), more)
            else:
                value = self._result(kind, self._read(a), self._read(b), more)
            if d in self.variables:
                self.store(value, f"%r{d}")
            self.known[d] = value

    def _look(self, d: int, table: int, arguments: list[Operand], *, is_whole: bool) -> str:
        """Write a `LOOK_UP`. It calls a shared function, which keeps the routine small for LLVM."""
        words = ", ".join(f"i64 {word}" for word in ["%slot_mask", table, *arguments])
        function = f"inttoptr (i64 {_look_up(len(arguments)).address} to ptr)"
        entry = self.value(f"call ptr {function}(ptr %memo, ptr %slots, {words}) nounwind readonly")
        is_absent = self.value(f"icmp eq ptr {entry}, null")
        if is_whole:  # the memo begins with an entry of zeros
            entry = self.value(f"select i1 {is_absent}, ptr %memo, ptr {entry}")
        else:
            self.exit_if(is_absent)
        self.known[d + 1] = self.load(entry, 2)
        return self.load(entry, 1)

    def _result(self, kind: int, a: Operand, b: Operand, more: list[Operand]) -> Operand:
        do = self.do
        if kind in _BITWISE:
            return do(_BITWISE[kind], a, b)
        if kind in _TESTS:
            test = do(f"icmp {_TESTS[kind]}", a, b)
            return self.value(f"zext i1 {test} to i64")
        if kind == op.MOVE:
            return a
        if kind == op.SELECT:
            return self.select(do("icmp ne", more[0], 0), a, b)
        if kind == op.PICK:
            self.picks = max(self.picks, len(more))
            self._store_all(more, "%picks")
            return self.load("%picks", a)
        if kind == op.BIT:
            by = do("sub", a, b)
            return self.select(do("icmp ult", by, op.SET_BITS), do("shl", 1, by), 0)
        if kind in (op.BIT_COUNT, op.BIT_LENGTH):
            magnitude = self.call("abs", f"i64 {a}", "i1 0")
            if kind == op.BIT_COUNT:
                return self.call("ctpop", f"i64 {magnitude}")
            return do("sub", 64, self.call("ctlz", f"i64 {magnitude}", "i1 0"))
        if kind in (op.PEEK, op.READ):
            return self.load("%heap" if kind == op.PEEK else "%memo", do("add", a, b))
        if kind == op.PUSH:
            top = self.load("%top")
            end = do("add", top, a)
            self.store(end, "%top")
            self.exit_if(do("icmp sgt", end, op.HEAP))
            self._store_all(more, self.at("%heap", top))
            return top
        return self._arithmetic(kind, a, b)

    def _on_floats(self, kind: int, a: Operand, b: Operand, more: list[Operand]) -> str:
        x = self.value(f"bitcast i64 {a} to double")
        y = self.value(f"bitcast i64 {b} to double")
        if kind in _FLOAT_TESTS:
            test = self.value(f"fcmp {_FLOAT_TESTS[kind]} double {x}, {y}")
            return self.value(f"zext i1 {test} to i64")
        if kind == op.TO_WHOLE:
            return self.value(f"fptosi double {x} to i64")
        if kind == op.CALL:
            address = libm.ADDRESSES[int(more[0])]
            self.exit_if("false" if address else "true")
            text = f"call double inttoptr (i64 {address} to ptr)(double {x}, double {y}) nounwind"
        elif kind == op.PRODUCT_ERROR:
            product = self.value(f"fmul double {x}, {y}")
            opposite = self.value(f"fneg double {product}")
            text = f"call double @llvm.fma.f64(double {x}, double {y}, double {opposite})"
        else:
            text = _OF_FLOATS[kind].format(a=a, x=x, y=y)
        return self.value(f"bitcast double {self.value(text)} to i64")

    def _store_all(self, words: list[Operand], base: str) -> None:
        for place, word in enumerate(words):
            self.store(word, base, place)

    def _arithmetic(self, kind: int, a: Operand, b: Operand) -> str:
        """Write arithmetic. The rare cases, such as a negative divisor, are left to the VM."""
        do = self.do
        if kind in (op.DIVIDE, op.MODULO):
            self.exit_if(do("icmp sle", b, 0))
            rest = do("srem", a, b)
            # LLVM rounds towards zero, and Python downwards.
            borrow = do("ashr", rest, 63)  # -1 if the remainder is negative, else 0
            if kind == op.DIVIDE:
                return do("add", do("sdiv", a, b), borrow)
            return do("add", rest, do("and", borrow, b))
        if kind == op.SHIFT_RIGHT:
            self.exit_if(do("icmp slt", b, 0))
            return do("ashr", a, self.call("umin", f"i64 {b}", "i64 63"))
        if kind == op.SHIFT_LEFT:
            self.exit_if(do("icmp ugt", b, 62))
            value = do("shl", a, b)
            self.exit_if(do("icmp ne", do("ashr", value, b), a))
        elif kind == op.MULTIPLY:
            pair = self.value(f"call {{i64, i1}} @llvm.smul.with.overflow.i64(i64 {a}, i64 {b})")
            self.exit_if(self.value(f"extractvalue {{i64, i1}} {pair}, 1"))
            value = self.value(f"extractvalue {{i64, i1}} {pair}, 0")
        else:
            value = do("add" if kind == op.ADD else "sub", a, b)
        # Adding `BIG` sets the sign bit just if the value is outside a register's range.
        self.exit_if(do("icmp slt", do("add", value, op.BIG), 0))
        return value

    def _emit(self, word: Operand, changes: Sequence[int]) -> None:
        """Write an `EMIT`: the row's own words, with the fields of some cells replaced."""
        do = self.do
        made = self.load("%made")
        kept = [-1] * self.words
        new = dict[int, str]()
        overflow: Operand = 0
        for cell, register in zip(changes[::2], changes[1::2], strict=True):
            place, shift, mask, low = self.places[cell]
            bits = do("sub", self._read(register), low) if low else self._read(register)
            overflow = do("or", overflow, do("and", bits, ~mask))
            kept[place] &= ~(mask << shift)
            new[place] = do("or", new.get(place, 0), do("shl", bits, shift))
        self.exit_if(do("icmp ne", overflow, 0))
        self.exit_if(do("icmp eq", made, "%room"))
        out = self.at("%out", do("mul", made, self.words))
        for place, mask in enumerate(kept):
            signed_mask = (mask + 2**63) % 2**64 - 2**63
            rest = do("and", f"%word{place}", signed_mask)
            self.store(do("or", rest, new.get(place, 0)), out, place)
        self._store_all(["%i", word], self.at("%notes", do("shl", made, 1)))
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
            # A few cheap passes, since the run waits for them. The first turns stack slots into SSA
            # values.
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.add_instruction_combine_pass()
            passes.add_simplify_cfg_pass()
            options = llvm.create_pipeline_tuning_options(level)
            passes.run(module, llvm.create_pass_builder(machine, options))
        return Function(machine.emit_object(module))
