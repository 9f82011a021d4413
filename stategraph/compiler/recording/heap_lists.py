"""Lists in the VM's heap.

A list that paths append to, or not, would give each path a shape of its own, and so code of its
own. As a `HeapList` it has one shape at any length. The list is an array of addresses, and each
leads to an item's *record*: the number of its layout, then its leaves. ``[3, (4, 5)]`` is::

    start -> [layout of an int, 3]
             [layout of a pair of ints, 4, 5]
    end

What goes in or comes out is sealed, since the record would not see a change.
"""

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording.snapshots import flatten, unflatten
from stategraph.compiler.recording.trace import Trace
from stategraph.compiler.recording.values import (
    SEALED,
    UNMARKED,
    Cursor,
    Dyn,
    Frame,
    HeapList,
    List,
    Value,
    is_constant,
)
from stategraph.compiler.refusal import Refusal

_ROOM = 4096  # items


def move_to_heap(trace: Trace, virtual: List) -> None:
    """Turn a list into a `HeapList`."""
    items = virtual.items
    start = Dyn(trace.instruction(op.PUSH, trace.register(_ROOM), trace.program.zero), int)
    virtual.become(HeapList(virtual.cls, [start, start, trace.compute(op.ADD, start, _ROOM)]))
    for item in items:
        append(trace, virtual, item)


def append(trace: Trace, heap_list: List | HeapList, item: Value) -> None:
    shape, leaves, virtuals = flatten([item], trace.codes)
    for virtual in virtuals:
        if type(virtual) in (Cursor, Frame):
            raise Refusal("it keeps iterators in a list", "Make a tuple of each")
        if virtual.mark == UNMARKED and not is_constant(virtual):
            virtual.mark = SEALED
    if virtuals:  # their marks are part of the shape
        shape, leaves, _ = flatten([item], trace.codes)
    kinds = tuple(map(trace.kind, leaves))
    layout = trace.layouts.setdefault((shape, kinds), len(trace.layouts))
    words = [trace.register(layout), *map(trace.register, leaves, kinds)]
    record = trace.instruction(op.PUSH, trace.register(len(words)), trace.program.zero, words)
    _, end, limit = heap_list.items
    fits = trace.compute(op.LESS, end, limit)
    trace.compute(op.CHECK, fits, fits)  # see `Trace.handle` for why it is given twice
    trace.compute(op.POKE, end, Dyn(record, int))
    heap_list.items[1] = trace.compute(op.ADD, end, 1)


def length(trace: Trace, heap_list: HeapList) -> Dyn:
    start, end, _ = heap_list.items
    return trace.compute(op.SUBTRACT, end, start)


def item_at(trace: Trace, heap_list: HeapList, place: Value) -> Value:
    """`place` must be within the list, and not negative."""
    record = trace.compute(op.PEEK, heap_list.items[0], place)
    layout = trace.specialize(trace.compute(op.PEEK, record), stable=True)
    shape, kinds = list(trace.layouts)[layout]
    leaves = [
        None if kind is type(None) else trace.compute(op.PEEK, record, at, kind)
        for at, kind in enumerate(kinds, 1)
    ]
    return unflatten(shape, leaves)[0]


def move_to_registers(trace: Trace, heap_list: HeapList) -> None:
    """Turn a `HeapList` back into a `List`. The path branches on its length."""
    size = trace.specialize(length(trace, heap_list))
    items = [item_at(trace, heap_list, place) for place in range(size)]
    heap_list.become(List(heap_list.cls, items))
