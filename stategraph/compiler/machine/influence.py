"""Whether some cells can influence what a program does, by a taint analysis of its code.

A count of steps goes only into the next state's count. Two states that differ in such cells alone
take the same paths and make the same moves, and their children again differ in such cells alone.
"""

from collections.abc import Iterable, Iterator, Sequence

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.program import Program

_SEEN = -1
"""Stands for all that shows: which path is taken, and the words that are put out."""
_RECORDS = -2
"""Less a place, it stands for the word at that place of every record on the heap."""


def have_influence(program: Program, cells: Iterable[int]) -> bool:
    """Whether they can reach a branch, a label or a compared cell, in any number of moves."""
    flows: dict[int, list[int]] = {}
    for sources, target in _flows(program):
        for source in sources:
            flows.setdefault(source, []).append(target)
    queue = list(cells)
    tainted = set(queue)
    for register in queue:  # which grows
        new = set(flows.get(register, ())) - tainted
        tainted |= new
        queue += new
    compared = range(program.layout.compared, len(program.layout.places))
    return _SEEN in tainted or not tainted.isdisjoint(compared)


def _flows(program: Program) -> Iterator[tuple[Sequence[int], int]]:
    """Some registers, and one whose value may depend on them. A cell is the register it is in."""
    constants = {register: number for number, register in program.constants.items()}
    pc = op.HEAD
    while pc < program.top:
        kind = program.code[pc]
        d, a, b, listed = op.operands(program.code, pc)
        pc += op.HEAD + len(listed)
        if kind in (op.SWITCH, op.CHECK):
            yield [a], _SEEN
        elif kind == op.EMIT:
            yield [a], _SEEN
            for cell, register in zip(listed[::2], listed[1::2], strict=True):
                yield [register], cell
        elif kind == op.LOOK_UP:
            yield listed, d
            yield listed, d + 1
        elif kind in (op.PUSH, op.POKE):
            yield [a, b], _SEEN  # sizes and addresses, which decide where other words go
            for place, register in enumerate(listed):
                yield [register], _RECORDS - place
        elif kind == op.PEEK and b in constants:
            yield [a, _RECORDS - constants[b]], d
        elif op.has_result(kind) and kind != op.UNRECORDED:
            # Any other `PEEK` reads a list, which holds only the addresses of its records.
            yield [a, b, *listed], d
