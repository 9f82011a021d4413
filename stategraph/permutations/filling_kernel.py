"""Fills a pattern database backward from the goals, one distance after another.

The table is its own queue: it is scanned for the entries of the distance at hand. Only those that a
free move finds behind the scan go on a stack.
"""

from stategraph.compiler.machine.intrinsics import (
    Record,
    bytes_at,
    inlined,
    ints_at,
    record_at,
    words_at,
)
from stategraph.permutations import ranking, shared

filling_at = record_at(shared.Filling)
rank = inlined(ranking.rank)
unrank = inlined(ranking.unrank)

_ONES = 0x0101010101010101
_HIGHS = (_ONES << 7) - (1 << 64)


@inlined
def _next_entry(job: Record) -> int:
    """The scan goes eight bytes at a time."""
    table = bytes_at(job.table)
    words = words_at(job.table)
    at = job.at
    level = job.level
    size = job.size
    while at < size and table[at] != level:
        at += 1
        while at & 7 == 0 and at < size:
            other = words[at >> 3] ^ level * _ONES
            if (other - _ONES) & ~other & _HIGHS:
                break
            at += 8
    entry: int = at
    return entry


def kernel(address: int) -> int:
    """Go on with the `Filling` at this address, for as many moves as its fuel."""
    job = filling_at(address)
    table = bytes_at(job.table)
    first = words_at(job.first)
    moves = words_at(job.moves)
    stack = ints_at(job.stack)
    where = bytes_at(job.scratch)
    before = bytes_at(job.scratch + 256)
    pieces = job.pieces
    places = job.places
    skeletons = job.skeletons
    number = -1
    fuel = job.fuel
    while fuel > 0:
        if job.top:
            job.top -= 1
            entry = stack[job.top]
        else:
            entry = _next_entry(job)
            job.at = entry + 1
            if entry >= job.size:
                if job.level >= job.highest:
                    return shared.FINISHED
                job.level, job.at, fuel = job.level + 1, 0, fuel - job.size // 64
                continue
        if not 0 <= entry - number * skeletons < skeletons:
            number = entry // skeletons
            unrank(number, where, pieces, places)
        skeleton = entry - number * skeletons
        level = job.level
        for move in range(first[skeleton], first[skeleton + 1]):
            back = bytes_at(job.backs + 256 * move)
            payer = moves[3 * move + 2]
            moved = False
            pays = payer == shared.ANYONE
            for piece in range(pieces):
                before[piece] = back[where[piece]]
                moved |= before[piece] != where[piece]
                pays |= where[piece] == payer
            source = (rank(before, pieces, places) if moved else number) * skeletons + moves[
                3 * move
            ]
            distance = min(level + moves[3 * move + 1] * pays, shared.FAR)
            if distance < table[source]:
                table[source], job.highest = distance, max(job.highest, distance)
                if distance == level and source < job.at:
                    stack[job.top] = source
                    job.top += 1
            fuel -= 1
    return shared.PAUSED
