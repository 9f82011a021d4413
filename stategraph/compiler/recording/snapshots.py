"""Flattening values into a shape and its leaves, and rebuilding them.

A *leaf* is a `Dyn`, or a static value that one could stand for. The *shape* is all the rest. Two
paths can share their code if their frames have the same shape.

A shape has a token for each value, in preorder:

``None``            the next leaf
a tuple             a virtual object's header, which says how many items follow
a number            a virtual object that came earlier, so aliases and cycles are kept
a `Static`          a static value that is no leaf, such as a function
anything else       itself: `Missing`, or the input state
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
    """The virtual objects that have an identity, each once. Tuples and numbers have none."""


def flatten(values: Iterable[Value], codes: Codes, *, whole: bool = False) -> Snapshot:
    """Unless `whole`, the input state is left in one piece, since no path changes it."""
    shape: list[Hashable] = []
    leaves: list[Value] = []
    numbers: dict[Virtual, int] = {}

    def walk(parts: Iterable[Value]) -> None:
        for part in parts:
            kind = type(part)
            if kind in _LEAVES or (kind is int and -BIG <= part < BIG):
                shape.append(None)
                leaves.append(part)
            elif not isinstance(part, Virtual):
                shape.append(token := _static_token(part, codes))
                if token is None:
                    leaves.append(part)
                elif type(token) is tuple:
                    walk(tuple.__iter__(part))
            elif part.mark == INPUT_STATE and not whole:
                shape.append(part)
            elif part in numbers:
                shape.append(numbers[part])
            else:
                if kind is not Seq and kind is not Wide:
                    numbers[part] = len(numbers)
                progress = _suspend(part) if isinstance(part, Resumable) else None
                shape.append((kind, part.cls, part.tag, part.mark, len(part.items), progress))
                walk(part.items)

    walk(values)
    return Snapshot(tuple(shape), leaves, list(numbers))


def _static_token(value: Value, codes: Codes) -> Hashable:
    if value is Missing:
        return Missing
    static = codes.static(value)
    if not static.by_value or type(value) in (int, type):  # an int here is too large for a register
        return static
    if isinstance(value, tuple) and tuple.__len__(value) <= _SHORT:
        return Seq, type(value), None, UNMARKED, tuple.__len__(value), None
    return None


def _suspend(resumable: Resumable) -> tuple[int, int]:
    """How far it has come. A frame's dead variables are cleared, as they would keep paths apart."""
    if type(resumable) is Frame:
        for place in resumable.body.dead(resumable.pc):
            resumable.items[place] = Missing
    return resumable.pc, resumable.set_loops


def unflatten(shape: Shape, leaves: Iterable[Value]) -> list[Value]:
    """New values with this shape and these leaves."""
    tokens: Any = iter(shape)
    next_leaf = iter(leaves).__next__
    virtuals = list[Virtual]()

    def value(token: Any) -> Value:
        if type(token) is Static:
            return token.value
        if type(token) is int:
            return virtuals[token]
        if type(token) is not tuple:
            return token
        kind, cls, tag, mark, size, progress = token
        virtual = kind(cls, [], tag, mark)
        if kind is not Seq and kind is not Wide:
            virtuals.append(virtual)
        virtual.items = [
            next_leaf() if (part := next(tokens)) is None else value(part) for _ in range(size)
        ]
        if progress:
            virtual.pc, virtual.set_loops = progress
        return make_sequence(cls, virtual.items) if kind is Seq and mark == UNMARKED else virtual

    return [next_leaf() if token is None else value(token) for token in tokens]
