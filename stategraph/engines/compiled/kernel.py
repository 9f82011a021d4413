"""Breadth-first search over packed states, compiled once by Numba and cached on disk.

States are dealt with in batches. First all their children are made, and the table's slots for them
are fetched from memory meanwhile; then the children are looked up, in order.

A slot of the table is 0, or 32 bits of a state's hash above the state's number plus 1. The hash
only spares comparisons: two states count as one when all their words are equal. Its top bits choose
the slot, so the table can double without a look at the states.

Numba checks no bounds. `Store.make_room` provides for one more batch, and `advance` returns before
it starts one that might not fit.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from stategraph.compiler.program import EQUALS, HEAD, SAME
from stategraph.compiler.recording import FIRST_RULE, FORBID_TREE, GOAL_TREE
from stategraph.engines.compiled.cache import CheckedCache
from stategraph.engines.engine import EXPANDED, GOAL
from stategraph.space.links import Ints

STOPPED, NEEDS_ROOM = -1, -2
"""What `advance` returns, unless it is the number of a tree that lacks a branch."""

F = TypeVar("F", bound=Callable[..., Any])
_ID = 2**32 - 1


def _compiled(function: F) -> F:
    dispatcher = numba.njit(nogil=True, _nrt=False)(function)
    with suppress(RuntimeError, OSError):  # there is nowhere to keep a cache
        dispatcher._cache = CheckedCache(function)
    return dispatcher  # type: ignore[no-any-return]


def _inlined(function: F) -> F:
    return numba.njit(forceinline=True, _nrt=False)(function)  # type: ignore[no-any-return]


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Start to fetch ``array[place]`` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data
        return context.get_dummy_value()

    return numba.void(array, place), emit


@_inlined
def _get(array: Ints, place: int) -> Any:
    """``array[place]``, without the test for a negative index."""
    return array[np.uint64(place)]


@_inlined
def _rotated(word: int, by: int) -> Any:
    bits = np.uint64(word)
    return np.int64(bits << np.uint64(by & 63) | bits >> np.uint64(-by & 63))


@_inlined
def _hash(rows: Ints, row: int, mask: Ints, words: int) -> Any:
    mixed = np.uint64(0)
    for word in range(words):
        mixed ^= np.uint64(_get(rows, row + word) & mask[word])
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return np.int64(mixed * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(32))


@_inlined
def _home(table: Ints, tag: int) -> Any:
    return np.int64(np.uint64(tag) * np.uint64(len(table)) >> np.uint64(32))


@_inlined
def _equal(rows: Ints, row: int, others: Ints, other: int, mask: Ints, words: int) -> bool:
    difference = 0
    for word in range(words):
        difference |= (_get(rows, row + word) ^ _get(others, other + word)) & mask[word]
    return difference == 0


@_inlined
def _find(table: Ints, rows: Ints, tag: int, new: Ints, row: int, mask: Ints, words: int) -> Any:
    """The slot that holds the state at ``new[row]``, or the empty one where it belongs."""
    slot = _home(table, tag)
    while True:
        entry = _get(table, slot)
        known = ((entry & _ID) - 1) * words
        if not entry or (entry >> 32 & _ID == tag and _equal(rows, known, new, row, mask, words)):
            return slot
        slot = slot + 1 & len(table) - 1


@_inlined
def _leaf(code: Ints, tree: int, rows: Ints, row: int) -> Any:
    """The address of the leaf that a state comes to, or 0."""
    at = _get(code, tree)
    while at > 0:
        kind, mask, a = _get(code, at), _get(code, at + 3), _get(code, at + 4)
        answer = _get(rows, row + _get(code, at + 1)) >> _get(code, at + 2) & mask
        if kind == EQUALS:
            answer = np.int64(answer == a)
        elif kind == SAME:
            answer = np.int64(answer == _get(rows, row + a) >> _get(code, at + 5) & mask)
        at = _get(code, at + HEAD + answer)
    return -at


@_inlined
def _build(code: Ints, at: int, rows: Ints, row: int, new: Ints, child: int, words: int) -> Any:
    """Write the child described at `at` to ``new[child]``, and return the address after it."""
    for word in range(words):
        bits, end = _get(code, at), at + 2 + 3 * _get(code, at + 1)
        at += 2
        while at < end:
            source = _get(rows, row + (_get(code, at) if words > 1 else 0))
            bits |= _rotated(source, _get(code, at + 1)) & _get(code, at + 2)
            at += 3
        new[np.uint64(child + word)] = bits
    return at


@_inlined
def _make_batch(run: Any, code: Ints, graph: Any, batch: Any, mask: Ints, words: int) -> Any:
    """Make the children of the next states. Return the end of those, and why it came there."""
    rows, depth, flags, _, _, _, table = graph
    new, tags, labels, ends = batch
    count, deepest, done = 0, run.depth, run.done
    last = min(run.size, run.stop, done + len(ends))
    for state in range(done, last):
        if count + run.most_children > len(tags):
            return state, STOPPED
        row, flag = state * words, _get(flags, state) & GOAL
        if run.tests_goal:
            leaf = _leaf(code, GOAL_TREE, rows, row)
            if not leaf:
                return state, GOAL_TREE
            flag = GOAL if _get(code, leaf) else 0
        if flag and run.stop_at_goal:
            deepest = 0
        if _get(depth, state) < deepest and not (flag and run.goals_final):
            flag |= EXPANDED
            tree: Any = np.int64(FIRST_RULE)
            while tree < run.trees:
                at = _leaf(code, tree, rows, row)
                if not at:
                    return state, tree
                tree, children = _get(code, at), _get(code, at + 1)
                at += 2
                for _ in range(children):
                    child = count * words
                    labels[np.uint64(count)] = _get(code, at)
                    at = _build(code, at + 1, rows, row, new, child, words)
                    if not run.self_loops and _equal(rows, row, new, child, mask, words):
                        continue
                    if run.forbids:
                        leaf = _leaf(code, FORBID_TREE, new, child)
                        if not leaf:
                            run.child = count
                            return state, FORBID_TREE
                        if _get(code, leaf):
                            continue
                    tag = tags[np.uint64(count)] = _hash(new, child, mask, words)
                    _prefetch(table, _home(table, tag))
                    count += 1
        flags[np.uint64(state)] = flag
        ends[np.uint64(state - done)] = count
    return last, STOPPED


@_inlined
def _enter_batch(run: Any, last: int, graph: Any, batch: Any, mask: Ints, words: int) -> None:
    """Look up the children of the states up to `last`, and append the moves and the new states."""
    rows, depth, flags, offsets, targets, labels, table = graph
    new, tags, new_labels, ends = batch
    done, size, moves, child = run.done, run.size, run.moves, 0
    for tag in tags[: ends[last - done - 1]]:
        entry = _get(table, _home(table, tag))
        _prefetch(rows, (entry & _ID) * words - words)
    for state in range(done, last):
        end, below = _get(ends, state - done), _get(depth, state) + 1
        while child < end:
            tag = _get(tags, child)
            slot = np.uint64(_find(table, rows, tag, new, child * words, mask, words))
            if not table[slot]:
                if size == run.states:
                    break
                for word in range(words):
                    rows[np.uint64(size * words + word)] = _get(new, child * words + word)
                depth[np.uint64(size)] = below
                size += 1
                table[slot] = tag << 32 | size
            targets[np.uint64(moves)] = (table[slot] & _ID) - 1
            labels[np.uint64(moves)] = _get(new_labels, child)
            moves += 1
            child += 1
        offsets[np.uint64(state + 1)] = moves
        run.done = state + 1
        if run.stop_at_goal and _get(flags, state) & GOAL:
            run.depth = 0
        if child < end:  # a state was turned away, so the rest of the batch is void
            flags[state] &= GOAL
            run.full, run.depth = 1, 0
            break
    run.size, run.moves = size, moves


@_compiled
def advance(runs: Any, code: Ints, graph: Any, batch: Any, mask: Ints, wide: bool | None) -> int:
    """Deal with the states up to ``run.stop``. `wide` is `None` if a state is one word."""
    run = runs[0]
    words = 1 if wide is None else len(mask)  # a constant, in the version compiled for `None`
    while run.done < min(run.size, run.stop):
        if run.size > run.room_for_states or run.moves > run.room_for_moves:
            return NEEDS_ROOM
        last, outcome = _make_batch(run, code, graph, batch, mask, words)
        if last == run.done:
            return outcome  # type: ignore[no-any-return]
        _enter_batch(run, last, graph, batch, mask, words)
    return STOPPED


@_compiled
def enter(table: Ints, rows: Ints, mask: Ints, first: int, last: int, write: bool) -> bool:
    """Put these states into the table, if `write`. Return whether they are all new."""
    words = len(mask)
    for state in range(first, last):
        tag = _hash(rows, state * words, mask, words)
        slot = _find(table, rows, tag, rows, state * words, mask, words)
        if table[slot]:
            return False
        if write:
            table[slot] = tag << 32 | state + 1
    return True


@_compiled
def rehash(old: Ints, table: Ints) -> None:
    """Move entries to a larger table. Both are in order of hash, so memory is read in sequence."""
    for entry in old:
        if entry:
            slot = _home(table, entry >> 32 & _ID)
            while _get(table, slot):
                slot = slot + 1 & len(table) - 1
            table[np.uint64(slot)] = entry
