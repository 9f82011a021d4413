"""Where paths come together again. The method is known as lazy basic-block versioning.

Paths whose frames have the same shape share the code that follows. That code is first specialized
for the static leaves that the first path has. When another path differs in some, each of those
becomes a *phi*: a register that every path fills before it jumps. The code is then recorded again
to serve both paths.
"""

from collections import Counter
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
    if Foreign in distinct:
        return None
    return str if distinct == {Char, str} else object


class _Version(NamedTuple):
    """The latest block for one shape, and what it assumes."""

    block: Block
    signature: list[Hashable]
    """For each leaf that is no phi, what a path must agree in to use the block."""
    phis: dict[int, type]
    """The place of each phi among the leaves, and its kind."""


class Joins:
    """The blocks of one program, by the shape of their frames."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._versions: dict[Hashable, _Version] = {}
        self._lengths: dict[Hashable, int] = {}
        self._growing: set[Hashable] = set()
        """The allocation sites whose lists go to the heap."""

    def join(self, frames: list[Virtual]) -> Block | None:
        """Jump to the code for these frames. If there is none, return the block that begins now."""
        r = self._recorder
        shape, leaves, _ = self._snapshot(frames)
        # No register can hold both foreign objects and values, so those paths are kept apart. So
        # are those with a float in place of another value, since each float would need a code.
        apart = [
            (place, leaf.kind)
            for place, leaf in enumerate(leaves)
            if type(leaf) is Dyn and leaf.kind in (Foreign, float)
        ]
        key = shape, *apart
        phis: dict[int, type] = {}
        if version := self._versions.get(key):
            phis |= version.phis
            for place, token in enumerate(self._signature(leaves, phis)):
                if place in phis or token != version.signature[place]:
                    kinds = r.kind(leaves[place]), r.kind(version.block.leaves[place])
                    phis[place] = common_kind(kinds) or Foreign
            if phis == version.phis:
                self._jump(version.block, leaves)
                return None
        signature = self._signature(leaves, phis)
        block = self._new_block(shape, leaves, phis)
        self._versions[key] = _Version(block, signature, phis)
        return block

    def _snapshot(self, frames: list[Virtual]) -> Snapshot:
        """Flatten the frames. Lists whose length has differed at a join go to the heap first."""
        snapshot = flatten(frames, self._recorder.codes)
        lists = [virtual for virtual in snapshot.virtuals if type(virtual) is List and virtual.tag]
        if not lists:
            return snapshot
        # The cursors tell the rounds of an unrolled loop apart, in which a list may well grow.
        progress = [
            virtual.pc if type(virtual) is Frame else virtual.tag
            for virtual in snapshot.virtuals
            if type(virtual) in (Frame, Cursor)
        ]
        # Lists from one site are counted from the newest, since paths differ in how many are done.
        later: Counter[Hashable] = Counter()
        for virtual in reversed(lists):
            later[virtual.tag] += 1
            key = virtual.tag, later[virtual.tag], *progress
            if self._lengths.setdefault(key, len(virtual.items)) != len(virtual.items):
                self._growing.add(virtual.tag)
        # Inner lists go first, so that an outer one's records hold them as heap lists.
        growing = [virtual for virtual in reversed(lists) if virtual.tag in self._growing]
        for virtual in growing:
            heap_lists.move_to_heap(self._recorder, virtual)
        return flatten(frames, self._recorder.codes) if growing else snapshot

    def _signature(self, leaves: list[Value], phis: dict[int, type]) -> list[Hashable]:
        """What code that is specialized for these leaves may rely on."""
        cells = len(self._recorder.program.layout.places)
        static = self._recorder.codes.static
        first_use: dict[int, int] = {}
        tokens: list[Hashable] = []
        for place, leaf in enumerate(leaves):
            if place in phis:
                tokens.append(None)
            elif type(leaf) is not Dyn:
                tokens.append(leaf if type(leaf) in (int, str) else static(leaf))
            elif leaf.register < cells:  # a cell of the state, which no jump may overwrite
                tokens.append((leaf.register, leaf.kind))
            else:  # a jump can fill this register, so it matters only which leaves share it
                tokens.append((~first_use.setdefault(leaf.register, place), leaf.kind))
        return tokens

    def _new_block(self, shape: Shape, leaves: list[Value], phis: dict[int, type]) -> Block:
        """Begin a block here, with a register for each phi that nothing else uses."""
        r = self._recorder
        cells = len(r.program.layout.places)
        uses = [leaf.register for leaf in leaves if type(leaf) is Dyn]
        for place, kind in phis.items():
            leaf = leaves[place]
            register = r.register(leaf, kind)
            if type(leaf) is not Dyn or register < cells or uses.count(register) != 1:
                source = register
                register = r.program.new_register()
                r.program.write(op.MOVE, register, source, source)
            leaves[place] = Dyn(register, kind)
        return Block(r.program.top, shape, leaves)

    def _jump(self, block: Block, leaves: list[Value]) -> None:
        """Move the leaves to the block's registers, as one parallel move, and jump there."""
        r = self._recorder
        program = r.program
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
