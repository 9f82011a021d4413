"""The virtual machine: an interpreter of `instructions`, which Numba compiles.

It returns wherever it needs Python, with an event that says why. All its state is in the `Machine`,
and an instruction that stops it has had no effect. So once Python has added the missing case or
entry, it goes on from that very instruction.

Arithmetic that fails gives `BIG`, so that one test of the result's range finds every failure.
"""

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.intrinsics import (
    Pointer,
    Record,
    as_float,
    as_word,
    call,
    call_on_floats,
    fused_multiply_add,
    inlined,
    leading_zeros,
    ones,
    product_overflows,
    record_at,
    words_at,
)

machine_at = record_at(op.Machine)


@inlined
def _mixed(mixed: int, word: int) -> int:
    return (mixed ^ word) * op.MULTIPLIER


@inlined
def _slot(m: Record, mixed: int) -> int:
    return mixed >> 32 & m.slot_mask  # type: ignore[no-any-return]


@inlined
def _index_memo(m: Record) -> None:
    """Give the entries that Python has appended their slots."""
    memo = words_at(m.memo)
    slots = words_at(m.slots)
    while m.memo_indexed < m.memo_size:
        at = m.memo_indexed
        m.memo_indexed = at + op.ENTRY + memo[at + 3]
        mixed = _mixed(0, memo[at])
        for place in range(at + op.ENTRY, m.memo_indexed):
            mixed = _mixed(mixed, memo[place])
        slot = _slot(m, mixed)
        while slots[slot]:
            slot = slot + 1 & m.slot_mask
        slots[slot] = at


@inlined
def _look_up(m: Record, table: int, code: Pointer, first: int, count: int) -> int:
    """The memo's entry for the registers that are listed from ``code[first]``, or 0."""
    memo = words_at(m.memo)
    slots = words_at(m.slots)
    registers = words_at(m.registers)
    mixed = _mixed(0, table)
    for place in range(count):
        mixed = _mixed(mixed, registers[code[first + place]])
    slot = _slot(m, mixed)
    while slots[slot]:
        at: int = slots[slot]
        if memo[at] == table:
            place = 0
            while place < count and memo[at + op.ENTRY + place] == registers[code[first + place]]:
                place += 1
            if place == count:
                return at
        slot = slot + 1 & m.slot_mask
    return 0


@inlined
def _emit(m: Record, word: int, first: int, end: int) -> int:
    """Put out the row with the changes in ``code[first:end]``. Return `DONE` if it could."""
    if m.count == m.room:
        return op.FULL
    code = words_at(m.code)
    registers = words_at(m.registers)
    places = words_at(m.places)
    row = words_at(m.rows + 8 * m.row * m.words)
    out = words_at(m.out + 8 * m.count * m.words)
    for at in range(m.words):
        out[at] = row[at]
    while first < end:
        at = 4 * code[first]
        value = registers[code[first + 1]]
        shift = places[at + 1]
        mask = places[at + 2]
        bits = value - places[at + 3]
        if bits & ~mask:
            m.cell = code[first]
            m.value = value
            return op.OVERFLOW
        out[places[at]] = out[places[at]] & ~(mask << shift) | bits << shift
        first += 2
    notes = words_at(m.notes + 16 * m.count)
    notes[0] = m.row
    notes[1] = word
    m.count += 1
    return op.DONE


@inlined
def _on_floats(kind: int, a: int, b: int) -> int:
    x = as_float(a)
    y = as_float(b)
    if kind == op.FLOAT_ADD:
        return as_word(x + y)
    if kind == op.FLOAT_SUBTRACT:
        return as_word(x - y)
    if kind == op.FLOAT_MULTIPLY:
        return as_word(x * y)
    if kind == op.FLOAT_DIVIDE:
        return as_word(x / y)
    if kind == op.SQUARE_ROOT:
        return as_word(np.sqrt(x))
    if kind == op.FLOAT_EQUAL:
        return int(x == y)
    if kind == op.FLOAT_LESS:
        return int(x < y)
    if kind == op.FLOAT_AT_MOST:
        return int(x <= y)
    if kind == op.TO_FLOAT:
        return as_word(float(a))
    if kind == op.TO_WHOLE:
        return int(x)
    return as_word(fused_multiply_add(a, b, as_word(-(x * y))))


