"""Taking values apart into a shape and its leaves, and putting them together again.

A *leaf* is a `Dyn`, or a static value that one could stand for. Two paths can share their code if
their frames have the same shape.
"""

from collections.abc import Hashable, Iterable
from types import NoneType
from typing import Any, NamedTuple

from stategraph.compiler.machine.instructions import BIG
from stategraph.compiler.recording.codes import Codes, Static
from stategraph.compiler.recording.values import (
    INPUT_STATE,
    UNMARKED,
    Dyn,
    Frame,
    Missing,
    Resumable,
    Seq,
    Value,
    Virtual,
    Wide,
    make_sequence,
)

Shape = tuple[Hashable, ...]

_LEAVES = frozenset({Dyn, str, bool, NoneType})
_SHORT = 8  # static tuples up to this length have the shape of those that are not static


class Snapshot(NamedTuple):
    shape: Shape
    leaves: list[Value]
    virtuals: list[Virtual]
    """Those that have an identity, each once."""


def flatten(values: Iterable[Value], codes: Codes, *, whole: bool = False) -> Snapshot:
    """Unless `whole`, the state itself is left in one piece, since no path changes it."""
    shape: list[Hashable] = []
    leaves: list[Value] = []
    numbers: dict[Virtual, int] = {}
    put = shape.append
    leaf = leaves.append

    def walk(parts: Iterable[Value]) -> None:
        for part in parts:
            kind: Any = type(part)
            if kind in _LEAVES or (kind is int and -BIG <= part < BIG):
                put(None)
                leaf(part)
            elif part is Missing:
                put(part)
            elif not isinstance(part, Virtual):
                static = codes.static(part)
                if not static.plain or kind is int or kind is type:
                    put(static)
                elif isinstance(part, tuple) and tuple.__len__(part) <= _SHORT:
                    put((Seq, kind, None, UNMARKED, tuple.__len__(part), None))
                    walk(tuple.__iter__(part))
                else:
                    put(None)
                    leaf(part)
            elif part.mark == INPUT_STATE and not whole:
                put(part)
            elif part in numbers:
                put(numbers[part])
            else:
                progress = None
                if isinstance(part, Resumable):
                    progress = part.pc, part.set_loops
                    for place in part.tag.dead(part.pc) if kind is Frame else ():
                        part.items[place] = Missing
                if kind is not Seq and kind is not Wide:
                    numbers[part] = len(numbers)
                put((kind, part.cls, part.tag, part.mark, len(part.items), progress))
                walk(part.items)

    walk(values)
    return Snapshot(tuple(shape), leaves, list(numbers))


def unflatten(shape: Shape, leaves: Iterable[Value]) -> list[Value]:
    tokens: Any = iter(shape)
    leaf = iter(leaves).__next__
    virtuals = list[Virtual]()

    def value(token: Any) -> Value:
        if type(token) is not tuple:
            return (
                token.value
                if type(token) is Static
                else virtuals[token]
                if type(token) is int
                else token
            )
        kind, cls, tag, mark, size, progress = token
        virtual = kind(cls, [], tag, mark)
        if kind is not Seq and kind is not Wide:
            virtuals.append(virtual)
        virtual.items = [
            leaf() if (part := next(tokens)) is None else value(part) for _ in range(size)
        ]
        if progress:
            virtual.pc, virtual.set_loops = progress
        return make_sequence(cls, virtual.items) if kind is Seq and mark == UNMARKED else virtual

    return [leaf() if token is None else value(token) for token in tokens]
