"""Pattern databases: the distances to a goal when all but a group of the pieces are hidden."""

import ctypes
import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from stategraph.compiler.machine import loading
from stategraph.limits import require_memory
from stategraph.permutations import shared
from stategraph.permutations.canonical import Arrangement, Layout, moved
from stategraph.permutations.ranking import rank
from stategraph.space.links import Ints

Group: TypeAlias = Sequence[int]
Payer: TypeAlias = Literal["first", "last", "all"]
"""Which group pays for a move: that of the first piece that it shifts, or of the last, so that
their distances add up; or each of them, so that only the greatest counts."""
Tick: TypeAlias = Callable[[], None]
"""Is called between slices of work, and may raise to end it."""

MOST_ENTRIES = 2**31 - 1
BYTES_AN_ENTRY = 5  # with the stack, while it is filled
_SLICE = 2_000_000  # moves
_WALK = 1500  # moves


class Databases(NamedTuple):
    layout: Layout
    groups: Sequence[Group]
    payer: Payer
    tables: list[Ints]

    def estimate(self, state: Arrangement) -> int | None:
        """In the layout's unit; `None` if no goal can be reached."""
        entries = (
            _entry(self.layout, state.skeleton, [state.where[p] for p in g]) for g in self.groups
        )
        found = [table.item(entry) for table, entry in zip(self.tables, entries, strict=True)]
        if shared.NEVER in found:
            return None
        return int(self.layout.step * (max(found) if self.payer == "all" else sum(found)))


def entries(layout: Layout, pieces: int) -> int:
    return math.perm(layout.places, pieces) * len(layout.transitions)


def _entry(layout: Layout, skeleton: int, where: Sequence[int]) -> int:
    return rank(where, len(where), layout.places) * len(layout.transitions) + skeleton


def payers(layout: Layout) -> tuple[Payer, ...]:
    """Those that are worth trying, for groups that share no piece."""
    return ("all", "first", "last") if layout.moves_several else ("first",)


def build(layout: Layout, groups: Sequence[Group], payer: Payer, tick: Tick) -> Databases:
    tables = [
        _filled(layout, group, payer, number == 0, tick) for number, group in enumerate(groups)
    ]
    return Databases(layout, groups, payer, tables)


def strongest(candidates: Sequence[Databases]) -> Databases:
    """The one whose estimates are highest along a seeded random walk."""
    layout = candidates[0].layout
    choose = random.Random(0).choice
    states = [layout.goals[0]]
    for _ in range(_WALK * (len(candidates) > 1)):
        skeleton, where = states[-1]
        shift = choose(layout.transitions[skeleton]) if layout.transitions[skeleton] else None
        states.append(
            Arrangement(shift.target, where.translate(shift.goes)) if shift else states[0]
        )
    return max(candidates, key=lambda each: sum(each.estimate(state) or 0 for state in states[::5]))


def _goal_entries(layout: Layout, group: Group) -> Iterator[int]:
    """A piece may end wherever a goal has its like."""
    kinds = layout.kinds
    alike = {kinds[piece]: [p for p in group if kinds[p] == kinds[piece]] for piece in group}
    order = [piece for pieces in alike.values() for piece in pieces]
    columns = list(map(order.index, group))
    for skeleton, where in layout.goals:
        homes = ([where[p] for p in range(len(kinds)) if kinds[p] == kind] for kind in alike)
        for ways in product(*map(permutations, homes, map(len, alike.values()))):
            places = sum(ways, ())
            yield _entry(layout, skeleton, [places[column] for column in columns])


def _moves_back(layout: Layout, payer: Payer, is_first: bool) -> tuple[Ints, Ints, Ints]:
    """The arrays of a `Filling`. The first group pays for the moves that shift no piece."""
    into: list[list[tuple[list[int], bytes]]] = [[] for _ in layout.transitions]
    for source, (hidden, shifts) in enumerate(zip(layout.hidden, layout.transitions, strict=True)):
        for shift in shifts:
            cost = min(int(shift.cost) // layout.step, shared.FAR)
            shifted = moved(hidden, shift)
            place = shared.ANYONE
            if payer != "all" and shifted:
                place = shift.goes[shifted[0 if payer == "first" else -1]]
            elif payer != "all" and not is_first:
                cost = 0
            into[shift.target].append(
                ([source, cost, place], bytes.maketrans(hidden.translate(shift.goes), hidden))
            )
    moves = [move for row in into for move in row]
    backs = np.frombuffer(b"".join(back for _, back in moves), np.uint8)
    return (
        np.cumsum([0, *map(len, into)], dtype=np.int64),
        np.array([m for m, _ in moves], np.int64),
        backs,
    )


def _filled(layout: Layout, group: Group, payer: Payer, is_first: bool, tick: Tick) -> Ints:
    size = entries(layout, len(group))
    require_memory(BYTES_AN_ENTRY * size, "a pattern database", "use smaller groups")
    table = np.full(size + 16, shared.NEVER, np.uint8)
    stack = np.empty(size, np.int32)
    for count, entry in enumerate(_goal_entries(layout, group), 1):
        table[entry] = 0
        if count % 20_000 == 0:
            tick()
    arrays = dict(
        zip(("first", "moves", "backs"), _moves_back(layout, payer, is_first), strict=True)
    )
    arrays |= {"table": table, "stack": stack, "scratch": np.zeros(512, np.uint8)}
    job = shared.Filling(
        size=size,
        places=layout.places,
        pieces=len(group),
        skeletons=len(layout.transitions),
        fuel=_SLICE,
        **{name: array.ctypes.data for name, array in arrays.items()},
    )
    while loading.kernel(*shared.FILLING).run(ctypes.addressof(job)) != shared.FINISHED:
        tick()
    return table
