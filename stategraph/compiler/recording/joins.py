"""Where paths come together again. The method is known as lazy basic-block versioning.

Paths whose frames have the same shape may share the code that follows. A few versions of that code
are kept, each for the static leaves that it met. After that, the leaves that differed are *loose*:
they are put in registers, and one version serves all.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import piles
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.snapshots import Shape, Snapshot, take_apart
from stategraph.compiler.recording.trace import Block
from stategraph.compiler.recording.values import Char, Cursor, Dyn, Foreign, Frame, List, Value

_VERSIONS = 2


def common_kind(kinds: Iterable[type]) -> type | None:
    """The kind of a register that can hold values of all these kinds, if there is one."""
    distinct = set(kinds)
    if len(distinct) == 1:
        return distinct.pop()
    return None if Foreign in distinct else str if distinct == {Char, str} else object


@dataclass
class _Point:
    versions: dict[tuple[Hashable, ...], Block] = field(default_factory=dict)
    loose: dict[int, type] = field(default_factory=dict)


class Joins:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._points: dict[Hashable, _Point] = {}
        self._lengths: dict[Hashable, int] = {}
        self._growing: set[Hashable] = set()

    def join(self, frames: list[Frame]) -> Block | None:
        """Jump to the code for these frames. If there is none, return the block that begins now."""
        r = self._recorder
        shape, leaves, _ = self._with_piles(frames)
        foreign = [k for k, leaf in enumerate(leaves) if type(leaf) is Dyn and leaf.kind is Foreign]
        point = self._points.setdefault((shape, *foreign), _Point())
        for place, kind in point.loose.items():
            if (own := r.kind(leaves[place])) is not kind:
                point.loose[place] = wider = common_kind([own, kind]) or kind
                point.versions = point.versions if wider is kind else {}
        version = self._version(leaves, point)
        if version not in point.versions and len(point.versions) >= _VERSIONS:
            self._loosen(point, version, leaves)
            version = self._version(leaves, point)
        if block := point.versions.get(version):
            self._jump(block, leaves)
            return None
        block = point.versions[version] = self._new_block(shape, leaves, point)
        return block

    def _with_piles(self, frames: list[Frame]) -> Snapshot:
        """Make piles of the lists that have been seen to differ in length at one place."""
        snapshot = take_apart(frames, self._recorder.codes)
        lists = [node for node in snapshot.nodes if type(node) is List and node.tag]
        if not lists:
            return snapshot
        place = [
            n.pc if type(n) is Frame else n.tag
            for n in snapshot.nodes
            if type(n) in (Frame, Cursor)
        ]
        for number, node in enumerate(lists):
            key = node.tag, number, *place
            if self._lengths.setdefault(key, len(node.items)) != len(node.items):
                self._growing.add(node.tag)
        growing = [node for node in reversed(lists) if node.tag in self._growing]
        for node in growing:
            piles.pile_up(self._recorder, node)
        return take_apart(frames, self._recorder.codes) if growing else snapshot

    def _version(self, leaves: list[Value], point: _Point) -> tuple[Hashable, ...]:
        """Of a `Dyn`, all that counts is its kind and which others share its register."""
        cells, static = len(self._recorder.program.layout.places), self._recorder.codes.static
        first: dict[int, int] = {}
        return tuple(
            None
            if place in point.loose
            else (leaf if type(leaf) in (int, str) else static(leaf))
            if type(leaf) is not Dyn
            else (leaf.register, leaf.kind)
            if leaf.register < cells
            else (~first.setdefault(leaf.register, place), leaf.kind)
            for place, leaf in enumerate(leaves)
        )

    def _loosen(self, point: _Point, version: tuple[Hashable, ...], leaves: list[Value]) -> None:
        for place, marks in enumerate(zip(version, *point.versions, strict=True)):
            if len(set(marks)) > 1:
                met = [leaves, *(block.leaves for block in point.versions.values())]
                kind = common_kind(self._recorder.kind(own[place]) for own in met)
                point.loose[place] = kind or Foreign
        point.versions = {}

    def _new_block(self, shape: Shape, leaves: list[Value], point: _Point) -> Block:
        r = self._recorder
        uses = [leaf.register for leaf in leaves if type(leaf) is Dyn]
        for place, kind in point.loose.items():
            leaf = leaves[place]
            register = r.register(leaf, kind)
            cells = len(r.program.layout.places)
            if type(leaf) is not Dyn or register < cells or uses.count(register) != 1:
                source, register = register, r.program.new_register()
                r.program.write(op.MOVE, register, source, source)
            leaves[place] = Dyn(register, kind)
        return Block(r.program.top, shape, leaves)

    def _jump(self, block: Block, leaves: list[Value]) -> None:
        r, program = self._recorder, self._recorder.program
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
