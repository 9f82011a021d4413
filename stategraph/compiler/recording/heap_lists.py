"""Lists in the VM's heap.

A list that paths append to, or not, would give each path a shape of its own. As a `Pile` it has one
shape. The heap holds the address of each item, and there the item's layout and leaves. What goes
in or comes out is sealed, since the copy in the heap would not see a change.
"""

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.snapshots import put_together, take_apart
from stategraph.compiler.recording.trace import Trace
from stategraph.compiler.recording.values import (
    OPEN,
    SEALED,
    Cursor,
    Dyn,
    Frame,
    List,
    Pile,
    Value,
    is_constant,
)
from stategraph.compiler.refusal import Refusal

_ROOM = 4096  # items


def pile_up(trace: Trace, node: List) -> None:
    held = node.items
    start = Dyn(trace.instruction(op.PUSH, trace.register(_ROOM), trace.program.zero), int)
    node.become(Pile(node.cls, [start, start, trace.compute(op.ADD, start, _ROOM)]))
    for item in held:
        append(trace, node, item)


def append(trace: Trace, pile: List | Pile, item: Value) -> None:
    shape, leaves, nodes = take_apart([item], trace.codes)
    for node in nodes:
        if type(node) in (Cursor, Frame):
            raise Refusal("it keeps iterators in a list", "Make a tuple of each")
        if node.mark == OPEN and not is_constant(node):
            node.mark = SEALED
    if nodes:
        shape, leaves, _ = take_apart([item], trace.codes)
    kinds = tuple(map(trace.kind, leaves))
    layout = trace.layouts.setdefault((shape, kinds), len(trace.layouts))
    words = [trace.register(layout), *map(trace.register, leaves, kinds)]
    record = trace.instruction(op.PUSH, trace.register(len(words)), trace.program.zero, words)
    _, end, limit = pile.items
    fits = trace.compute(op.LESS, end, limit)
    trace.compute(op.CHECK, fits, fits)
    trace.compute(op.POKE, end, Dyn(record, int))
    pile.items[1] = trace.compute(op.ADD, end, 1)


def length(trace: Trace, pile: Pile) -> Dyn:
    return trace.compute(op.SUBTRACT, pile.items[1], pile.items[0])


def item_at(trace: Trace, pile: Pile, place: Value) -> Value:
    """`place` must be within the pile, and not negative."""
    record = trace.compute(op.PEEK, pile.items[0], place)
    shape, kinds = list(trace.layouts)[trace.pin(trace.compute(op.PEEK, record), expected=True)]
    leaves = [
        None if kind is type(None) else trace.compute(op.PEEK, record, at, kind)
        for at, kind in enumerate(kinds, 1)
    ]
    return put_together(shape, leaves)[0]


def unpile(trace: Trace, pile: Pile) -> None:
    size = trace.pin(length(trace, pile))
    pile.become(List(pile.cls, [item_at(trace, pile, place) for place in range(size)]))
