"""Runs a recorded routine on a state of which some cells are hidden.

A hidden cell may hold any of some values, and a register that depends on it holds a result for
each. If no branch depends on such a register, what the routine does is the same for them all.
"""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple, TypeAlias

from stategraph.compiler.compiled import Compiled
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.refusal import Place, Refusal, too_large


class Varying(NamedTuple):
    """What a register holds for each value that one hidden cell may have."""

    cell: int
    results: tuple[int, ...]
    mixed: bool = False
    """It depends on other cells too, in an unknown way. The rest tells where that began."""

    @property
    def commonest(self) -> tuple[int, int]:
        """The result that most values give, and how many do."""
        return Counter(self.results).most_common(1)[0]


Word: TypeAlias = int | Varying


class DependsOnUnknown(Exception):
    """What the routine does depends on a hidden cell."""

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
    """The word and the cells of each state that a routine puts out.

    The routine must have been run on some state that fits these cells, so that the way is recorded.
    """
    program = compiled.program
    found = []
    heap = list[Word]()
    code = program.code
    pc = program.routines[op.ROUTINE * routine + op.ADDRESS]
    registers: dict[int, Word] = {at: number for number, at in program.constants.items()}
    registers.update(enumerate(cells))
    while (kind := code[pc]) != op.END:
        d, a, b, count = code[pc + 1 : pc + op.HEAD]
        at = pc
        pc = pc + op.HEAD + count
        listed = code[at + op.HEAD : pc]
        value = registers[a]
        if kind == op.SWITCH:
            if isinstance(value, Varying):
                raise DependsOnUnknown(value, compiled.place_of(at))
            pc = program.cases[at][value]
        elif kind == op.JUMP:
            pc = b
        elif kind == op.MOVE:
            registers[d] = value
        elif kind in _ARITHMETIC:
            registers[d] = _computed(kind, value, registers[b])
        elif kind == op.SELECT:
            test = registers[listed[0]]
            other = registers[b]
            if isinstance(test, Varying):
                registers[d] = _each(lambda t, x, y: x if t else y, test, value, other)
            else:
                registers[d] = value if test else other
        elif kind == op.PICK:
            registers[d] = registers[listed[_known(value)]]
        elif kind == op.LOOK_UP:
            arguments = [registers[register] for register in listed]
            for part in 0, 1:
                registers[d + part] = _each(lambda *x: compiled.look_up(b, x)[part], *arguments)  # noqa: B023
        elif kind == op.PUSH:
            registers[d] = len(heap)
            heap += [registers[register] for register in listed] + [0] * (_known(value) - count)
        elif kind == op.PEEK:
            registers[d] = heap[_known(value) + _known(registers[b])]
        elif kind == op.POKE:
            heap[_known(value)] = registers[b]
        elif kind == op.CHECK:
            _known(_each(lambda x: int(x != 0), value))
        elif kind == op.EMIT:
            child = list(cells)
            for cell, register in zip(listed[::2], listed[1::2], strict=True):
                child[cell] = registers[register]
            found.append((value, child))
        else:
            raise Refusal("it takes a way that was not recorded")
    return found


def _known(word: Word) -> int:
    if isinstance(word, Varying):
        raise DependsOnUnknown(word)
    return word


def _computed(kind: int, a: Word, b: Word) -> Word:
    if kind == op.AND and 0 in (a, b):
        return 0
    word = _each(_ARITHMETIC[kind], a, b)
    if kind <= op.SHIFT_RIGHT and isinstance(word, Varying):  # these can fail
        if word.mixed:
            raise DependsOnUnknown(word)
        if not all(-op.BIG <= result < op.BIG for result in word.results):
            raise too_large()
    return word


def _each(function: Callable[..., int], *words: Word) -> Word:
    varying = [word for word in words if isinstance(word, Varying)]
    if not varying:
        return function(*words)
    if any(word.mixed or word.cell != varying[0].cell for word in varying):
        # A test that singles out a few values is the likeliest reason, and the cheapest to mend.
        return max(varying, key=lambda word: word.commonest[1])._replace(mixed=True)
    results = tuple(
        map(function, *(w.results if isinstance(w, Varying) else repeat(w) for w in words))
    )
    return Varying(varying[0].cell, results) if len(set(results)) > 1 else results[0]


# Former names, until their users have moved.
Asked = DependsOnUnknown