@inlined
def _execute(m: Record) -> int:  # noqa: C901
    """Run the routine on one row, from `m.pc`.

    It is one long dispatch loop. Split into inlined functions, it ran up to a tenth slower.
    """
    code = words_at(m.code)
    registers = words_at(m.registers)
    memo = words_at(m.memo)
    heap = words_at(m.heap)
    pc = m.pc
    steps = 0
    event = op.FAILED
    while True:
        steps += 1
        kind = code[pc]
        a = registers[code[pc + 2]]
        b = code[pc + 3]
        first = pc + op.HEAD
        after = first + code[pc + 4]
        value = a
        if kind == op.SWITCH:
            if a == code[first]:
                after = code[first + 1]
            elif a == code[first + 2]:
                after = code[first + 3]
            else:
                entry = _look_up(m, -pc, code, pc + 2, 1)
                if not entry:
                    event = op.BRANCH
                    break
                after = memo[entry + 1]
        elif kind == op.EQUAL:
            value = np.int64(a == registers[b])
        elif kind == op.UNEQUAL:
            value = np.int64(a != registers[b])
        elif kind == op.LESS:
            value = np.int64(a < registers[b])
        elif kind == op.AT_MOST:
            value = np.int64(a <= registers[b])
        elif kind == op.AND:
            value = a & registers[b]
        elif kind == op.OR:
            value = a | registers[b]
        elif kind == op.XOR:
            value = a ^ registers[b]
        elif kind == op.MOVE:
            value = a
        elif kind == op.SELECT:
            value = a if registers[code[first]] else registers[b]
        elif kind == op.PICK:
            value = registers[code[first + a]]
        elif kind == op.LOOK_UP:
            entry = _look_up(m, b, code, first, after - first)
            if not entry and not a:
                event = op.MISS
                break
            value = memo[entry + 1]
            registers[code[pc + 1] + 1] = memo[entry + 2]
        elif kind == op.READ:
            value = memo[a + registers[b]]
        elif kind == op.JUMP:
            m.fuel -= 1
            if m.fuel < 0:
                m.fuel = op.FUEL
                event = op.PAUSED
                break
            after = b
        elif kind == op.EMIT:
            trouble = op.DONE if m.dry else _emit(m, a, first, after)
            if trouble != op.DONE:
                event = trouble
                break
        elif kind == op.ADD:
            value = a + registers[b]
        elif kind == op.SUBTRACT:
            value = a - registers[b]
        elif kind == op.MULTIPLY:
            value = op.BIG if product_overflows(a, registers[b]) else a * registers[b]
        elif kind == op.DIVIDE:
            value = a // registers[b] if registers[b] else op.BIG
        elif kind == op.MODULO:
            value = a % registers[b] if registers[b] else op.BIG
        elif kind == op.SHIFT_LEFT:
            by = registers[b]
            value = a << by if 0 <= by < 63 and a << by >> by == a else op.BIG
        elif kind == op.SHIFT_RIGHT:
            value = a >> min(registers[b], 63) if registers[b] >= 0 else op.BIG
        elif kind == op.BIT:
            by = a - registers[b]
            value = 1 << by if 0 <= by < op.SET_BITS else 0
        elif kind == op.BIT_COUNT:
            value = ones(abs(a))
        elif kind == op.BIT_LENGTH:
            value = 64 - leading_zeros(abs(a))
        elif kind == op.PUSH:
            value = m.heap_top
            if value + a > op.HEAP:
                break
            m.heap_top += a
            for place in range(after - first):
                heap[value + place] = registers[code[first + place]]
        elif kind == op.PEEK:
            value = heap[a + registers[b]]
        elif kind == op.POKE:
            heap[a] = registers[b]
        elif kind == op.CHECK:
            if not a:
                break
        elif kind == op.CALL:
            function = words_at(m.libm)[registers[code[first]]]
            value = as_word(call_on_floats(function, a, registers[b]) if function else np.nan)
        elif op.FLOAT_ADD <= kind < op.CALL:
            value = _on_floats(kind, a, registers[b])
        else:
            event = op.DONE if kind == op.END else op.OPEN
            break
        if not -op.BIG <= value < op.BIG and kind <= op.SHIFT_RIGHT:
            break
        registers[code[pc + 1]] = value
        pc = after
    m.pc = pc
    words_at(m.routines)[op.ROUTINE * m.routine + op.STEPS] += steps
    return event


@inlined
def _run(m: Record, address: int) -> int:
    """Run the routine on the job's rows. Machine code takes all but those with a side exit."""
    routine = words_at(m.routines + 8 * op.ROUTINE * m.routine)
    registers = words_at(m.registers)
    places = words_at(m.places)
    while m.row < m.last:
        if not m.pc:  # it is between two rows
            if routine[op.NATIVE] and call(routine[op.NATIVE], address) == m.last:
                break
            row = words_at(m.rows + 8 * m.row * m.words)
            for cell in range(m.cells):
                at = 4 * cell
                bits = row[places[at]] >> places[at + 1] & places[at + 2]
                registers[cell] = bits + places[at + 3]
            m.pc = routine[op.ADDRESS]
            m.first = m.count
            m.heap_top = 0
            m.fuel = op.FUEL
        event = _execute(m)
        if event != op.DONE:
            return event
        m.row = m.row + 1
        m.pc = 0
    routine[op.ROWS] += m.last
    return op.DONE


def kernel(address: int) -> int:
    """Go on with the job of the `Machine` at this address. Return why it stops."""
    m = machine_at(address)
    _index_memo(m)
    while True:
        event = _run(m, address)
        if event != op.DONE or not m.admits or m.routine != op.CHILDREN:
            break
        # The children become the rows of a job for `ADMIT`.
        m.out, m.spare_out = m.spare_out, m.out
        m.notes, m.spare_notes = m.spare_notes, m.notes
        m.routine = op.ADMIT
        m.rows = m.spare_out
        m.last = m.count
        m.row = 0
        m.count = 0
    if event == op.DONE and m.routine == op.ADMIT:
        # Each child that was admitted gets back its first note, with its parent and its label.
        notes = words_at(m.notes)
        earlier = words_at(m.spare_notes)
        for child in range(m.count):
            at = 2 * notes[2 * child]
            notes[2 * child] = earlier[at]
            notes[2 * child + 1] = earlier[at + 1]
    return event
