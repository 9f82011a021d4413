"""Where paths come together again. The method is known as lazy basic-block versioning.

Paths whose frames have the same shape share the code that follows. That code is first recorded for
the static leaves that the first path has. When another path differs in some, those become *loose*:
they are put in registers, and the code is recorded again to serve both.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import heap_lists
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.snapshots import Shape, Snapshot, flatten
from stategraph.compiler.recording.trace import Block
from stategraph.compiler.recording.values import (
    Char,
    Cursor,
    Dyn,
    Foreign,
    Frame,
    List,
    Value,
    Virtual,
)


def common_kind(kinds: Iterable[type]) -> type | None:
    """The kind of a register that can hold values of all these kinds, if there is one."""
    distinct = set(kinds)
    if len(distinct) == 1:
        return distinct.pop()
    return None if Foreign in distinct else str if distinct == {Char, str} else object


class _Point(NamedTuple):
    block: Block
    marks: list[Hashable]
    """What a path's leaves must agree in, unless they are loose."""
    loose: dict[int, type]


class Joins:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._points: dict[Hashable, _Point] = {}
        self._lengths: dict[Hashable, int] = {}
        self._growing: set[Hashable] = set()

    def join(self, frames: list[Virtual]) -> Block | None:
        """Jump to the code for these frames. If there is none, return the block that begins now."""
        r = self._recorder
        shape, leaves, _ = self._with_piles(frames)
        foreign = [k for k, leaf in enumerate(leaves) if type(leaf) is Dyn and leaf.kind is Foreign]
        point = self._points.get(key := (shape, *foreign))
        loose = dict(point.loose) if point else {}
        if point:
            for place, mark in enumerate(self._marks(leaves, loose)):
                if place in loose or mark != point.marks[place]:
                    kinds = r.kind(leaves[place]), r.kind(point.block.leaves[place])
                    loose[place] = common_kind(kinds) or Foreign
            if loose == point.loose:
                self._jump(point.block, leaves)
                return None
        marks = self._marks(leaves, loose)
        self._points[key] = _Point(block := self._new_block(shape, leaves, loose), marks, loose)
        return block

    def _with_piles(self, frames: list[Virtual]) -> Snapshot:
        """Make piles of the lists that have been seen to differ in length at one place."""
        snapshot = flatten(frames, self._recorder.codes)
        lists = [virtual for virtual in snapshot.virtuals if type(virtual) is List and virtual.tag]
        if not lists:
            return snapshot
        place = [
            n.pc if type(n) is Frame else n.tag
            for n in snapshot.virtuals
            if type(n) in (Frame, Cursor)
        ]
        for number, virtual in enumerate(lists):
            key = virtual.tag, number, *place
            if self._lengths.setdefault(key, len(virtual.items)) != len(virtual.items):
                self._growing.add(virtual.tag)
        growing = [virtual for virtual in reversed(lists) if virtual.tag in self._growing]
        for virtual in growing:
            heap_lists.move_to_heap(self._recorder, virtual)
        return flatten(frames, self._recorder.codes) if growing else snapshot

    def _marks(self, leaves: list[Value], loose: dict[int, type]) -> list[Hashable]:
        """Of a `Dyn`, all that counts is its kind and which others share its register."""
        cells = len(self._recorder.program.layout.places)
        static = self._recorder.codes.static
        first: dict[int, int] = {}
        marks: list[Hashable] = []
        for place, leaf in enumerate(leaves):
            if place in loose:
                marks.append(None)
            elif type(leaf) is not Dyn:
                marks.append(leaf if type(leaf) in (int, str) else static(leaf))
            elif leaf.register < cells:
                marks.append((leaf.register, leaf.kind))
            else:
                marks.append((~first.setdefault(leaf.register, place), leaf.kind))
        return marks

    def _new_block(self, shape: Shape, leaves: list[Value], loose: dict[int, type]) -> Block:
        r = self._recorder
        uses = [leaf.register for leaf in leaves if type(leaf) is Dyn]
        for place, kind in loose.items():
            leaf = leaves[place]
            register = r.register(leaf, kind)
            cells = len(r.program.layout.places)
            if type(leaf) is not Dyn or register < cells or uses.count(register) != 1:
                source = register
                register = r.program.new_register()
                r.program.write(op.MOVE, register, source, source)
            leaves[place] = Dyn(register, kind)
        return Block(r.program.top, shape, leaves)

    def _jump(self, block: Block, leaves: list[Value]) -> None:
        r = self._recorder
        program = self._recorder.program
        sources = {
            wanted.register: source
            for wanted, leaf in zip(block.leaves, leaves, strict=True)
            if type(wanted) is Dyn and (source := r.register(leaf, wanted.kind)) != wanted.register
        }
        for target, source in sources.items():
            if source in sources:  # it would be overwritten
                sources[target] = program.new_register()
                program.write(op.MOVE, sources[target], source, source)
        for target, source in sources.items():
            program.write(op.MOVE, target, source, source)
        program.write(op.JUMP, program.unused, program.zero, block.address)
