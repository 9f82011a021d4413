"""Abstract interpretation of a recorded routine, on a state of which some cells are unknown.

An unknown cell may hold any of some values. The abstract value of a register is a number, or else a
`Varying`, which has a result for each value of one unknown cell. If cell 3 may hold 1, 2 or 5::

    cell 3          Varying(3, (1, 2, 5))
    cell 3 + 1      Varying(3, (2, 3, 6))
    cell 3 == 0     0, since all the values agree

If no branch depends on a `Varying`, the routine does the same whatever the unknown cells hold.
"""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple, TypeAlias

from stategraph.compiler.compiled import Compiled
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.program import result_of
from stategraph.compiler.refusal import Place, Refusal, too_large


class Varying(NamedTuple):
    """What a register holds for each value that one unknown cell may have."""

    cell: int
    results: tuple[int, ...]
    mixed: bool = False
    """It depends on other cells too, in an unknown way. The other fields tell where that began."""

    @property
    def commonest(self) -> tuple[int, int]:
        """The result that most values give, and how many do."""
        return Counter(self.results).most_common(1)[0]


Word: TypeAlias = int | Varying


class DependsOnUnknown(Exception):
    """What the routine does depends on an unknown cell."""

    def __init__(self, word: Varying, place: Place | None = None) -> None:
        self.word = word
        self.place = place


_ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    op.ADD: operator.add,
    op.SUBTRACT: operator.sub,
    op.MULTIPLY: operator.mul,
    op.DIVIDE: lambda a, b: a // b if b else op.BIG,
    op.MODULO: lambda a, b: a % b if b else op.BIG,
    op.SHIFT_LEFT: lambda a, b: a << b if 0 <= b < 63 else op.BIG,
    op.SHIFT_RIGHT: lambda a, b: a >> b if b >= 0 else op.BIG,
    op.AND: operator.and_,
    op.OR: operator.or_,
    op.XOR: operator.xor,
    op.EQUAL: lambda a, b: int(a == b),
    op.UNEQUAL: lambda a, b: int(a != b),
    op.LESS: lambda a, b: int(a < b),
    op.AT_MOST: lambda a, b: int(a <= b),
    op.BIT_COUNT: lambda a, _: a.bit_count(),
    op.BIT_LENGTH: lambda a, _: a.bit_length(),
    op.BIT: lambda a, b: 1 << a - b if 0 <= a - b < op.SET_BITS else 0,
}


def run_abstractly(
    compiled: Compiled, routine: int, cells: Sequence[Word]
) -> list[tuple[Word, list[Word]]]:
    """The word and the cells of each state that a routine puts out, or `DependsOnUnknown`.

    The routine must have been run on some state that fits these cells, so that the way is recorded.
    """
    program = compiled.program
    code = program.code
    registers: dict[int, Word] = {at: number for number, at in program.constants.items()}
    registers.update(enumerate(cells))
    heap = list[Word]()
    found = []
    pc = program.routines[op.ROUTINE * routine + op.ADDRESS]
    while (kind := code[pc]) != op.END:
        d, a, b, listed = op.operands(code, pc)
        value = registers[a]
        after = pc + op.HEAD + len(listed)
        if kind == op.SWITCH:
            if isinstance(value, Varying):
                raise DependsOnUnknown(value, compiled.place_of(pc))
            after = program.cases[pc][value]
        elif kind == op.JUMP:
            after = b
        elif kind in _ARITHMETIC:
            registers[d] = _computed(kind, value, registers[b])
        elif op.is_on_floats(kind):
            operands = [registers[register] for register in (a, b, *listed)]
            registers[d] = _each(partial(result_of, kind), *operands)
        elif kind == op.LOOK_UP and not value:
            arguments = [registers[register] for register in listed]
            registers[d], registers[d + 1] = _looked_up(compiled, b, arguments)
        elif kind == op.EMIT:
            child = list(cells)
            for cell, register in zip(listed[::2], listed[1::2], strict=True):
                child[cell] = registers[register]
            found.append((value, child))
        elif kind == op.PICK:
            registers[d] = registers[listed[_known(value)]]
        else:
            more = [registers[register] for register in listed]
            registers[d] = _moved(kind, value, registers[b], more, heap)
        pc = after
    return found


def _looked_up(compiled: Compiled, table: int, arguments: list[Word]) -> tuple[Word, Word]:
    """The result and the outcome of a `LOOK_UP`."""
    result = _each(lambda *words: compiled.look_up(table, words)[0], *arguments)
    outcome = _each(lambda *words: compiled.look_up(table, words)[1], *arguments)
    return result, outcome


def _moved(kind: int, a: Word, b: Word, more: list[Word], heap: list[Word]) -> Word:
    """Run an instruction that only moves or checks words. Where it has no result, any will do."""
    if kind == op.SELECT:
        [test] = more
        if isinstance(test, Varying):
            return _each(lambda is_first, x, y: x if is_first else y, test, a, b)
        return a if test else b
    if kind == op.PUSH:
        address = len(heap)
        heap += more + [0] * (_known(a) - len(more))
        return address
    if kind == op.PEEK:
        return heap[_known(a) + _known(b)]
    if kind == op.POKE:
        heap[_known(a)] = b
    elif kind == op.CHECK:
        _known(_each(lambda x: int(x != 0), a))
    elif kind != op.MOVE:
        raise Refusal("it takes a way that was not recorded")
    return a


def _known(word: Word) -> int:
    """The word, which must not vary."""
    if isinstance(word, Varying):
        raise DependsOnUnknown(word)
    return word


def _computed(kind: int, a: Word, b: Word) -> Word:
    if kind == op.AND and 0 in (a, b):
        return 0
    word = _each(_ARITHMETIC[kind], a, b)
    if isinstance(word, Varying) and op.can_fail(kind):
        if word.mixed:
            raise DependsOnUnknown(word)
        if not all(-op.BIG <= result < op.BIG for result in word.results):
            raise too_large()
    return word


def _each(function: Callable[..., int], *words: Word) -> Word:
    """Apply a function to abstract values, once for each value of the cell that they depend on."""
    varying = [word for word in words if isinstance(word, Varying)]
    if not varying:
        return function(*words)
    if any(word.mixed or word.cell != varying[0].cell for word in varying):
        # Keep the operand that is nearest to constant. A test that singles out a few values is the
        # likeliest reason for the dependence, and the caller can cheaply make those values known.
        return max(varying, key=lambda word: word.commonest[1])._replace(mixed=True)
    columns = [word.results if isinstance(word, Varying) else repeat(word) for word in words]
    results = tuple(map(function, *columns))
    return Varying(varying[0].cell, results) if len(set(results)) > 1 else results[0]
